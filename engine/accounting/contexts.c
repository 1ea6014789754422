#include "engine/accounting/contexts.h"

enum { MOST_CONTEXTS = 4000 };

CallingContext *context_below(ContextTree *tree, CallingContext *parent, CallStep step)
{
    const char *other = intern(tree->store->spec->interner, OTHER_CALLS);
    if (parent && parent->step.name == other)
        return parent;
    if (parent && parent->depth + 1 == DEEPEST_CALL)
        step = (CallStep){.name = other};
    const uint64_t key = hash_word(
        hash_word(hash_word(hash_word(key_of(step.name), key_of(step.module)), key_of(step.file)), (uint64_t)step.line),
        step.region.bits + step.is_inlined);
    CallingContext *context = map_obtain(&tree->children, key_of(parent), key, &tree->arena, sizeof *context);
    if (!context->depth) {
        *context = (CallingContext){step, parent, .depth = parent ? parent->depth + 1 : 1};
        PUSH_IN(&tree->arena, tree->all, context);
    }
    return context;
}

CallingContext *context_named(ContextTree *tree, CallingContext *parent, const char *name)
{
    return context_below(tree, parent, (CallStep){.name = intern(tree->store->spec->interner, name)});
}

void add_context_time(ContextTree *tree, ContextTime time)
{
    if (time.seconds > 0)
        PUSH_IN(&tree->arena, tree->times, time);
}

static int by_falling_value(const void *a, const void *b)
{
    return ORDER(*(const double *)b, *(const double *)a);
}

/* What a context must exceed to be kept. None is heavier than its parent, so those that do form a tree. */
static double weigh_contexts(ContextTree *tree)
{
    EACH (time, tree->times)
        time->context->seconds += time->seconds;
    VECTOR(double) weights = {0};
    for (size_t i = tree->all.count; i-- > 0;) {
        const CallingContext *context = tree->all.items[i];
        if (context->parent)
            context->parent->seconds += context->seconds;
        PUSH(weights, context->seconds);
    }
    SORT(weights, by_falling_value);
    const double least = weights.count > MOST_CONTEXTS ? weights.items[MOST_CONTEXTS] : 0;
    RELEASE(weights);
    return least;
}

static CallingContext *kept_context(ContextTree *tree, CallingContext *context, double least)
{
    if (context->seconds > least)
        return context;
    while (context && context->seconds <= least)
        context = context->parent;
    return context_named(tree, context, OTHER_CALLS);
}

static Value store_context(Store *store, CallingContext *context, ValueList *nodes)
{
    if (!context || is_defined(context->stored))
        return context ? context->stored : UNDEFINED;
    const Value parent = store_context(store, context->parent, nodes),
                node = context->stored = store_add(store, CLASS_CallNode);
    const CallStep *step = &context->step;
    put_string(store, node, ATTR_name, step->name);
    put(store, node, ATTR_parent, parent);
    put(store, node, ATTR_region, step->region);
    put_string(store, node, ATTR_module, step->module);
    put_string(store, node, ATTR_file, step->file);
    put(store, node, ATTR_line, step->file && step->line > 0 ? int_value(step->line) : UNDEFINED);
    put(store, node, ATTR_is_inlined, step->is_inlined ? bool_value(true) : UNDEFINED);
    put(store, node, ATTR_is_library, step->is_library ? bool_value(true) : UNDEFINED);
    PUSH(*nodes, node);
    return node;
}

static int by_owner(const void *a, const void *b)
{
    const ContextTime *first = a, *second = b;
    int order = ORDER(first->summary.bits, second->summary.bits);
    order = order ? order : ORDER(first->attribute, second->attribute);
    return order ? order : ORDER(first->context->stored.bits, second->context->stored.bits);
}

static void store_times(ContextTree *tree)
{
    Store *store = tree->store;
    SORT(tree->times, by_owner);
    ValueList members = {0};
    double seconds = 0;
    EACH (time, tree->times) {
        const bool ends_set = time == &LAST(tree->times) || !values_equal(time[1].summary, time->summary) ||
                              time[1].attribute != time->attribute;
        seconds += time->seconds;
        if (!ends_set && time[1].context == time->context)
            continue;
        PUSH(members, store_add(store, CLASS_StackTime));
        put(store, LAST(members), ATTR_node, time->context->stored);
        put(store, LAST(members), ATTR_seconds, float_value(seconds));
        seconds = 0;
        if (ends_set) {
            put_set(store, time->summary, time->attribute, members);
            members.count = 0;
        }
    }
    RELEASE(members);
}

void store_contexts(ContextTree *tree, Value experiment)
{
    const double least = weigh_contexts(tree);
    ValueList nodes = {0};
    EACH (time, tree->times)
        store_context(tree->store, time->context = kept_context(tree, time->context, least), &nodes);
    store_times(tree);
    put_set(tree->store, experiment, ATTR_call_nodes, nodes);
    RELEASE(nodes);
    map_free(&tree->children);
    arena_free(&tree->arena);
}
