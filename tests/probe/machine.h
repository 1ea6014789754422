/*
 * A made-up machine for the probe's core and its teams. One real thread plays all of them, and sets the clock before
 * each event, so every figure can be worked out on paper.
 */
#ifndef TESTS_PROBE_MACHINE_H
#define TESTS_PROBE_MACHINE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "collector/probe/core/observers.h"

extern int64_t injected_time;

enum { NR_THREADS = 3, START = 1 << 30 };

typedef struct {
    ProcessRecord *process;
    Thread *threads[NR_THREADS];
    int64_t time_off_cpu[NR_THREADS]; /* so far, without sleeping */
} TestProcess;

/* Reading the clock takes no time here, but the probe is told that it costs this much. */
TestProcess start_process(int64_t cost_of_clock);
/* Gives the thread, which is now the one that runs, on a CPU of its own. The time counts from the process's start. */
Thread *at(TestProcess *process, size_t thread, int64_t time);
const Row *first_row(const TestProcess *process);
const Row *next_row(const TestProcess *process, const Row *row);
/* Over all rows of this kind and site, and over their threads. */
int64_t total(const TestProcess *process, RowKind kind, Site site, Metric metric);
uint64_t executions(const TestProcess *process, RowKind kind, Site site);

/* What the one observer does at a moment, or NULL. */
extern void (*on_moment)(Thread *thread, Moment moment);

int test_frames(void);
int test_teams(void);
int test_shortcuts(void);

#endif
