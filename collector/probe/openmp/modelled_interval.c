#include "collector/probe/openmp/modelled_interval.h"

#include <sys/syscall.h>
#include <unistd.h>

#include "collector/probe/core/frames.h"
#include "collector/probe/core/rows.h"
#include "collector/probe/simulation/modelled_clock.h"

_Static_assert((int)MOST_MODELLED_THREADS <= MOST_PIECES, "the pieces' room serves for the turns at a lock");

static ModelledInterval *intervals;

bool modelled_intervals_create(void)
{
    return (intervals = allocate_private(2 * sizeof *intervals));
}

ModelledInterval *modelled_interval(uint64_t ordinal)
{
    return &intervals[ordinal % 2];
}

/* The thread is held, so no signal handler can ask again. */
static void lock(ModelledInterval *interval)
{
    while (atomic_exchange(&interval->is_locked, true))
        syscall(SYS_sched_yield);
}

static void unlock(Thread *thread, ModelledInterval *interval)
{
    interval->is_locked = false;
    modelled_clock_skip(thread);
}

static void take_work(ModelledInterval *interval, Row *row)
{
    uint32_t i = 0;
    while (i < interval->nr_rows && interval->rows[i].row->key.path != row->key.path)
        i++;
    if (i == MOST_DEALT_ROWS)
        return;
    if (i == interval->nr_rows)
        interval->rows[interval->nr_rows++] = (__typeof__(*interval->rows)){row, 0};
    const int64_t work = take(&row->times[0].of[METRIC_work], INT64_MAX);
    row->times[0].of[METRIC_duration] -= work;
    interval->rows[i].work += work;
}

void note_piece(Thread *thread, ModelledInterval *interval, Piece piece, Row *row)
{
    lock(interval);
    if (piece.count)
        pieces_add(&interval->pieces, piece);
    interval->longest_path = most(interval->longest_path, piece.ready + piece.length);
    if (row)
        take_work(interval, row);
    unlock(thread, interval);
}

void note_arrival(ModelledInterval *interval, const Member *member, int64_t at)
{
    interval->users[member->strand.index].end = at;
}

static void occupy_until(Processor *processor, int64_t at)
{
    processor->free_at = most(processor->free_at, at + processor->dealt[PIECE_CHUNK] + processor->dealt[PIECE_TASK]);
}

int64_t deal_so_far(Thread *thread, ModelledInterval *interval, const Member *member, int64_t at, int64_t *worked)
{
    Processor *own = &interval->processors[member->strand.index];
    lock(interval);
    occupy_until(own, at);
    const int64_t end = pieces_deal(&interval->pieces, interval->processors, member->strand.team_size);
    *worked = take(&own->dealt[PIECE_CHUNK], INT64_MAX) + take(&own->dealt[PIECE_TASK], INT64_MAX);
    interval->dealt_in_waits[member->strand.index] += *worked;
    unlock(thread, interval);
    return end;
}

static Times *modelled_times(Thread *thread, const Row *like, uint32_t index)
{
    RowKey key = like->key;
    key.thread = index;
    key.other = 1;
    Row *row = row_find(thread, &key);
    return (row ? row : thread->overflow_row)->times;
}

void book_wait(Thread *thread, const Row *row, const Row *outer, uint32_t index, IntervalReport *report, int64_t wait)
{
    const bool is_for_chunks = row->key.kind == ROW_LOOP || row->key.kind == ROW_SECTIONS;
    Times *times = modelled_times(thread, row, index);
    times->of[METRIC_duration] += wait;
    times->of[is_for_chunks ? METRIC_region_ctrl : METRIC_cross_thread_dep_wait] += wait;
    times->of[METRIC_chunk_ctrl] += is_for_chunks ? wait : 0;
    if (outer)
        modelled_times(thread, outer, index)->of[METRIC_duration] += wait;
    if (!is_for_chunks)
        report_cause_in(report, row, wait);
}

