/* The variables, and each region's accesses to them. */
#include <math.h>

#include "collector/convert/user_code.h"

enum { MOST_SHARING_PAIRS = 4 };

typedef struct {
    Conversion *conversion;
    MemoryMethod method;
    Map names;
    Map series; /* by process and key: a Total over all constructs */
} Memory;

static const char *name_of(const Memory *memory, const RecordedProcess *process, uint64_t number)
{
    return map_get(&memory->names, key_of(process), number & UINT32_MAX);
}

static void describe_variable(Conversion *conversion, Value object, const RecordedProcess *process,
                              const VariableRecord *variable)
{
    static const char *const kinds[] = {"other", "stack", "global", "heap"};
    static const AttributeId touches[NR_TOUCHERS][2] = {{ATTR_serially_touched, ATTR_serial_toucher},
                                                        {ATTR_touched_by_team, ATTR_team_toucher}};
    Store *store = conversion->store;
    put_string(store, object, ATTR_kind, kinds[variable->kind]);
    if (variable->size)
        put(store, object, ATTR_size,
            count_value(fmax(number_or(get(store, object, ATTR_size), 0), (double)variable->size)));
    if (variable->kind == VARIABLE_HEAP && !is_defined(get(store, object, ATTR_allocation)))
        put(store, object, ATTR_allocation,
            add_code_place(conversion, find_user_code(conversion, process, variable->origin, MOST_CALLERS, 0)));
    for (Toucher toucher = 0; toucher < NR_TOUCHERS; toucher++) {
        const double bytes = (double)variable->first_touches[toucher].bytes;
        if (bytes > number_or(get(store, object, touches[toucher][0]), 0))
            put(store, object, touches[toucher][1],
                add_code_place(conversion, find_user_code(conversion, process, variable->first_touches[toucher].callers,
                                                          MOST_CALLERS, 0)));
        add_to(store, object, touches[toucher][0], bytes);
    }
}

static void put_variables(const Memory *memory)
{
    Conversion *conversion = memory->conversion;
    Map known = {0};
    ValueList variables = {0};
    EACH (process, conversion->run->processes)
        EACH (variable, process->variables)
            describe_variable(conversion,
                              object_named(conversion, &known, &variables, CLASS_Variable, ATTR_name,
                                           name_of(memory, process, variable->number)),
                              process, variable);
    put_set(conversion->store, conversion->experiment, ATTR_variables, variables);
    map_free(&known);
}

static void add_up_series(Memory *memory, const FiguresSumList *windows)
{
    for (size_t i = 0; i < memory->conversion->nr_constructs; i++) {
        EACH (part, windows[i]) {
            FiguresSum *sum = map_obtain(&memory->series, key_of((*part)->process), (*part)->subject.words[0],
                                         memory->conversion->arena, sizeof *sum);
            sum->values[WINDOW_INTERVALS] += (*part)->values[WINDOW_INTERVALS];
            sum->values[WINDOW_COVERED] += (*part)->values[WINDOW_COVERED];
        }
    }
}

/* The samples stand for the intervals up to the last sampled one, and those for the rest of their series. */
static double scale_of(const Memory *memory, const FiguresSum *accesses)
{
    const FiguresSum *series = map_get(&memory->series, key_of(accesses->process), accesses->subject.words[1]);
    return series && series->values[WINDOW_COVERED] > 0
               ? series->values[WINDOW_INTERVALS] / series->values[WINDOW_COVERED]
               : 1;
}

static void add_accesses(const Memory *memory, Value object, const FiguresSum *accesses)
{
    static const AttributeId attributes[NR_ACCESS_VALUES] = {
#define X(id, name) ATTR_##name,
        ACCESS_VALUES(X)
#undef X
    };
    const bool is_exact = memory->method == MEMORY_EXACT;
    const double scale = scale_of(memory, accesses);
    for (AccessValue value = is_exact ? ACCESS_ALL : 0; value < (is_exact ? NR_ACCESS_VALUES : ACCESS_TRUE_TRANSFERS);
         value++)
        add_to(memory->conversion->store, object, attributes[value],
               accesses->values[value] * (value == ACCESS_SAMPLES ? 1 : scale));
}

static int by_transfers(const void *a, const void *b)
{
    const FiguresSum *first = *(FiguresSum *const *)a, *second = *(FiguresSum *const *)b;
    const int order = ORDER(second->values[0], first->values[0]);
    return order ? order : ORDER(first->first->example[0], second->first->example[0]);
}

static void put_sharing(const Memory *memory, Value object, FiguresSumList pairs)
{
    Conversion *conversion = memory->conversion;
    Store *store = conversion->store;
    ValueList kept = {0};
    EACH (entry, pairs) {
        const FiguresSum *pair = *entry;
        if (kept.count == MOST_SHARING_PAIRS ||
            name_of(memory, pair->process, pair->subject.words[0]) != get(store, object, ATTR_var_name).string)
            continue;
        PUSH_IN(conversion->arena, kept, store_add(conversion->store, CLASS_SharedLine));
        put(store, LAST(kept), ATTR_nr_transfers, count_value(pair->values[0]));
        put(store, LAST(kept), ATTR_offset, count_value((double)(pair->first->example[0] - 1)));
        put(store, LAST(kept), ATTR_other_offset, count_value((double)pair->first->example[1]));
        put_string(store, LAST(kept), ATTR_other_var_name,
                   name_of(memory, pair->process, pair->subject.words[0] >> 32));
        put(store, LAST(kept), ATTR_user,
            add_code_place(conversion, find_user_code(conversion, pair->process, &pair->subject.words[1], 1, 0)));
        put(store, LAST(kept), ATTR_writer,
            add_code_place(conversion, find_user_code(conversion, pair->process, &pair->subject.words[2], 1, 0)));
    }
    if (kept.count)
        put_set(store, object, ATTR_shared_lines, kept);
}

