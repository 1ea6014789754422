/* Finds the master of each worker's part in a parallel region, and lets all parts last from the fork to the join. */
#include "engine/trace/trace.h"

static const TeamPart *part_of_visit(const Events *events, uint32_t visit)
{
    size_t low = 0, high = events->parts.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        *(events->parts.items[middle].visit < visit ? &low : &high) =
            middle + (events->parts.items[middle].visit < visit);
    }
    return low < events->parts.count && events->parts.items[low].visit == visit ? &events->parts.items[low] : NULL;
}

/* Of that thread's parts, the last that was forked by then; or NULL. */
static const TeamPart *last_forked(const Events *events, uint32_t thread, int64_t time)
{
    size_t low = 0, high = events->parts.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        const TeamPart *part = &events->parts.items[middle];
        const uint32_t own = events->visits.items[part->visit].thread;
        const bool is_before = own < thread || (own == thread && part->fork <= time);
        *(is_before ? &low : &high) = middle + is_before;
    }
    return low && events->visits.items[events->parts.items[low - 1].visit].thread == thread
               ? &events->parts.items[low - 1]
               : NULL;
}

/* A team names its master first. Without one, it is the process's first thread. */
static const TeamPart *master_of(const Events *events, const TeamPart *worker)
{
    const Visit *visit = &events->visits.items[worker->visit];
    const Communicator *team = worker->communicator;
    const uint32_t thread = team && team->threads.count ? team->threads.items[0]
                                                        : visit->thread - events->threads.items[visit->thread].number;
    if (thread == NONE || thread == visit->thread ||
        events->threads.items[thread].process != process_of(events, worker->visit))
        return NULL;
    const TeamPart *last = last_forked(events, thread, visit->start);
    for (uint32_t outer = last ? last->visit : NONE; outer != NONE; outer = events->visits.items[outer].parent) {
        const TeamPart *part = outer == last->visit ? last : part_of_visit(events, outer);
        if (part && part->master == part->visit && part->communicator == team && visit->start <= part->join)
            return part;
    }
    return NULL;
}

/* EZTrace's worker leaves its last barrier only at the next fork. */
static void cut_at_join(Events *events, const TeamPart *part)
{
    if (events->visits.items[part->visit].end <= part->join)
        return;
    for (uint32_t i = part->visit, end = after_subtree(events, part->visit); i < end; i++) {
        events->visits.items[i].start = least(events->visits.items[i].start, part->join);
        events->visits.items[i].end = least(events->visits.items[i].end, part->join);
    }
}

/* The part's own times become those at which it really began and ended. */
static void interval_out(Events *events, TeamPart *part)
{
    Visit *visits = events->visits.items, *visit = &visits[part->visit];
    uint32_t before = part->visit - 1;
    while (before != visit->parent && visits[before].parent != visit->parent)
        before = visits[before].parent;
    const uint32_t after = after_subtree(events, part->visit);
    const bool has_next = after < events->visits.count && visits[after].parent == visit->parent;
    const int64_t began = visit->start, ended = visit->end;
    visit->start = least(began, before == visit->parent ? part->fork : most(part->fork, visits[before].end));
    visit->end = most(ended, has_next ? least(part->join, visits[after].start) : part->join);
    for (uint32_t outer = visit->parent; outer != NONE; outer = visits[outer].parent) {
        visits[outer].start = least(visits[outer].start, visit->start);
        visits[outer].end = most(visits[outer].end, visit->end);
    }
    part->fork = began;
    part->join = ended;
}

void link_teams(Events *events)
{
    EACH (thread, events->threads)
        thread->is_counted = thread->number == 0;
    EACH (part, events->parts) {
        part->join = most(part->join, events->visits.items[part->visit].end);
        events->threads.items[events->visits.items[part->visit].thread].is_counted = true;
    }
    const TeamPart **masters = allocate_zeroed(events->parts.count, sizeof *masters);
    for (size_t i = 0; i < events->parts.count; i++)
        masters[i] = events->parts.items[i].master == NONE ? master_of(events, &events->parts.items[i]) : NULL;
    for (size_t i = 0; i < events->parts.count; i++) {
        TeamPart *part = &events->parts.items[i];
        if (masters[i])
            *part = (TeamPart){part->visit, masters[i]->visit, masters[i]->fork, masters[i]->join, part->communicator};
        cut_at_join(events, part);
    }
    EACH (part, events->parts)
        interval_out(events, part);
    free(masters);
}
