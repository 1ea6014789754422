/* Which processes make up the run, and in what order. */
#include <math.h>

#include "collector/recording/run.h"

/* Threads must have had work at once for this share of the time, and so many of them for this share of that. */
static const double LEAST_PARALLEL_SHARE = 0.05, LEAST_USUAL_SHARE = 0.2;

static bool uses_runtime(const RecordedProcess *process)
{
    EACH (recorded, process->rows)
        if (recorded->row->key.kind != ROW_SERIAL && recorded->row->key.kind < ROW_USER)
            return true;
    return process->nr_ranks || process->nr_open_teams ||
           process->flags & (PROCESS_CALLED_KMP | PROCESS_HAS_OTHER_MPI | PROCESS_OFFLOADS);
}

uint32_t usual_nr_busy(const RecordedProcess *process)
{
    double active = 0, parallel = 0, wide = 0, busy = 0;
    for (uint32_t count = 1; count <= MOST_COUNTED_THREADS; count++) {
        active += (double)process->time_by_busy[count];
        parallel += count > 1 ? (double)process->time_by_busy[count] : 0;
        busy += count * (double)process->time_by_busy[count];
    }
    uint32_t usual = MOST_COUNTED_THREADS;
    while (usual > 1 && (wide += (double)process->time_by_busy[usual]) <= LEAST_USUAL_SHARE * parallel)
        usual--;
    return parallel > LEAST_PARALLEL_SHARE * active ? (uint32_t)fmax(usual, ceil(busy / active - 0.02)) : 1;
}

/* A thread that waits in a call without a wrapper was counted as running. */
static uint32_t plain_width(const RecordedProcess *process)
{
    double unseen = 0, whole = 1;
    for (uint32_t count = 0; count <= MOST_COUNTED_THREADS; count++)
        whole += (double)process->time_by_busy[count];
    EACH (record, process->figures)
        unseen +=
            record->figures.subject.kind == FIGURES_THREAD ? (double)record->figures.values[THREAD_UNSEEN_WAIT] : 0;
    return (uint32_t)fmax(1, usual_nr_busy(process) - floor(unseen / whole + 0.3));
}

/* Beside OpenMP or MPI, a process with only plain threads is a launcher such as mpirun. So is one that does little. */
static void choose_plain_processes(RecordedRun *run)
{
    bool has_runtime = false;
    int64_t most_cpu_time = 0;
    EACH (process, run->processes) {
        has_runtime |= !(process->flags & PROCESS_IS_BYSTANDER) && (!process->time_by_busy || uses_runtime(process));
        most_cpu_time = process->cpu_time > most_cpu_time ? process->cpu_time : most_cpu_time;
    }
    EACH (process, run->processes) {
        if (!process->time_by_busy || uses_runtime(process))
            continue;
        process->plain_width = plain_width(process);
        if (has_runtime || (process->plain_width == 1 && process->end && process->cpu_time < most_cpu_time))
            process->flags |= PROCESS_IS_BYSTANDER;
        else
            run->has_only_plain_threads = true;
    }
}

static int by_start(const void *a, const void *b)
{
    return ORDER(((const RecordedProcess *)a)->start, ((const RecordedProcess *)b)->start);
}

static void drop_bystanders(RecordedRun *run)
{
    size_t nr_members = 0;
    const RecordedProcess *busiest = NULL;
    EACH (process, run->processes) {
        if (!(process->flags & PROCESS_IS_BYSTANDER))
            run->processes.items[nr_members++] = *process;
        else if (!busiest || process->cpu_time > busiest->cpu_time)
            busiest = process;
    }
    run->has_only_bystander = !nr_members && busiest;
    if (run->has_only_bystander)
        run->processes.items[nr_members++] = *busiest;
    run->processes.count = nr_members;
}

static int by_rank(const void *a, const void *b)
{
    const RecordedProcess *first = a, *second = b;
    const int order = ORDER(first->nr_ranks ? first->rank : INT32_MAX, second->nr_ranks ? second->rank : INT32_MAX);
    return order ? order : by_start(a, b);
}

void finish_reading(RecordedRun *run)
{
    choose_plain_processes(run);
    drop_bystanders(run);
    SORT(run->processes, by_rank);
    for (size_t i = 1; i < run->processes.count; i++) {
        if (run->processes.items[i].nr_ranks && run->processes.items[i].rank == run->processes.items[i - 1].rank) {
            SORT(run->processes, by_start);
            return;
        }
    }
}
