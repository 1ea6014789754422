/*
 * The unwound stacks of one process, as a tree of calls with the times at its nodes. They travel as a block of bytes
 * after the process's segment: a header, the modules, the calls, the times and the samples of registers.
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

/* The time of the last counts bytes of fresh memory. */
typedef enum { STACK_WORK, STACK_LOSS, STACK_IO, STACK_ALLOCATION, NR_STACK_USES } StackUse;

typedef struct {
    uint32_t call, use;
    uint64_t path; /* of the row */
    int64_t time;
} RecordedStackTime;

/* The registers tell which memory the thread was using. */
typedef struct {
    Site site;
    uint64_t bias; /* of the site's module */
    int64_t time;  /* at which the launcher took it */
    uint64_t thread;
    RegisterFile registers;
} RegisterSample;

typedef VECTOR(RegisterSample) RegisterSampleList;

enum { MOST_REGISTER_SAMPLES = 2048 };
enum { STACK_MODULE_SIZE = sizeof(ModuleRecord) + PATH_SIZE };

typedef struct {
    uint64_t zero; /* where a segment says that it is ready */
    int64_t process_start;
    int64_t lost_time; /* of samples that found their ring full */
    uint32_t nr_modules, nr_calls, nr_times, nr_register_samples;
} StacksHeader;

typedef struct {
    VECTOR(const ModuleRecord *) modules; /* by number, from 1 */
    VECTOR(RecordedCall) calls;
    VECTOR(RecordedStackTime) times;
    RegisterSampleList register_samples;
    int64_t lost_time;
} RecordedStacks;

/* False unless these bytes are sound stacks of the process that started then. */
bool read_stacks(const char *bytes, size_t size, int64_t process_start, Arena *arena, RecordedStacks *stacks);

#endif
