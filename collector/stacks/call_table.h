/* The distinct stacks of one process, and their times. It grows with those stacks, and not with the run's length. */
#ifndef COLLECTOR_STACKS_CALL_TABLE_H
#define COLLECTOR_STACKS_CALL_TABLE_H

#include "base/text.h"
#include "collector/recording/stacks.h"
#include "collector/stacks/unwind.h"

typedef struct StackLink {
    struct StackLink *parent;
    CallKind kind;
    uint64_t value;
    uint32_t number; /* while the table is written */
} StackLink;

/* A thread's own part of a stack, before it is known what the thread was in. */
typedef struct {
    StackLink *innermost;
    StackEnd end;
    bool has_users_code;
} OwnStack;

typedef struct {
    StackLink *call;
    StackUse use;
    uint64_t path;
    int64_t time;
} CallTime;

/* Set the first; the rest starts as zero. */
typedef struct {
    size_t *nr_all_calls; /* of all processes, which share one limit */
    Arena arena;
    StackLink root;
    Map children, times_by_key;
    VECTOR(StackLink *) calls;
    VECTOR(CallTime *) times;
} CallTable;

StackLink *call_below(CallTable *table, StackLink *parent, CallKind kind, uint64_t value);
OwnStack add_own_stack(CallTable *table, const UnwoundStack *stack);
/* Outside any team. */
StackLink *place_alone(CallTable *table, OwnStack own);
/* Below the construct of a team or a task. The fork is the innermost call of the stack that opened that team. */
StackLink *place_below(CallTable *table, StackLink *construct, const StackLink *fork, OwnStack own);
void add_call_time(CallTable *table, CallTime time);
void write_call_table(CallTable *table, const Images *images, StacksHeader header, Text *out);
void call_table_free(CallTable *table);

#endif
