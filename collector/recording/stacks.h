/*
 * The unwound stacks of one process, as a tree of calls with the times at its nodes. They travel as a block of bytes
 * after the process's segment: a header, the modules, the calls and the times.
 */
#ifndef COLLECTOR_RECORDING_STACKS_H
#define COLLECTOR_RECORDING_STACKS_H

#include "base/vector.h"
#include "collector/tables/layout.h"

typedef enum {
    CALL_ROOT,
    CALL_CODE,      /* the value is a site, by the modules here */
    CALL_CONSTRUCT, /* the value is the path of a team's or a task's row */
    CALL_CUT,       /* what lay here is not known */
    CALL_OTHER,     /* there was no room for what lies below */
    NR_CALL_KINDS
} CallKind;

/* The first is the root, and each other comes after its parent. */
typedef struct {
    uint32_t parent, kind;
    uint64_t value;
} RecordedCall;

typedef enum { STACK_WORK, STACK_LOSS, STACK_IO, NR_STACK_USES } StackUse;

typedef struct {
    uint32_t call, use;
    uint64_t path; /* of the row */
    int64_t time;
} RecordedStackTime;

enum { STACK_MODULE_SIZE = sizeof(ModuleRecord) + PATH_SIZE };

typedef struct {
    uint64_t zero; /* where a segment says that it is ready */
    int64_t process_start;
    int64_t lost_time; /* of samples that found their ring full */
    uint32_t nr_modules, nr_calls, nr_times, padding;
} StacksHeader;

typedef struct {
    VECTOR(const ModuleRecord *) modules; /* by number, from 1 */
    VECTOR(RecordedCall) calls;
    VECTOR(RecordedStackTime) times;
    int64_t lost_time;
} RecordedStacks;

/* False unless these bytes are sound stacks of the process that started then. */
bool read_stacks(const char *bytes, size_t size, int64_t process_start, Arena *arena, RecordedStacks *stacks);

#endif
