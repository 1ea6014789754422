/*
 * With --predict, a team runs on the few CPUs at hand, and its times are made those of a machine with a CPU for each
 * thread. Each thread has a modelled clock. At each barrier the master deals the chunks and tasks anew, lets the
 * threads queue for the busiest lock, and rewrites their reports, which are then accounted for as any others. Call
 * these only if modelled_clock is set.
 */
#ifndef COLLECTOR_PROBE_OPENMP_PREDICTION_H
#define COLLECTOR_PROBE_OPENMP_PREDICTION_H

#include "collector/probe/openmp/chains.h"

/* Each of these three comes before the clock is read for that event. */
void predict_team_begin(Thread *thread);
void predict_barrier_end(Thread *thread, bool closes_region);
void predict_task_wait_end(Thread *thread);

/* Around the runtime's call for a chunk or a section. */
void predict_chunk_call(Thread *thread);
void predict_chunk_begin(Thread *thread, bool got_chunk);

/* NULL unless the thread's team is modelled. */
TaskLink *predict_task_creation(Thread *thread);
/* For libgomp, whose tasks of a taskloop cannot be told apart. They then begin with no link. */
void predict_taskloop(Thread *thread);
TaskLink *predict_task_begin(Thread *thread, TaskLink *link);
/* After its frame has ended, and before its link does. */
void predict_task_end(Thread *thread, const TaskLink *link, Row *row, int64_t length, bool is_last_part);

#endif
