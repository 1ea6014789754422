#include "collector/probe/core/thread.h"

PER_THREAD Thread *this_thread;
PER_THREAD bool is_first_thread;
const ThreadHooks *_Atomic thread_hooks;

Thread *thread_create(ProcessRecord *process)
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

void thread_note_affinity(Thread *thread)
{
    if (thread->record)
        read_affinity(thread->record->cpus);
}

void thread_add_probe(Thread *thread, int64_t cost)
{
    if (!thread->strand) {
        thread->serial.probe += cost;
        return;
    }
    Frame *top = thread->top;
    IntervalReport *report = thread->strand->report;
    if (top->kind == FRAME_BARRIER)
        return; /* the thread was waiting anyway, and the master may be reading its report */
    report->probe += cost;
    if (top->kind == FRAME_BASE) {
        report->own_probe += cost;
    } else {
        top->nested += cost;
        top->row->times[0].of[METRIC_probe] += cost;
    }
}

void *thread_create_state(Thread *thread, StateKey *key)
{
    static SpinLock numbering;
    static unsigned nr_keys;
    if (!key->slot) {
        spin_lock(&numbering);
        if (!key->slot && nr_keys + 1 < MOST_STATES)
            key->slot = ++nr_keys;
        spin_unlock(&numbering);
    }
    return key->slot ? thread->states[key->slot] = allocate_private(key->size) : NULL;
}
