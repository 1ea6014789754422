/* A thread's state. That of an ended thread is used again, so short-lived threads do not fill the tables. */
#include "collector/probe/core/thread.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include "collector/probe/core/off_cpu.h"
#include "collector/probe/core/scopes.h"
#include "collector/probe/host/process.h"
#include "collector/probe/observers/samples/sampler.h"

PER_THREAD Thread *this_thread;
PER_THREAD bool is_first_thread;
static PER_THREAD bool has_tried;

static atomic_flag listing = ATOMIC_FLAG_INIT;
static Thread *free_threads;
static pthread_key_t exit_key;
static bool has_exit_key;

static void release(void *state)
{
    Thread *thread = state;
    if (thread != this_thread)
        return;
    if (!thread->nr_members)
        scopes_leave(thread, 0);
    sampler_stop();
    this_thread = NULL;
    spin_lock(&listing);
    thread->next_free = free_threads;
    free_threads = thread;
    atomic_flag_clear(&listing);
}

void threads_forget(void)
{
    this_thread = free_threads = NULL;
    has_tried = false;
    is_first_thread = true;
    atomic_flag_clear(&listing);
}

static Thread *create_thread(ProcessRecord *process)
{
    Thread *thread = allocate_private(sizeof *thread + sizeof(Row) + sizeof(Times));
    if (!thread)
        return NULL;
    thread->process = process;
    thread->overflow_row = (Row *)(thread + 1);
    thread->random = (uintptr_t)thread | 1;
    thread->record = process_allocate(process, sizeof *thread->record);
    if (thread->record)
        process_link(process, &process->first_thread, &thread->record->next, thread->record);
    return thread;
}

static Thread *obtain_thread(ProcessRecord *process)
{
    spin_lock(&listing);
    if (!has_exit_key)
        has_exit_key = pthread_key_create(&exit_key, release) == 0;
    Thread *thread = free_threads;
    if (thread)
        free_threads = thread->next_free;
    atomic_flag_clear(&listing);
    return thread ? thread : create_thread(process);
}

Thread *thread_attach_anew(void)
{
    if (has_tried)
        return this_thread;
    has_tried = true;
    const int saved = errno;
    const int64_t start = clock_now();
    ProcessRecord *process = process_attach();
    Thread *thread = process ? obtain_thread(process) : NULL;
    if (thread) {
        const bool is_first = gettid() == process->pid;
        if (thread->record)
            thread->record->is_first |= is_first;
        thread->member = NULL;
        thread->nr_members = thread->nr_unrecorded_teams = thread->nr_held = 0;
        thread->nr_teams_joined = thread->nr_scopes = 0;
        thread->has_forked = false;
        thread->is_new = true;
        thread->ended_last_region = is_first;
        thread->cpu = is_first ? process_first_reading() : cpu_read();
        thread->serial_probe = clock_now() - start;
        if (has_exit_key)
            pthread_setspecific(exit_key, thread);
    }
    errno = saved;
    return this_thread = thread;
}

void thread_note_affinity(Thread *thread)
{
    if (!thread->record)
        return;
    const int saved = errno;
    sched_getaffinity(0, sizeof thread->record->cpus, (cpu_set_t *)thread->record->cpus);
    errno = saved;
}
