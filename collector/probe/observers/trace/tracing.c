/* Each thread appends its events to chunks of its own. When the process has had its share, all threads stop. */
#include "collector/probe/core/observers.h"

enum { ADDRESS_SPACE_SHARE = 32 }; /* under a limit on that, the rest is left to the program */

static StateKey last_chunk_key = {.size = sizeof(EventChunk *)};

static EventChunk *add_chunk(Thread *thread, EventChunk *last, int64_t now)
{
    ProcessRecord *process = thread->process;
    const uint64_t wanted = (uint64_t)process_settings()->trace_limit << 20,
                   share = address_space_limit() / ADDRESS_SPACE_SHARE;
    const uint64_t limit = share && share < wanted ? share : wanted;
    const bool has_room =
        thread->record && atomic_fetch_add(&process->trace_size, sizeof(EventChunk)) + sizeof(EventChunk) <= limit;
    EventChunk *chunk = has_room ? process_allocate(process, sizeof *chunk) : NULL;
    if (!chunk) {
        if (limit < wanted)
            process_flag(process, PROCESS_LACKS_TRACE_SPACE);
        atomic_compare_exchange_strong(&process->trace_end, &(int64_t){0}, now);
        return NULL;
    }
    *(last ? &last->next : &thread->record->first_chunk) = process_offset(process, chunk);
    return chunk;
}

/* Failed tests that follow each other at once make one event. */
static bool extend_span(Event *last, const Event *event)
{
    if (last->kind != EVENT_SPAN || last->subject != event->subject || last->number % UINT32_MAX == 0)
        return false;
    last->detail = event->detail;
    last->number++;
    return true;
}

static void append_event(Thread *thread, const Event *event, bool repeats)
{
    EventChunk **last = thread_state(thread, &last_chunk_key), *chunk = last ? *last : NULL;
    if (!last || (repeats && chunk && chunk->count && extend_span(&chunk->events[chunk->count - 1], event)))
        return;
    if (atomic_load_explicit(&thread->process->trace_end, memory_order_relaxed) ||
        ((!chunk || chunk->count == EVENTS_PER_CHUNK) && !(chunk = add_chunk(thread, chunk, event->time))))
        return;
    *last = chunk;
    chunk->events[chunk->count] = *event;
    atomic_signal_fence(memory_order_release); /* a process that is killed leaves no half event */
    chunk->count++;
}

static bool is_wanted(const ProbeSettings *settings)
{
    return settings->trace_limit > 0;
}

const Observer trace_observer = {is_wanted, .on_event = append_event};
