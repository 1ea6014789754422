/*
 * Counts the I/O calls on each file. A thread gathers them privately and hands them over at its next moment, so a call
 * never touches the tables: it may come from a signal handler, or from a process that turns out not to use OpenMP.
 */
#include "collector/probe/observers/io/io.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collector/probe/core/figures.h"
#include "collector/probe/core/names.h"
#include "collector/probe/core/observers.h"

enum {
    MOST_FILES = 1024,
    MOST_DESCRIPTORS = 64 * 1024,

    SMALL_CALL = 1024,
    /* What a descriptor may stand for, besides a file. */
    UNKNOWN = 0,
    IGNORED,
    OTHER_FILES,
};

typedef struct {
    bool is_regular;
    char path[PATH_SIZE];
} KnownFile;

typedef struct {
    size_t nr_used;
    uint16_t used[MOST_FILES];
    bool is_used[MOST_FILES];
    int64_t values[MOST_FILES][NR_FILE_VALUES];
} FileCounts;

static bool is_counting;
static pid_t own_pid;
static KnownFile files[MOST_FILES];
static uint64_t hashes[MOST_FILES]; /* apart, so that a search reads little */
static uint16_t nr_files = OTHER_FILES + 1;
static SpinLock adding;
static _Atomic uint16_t file_of[MOST_DESCRIPTORS];
static _Atomic int64_t of_other_threads[MOST_FILES][NR_FILE_VALUES];

static PER_THREAD FileCounts *counts;
static PER_THREAD volatile bool is_busy;

/* A signal handler's calls are left out while the counts are changing. */
static void set_busy(bool value)
{
    atomic_signal_fence(memory_order_seq_cst);
    is_busy = value;
    atomic_signal_fence(memory_order_seq_cst);
}

static void release_counts(void)
{
    FileCounts *own = counts;
    counts = NULL;
    if (own)
        raw_munmap(own, sizeof *own);
}

static void start_counting(Startup startup)
{
    (void)startup;
    own_pid = getpid();
    io_calls_start();
    stdio_hooks_start();
    is_counting = true;
}

static void forget_counts(void)
{
    own_pid = getpid();
    counts = NULL;
    spin_reset(&adding);
    memset(of_other_threads, 0, nr_files * sizeof *of_other_threads);
}

static uint16_t number_of(const char *path, bool is_regular)
{
    const uint64_t hash = hash_of_text(path, strlen(path));
    spin_lock(&adding);
    uint16_t number = OTHER_FILES + 1;
    while (number < nr_files && hashes[number] != hash)
        number++;
    if (number == nr_files && number < MOST_FILES) {
        hashes[number] = hash;
        files[number].is_regular = is_regular;
        memcpy(files[number].path, path, strlen(path) + 1);
        nr_files++;
    }
    spin_unlock(&adding);
    return number < MOST_FILES ? number : OTHER_FILES;
}

/* Sockets and the kernel's own files are no I/O here. */
static uint16_t identify(int descriptor)
{
    static const char *const standard[] = {"the standard input", "the standard output", "the standard error"};
    static const char DELETED[] = " (deleted)";
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return UNKNOWN;
    if (S_ISFIFO(status.st_mode) || (S_ISCHR(status.st_mode) && descriptor <= STDERR_FILENO))
        return number_of(descriptor <= STDERR_FILENO ? standard[descriptor] : "a pipe", false);
    char link[40], path[PATH_SIZE] = "";
    snprintf(link, sizeof link, "/proc/thread-self/fd/%d", descriptor);
    if (S_ISDIR(status.st_mode) || readlink(link, path, sizeof path - 1) <= 0 || path[0] != '/' ||
        strncmp(path, "/proc/", 6) == 0 || strncmp(path, "/sys/", 5) == 0 || strncmp(path, "/memfd:", 7) == 0)
        return IGNORED;
    if (status.st_nlink == 0 && strstr(path, DELETED))
        *strstr(path, DELETED) = '\0';
    return number_of(path, !S_ISCHR(status.st_mode));
}

/* Those that the run counts: members of teams, plain threads, and the one that runs the serial code. */
static bool is_thread_of_run(void)
{
    const Thread *thread = this_thread;
    return thread ? thread->depth || thread->serial.is_own || thread->is_plain || active_scope(thread)
                  : is_first_thread;
}

static uint16_t file_for(int descriptor)
{
    uint16_t file = atomic_load_explicit(&file_of[descriptor], memory_order_relaxed);
    if (file != UNKNOWN)
        return file;
    const int saved = errno;
    const int64_t start = clock_now();
    set_busy(true);
    /* The child of a vfork has descriptors of its own, but this very table. */
    if (getpid() == own_pid)
        file_of[descriptor] = file = identify(descriptor);
    set_busy(false);
    unbilled_cost += clock_now() - start;
    errno = saved;
    return file;
}

int64_t io_begin_opening(void)
{
    return is_counting && !is_busy && !is_paused ? clock_now() : 0;
}