static int64_t dealt_to(const ModelledInterval *interval, uint32_t index)
{
    const Processor *processor = &interval->processors[index];
    return processor->dealt[PIECE_CHUNK] + processor->dealt[PIECE_TASK] + interval->dealt_in_waits[index];
}

static void share_out_work(Thread *thread, const ModelledInterval *interval, uint32_t size)
{
    int64_t all = 0;
    for (uint32_t i = 0; i < size; i++)
        all += dealt_to(interval, i);
    for (uint32_t i = 0; i < size; i++) {
        for (uint32_t row = 0; row < interval->nr_rows && dealt_to(interval, i); row++) {
            const int64_t work = scaled(interval->rows[row].work, dealt_to(interval, i), all);
            Times *times = modelled_times(thread, interval->rows[row].row, i);
            times->of[METRIC_work] += work;
            times->of[METRIC_duration] += work;
        }
    }
}

/* A tree of threads has a level for each doubling. libgomp's threads all count themselves in one word instead. */
static int64_t cost_for_team(int64_t for_two, const Team *team)
{
    const int64_t nr_levels = 32 - __builtin_clz(team->size - 1);
    return for_two * nr_levels +
           (team->front_end == FRONT_GOMP ? process_settings()->costs.arrival * (team->size - 2) : 0);
}

static IntervalReport *report_at(const Member *master, uint32_t index)
{
    return &master->team->reports[index].of_parity[master->ordinal % 2];
}

static int64_t start_of(const Member *master)
{
    const Team *team = master->team;
    const ModelledCosts *costs = &process_settings()->costs;
    if (master->ordinal != team->first_ordinal)
        return team->released + cost_for_team(costs->barrier, team);
    int64_t start = team->released + cost_for_team(costs->fork, team);
    for (uint32_t i = 1; i < team->size; i++)
        start += report_at(master, i)->is_new_thread ? costs->thread_start : 0;
    return start;
}

static void rewrite_report(IntervalReport *report, const LockUser *user, const Processor *processor, int64_t start)
{
    const int64_t own = report->arrival - report->begin - report->nested;
    report->begin = start;
    report->arrival = start + user->end + processor->dealt[PIECE_CHUNK] + user->wait;
    report->nested = report->arrival - start - own;
    report->nested_in_barrier = processor->dealt[PIECE_TASK];
    report->finish = report->nested_in_barrier ? start + processor->free_at + user->wait : report->arrival;
    report->cpu = -1;
}

int64_t rewrite_reports(Thread *thread, const Member *master, bool closes_region)
{
    const Team *team = master->team;
    ModelledInterval *interval = modelled_interval(master->ordinal);
    for (uint32_t i = 0; i < team->size; i++)
        occupy_until(&interval->processors[i], interval->users[i].end);
    pieces_deal(&interval->pieces, interval->processors, team->size);
    share_out_work(thread, interval, team->size);
    const LockTally lock = queue_for_lock(interval->users, interval->processors, team->size, interval->pieces.items);
    const int64_t start = start_of(master);
    IntervalReport *last = report_at(master, 0);
    for (uint32_t i = 0; i < team->size; i++) {
        IntervalReport *report = report_at(master, i);
        LockUser *user = &interval->users[i];
        if (user->wait)
            book_wait(thread, lock.row, lock.outer, i, report, user->wait);
        rewrite_report(report, user, &interval->processors[i], start);
        last = report->finish > last->finish ? report : last;
        user->locks.count = 0;
        user->wait = user->end = interval->dealt_in_waits[i] = 0;
        interval->processors[i] = (Processor){0};
    }
    last->finish = most(last->finish, start + interval->longest_path);
    interval->nr_rows = 0;
    interval->longest_path = 0;
    interval->nr_open_tasks = 0;
    interval->taskloop_start = 0;
    interval->ordered_release = 0;
    return last->finish + (closes_region ? cost_for_team(process_settings()->costs.barrier, team) : 0);
}
