#include "collector/launch/one_rank.h"

#include <fcntl.h>
#include <math.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collector/launch/one_run.h"

enum { GUARDIAN_PATIENCE = 10 };

static RecordedRun read_all_ranks(const void *job, Launch *launch, bool with_events, Arena *arena)
{
    return job_read(job, launch, with_events, arena);
}

typedef struct {
    const Job *job;
    const SharedTables *tables;
} LoneRank;

static RecordedRun read_lone_rank(const void *source, Launch *launch, bool with_events, Arena *arena)
{
    (void)launch;
    const LoneRank *rank = source;
    RecordedRun run = shared_tables_read(rank->tables, with_events, arena);
    run.nr_launchers = (uint32_t)rank->job->nr_ranks;
    return run;
}

/* The files stay until all are there and the profile is safe. */
static bool merge(const Recording *recording, const Job *job, Launch launch, bool is_last_try)
{
    const bool is_written = write_one_run(recording, launch, read_all_ranks, job);
    for (int rank = job->nr_ranks; is_written && is_last_try && rank-- > 0;)
        job_remove_rank(job, rank);
    return is_written;
}

/* mpirun waits for all that hold its pipes and sockets. */
static void close_all_but(int first, int second)
{
    enum { MOST_DESCRIPTORS = 4096 };
    const int nothing = open("/dev/null", O_RDWR);
    for (int file = 0; file < MOST_DESCRIPTORS; file++)
        if (file != first && file != second && file != nothing && (file > STDERR_FILENO || dup2(nothing, file) < 0))
            close(file);
}

typedef struct {
    pid_t pid;
    int pipe; /* a byte in it means that all is done */
} Guardian;

/* When a rank fails, mpirun kills the others' process groups. This process is in none, and finishes the work. */
static Guardian start_guardian(const Recording *recording, const Job *job, const SharedTables *tables, Launch launch)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return (Guardian){-1, -1};
    const pid_t pid = fork();
    if (pid != 0) {
        close(ends[0]);
        return (Guardian){pid, ends[1]};
    }
    setsid();
    close_all_but(ends[0], tables->file);
    char done = 0;
    if (read(ends[0], &done, 1) == 1)
        _exit(0);
    launch.has_ended = true;
    launch.end = clock_now();
    launch.status = 128 + (launch.signal = SIGKILL);
    if (!job_has_rank(job))
        job_write_rank(job, tables, &launch, recording->spec->diagnostics);
    launch.status = launch.signal = 0;
    if (job->rank == 0) {
        job_wait(job, GUARDIAN_PATIENCE);
        merge(recording, job, launch, true);
    }
    _exit(0);
}

static void dismiss(Guardian guardian)
{
    if (guardian.pid > 0 && write(guardian.pipe, "", 1) == 1)
        waitpid(guardian.pid, NULL, 0);
}

/* Until this launcher exits, mpirun may not know of its rank's failure, and the others may wait for that for ever. */
static bool has_ended_well(const SharedTables *tables, const Launch *launch)
{
    Arena arena = {0};
    const RecordedRun run = shared_tables_read(tables, false, &arena);
    bool is_well = launch->status == 0;
    EACH (process, run.processes)
        is_well &= !process->nr_ranks || process->flags & PROCESS_FINALISED_MPI;
    arena_free(&arena);
    return is_well;
}

static Outcome finish(const Recording *recording, const Job *job, const SharedTables *tables, Launch launch,
                      Guardian guardian)
{
    if (!job_has_collector(job)) {
        const bool is_written = write_one_run(recording, launch, read_lone_rank, &(LoneRank){job, tables});
        job_remove_rank(job, job->rank);
        dismiss(guardian);
        return is_written ? RECORDING_WRITTEN : RECORDING_FAILED;
    }
    const bool is_saved = job_write_rank(job, tables, &launch, recording->spec->diagnostics);
    if (job->rank > 0 || !is_saved) {
        dismiss(guardian);
        return is_saved ? RECORDING_HANDED_OVER : RECORDING_FAILED;
    }
    const bool has_all = job_wait(job, has_ended_well(tables, &launch) && !launch.was_told_to_stop ? INFINITY : 0.3);
    const bool is_written = merge(recording, job, launch, has_all);
    if (has_all)
        dismiss(guardian);
    return is_written ? RECORDING_WRITTEN : RECORDING_FAILED;
}

Outcome record_one_rank(const Recording *recording, const Job *job, const HeldSignals *signals, CommandEnd *end)
{
    Diagnostics *diagnostics = recording->spec->diagnostics;
    if (needs_whole_job(recording)) {
        diagnose(diagnostics, LEVEL_ERROR, NOWHERE,
                 "--repeat, --threads, a sweep and --snapshot need one launcher for the whole job");
        diagnose_hint(diagnostics, "put aslcheck before mpirun, or record several profiles and name them together");
        return RECORDING_FAILED;
    }
    Recording of_rank = *recording;
    of_rank.preloads_mpi = true;
    SharedTables tables;
    Launch launch;
    if (!shared_tables_create(&tables, recording))
        return RECORDING_FAILED;
    Outcome outcome = RECORDING_FAILED;
    if (job_join(job, diagnostics) && launch_start(&launch, &of_rank, signals, tables.file)) {
        const Guardian guardian = start_guardian(recording, job, &tables, launch);
        while (!launch_wait(&launch, recording, tables.stacks)) {
        }
        *end = end_of(&launch);
        outcome = finish(recording, job, &tables, launch, guardian);
    } else {
        job_remove_rank(job, job->rank);
    }
    shared_tables_close(&tables);
    return outcome;
}
