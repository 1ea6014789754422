#include "collector/convert/timeline.h"

#include <math.h>

#include "base/hash.h"
#include "engine/accounting/sums.h"

/* A team of one is serial code by another name, so it counts as parallel time only if it was asked for. */
static uint32_t usual_width(Arena *arena, const RecordedProcess *process, const Launch *launch)
{
    Map seconds = {0};
    uint32_t usual = 1;
    double longest = 0;
    EACH (recorded, process->rows) {
        const Row *row = recorded->row;
        const bool is_in_team = row->key.kind > ROW_SERIAL && row->key.kind < ROW_MPI;
        if (row->key.width == 1 && !(is_in_team && launch->asks_for_one_thread))
            continue;
        double *total = map_obtain(&seconds, row->key.width, 0, arena, sizeof *total);
        for (uint32_t i = 0; i < row->nr_times; i++) {
            const Sums sums = sums_of_times(&row->times[i]);
            *total += own_time(&sums) / row->key.width;
        }
        if (*total > longest) {
            longest = *total;
            usual = row->key.width;
        }
    }
    map_free(&seconds);
    return usual;
}

static Lifetime lifetime_of(Arena *arena, const RecordedRun *run, const RecordedProcess *process, const Launch *launch)
{
    Lifetime life = {.start = process->start,
                     .end = process->end,
                     .width = process->plain_width ? process->plain_width : usual_width(arena, process, launch)};
    /* An exec starts a new segment under the same process id. */
    for (const RecordedProcess *next = process + 1; !life.end && process->pid > 0 && next <= &LAST(run->processes);
         next++)
        life.end = next->pid == process->pid && next->start > process->start ? next->start : 0;
    if (!life.end) {
        life.is_running = process->pid == launch->pid ? !launch->has_ended : process->is_alive;
        life.has_vanished = !life.is_running && process->pid != launch->pid;
        life.end = life.has_vanished ? process->last_seen : launch->end;
    }
    life.end = process->paused_since ? process->paused_since : most(life.end, process->serial_since);
    life.end = most(life.end - process->paused_time, life.start + 1);
    return life;
}

/* From this moment on, so many threads run. */
typedef struct {
    int64_t time, nr_threads;
    double thread_time; /* until then */
} WidthChange;

static int by_time(const void *a, const void *b)
{
    return ORDER(((const WidthChange *)a)->time, ((const WidthChange *)b)->time);
}

/* Processes that run one after the other share threads; those that overlap add theirs. */
static void find_concurrency(Timeline *timeline, size_t count)
{
    VECTOR(WidthChange) changes = {0};
    for (const Lifetime *life = timeline->processes; life < timeline->processes + count; life++) {
        PUSH(changes, (WidthChange){life->start, life->width, 0});
        PUSH(changes, (WidthChange){life->end, -(int64_t)life->width, 0});
    }
    SORT(changes, by_time);
    for (size_t i = 1; i < changes.count; i++) {
        const WidthChange *last = &changes.items[i - 1];
        WidthChange *change = &changes.items[i];
        change->thread_time = last->thread_time + (double)(change->time - last->time) * (double)last->nr_threads;
        change->nr_threads += last->nr_threads;
        if (change->time > last->time && last->nr_threads > timeline->nr_threads)
            timeline->nr_threads = (uint32_t)last->nr_threads;
    }
    for (Lifetime *life = timeline->processes; changes.count && life < timeline->processes + count; life++) {
        const WidthChange *first =
            bsearch(&(WidthChange){.time = life->start}, changes.items, changes.count, sizeof(WidthChange), by_time);
        const WidthChange *last =
            bsearch(&(WidthChange){.time = life->end}, changes.items, changes.count, sizeof(WidthChange), by_time);
        life->concurrency =
            fmax(1, (last->thread_time - first->thread_time) / ((double)(life->end - life->start) * life->width));
    }
    RELEASE(changes);
}

Timeline make_timeline(Arena *arena, const RecordedRun *run, const Launch *launch)
{
    const size_t count = run->processes.count;
    Timeline timeline = {arena_allocate(arena, count * sizeof(Lifetime)), launch->start,
                         most(launch->end, launch->start + 1), 1};
    for (size_t i = 0; i < count; i++) {
        const Lifetime life = timeline.processes[i] = lifetime_of(arena, run, &run->processes.items[i], launch);
        const bool is_first = i == 0 && !run->has_only_bystander;
        timeline.start = is_first || (i && life.start < timeline.start) ? life.start : timeline.start;
        timeline.end = is_first ? life.end : most(timeline.end, life.end);
    }
    find_concurrency(&timeline, count);
    return timeline;
}
