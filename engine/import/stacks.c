#include "engine/import/stacks.h"

#include "engine/accounting/contexts.h"

/* A part of a construct, such as its barrier, and all within an MPI call stay in that one's context. */
static CallingContext *context_of(ContextTree *contexts, const Placed *placed, CallingContext *parent)
{
    const Timer *timer = placed->node->timer;
    const Value region = placed->path->region->account.region;
    const bool is_function = timer_is(timer, "function") || timer_is(timer, "user");
    if (!timer->kind || timer->is_thread || timer_is(timer, "serial") || placed->parent->mpi_call ||
        (parent && values_equal(parent->step.region, region)))
        return parent;
    return context_below(
        contexts, parent,
        (CallStep){get(contexts->store, region, ATTR_name).string, .region = is_function ? UNDEFINED : region});
}

void put_call_paths(Store *store, const CallTree *tree, Placing placing, Value experiment)
{
    if (tree->is_flat)
        return;
    ContextTree contexts = {.store = store};
    CallingContext **of_nodes = arena_allocate(&contexts.arena, (tree->nodes.count + 1) * sizeof *of_nodes);
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const Placed *placed = &placing.nodes[i];
        const TreeNode *node = placed->node;
        of_nodes[i] = context_of(&contexts, placed, node->parent ? of_nodes[node->parent->index] : NULL);
        if (!of_nodes[i] || !placed->payee || node->timer->is_thread)
            continue;
        double seconds = 0;
        EACH (cell, node->cells)
            seconds += cell->exclusive;
        const Bucket bucket = placed->mpi_call ? BUCKET_mpi : node->timer->bucket;
        if (bucket != BUCKET_idle && bucket != BUCKET_probe)
            add_context_time(&contexts, (ContextTime){of_nodes[i], tree->summaries[placed->payee->node->index],
                                                      bucket == BUCKET_work ? ATTR_work_stacks
                                                      : bucket == BUCKET_io ? ATTR_io_stacks
                                                                            : ATTR_loss_stacks,
                                                      seconds});
    }
    store_contexts(&contexts, experiment);
}
