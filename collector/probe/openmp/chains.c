#include "collector/probe/openmp/chains.h"

#include "collector/probe/core/figures.h"

enum { NR_LINKS = 1 << 16, NR_SLOTS = 1 << 17, MOST_TRIES = 64 };

typedef struct {
    _Atomic int64_t at, chain;
} SharedMilestone;

/* Of two addresses with one slot the later takes it, which can only shorten a chain. */
typedef struct {
    _Atomic uint64_t key;
    SharedMilestone written, read;
} AddressSlot;

typedef struct {
    _Atomic uint64_t nr_tried;
    TaskLink links[NR_LINKS];
    AddressSlot slots[NR_SLOTS];
} ChainTables;

static ChainTables *_Atomic tables;

RARE static ChainTables *create_tables(void)
{
    static SpinLock creating;
    spin_lock(&creating);
    if (!tables)
        tables = allocate_private(sizeof *tables);
    spin_unlock(&creating);
    return tables;
}

Frame *present_task(const Thread *thread)
{
    Frame *frame = thread->top;
    while (frame > thread->strand->base && frame->kind != FRAME_TASK)
        frame--;
    return frame;
}

int64_t own_time_of(const Thread *thread, const Frame *task, int64_t now)
{
    int64_t time = now - task->start;
    for (const Frame *frame = task; frame <= thread->top; frame++)
        time -= frame->foreign;
    return most(0, time);
}

/* Dependences order only the children of one task. */
static uint64_t id_of_present_task(const Thread *thread)
{
    const Frame *task = present_task(thread);
    return task->kind == FRAME_TASK && task->link
               ? task->link->id
               : mix(mix((uintptr_t)task, (uint64_t)task->start), member_of(thread)->ordinal);
}

TaskLink *link_create(Thread *thread, Milestone created)
{
    ChainTables *all = tables ? tables : create_tables();
    for (int tries = 0; all && tries < MOST_TRIES; tries++) {
        const uint64_t number = atomic_fetch_add_explicit(&all->nr_tried, 1, memory_order_relaxed);
        TaskLink *link = &all->links[number % NR_LINKS];
        if (atomic_exchange(&link->is_taken, true))
            continue;
        const Frame *parent = present_task(thread);
        link->is_undeferred = link->is_final = parent->kind == FRAME_TASK && parent->link && parent->link->is_final;
        link->nr_dependences = 0;
        link->written = 0;
        link->id = mix(number + 1, 0);
        link->parent = id_of_present_task(thread);
        link->start = created;
        return link;
    }
    return NULL;
}

void link_add_dependence(TaskLink *link, uintptr_t address, bool writes)
{
    if (link->nr_dependences == MOST_DEPENDENCES)
        return;
    link->written |= (uint16_t)(writes << link->nr_dependences);
    link->dependences[link->nr_dependences++] = mix(mix(link->parent, address), 1);
}

uint32_t link_number(const TaskLink *link)
{
    return (uint32_t)(link - tables->links);
}

TaskLink *link_with_number(uint32_t number)
{
    return &tables->links[number % NR_LINKS];
}

static Milestone later_of(Milestone own, const SharedMilestone *other)
{
    return (Milestone){most(own.at, other->at), most(own.chain, other->chain)};
}

/* Gives by how much. */
static int64_t raise_to(_Atomic int64_t *place, int64_t value)
{
    int64_t known = *place;
    while (known < value && !atomic_compare_exchange_weak(place, &known, value))
        continue;
    return most(0, value - known);
}

static void publish(uint64_t key, bool writes, Milestone end)
{
    AddressSlot *slot = &tables->slots[key % NR_SLOTS];
    if (slot->key != key) {
        slot->written.at = slot->written.chain = slot->read.at = slot->read.chain = 0;
        slot->key = key;
    }
    SharedMilestone *last = writes ? &slot->written : &slot->read;
    raise_to(&last->at, end.at);
    raise_to(&last->chain, end.chain);
}

void link_begin(TaskLink *link)
{
    for (size_t i = 0; i < link->nr_dependences; i++) {
        const AddressSlot *slot = &tables->slots[link->dependences[i] % NR_SLOTS];
        if (slot->key != link->dependences[i])
            continue;
        link->start = later_of(link->start, &slot->written);
        if (link->written >> i & 1)
            link->start = later_of(link->start, &slot->read);
    }
}

void link_end(Thread *thread, TaskLink *link, const Row *row, int64_t length, bool is_last_part)
{
    const Member *member = member_of(thread);
    const Milestone end = link->start = (Milestone){link->start.at + length, link->start.chain + length};
    for (size_t i = 0; i < link->nr_dependences; i++)
        publish(link->dependences[i], link->written >> i & 1, end);
    if (modelled_clock)
        publish(link->parent, true, end);
    const int64_t growth = raise_to(&member->team->longest_chains[member->ordinal % 2], end.chain);
    Figures *figures =
        growth ? figures_for_path(thread, row->key.path, member->strand.index, (Subject){.kind = FIGURES_CHAIN}) : NULL;
    if (figures)
        figures->values[0] += growth;
    link->is_taken = !is_last_part;
}

Milestone end_of_children(const Thread *thread)
{
    const uint64_t id = id_of_present_task(thread);
    const AddressSlot *slot = tables ? &tables->slots[id % NR_SLOTS] : NULL;
    return slot && slot->key == id ? later_of((Milestone){0}, &slot->written) : (Milestone){0};
}
