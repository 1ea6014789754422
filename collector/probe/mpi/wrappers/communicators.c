#include "collector/probe/mpi/wrappers/communicators.h"

#include <pthread.h>

enum { NR_SLOTS = 4096 };

typedef struct {
    Word comm; /* NULL for a slot that was never used */
    uint64_t key, nr_children;
    uint32_t number;
    enum { FORGOTTEN, DERIVED, DESCRIBED } state;
} Known;

static Known known[NR_SLOTS];
static uint32_t nr_described;
static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;

static uint64_t combine(uint64_t key, uint64_t word)
{
    key = (key + word + 1) * 0x9e3779b97f4a7c15U;
    return key ^ key >> 29;
}

/* Its own slot, else a free one, else NULL. */
static Known *slot_for(Word comm)
{
    Known *free = NULL;
    for (size_t i = 0, start = combine(0, (uintptr_t)comm); i < NR_SLOTS; i++) {
        Known *slot = &known[(start + i) % NR_SLOTS];
        if (slot->comm == comm)
            return slot;
        free = !free && slot->state == FORGOTTEN ? slot : free;
        if (!slot->comm)
            break;
    }
    return free;
}

/* A handle of MPICH's is an int, and fills only a part of the word. */
static int translated_rank(const Library *library, Word comm, int own_rank)
{
    Word own = NULL, world = NULL;
    int rank = -1;
    if (library->comm_group(comm, &own) != 0)
        return rank;
    if (library->comm_group(library->world, &world) == 0) {
        library->translate_ranks(own, 1, &own_rank, world, &rank);
        library->group_free(&world);
    }
    library->group_free(&own);
    return rank;
}

/* Counts the calls that have made or freed a communicator, after which a handle may stand for another. */
static _Atomic uint32_t generation = 1;

void world_ranks_forget(void)
{
    generation++;
}

int world_rank(const Library *library, Word comm, int rank)
{
    static _Thread_local __attribute__((tls_model("initial-exec"))) struct {
        Word comm;
        int rank, world_rank;
        uint32_t generation;
    } recent[32];
    if (!comm || rank < 0 || comm == library->world)
        return comm && rank >= 0 ? rank : -1;
    __typeof__(&recent[0]) entry =
        &recent[(combine(0, (uintptr_t)comm) + (uint64_t)rank) % (sizeof recent / sizeof *recent)];
    if (entry->comm == comm && entry->rank == rank && entry->generation == generation)
        return entry->world_rank;
    int size = 0, is_between_groups = 0;
    const bool is_member = library->is_intercomm(comm, &is_between_groups) == 0 && !is_between_groups &&
                           library->comm_size(comm, &size) == 0 && rank < size;
    const int translated = is_member ? translated_rank(library, comm, rank) : -1;
    *entry = (__typeof__(*entry)){comm, rank, translated < 0 ? -1 : translated, generation};
    return entry->world_rank;
}

/* Asking has to wait until its first use, since MPI_Comm_idup's is not ready before. */
static Known *described(const Library *library, Word comm, Event *event)
{
    Known *slot = slot_for(comm);
    int is_between_groups = 0;
    if (slot && comm == library->world && slot->comm != comm)
        *slot = (Known){comm, .state = DESCRIBED};
    if (!slot || slot->comm != comm || slot->state == FORGOTTEN)
        return NULL;
    if (slot->state == DESCRIBED)
        return slot;
    if (library->is_intercomm(comm, &is_between_groups) != 0 || is_between_groups ||
        library->comm_rank(comm, &event->peer) != 0 || library->comm_size(comm, &event->tag) != 0)
        return NULL;
    *slot =
        (Known){comm, combine(combine(slot->key, (uint64_t)translated_rank(library, comm, 0)), (uint64_t)event->tag), 0,
                ++nr_described, DESCRIBED};
    event->kind = EVENT_COMMUNICATOR;
    event->subject = slot->key;
    return slot;
}

bool communicator_find(const Library *library, Word comm, Event *event)
{
    *event = (Event){0};
    if (!comm || comm == library->world)
        return comm != NULL;
    pthread_mutex_lock(&guard);
    const Known *slot = described(library, comm, event);
    event->number = slot ? slot->number : 0;
    pthread_mutex_unlock(&guard);
    return slot != NULL;
}

void communicator_derive(const Library *library, Word parent, Word comm, bool involves_parent)
{
    pthread_mutex_lock(&guard);
    Known *origin = parent ? described(library, parent, &(Event){0}) : NULL;
    const uint64_t key = origin ? combine(origin->key, involves_parent ? ++origin->nr_children : 0) : 0;
    Known *slot = comm ? slot_for(comm) : NULL;
    if (slot)
        *slot = (Known){comm, key, .state = origin ? DERIVED : FORGOTTEN};
    pthread_mutex_unlock(&guard);
}

void communicator_forget(Word comm)
{
    pthread_mutex_lock(&guard);
    Known *slot = slot_for(comm);
    if (slot && slot->comm == comm)
        slot->state = FORGOTTEN;
    pthread_mutex_unlock(&guard);
}