int64_t io_begin(int descriptor)
{
    const bool may_count = is_counting && !is_busy && !is_paused && (unsigned)descriptor < MOST_DESCRIPTORS;
    const uint16_t file = may_count ? file_for(descriptor) : UNKNOWN;
    if (thread_hooks && (file == IGNORED || (file > OTHER_FILES && !files[file].is_regular)))
        thread_hooks->step_aside(true);
    return file > IGNORED ? clock_now() : 0;
}

static void add(uint16_t file, FileValue value, int64_t amount)
{
    if (!counts || !is_thread_of_run()) {
        of_other_threads[file][value] += amount;
        return;
    }
    if (!counts->is_used[file])
        counts->used[counts->nr_used++] = file;
    counts->is_used[file] = true;
    counts->values[file][value] += amount;
}

static void count_call(uint16_t file, FileValue count, int64_t nr_calls, int64_t time, int64_t bytes)
{
    if (file <= IGNORED)
        return;
    set_busy(true);
    if (!counts && is_thread_of_run())
        counts = allocate_private(sizeof *counts);
    add(file, count, nr_calls);
    add(file, count + 1, time);
    if (count <= FILE_WRITES && bytes > 0)
        add(file, count == FILE_READS ? FILE_BYTES_READ : FILE_BYTES_WRITTEN, bytes);
    if (count <= FILE_WRITES && bytes > 0 && bytes < SMALL_CALL) {
        add(file, FILE_SMALL_CALLS, 1);
        add(file, FILE_SMALL_TIME, time);
    }
    if (counts)
        observe_charge(NULL, CHARGE_IO, 0, time);
    unbilled_cost += 2 * clock_cost + bookkeeping_cost;
    news.word = NULL;
    set_busy(false);
}

void io_end(int descriptor, FileValue count, int64_t start, int64_t result)
{
    const int64_t time = start ? clock_now() - start : 0;
    if (thread_hooks)
        thread_hooks->step_aside(false);
    if ((unsigned)descriptor >= MOST_DESCRIPTORS)
        return;
    if (count == FILE_OPENS)
        file_of[descriptor] = UNKNOWN;
    if (start)
        count_call(file_for(descriptor), count, 1, time, result);
}

void io_closed(int descriptor, int64_t start)
{
    if (thread_hooks)
        thread_hooks->step_aside(false);
    if ((unsigned)descriptor >= MOST_DESCRIPTORS || file_of[descriptor] == UNKNOWN)
        return;
    const uint16_t file = atomic_exchange(&file_of[descriptor], UNKNOWN);
    if (start)
        count_call(file, FILE_OPENS, 0, clock_now() - start, 0);
}

void io_closed_from(unsigned descriptor)
{
    for (; descriptor < MOST_DESCRIPTORS; descriptor++)
        io_closed((int)descriptor, 0);
}

static Subject subject_of(Thread *thread, const KnownFile *file)
{
    const Site name =
        file->path[0] ? name_publish(thread, hashes[file - files], file->path, strlen(file->path), NULL) : 0;
    return (Subject){FIGURES_FILES, {name, name && file->is_regular}};
}

static void charge(Thread *thread, int64_t time)
{
    if (!thread->strand) {
        thread->serial.io += time;
        return;
    }
    thread->top->io += time;
    for (const Frame *frame = thread->strand->base; frame <= thread->top; frame++)
        if (frame->kind == FRAME_MUTEX)
            frame->row->times[0].of[METRIC_held_io] += time;
    for (const HeldLock *held = thread->locks.held; held < thread->locks.held + thread->locks.nr_held; held++)
        held->row->times[0].of[METRIC_held_io] += time;
}

static void collect_counts(Thread *thread, Moment moment)
{
    if (is_counting)
        process_flag(thread->process, PROCESS_WATCHES_IO);
    if (!counts || !counts->nr_used)
        return;
    set_busy(true);
    for (size_t i = 0; i < counts->nr_used; i++) {
        const uint16_t file = counts->used[i];
        int64_t *values = counts->values[file];
        Figures *figures = moment == MOMENT_WORKED ? figures_for(thread, subject_of(thread, &files[file])) : NULL;
        for (FileValue value = 0; figures && value < NR_FILE_VALUES; value++)
            figures->values[value] += values[value];
        for (FileValue time = FILE_READ_TIME; moment == MOMENT_WORKED && time <= FILE_SYNC_TIME; time += 2)
            charge(thread, values[time]);
        memset(values, 0, sizeof counts->values[0]);
        counts->is_used[file] = false;
    }
    counts->nr_used = 0;
    set_busy(false);
}

static void collect_other_threads(Thread *thread)
{
    is_counting = false;
    for (uint16_t file = OTHER_FILES; file < nr_files; file++) {
        Figures *figures = NULL;
        for (FileValue value = 0; value < NR_FILE_VALUES; value++)
            if (of_other_threads[file][value] &&
                (figures || (figures = figures_for_path(thread, 0, 0, subject_of(thread, &files[file])))))
                figures->values[value] = of_other_threads[file][value];
    }
}

static bool is_wanted(const ProbeSettings *settings)
{
    return settings->launcher != 0;
}

const Observer io_observer = {is_wanted,
                              .start = start_counting,
                              .on_moment = collect_counts,
                              .end_thread = release_counts,
                              .after_fork = forget_counts,
                              .finish = collect_other_threads};
