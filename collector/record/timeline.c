#include "collector/record/timeline.h"

#include <stdio.h>
#include <unistd.h>

#include "base/hash.h"

/* A team of one is serial code by another name, so it does not count as parallel time. */
static uint32_t usual_width(Arena *arena, const RecordedProcess *process)
{
    Map seconds = {0};
    uint32_t usual = 1;
    double longest = 0;
    EACH (recorded, process->rows) {
        const Row *row = recorded->row;
        if (row->key.width == 1)
            continue;
        double *total = map_get(&seconds, row->key.width, 0);
        if (!total)
            map_put(&seconds, row->key.width, 0, total = ARENA_NEW(arena, double));
        for (uint32_t i = 0; i < row->nr_times; i++)
            *total += (double)own_time(&row->times[i]) / row->key.width;
        if (*total > longest) {
            longest = *total;
            usual = row->key.width;
        }
    }
    map_free(&seconds);
    return usual;
}

/* A zombie still has an entry, but no executable. */
static bool is_alive(int pid)
{
    char path[64], target[2];
    snprintf(path, sizeof path, "/proc/%d/exe", pid);
    return readlink(path, target, sizeof target) >= 0;
}

static int64_t later(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static Lifetime lifetime_of(Arena *arena, const RecordedRun *run, const RecordedProcess *process, const Launch *launch)
{
    Lifetime life = {.start = process->start, .end = process->end, .width = usual_width(arena, process)};
    /* An exec starts a new segment under the same process id. */
    for (const RecordedProcess *next = process + 1; !life.end && next <= &LAST(run->processes); next++)
        life.end = next->pid == process->pid ? next->start : 0;
    if (!life.end) {
        life.is_running = process->pid == launch->pid ? !launch->has_ended : is_alive(process->pid);
        life.has_vanished = !life.is_running && process->pid != launch->pid;
        life.end = life.has_vanished ? process->last_seen : launch->end;
    }
    life.end = process->paused_since ? process->paused_since : later(life.end, process->serial_since);
    life.end = later(life.end - process->paused_time, life.start + 1);
    return life;
}

Timeline make_timeline(Arena *arena, const RecordedRun *run, const Launch *launch)
{
    const size_t count = run->processes.count;
    Timeline timeline = {arena_allocate(arena, count * sizeof(Lifetime)), launch->start,
                         later(launch->end, launch->start + 1), 1};
    for (size_t i = 0; i < count; i++) {
        timeline.processes[i] = lifetime_of(arena, run, &run->processes.items[i], launch);
        timeline.start = run->has_only_bystander ? timeline.start : timeline.processes[0].start;
        timeline.end = later(i || run->has_only_bystander ? timeline.end : 0, timeline.processes[i].end);
    }
    /* Processes that run one after the other share threads; those that overlap add theirs. */
    for (Lifetime *life = timeline.processes; life < timeline.processes + count; life++) {
        uint32_t at_start = 0;
        double thread_time = 0;
        for (const Lifetime *other = timeline.processes; other < timeline.processes + count; other++) {
            const int64_t end = other->end < life->end ? other->end : life->end;
            thread_time += (double)later(end - later(other->start, life->start), 0) * other->width;
            at_start += other->start <= life->start && life->start < other->end ? other->width : 0;
        }
        life->concurrency = thread_time / ((double)(life->end - life->start) * life->width);
        timeline.nr_threads = at_start > timeline.nr_threads ? at_start : timeline.nr_threads;
    }
    return timeline;
}
