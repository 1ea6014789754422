#include "collector/launch/rank_files.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "collector/launch/sweep.h"

enum { MOST_RANKS = 1 << 24 };

/* The segments follow it, as shared_tables_copy gives them. */
typedef struct {
    uint64_t magic, node, clock_scale;
    int64_t start;
    int32_t status, signal;
    uint64_t nr_lost;
} RankHeader;

static long number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : -1;
}

bool needs_whole_job(const Recording *recording)
{
    return recording->nr_repeats > 1 || count_sweep_points(recording) > 1 || recording->nr_thread_counts ||
           recording->snapshot_seconds > 0;
}

static bool has_terminal(void)
{
    const int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
    return terminal >= 0 && close(terminal) == 0;
}

/*
 * The shell from "srun --pty" is task 0, and what it starts inherits a rank's variables, with PMI's if Slurm serves
 * that. A task that this shell starts with another srun inherits the port too, but has no terminal.
 */
static bool is_in_slurm_shell(const Recording *recording)
{
    const long task = number_in("SLURM_TASK_PID");
    if (number_in("SLURM_PROCID") != 0 || task == getpid() || getenv("OMPI_COMM_WORLD_RANK") ||
        getenv("MPI_LOCALNRANKS"))
        return false;
    return needs_whole_job(recording) || (getenv("SLURM_PTY_PORT") && (task < 0 || has_terminal()));
}