static void put_accesses(const Memory *memory, Value summary, FiguresSumList accesses, FiguresSumList pairs)
{
    Conversion *conversion = memory->conversion;
    Map known = {0};
    ValueList variables = {0};
    EACH (total, accesses) {
        const char *name = name_of(memory, (*total)->process, (*total)->subject.words[0]);
        if (name)
            add_accesses(
                memory, object_named(conversion, &known, &variables, CLASS_VariableRemoteAccesses, ATTR_var_name, name),
                *total);
    }
    SORT(pairs, by_transfers);
    EACH (variable, variables)
        put_sharing(memory, *variable, pairs);
    put_set(conversion->store, get(conversion->store, summary, ATTR_sums), ATTR_accessed_variables, variables);
    map_free(&known);
}

static void put_regions(Memory *memory)
{
    Conversion *conversion = memory->conversion;
    const FiguresSumList *windows = sum_by_construct(conversion, FIGURES_WINDOWS),
                         *accesses = sum_by_construct(conversion, FIGURES_ACCESSES),
                         *pairs = sum_by_construct(conversion, FIGURES_SHARING);
    add_up_series(memory, windows);
    double work = 0, unsampled = 0;
    for (size_t i = 0; i < conversion->nr_constructs; i++) {
        bool was_watched = accesses[i].count > 0;
        EACH (series, windows[i])
            was_watched |= (*series)->values[WINDOW_COVERED] > 0;
        if (was_watched && is_defined(conversion->accounts[i].summary))
            put_accesses(memory, conversion->accounts[i].summary, accesses[i], pairs[i]);
        const double own = conversion->accounts[i].sums.of[METRIC_work];
        work += own;
        unsampled += !was_watched && windows[i].count ? own : 0;
    }
    if (!set_count(get(conversion->store, conversion->experiment, ATTR_variables)) && unsampled <= 0.1 * work)
        add_remark(conversion,
                   "No region used a variable of 256 KiB or more, which is the least that is sampled; a build "
                   "from 'aslcheck instrument' counts all.");
    if (unsampled > 0.1 * work)
        add_remark(conversion,
                   "Some regions' accesses are unknown: the run was too short to sample them at a small cost. "
                   "Record a longer one.");
}

/* Figures of different kinds cannot be added, so the run has the weakest method of its processes. */
static MemoryMethod common_method(Conversion *conversion)
{
    const RecordedProcess *weakest = NULL;
    EACH (process, conversion->run->processes)
        if (process->memory_method && (!weakest || process->memory_method < weakest->memory_method))
            weakest = process;
    if (weakest && weakest->memory_method <= MEMORY_FIRST_TOUCH)
        add_remark(conversion, intern_format(conversion->interner,
                                             "No pages were sampled, since that is unsafe with %s. %s; a build from "
                                             "'aslcheck instrument' gives full counts.",
                                             weakest->why_unprotected,
                                             weakest->memory_method == MEMORY_FIRST_TOUCH
                                                 ? "Only the first touches by serial code were recorded"
                                                 : "The kernel refused to report page faults (perf_event_open) too"));
    return weakest ? weakest->memory_method : MEMORY_UNWATCHED;
}

void put_memory(Conversion *conversion)
{
    static const char *const methods[] = {
        [MEMORY_FIRST_TOUCH] = "first touch", [MEMORY_SAMPLED] = "sampled", [MEMORY_EXACT] = "exact"};
    const Topology *topology = conversion->recording->topology;
    Memory memory = {conversion, .method = topology ? common_method(conversion) : MEMORY_UNWATCHED};
    if (!topology || memory.method < MEMORY_FIRST_TOUCH)
        return;
    Store *store = conversion->store;
    const Value system = get(store, conversion->experiment, ATTR_system);
    const uint32_t modelled = conversion->recording->settings.nr_modelled_nodes;
    put_string(store, conversion->experiment, ATTR_memory_method, methods[memory.method]);
    put(store, system, ATTR_nr_numa_nodes, int_value(modelled ? (int)modelled : topology->nr_nodes));
    put(store, system, ATTR_has_modelled_nodes, bool_value(modelled));
    put(store, system, ATTR_cache_size, topology->cache_size ? int_value(topology->cache_size) : UNDEFINED);
    put(store, system, ATTR_remote_access_time, float_value(topology->remote_access_time));
    put_string(store, system, ATTR_remote_access_time_source, topology->source);
    name_variables(conversion, &memory.names);
    put_variables(&memory);
    if (memory.method > MEMORY_FIRST_TOUCH)
        put_regions(&memory);
    map_free(&memory.names);
    map_free(&memory.series);
}
