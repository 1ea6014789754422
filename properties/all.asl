// What applies when the command line names no ASL file.

IMPORT "openmp.asl";
IMPORT "mpi.asl";
