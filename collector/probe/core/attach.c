/* The state of an ended thread is used again, so short-lived threads do not fill the tables. */
#include "collector/probe/core/attach.h"

#include <errno.h>
#include <pthread.h>

#include "collector/probe/core/observers.h"
#include "collector/probe/core/scopes.h"

static PER_THREAD bool has_tried;

static SpinLock listing;
static Thread *free_threads;
static pthread_key_t exit_key;
static bool has_exit_key;

static void release(void *state)
{
    Thread *thread = state;
    if (thread != this_thread)
        return;
    const bool is_sound = thread_hold(thread);
    if (is_sound && !thread->depth)
        scopes_leave(thread, 0);
    if (is_sound && thread_hooks)
        thread_hooks->end_thread(thread);
    observers_end_thread();
    this_thread = NULL;
    if (!is_sound) {
        process_flag(thread->process, PROCESS_LEFT_PROBE);
        return;
    }
    thread_let_go(thread);
    spin_lock(&listing);
    thread->next_free = free_threads;
    free_threads = thread;
    spin_unlock(&listing);
}

void threads_forget(void)
{
    if (thread_hooks)
        thread_hooks->after_fork();
    this_thread = free_threads = NULL;
    has_tried = false;
    is_first_thread = true;
    spin_reset(&listing);
}

static Thread *obtain_thread(ProcessRecord *process)
{
    spin_lock(&listing);
    if (!has_exit_key)
        has_exit_key = pthread_key_create(&exit_key, release) == 0;
    Thread *thread = free_threads;
    if (thread)
        free_threads = thread->next_free;
    spin_unlock(&listing);
    return thread ? thread : thread_create(process);
}

Thread *thread_attach_anew(void)
{
    if (has_tried)
        return this_thread;
    has_tried = true;
    const int saved = errno;
    const int64_t start = clock_now();
    observers_choose();
    ProcessRecord *process = process_attach();
    Thread *thread = process ? obtain_thread(process) : NULL;
    if (thread) {
        const bool is_first = own_thread_id() == process->pid;
        if (thread->record)
            thread->record->is_first |= is_first;
        thread->strand = NULL;
        thread->depth = thread->nr_unrecorded = thread->locks.nr_held = 0;
        thread->nr_strands = thread->nr_scopes = 0;
        thread->is_new = true;
        thread->is_plain = thread->is_in_mpi = false;
        thread->serial.is_own = is_first;
        thread->cpu.last = is_first ? process_first_reading() : cpu_read();
        thread->serial.probe = clock_now() - start;
        if (has_exit_key)
            pthread_setspecific(exit_key, thread);
    }
    errno = saved;
    return this_thread = thread;
}
