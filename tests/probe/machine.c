#include "tests/probe/machine.h"

enum { TABLES_SIZE = 4 << 20 };

int64_t injected_time;
static int64_t time_off_cpu;
static int present_cpu;
void (*on_moment)(Thread *thread, Moment moment);

/* These four stand in for host/cpu_time.c. */
CpuReading cpu_read(void)
{
    return (CpuReading){.at = injected_time, .cpu_time = injected_time - time_off_cpu};
}

int64_t read_run_delay(void)
{
    return -1;
}

int current_cpu(void)
{
    return present_cpu;
}

void read_affinity(uint64_t cpus[CPU_MASK_WORDS])
{
    cpus[0] = UINT64_C(1) << present_cpu;
}

static bool is_wanted(const ProbeSettings *settings)
{
    (void)settings;
    return true;
}

static void pass_moment_on(Thread *thread, Moment moment)
{
    if (on_moment)
        on_moment(thread, moment);
}

const Observer *const observer_list[] = {&(Observer){0}, &(Observer){is_wanted, .on_moment = pass_moment_on}};
const size_t observer_list_length = 2;

TestProcess start_process(int64_t cost_of_clock)
{
    observers_choose();
    clock_scale = 1;
    clock_cost = cost_of_clock;
    bookkeeping_cost = 2 * cost_of_clock;
    news.word = NULL;
    on_moment = NULL;
    TestProcess process = {.process = allocate_private(TABLES_SIZE)};
    assert_non_null(process.process);
    process.process->capacity = TABLES_SIZE;
    process.process->used = sizeof *process.process;
    process.process->serial_since = START;
    for (size_t i = 0; i < NR_THREADS; i++) {
        process.threads[i] = thread_create(process.process);
        Thread *thread = at(&process, i, 0);
        assert_non_null(thread);
        thread->random = i + 1;
        thread->cpu.last = cpu_read();
        thread->serial.is_own = i == 0;
    }
    return process;
}

Thread *at(TestProcess *process, size_t thread, int64_t time)
{
    injected_time = START + time;
    time_off_cpu = process->time_off_cpu[thread];
    present_cpu = (int)thread;
    return process->threads[thread];
}

static const Row *row_at(const TestProcess *process, uint32_t offset)
{
    return offset ? (const Row *)((const char *)process->process + offset) : NULL;
}

const Row *first_row(const TestProcess *process)
{
    return row_at(process, process->process->first_row);
}

const Row *next_row(const TestProcess *process, const Row *row)
{
    return row_at(process, row->next);
}

int64_t total(const TestProcess *process, RowKind kind, Site site, Metric metric)
{
    int64_t sum = 0;
    for (const Row *row = first_row(process); row; row = next_row(process, row))
        for (uint32_t i = 0; row->key.kind == kind && row->key.site == site && i < row->nr_times; i++)
            sum += row->times[i].of[metric];
    return sum;
}

uint64_t executions(const TestProcess *process, RowKind kind, Site site)
{
    uint64_t count = 0;
    for (const Row *row = first_row(process); row; row = next_row(process, row))
        count += row->key.kind == kind && row->key.site == site ? row->nr_executions : 0;
    return count;
}

int main(void)
{
    return test_frames() + test_teams() + test_shortcuts() > 0;
}
