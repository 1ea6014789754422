#include "engine/profile/call_nodes.h"

#include <string.h>

#include "base/files.h"

enum { MOST_FUNCTION_TIMES = 8 };

static bool is_named(const Store *store, Value node, const char *name)
{
    return strcmp(string_or(get(store, node, ATTR_name), ""), name) == 0;
}

static bool is_library(const Store *store, Value node)
{
    return is_true(get(store, node, ATTR_is_library));
}

static Value parent_of(const Store *store, Value node)
{
    return get(store, node, ATTR_parent);
}

static Value entry_into_library(const Store *store, Value node)
{
    while (is_library(store, parent_of(store, node)))
        node = parent_of(store, node);
    return node;
}

Value users_call(const Store *store, Value node)
{
    if (is_named(store, node, OTHER_CALLS) && !is_library(store, node = parent_of(store, node)))
        return UNDEFINED;
    while (is_defined(get(store, node, ATTR_region)))
        node = parent_of(store, node);
    node = entry_into_library(store, node);
    return !is_named(store, node, CUT_CALLS) && is_defined(get(store, parent_of(store, node), ATTR_own_function))
               ? node
               : UNDEFINED;
}

static Value own_function_of(const Store *store, Value node)
{
    const Value region = get(store, node, ATTR_region),
                of_parent = get(store, parent_of(store, node), ATTR_own_function);
    if (is_defined(region))
        return is_defined(get(store, region, ATTR_function)) ? get(store, region, ATTR_function) : of_parent;
    if (is_named(store, node, OTHER_CALLS))
        return is_library(store, parent_of(store, node)) ? of_parent : UNDEFINED;
    if (is_named(store, node, CUT_CALLS))
        return UNDEFINED;
    const Value name = get(store, node, ATTR_name);
    const bool goes_with_caller = name.string[0] == '[' && string_or(of_parent, "[")[0] != '[';
    return is_library(store, node) || goes_with_caller ? of_parent : name;
}

static const char *call_in_words(const Store *store, Value call)
{
    const char *function = string_or(get(store, parent_of(store, call), ATTR_own_function), NULL),
               *file = string_or(get(store, call, ATTR_file), NULL);
    return function && file ? intern_format(store->spec->interner, "%s (%s:%.0f)", function, path_basename(file),
                                            number_or(get(store, call, ATTR_line), 0))
                            : function;
}

/* What is being added up for a node. */
typedef struct {
    size_t depth;
    double inclusive, exclusive, lost;
    ValueList children;
} NodeTotals;

static Value find_totals(Store *store, Value nodes, Map *totals, Arena *arena)
{
    for (size_t i = 0; i < set_count(nodes); i++) {
        const Value node = set_item(nodes, i), parent = parent_of(store, node);
        NodeTotals *above = is_defined(parent) ? map_get(totals, parent.bits, 0) : NULL;
        if (!is_defined(get(store, node, ATTR_name)) ||
            (is_defined(parent) && (!above || above->depth >= DEEPEST_CALL)) || map_get(totals, node.bits, 0))
            return node;
        ((NodeTotals *)map_obtain(totals, node.bits, 0, arena, sizeof *above))->depth = above ? above->depth + 1 : 1;
        if (above)
            PUSH_IN(arena, above->children, node);
        put(store, node, ATTR_is_inlined, bool_value(is_true(get(store, node, ATTR_is_inlined))));
        put(store, node, ATTR_is_library, bool_value(is_library(store, node)));
        put(store, node, ATTR_own_function, own_function_of(store, node));
        put_string(store, node, ATTR_caller, call_in_words(store, users_call(store, node)));
    }
    return UNDEFINED;
}

/* Gives a time whose node is not among the experiment's, else undefined. */
static Value add_times(const Store *store, Value summary, const Map *totals)
{
    for (size_t use = 0; use < COUNT_OF(STACK_SETS); use++) {
        const Value times = get(store, summary, STACK_SETS[use]);
        for (size_t i = 0; i < set_count(times); i++) {
            const Value node = get(store, set_item(times, i), ATTR_node);
            NodeTotals *sums = is_defined(node) ? map_get(totals, node.bits, 0) : NULL;
            if (!sums)
                return set_item(times, i);
            *(STACK_SETS[use] == ATTR_work_stacks ? &sums->exclusive : &sums->lost) +=
                number_or(get(store, set_item(times, i), ATTR_seconds), 0);
        }
    }
    return UNDEFINED;
}

static void put_totals(Store *store, Value nodes, const Map *totals)
{
    for (size_t i = set_count(nodes); i-- > 0;) {
        const Value node = set_item(nodes, i), parent = parent_of(store, node);
        NodeTotals *own = map_get(totals, node.bits, 0),
                   *above = is_defined(parent) ? map_get(totals, parent.bits, 0) : NULL;
        own->inclusive += own->exclusive;
        if (above) {
            above->inclusive += own->inclusive;
            above->lost += own->lost;
        }
        put(store, node, ATTR_inclusive, float_value(own->inclusive));
        put(store, node, ATTR_exclusive, float_value(own->exclusive));
        put(store, node, ATTR_waiting, float_value(own->lost));
        put_set(store, node, ATTR_children, own->children);
    }
}

