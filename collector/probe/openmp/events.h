/* The events into which every front end turns its runtime's calls, besides those of mutexes.h. */
#ifndef COLLECTOR_PROBE_OPENMP_EVENTS_H
#define COLLECTOR_PROBE_OPENMP_EVENTS_H

#include "collector/probe/core/mutexes.h"
#include "collector/probe/openmp/chains.h"

/* fork_join.c, mostly behind shortcuts.c. A team that cannot be recorded is NULL, and is passed on like any other. */
Team *team_fork(Thread *thread, FrontEnd front_end, RowKind kind, Site site, Site caller, uint32_t most_members);

/* At once after the fork, with the registers at the program's call of the runtime. */
static inline void team_note_call(Team *team, Registers call)
{
    if (team)
        team->fork.call = call;
}

void team_fork_unrecorded(Thread *thread); /* until team_join with NULL, all is the enclosing construct's work */
void team_begin(Thread *thread, Team *team, uint32_t index, uint32_t size);
void team_join(Thread *thread, Team *team);
/* False if the thread is in the barrier already, so that this one is of a target region that it runs there. */
bool barrier_arrive(Thread *thread, BarrierRole role, Site site);
void barrier_leave(Thread *thread);
void barrier_abandon(Thread *thread); /* it was cancelled, or this thread does not wait in it after all */

/* worksharing.c, partly behind shortcuts.c */
typedef struct {
    Row *row;      /* NULL outside a recorded loop */
    int64_t start; /* 0 unless this call is timed */
} ChunkCall;

void construct_begin(Thread *thread, RowKind kind, Site site, uint64_t nr_iterations, bool is_executor);
void static_loop_begin(Thread *thread, Site site, uint64_t nr_iterations);
void static_loop_begin_in_full(Thread *thread, Site site, uint64_t nr_iterations);
void construct_end(Thread *thread);
void construct_end_in_full(Thread *thread);
void loop_describe(Thread *thread, Schedule schedule, int64_t chunk_size);
/* For a directive that a thread meets outside any team. With gcc, a static loop shows only by the barrier at its end.
 */
void orphaned_loop_begin(const void *caller);
void orphaned_loop_end(const void *barrier_caller); /* NULL unless it may be such a barrier */
ChunkCall chunk_begin(Thread *thread, bool may_wait);
void chunk_end(ChunkCall call, bool got_chunk);

/* tasks.c */
Frame *task_creation_begin(Thread *thread, RowKind kind, Site site, int64_t start);
/* True if this creation is only counted, in place of task_creation_begin. */
bool task_creation_skips(Thread *thread, const void *entry);
void task_creation_end(Thread *thread, Frame *frame, const void *entry); /* after either */
/* In place of task_begin, for a task that runs within a creation that is only counted. */
Frame *task_begin_at_once(Thread *thread);
void task_note_detached(Thread *thread);
Frame *task_begin(Thread *thread, RowKind kind, Site site);
/* Within its creation. NULL unless the task is to be followed. */
TaskLink *task_link(Thread *thread, bool has_dependences);
void task_follow(Thread *thread, Frame *frame, TaskLink *link); /* after it has begun; the link may be NULL */
void task_end(Thread *thread, Frame *frame, bool is_last_part);
Frame *task_wait_begin(Thread *thread, RowKind kind, Site site);
void task_wait_end(Thread *thread, Frame *frame); /* which may be NULL */

#endif
