/* Each thread appends its events to chunks of its own. When the process has had its share of those, all threads stop.
 */
#include "collector/probe/observers/trace/tracing.h"

#include "collector/probe/host/process.h"

bool is_tracing;

static EventChunk *add_chunk(Thread *thread, int64_t now)
{
    ProcessRecord *process = thread->process;
    const uint64_t limit = (uint64_t)process_settings()->trace_limit << 20;
    const bool has_room =
        thread->record && atomic_fetch_add(&process->trace_size, sizeof(EventChunk)) + sizeof(EventChunk) <= limit;
    EventChunk *chunk = has_room ? process_allocate(process, sizeof *chunk) : NULL;
    if (!chunk) {
        atomic_compare_exchange_strong(&process->trace_end, &(int64_t){0}, now);
        return NULL;
    }
    *(thread->chunk ? &thread->chunk->next : &thread->record->first_chunk) = process_offset(process, chunk);
    return thread->chunk = chunk;
}

void trace_add(Thread *thread, const Event *event)
{
    EventChunk *chunk = thread->chunk;
    if (atomic_load_explicit(&thread->process->trace_end, memory_order_relaxed) ||
        ((!chunk || chunk->count == EVENTS_PER_CHUNK) && !(chunk = add_chunk(thread, event->time))))
        return;
    chunk->events[chunk->count] = *event;
    atomic_signal_fence(memory_order_release); /* a process that is killed leaves no half event */
    chunk->count++;
}

void trace_failure(Thread *thread, const Row *row, int64_t start, int64_t end, bool follows_at_once)
{
    Event *last = thread->chunk && thread->chunk->count ? &thread->chunk->events[thread->chunk->count - 1] : NULL;
    if (!follows_at_once || !last || last->kind != EVENT_SPAN || last->subject != row->key.path ||
        last->number % UINT32_MAX == 0) {
        trace_add(thread, &(Event){EVENT_SPAN, 0, 1, start, row->key.path, (uint64_t)end, 0, 0});
        return;
    }
    last->detail = (uint64_t)end;
    last->number++;
}
