// The catalogue for OpenMP and other threads. Its top-level properties are disjoint: accounting.asl deals each lost second to one of them.

IMPORT "launch.asl";
IMPORT "grain.asl";
IMPORT "serial.asl";
IMPORT "locks.asl";
IMPORT "imbalance.asl";
IMPORT "tasks.asl";
IMPORT "threads.asl";
IMPORT "callers.asl";
IMPORT "io.asl";
IMPORT "memory.asl";
IMPORT "kernel.asl";
IMPORT "counters.asl";
IMPORT "loops.asl";
IMPORT "scaling.asl";
IMPORT "trends.asl";
IMPORT "notes.asl";
IMPORT "metrics.asl";
IMPORT "review.asl";