/* A batch script has SLURM_PROCID too, but no step. */
Job find_job(const Recording *recording)
{
    Interner *interner = recording->spec->interner;
    static const char *const variables[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                               {"PMI_RANK", "PMI_SIZE"},
                                               {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const long rank = number_in(variables[i][0]), nr_ranks = number_in(variables[i][1]);
        if (rank >= 0 && rank < nr_ranks && nr_ranks <= MOST_RANKS && (rank > 0 || !is_in_slurm_shell(recording)))
            return (Job){(int)rank, (int)nr_ranks, intern_format(interner, "%s.ranks", recording->profile), interner};
    }
    return (Job){.nr_ranks = 1};
}

static const char *path_of(const Job *job, int rank, const char *ending)
{
    return intern_format(job->interner, "%s/%d%s", job->folder, rank, ending);
}

static bool is_running(const Job *job, int rank)
{
    return path_exists(path_of(job, rank, ".running"));
}

bool job_has_rank(const Job *job)
{
    return path_exists(path_of(job, job->rank, ""));
}

bool job_join(const Job *job, Diagnostics *diagnostics)
{
    if (mkdir(job->folder, 0777) != 0 && errno != EEXIST) {
        diagnose_file(diagnostics, LEVEL_ERROR, job->folder, 0, "cannot make the folder for the ranks' files: %s",
                      strerror(errno));
        return false;
    }
    unlink(path_of(job, job->rank, ""));
    return output_write(path_of(job, job->rank, ".running"), &(Text){0}, diagnostics);
}

static void pause_briefly(void)
{
    nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
}

/* MPI_Init lets no rank pass before all have started, but a program without MPI may end before that. */
static bool has_joined(const Job *job, int rank, int64_t deadline)
{
    while (!is_running(job, rank) && !path_exists(path_of(job, rank, ""))) {
        if (read_clock(CLOCK_MONOTONIC) > deadline || is_stop_pending())
            return false;
        pause_briefly();
    }
    return true;
}

static int64_t seconds_from_now(double seconds)
{
    return isinf(seconds) ? INT64_MAX : read_clock(CLOCK_MONOTONIC) + (int64_t)(seconds * 1e9);
}

static const double JOINING_SECONDS = 2;

bool job_has_collector(const Job *job)
{
    return has_joined(job, 0, seconds_from_now(JOINING_SECONDS));
}

static uint64_t own_node(void)
{
    char name[256] = "";
    gethostname(name, sizeof name - 1);
    return hash_string(0, name);
}

bool job_write_rank(const Job *job, const SharedTables *tables, const Launch *launch, Diagnostics *diagnostics)
{
    RankHeader header = {TABLES_MAGIC, own_node(), clock_scale, launch->start, launch->status, launch->signal, 0};
    Text content = {0};
    text_add_bytes(&content, (const char *)&header, sizeof header);
    header.nr_lost = shared_tables_copy(tables, &content);
    memcpy(content.bytes, &header, sizeof header);
    const bool is_written = output_write(path_of(job, job->rank, ""), &content, diagnostics);
    unlink(path_of(job, job->rank, ".running"));
    text_free(&content);
    return is_written;
}

/* Open MPI kills a second after it has asked to stop. */
bool job_wait(const Job *job, double patience)
{
    const int64_t joining = seconds_from_now(fmin(patience, JOINING_SECONDS));
    int64_t deadline = seconds_from_now(patience);
    bool has_all = true;
    for (int rank = 1; rank < job->nr_ranks; rank++) {
        has_joined(job, rank, joining);
        while (is_running(job, rank) && read_clock(CLOCK_MONOTONIC) < deadline) {
            if (is_stop_pending() && deadline > seconds_from_now(0.3))
                deadline = seconds_from_now(0.3);
            pause_briefly();
        }
        has_all &= !is_running(job, rank);
    }
    return has_all;
}

/* From one launcher's clock to the profile's. */
typedef struct {
    uint64_t from_scale, to_scale;
    int64_t offset;
} ClockShift;

static int64_t shifted(int64_t time, ClockShift shift)
{
    const long double rate = shift.from_scale ? (long double)shift.to_scale / shift.from_scale : 1;
    return time ? (int64_t)fminl(time * rate, 0x1p61) + shift.offset : 0;
}

static void shift_process(RecordedProcess *process, ClockShift shift)
{
    int64_t *const times[] = {&process->start,        &process->end,          &process->last_seen,
                              &process->serial_since, &process->paused_since, &process->mpi_started,
                              &process->trace_end};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        *times[i] = shifted(*times[i], shift);
    EACH (row, process->rows)
        EACH (kept, row->instances)
            kept->instance.start = shifted(kept->instance.start, shift);
    EACH (value, process->values)
        value->last_time = shifted(value->last_time, shift);
    EACH (thread, process->threads) {
        EACH (event, thread->events) {
            event->time = shifted(event->time, shift);
            if (event->kind == EVENT_SPAN)
                event->detail = (uint64_t)shifted((int64_t)(event->detail % (UINT64_C(1) << 60)), shift);
        }
    }
}

typedef struct {
    RecordedRun run;
    Arena *arena;
    Launch *launch;
    int64_t mpi_started; /* on the first rank that has been read */
    Map first_shifts;    /* by node */
} Merge;

/*
 * Ranks leave MPI_Init at about the same time, and that aligns the nodes' clocks. Those of one node read the same
 * counter, each at the rate that its launcher has measured, and so can be aligned exactly.
 */
static void align(Merge *merge, size_t first, const RankHeader *header)
{
    enum { LARGEST_SKEW = 1000 * 1000 * 1000 };
    const int64_t longest = INT64_C(1) << 60;
    int64_t started = 0;
    for (size_t i = first; i < merge->run.processes.count && !started; i++)
        started = merge->run.processes.items[i].mpi_started;
    ClockShift shift = {header->clock_scale, header->clock_scale, merge->launch->start - header->start % longest};
    merge->mpi_started = merge->mpi_started ? merge->mpi_started : shifted(started, shift);
    shift.offset = started ? merge->mpi_started - started : shift.offset;

    const ClockShift *of_node = map_get(&merge->first_shifts, header->node, !header->clock_scale);
    const ClockShift exact = of_node ? (ClockShift){header->clock_scale, of_node->to_scale, of_node->offset} : shift;
    if (!of_node && started)
        map_put(&merge->first_shifts, header->node, !header->clock_scale,
                arena_copy(merge->arena, &shift, sizeof shift));
    /* Two nodes may have one name. */
    if (started && llabs(shifted(started, exact) - merge->mpi_started) < LARGEST_SKEW)
        shift = exact;
    for (size_t i = first; i < merge->run.processes.count; i++)
        shift_process(&merge->run.processes.items[i], shift);
}

static bool was_stopped(int signal)
{
    return signal == SIGTERM || signal == SIGKILL;
}

static void merge_rank(Merge *merge, const char *bytes, size_t size)
{
    RankHeader header;
    memcpy(&header, bytes, sizeof header);
    if (header.magic != TABLES_MAGIC)
        return;
    const size_t first = merge->run.processes.count;
    uint64_t length = 0;
    for (size_t at = sizeof header; size - at >= sizeof length; at += length) {
        memcpy(&length, bytes + at, sizeof length);
        at += sizeof length;
        if (length > size - at || length % 64)
            break;
        /* A segment's records are aligned to cache lines, as the file's bytes are not. */
        char *segment = aligned_alloc(64, length + 64);
        RecordedProcess *process =
            segment ? read_block(&merge->run, memcpy(segment, bytes + at, length), length, merge->arena) : NULL;
        if (process) {
            process->pid = -1;
            process->node = header.node;
        }
        free(segment);
    }
    align(merge, first, &header);
    merge->run.nr_lost += (uint32_t)header.nr_lost;
    /* The rank that has failed tells more than those that were stopped because of it. */
    if (!merge->launch->status ||
        (was_stopped(merge->launch->signal) && header.status && !was_stopped(header.signal))) {
        merge->launch->status = header.status;
        merge->launch->signal = header.signal;
    }
}

RecordedRun job_read(const Job *job, Launch *launch, bool with_events, Arena *arena)
{
    Merge merge = {
        .run.has_events = with_events, .run.nr_launchers = (uint32_t)job->nr_ranks, .arena = arena, .launch = launch};
    for (int rank = 0; rank < job->nr_ranks; rank++) {
        const int file = open(path_of(job, rank, ""), O_RDONLY | O_CLOEXEC);
        struct stat status;
        const bool has_header = file >= 0 && fstat(file, &status) == 0 && (size_t)status.st_size >= sizeof(RankHeader);
        char *bytes = has_header ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
        if (bytes != MAP_FAILED) {
            merge_rank(&merge, bytes, (size_t)status.st_size);
            munmap(bytes, (size_t)status.st_size);
        }
        if (file >= 0)
            close(file);
    }
    map_free(&merge.first_shifts);
    finish_reading(&merge.run);
    return merge.run;
}

void job_remove_rank(const Job *job, int rank)
{
    unlink(path_of(job, rank, ""));
    unlink(path_of(job, rank, ".running"));
    if (rank == job->rank)
        rmdir(job->folder);
}