typedef struct {
    const char *function, *library_function;
    Value call; /* into the library; of several, the heaviest stack's */
    double seconds, heaviest;
    size_t order;
} FunctionSum;

typedef struct {
    Map known;
    VECTOR(FunctionSum *) all;
} FunctionSums;

static void add_to_functions(const Store *store, FunctionSums *sums, Value times, Arena *arena)
{
    for (size_t i = 0; i < set_count(times); i++) {
        const Value node = get(store, set_item(times, i), ATTR_node), call = users_call(store, node);
        const char *function = string_or(get(store, node, ATTR_own_function), NULL),
                   *library_function =
                       is_library(store, call) && (is_library(store, node) || is_named(store, node, OTHER_CALLS))
                           ? get(store, call, ATTR_name).string
                           : NULL;
        const double seconds = number_or(get(store, set_item(times, i), ATTR_seconds), 0);
        FunctionSum *sum =
            function ? map_obtain(&sums->known, key_of(function), key_of(library_function), arena, sizeof *sum) : NULL;
        if (!sum)
            continue;
        if (!sum->function) {
            *sum = (FunctionSum){function, library_function, .order = sums->all.count};
            PUSH_IN(arena, sums->all, sum);
        }
        sum->seconds += seconds;
        if (library_function && seconds > sum->heaviest) {
            sum->heaviest = seconds;
            sum->call = call;
        }
    }
}

static int by_seconds(const void *a, const void *b)
{
    const FunctionSum *first = *(FunctionSum *const *)a, *second = *(FunctionSum *const *)b;
    return first->seconds != second->seconds ? ORDER(second->seconds, first->seconds)
                                             : ORDER(first->order, second->order);
}

static void put_functions(Store *store, Value owner, FunctionSums *sums)
{
    ValueList kept = {0};
    SORT(sums->all, by_seconds);
    for (size_t i = 0; i < sums->all.count && i < MOST_FUNCTION_TIMES; i++) {
        const FunctionSum *sum = sums->all.items[i];
        PUSH(kept, store_add(store, CLASS_FunctionTime));
        put_string(store, LAST(kept), ATTR_name,
                   sum->library_function
                       ? intern_format(store->spec->interner, "%s from %s", sum->library_function, sum->function)
                       : sum->function);
        put_string(store, LAST(kept), ATTR_function, sum->function);
        put_string(store, LAST(kept), ATTR_library_function, sum->library_function);
        put(store, LAST(kept), ATTR_call, sum->call);
        put(store, LAST(kept), ATTR_seconds, float_value(sum->seconds));
    }
    put_set(store, owner, ATTR_functions, kept);
    RELEASE(kept);
    map_free(&sums->known);
}

static void derive_functions(Store *store, Value experiment, Arena *arena)
{
    const Value profile = get(store, experiment, ATTR_profile);
    FunctionSums of_run = {0};
    for (size_t i = 0; i < set_count(profile); i++) {
        const Value times = get(store, set_item(profile, i), ATTR_work_stacks);
        FunctionSums of_region = {0};
        add_to_functions(store, &of_region, times, arena);
        add_to_functions(store, &of_run, times, arena);
        if (set_count(times))
            put_functions(store, set_item(profile, i), &of_region);
    }
    put_functions(store, experiment, &of_run);
}

Value derive_call_nodes(Store *store, Value experiment)
{
    const Value nodes = get(store, experiment, ATTR_call_nodes), profile = get(store, experiment, ATTR_profile);
    const Class *time_class = store_model_class(store, CLASS_StackTime);
    if (!is_defined(nodes) && !store_is_recorded(store, time_class, store_attribute(store, time_class, ATTR_node)))
        return UNDEFINED;
    Arena arena = {0};
    Map totals = {0};
    Value faulty = find_totals(store, nodes, &totals, &arena);
    for (size_t i = 0; i < set_count(profile) && !is_defined(faulty); i++)
        faulty = add_times(store, set_item(profile, i), &totals);
    if (!is_defined(faulty) && is_defined(nodes)) {
        put_totals(store, nodes, &totals);
        derive_functions(store, experiment, &arena);
    }
    map_free(&totals);
    arena_free(&arena);
    return faulty;
}

bool is_derived_from_calls(const Store *store, const Attribute *attribute)
{
    static const AttributeId derived[] = {ATTR_children, ATTR_inclusive,    ATTR_exclusive,
                                          ATTR_waiting,  ATTR_own_function, ATTR_caller};
    bool is_derived = attribute->type.class == store_model_class(store, CLASS_FunctionTime);
    for (size_t i = 0; i < COUNT_OF(derived); i++)
        is_derived |= attribute == store_attribute(store, store_model_class(store, CLASS_CallNode), derived[i]);
    return is_derived;
}
