/* The state in which one thread's events are read. */
#ifndef ENGINE_TRACE_OTF2_EVENTS_H
#define ENGINE_TRACE_OTF2_EVENTS_H

#include "engine/trace/otf2.h"

typedef struct {
    uint32_t region, visit; /* the latter is that around it, if the region is ignored */
    bool is_ignored;
} OpenVisit;

typedef struct {
    enum { PENDING_NOTHING, PENDING_SEND, PENDING_RECEIVE, PENDING_COLLECTIVE } kind;
    uint32_t index;
} Pending;

typedef struct {
    Archive *archive;
    Events *events;
    uint32_t thread;
    int64_t now;
    VECTOR(OpenVisit) stack;
    Arena arena;
    Map requests, held_locks;
    size_t nr_open_receives;
    int64_t fork; /* not yet followed by a team's region; else INT64_MIN */
    const Communicator *team;
    VECTOR(uint32_t) unjoined; /* parts */
} EventReader;

#define EVENT                                                                                       \
    OTF2_LocationRef location UNUSED, OTF2_TimeStamp tick, uint64_t position UNUSED, void *context, \
        OTF2_AttributeList *attributes UNUSED

#define ON(Name, function) OTF2_EvtReaderCallbacks_Set##Name##Callback(callbacks, function)

static inline OTF2_CallbackCode outcome(const EventReader *reader)
{
    return reader->events->tree->has_failed ? OTF2_CALLBACK_INTERRUPT : OTF2_CALLBACK_SUCCESS;
}

static inline uint32_t present_visit(const EventReader *reader)
{
    return LAST(reader->stack).visit;
}

/* Each callback begins with this. */
EventReader *advance(void *context, OTF2_TimeStamp tick);
/* Adds it if there is none. */
Pending *entry_in(EventReader *reader, Map *map, uint64_t key);
void set_mpi_callbacks(OTF2_EvtReaderCallbacks *callbacks); /* otf2_mpi_events.c */

#endif
