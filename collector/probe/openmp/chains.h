/*
 * Follows tasks from their creation to their end, to find the longest chain of them that must run one after another.
 * The runtime starts a task only when those before it have ended, so no graph is needed: a task that ends leaves its
 * time at the addresses that it names, and one that starts picks the latest up. A measured run follows only tasks with
 * dependences, and a modelled one all.
 */
#ifndef COLLECTOR_PROBE_OPENMP_CHAINS_H
#define COLLECTOR_PROBE_OPENMP_CHAINS_H

#include "collector/probe/openmp/team.h"

enum { MOST_DEPENDENCES = 12 }; /* further ones are not followed */

typedef struct {
    int64_t at;    /* from the start of the interval, if there were no end of threads; only in a modelled run */
    int64_t chain; /* the time in tasks on the way there */
} Milestone;

typedef struct TaskLink {
    _Atomic bool is_taken;
    bool is_undeferred, is_final;
    uint8_t nr_dependences;
    uint16_t written; /* a bit for each dependence */
    uint64_t id, parent;
    uint64_t word;   /* for the front end */
    uint64_t ticket; /* for the model */
    Milestone start; /* which moves on by what it waits for */
    uint64_t dependences[MOST_DEPENDENCES];
} TaskLink;

/* For a task that the present one creates. NULL if there is no room. */
TaskLink *link_create(Thread *thread, Milestone created);
void link_add_dependence(TaskLink *link, uintptr_t address, bool writes);
uint32_t link_number(const TaskLink *link);
TaskLink *link_with_number(uint32_t number);
void link_begin(TaskLink *link);
/* After one part of an untied task, the link is kept for the next. */
void link_end(Thread *thread, TaskLink *link, const Row *row, int64_t length, bool is_last_part);
/* When the children of the present task had ended, as far as they have. */
Milestone end_of_children(const Thread *thread);
/* The innermost task of the present strand, or its base. */
Frame *present_task(const Thread *thread);
/* Without the tasks that ran within it. */
int64_t own_time_of(const Thread *thread, const Frame *task, int64_t now);

#endif
