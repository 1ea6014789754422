#include "engine/trace/trace.h"

#include <string.h>

#include "base/files.h"
#include "config.h"
#include "engine/import/readers.h"

#ifndef HAVE_OTF2
bool read_otf2(Events *events, const char *anchor)
{
    return import_error(events->tree, anchor, 0,
                        "this aslcheck was built without OTF2; install libotf2-trace-dev and build it again");
}
#endif

static void analyse(Events *events)
{
    static void (*const passes[])(Events * events) = {
        match_messages, match_collectives, align_clocks, link_teams,         assign_cells,  account_barriers,
        find_mpi_waits, find_thread_waits, find_causes,  find_critical_path, fill_call_tree};
    for (size_t i = 0; i < COUNT_OF(passes); i++) {
        passes[i](events);
        report_progress(events->tree->diagnostics, events->tree->path, 0.4 + 0.018 * (double)i);
    }
}

static void events_free(Events *events)
{
    RELEASE(events->regions);
    RELEASE(events->threads);
    RELEASE(events->visits);
    RELEASE(events->sends);
    RELEASE(events->receives);
    RELEASE(events->messages);
    RELEASE(events->arrivals);
    RELEASE(events->barrier_arrivals);
    RELEASE(events->collectives);
    RELEASE(events->barriers);
    RELEASE(events->parts);
    RELEASE(events->turns);
    RELEASE(events->waits);
    RELEASE(events->cells);
    RELEASE(events->intervals);
    RELEASE(events->critical_path);
}

static void add_to_experiment(const Events *events, Store *store, Value experiment, bool is_recorded)
{
    store->owner = store->tables.items[experiment.object.class_id].owners.items[experiment.object.row];
    ValueList matched_sites = store_waits(events, store, experiment, is_recorded);
    if (!is_recorded) {
        store_sampled_instances(events, store);
        store_narrow_teams(events, store);
    }
    store_events(events, store, experiment, matched_sites);
    RELEASE(matched_sites);
    store->owner = 0;
}

bool import_trace(Store *store, CallTree *tree, const char *anchor)
{
    Events events = {.tree = tree};
    if (read_otf2(&events, anchor))
        analyse(&events);
    const bool is_read = !tree->has_failed && store_call_tree(store, tree);
    if (is_read)
        add_to_experiment(&events, store, LAST(store->experiments), false);
    events_free(&events);
    return is_read;
}

static void find_summaries(const Store *store, CallTree *tree, Value experiment)
{
    const Value profile = get(store, experiment, ATTR_profile);
    const Value program = store_summary(store, get(store, experiment, ATTR_program), experiment);
    Map by_fingerprint = {0};
    for (size_t i = 0; i < set_count(profile); i++) {
        const Value summary = set_item(profile, i);
        map_put(&by_fingerprint, get(store, get(store, summary, ATTR_region), ATTR_fingerprint).bits, 0,
                arena_copy(&tree->arena, &summary, sizeof summary));
    }
    tree->summaries = arena_allocate(&tree->arena, tree->nodes.count * sizeof *tree->summaries);
    EACH (entry, tree->nodes) {
        const TreeNode *node = *entry;
        const Value *own = map_get(&by_fingerprint, key_of(node->timer->fingerprint), 0);
        tree->summaries[node->index] = own ? *own : node->parent ? tree->summaries[node->parent->index] : program;
    }
    map_free(&by_fingerprint);
}

bool attach_trace(Store *store, CallTree *tree, const char *anchor, Value experiment)
{
    Events events = {.tree = tree};
    if (read_otf2(&events, anchor) &&
        (!events.id || events.id != string_or(get(store, experiment, ATTR_trace_id), NULL)))
        import_error(tree, anchor, 0, "this trace is of another run");
    if (!tree->has_failed) {
        analyse(&events);
        find_summaries(store, tree, experiment);
        add_to_experiment(&events, store, experiment, true);
    }
    events_free(&events);
    return !tree->has_failed;
}
