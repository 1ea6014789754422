#include "collector/convert/code/hot_loops.h"

#include <math.h>

#include "collector/convert/user_code.h"

enum {
    MOST_LOOPS = 8,
    LEAST_TIME = 5 * SAMPLE_PERIOD,
    LEAST_PART = 200
}; /* the last: of all samples, one in so many */

typedef struct {
    size_t construct, order;
    const SampledCode *heaviest;
    double time, by_kind[NR_OPERATION_KINDS];
    double measured, log_footprint; /* the time at sites that have a footprint, and the logarithms weighted by that */
} HotLoop;

typedef struct {
    Arena *arena;
    Map known;
    VECTOR(HotLoop *) all;
    double *sampled; /* by construct, outside loops too */
} HotLoops;

static void add_sample(const SampledCode *code, const CallPath *path, const FiguresRecord *record, void *context)
{
    HotLoops *loops = context;
    const double time = (double)record->figures.values[0];
    loops->sampled[path->construct->index] += time;
    if (!code->loop.first)
        return;
    HotLoop *loop =
        map_obtain(&loops->known, key_of(path->construct), key_of(code->loop.last), loops->arena, sizeof *loop);
    if (!loop->heaviest) {
        *loop = (HotLoop){path->construct->index, .order = loops->all.count};
        PUSH_IN(loops->arena, loops->all, loop);
    }
    loop->time += time;
    loop->by_kind[code->slow->kind] += time;
    if (!loop->heaviest || code->time > loop->heaviest->time)
        loop->heaviest = code;
    if (code->accesses.footprint > 0) {
        loop->measured += time;
        loop->log_footprint += time * log(code->accesses.footprint);
    }
}

static void put_instructions(Store *store, Value object, MachineLoop loop)
{
    int64_t nr_scalar = 0, nr_vector = 0, bits = 0;
    bool has_call = false;
    for (const Operation *operation = loop.first; operation <= loop.last; operation++) {
        nr_scalar += operation->computes && !operation->vector_bits;
        nr_vector += operation->computes && operation->vector_bits;
        bits = most(bits, operation->vector_bits);
        has_call |= operation->is_call;
    }
    put(store, object, ATTR_nr_instructions, int_value(loop.last - loop.first + 1));
    put(store, object, ATTR_nr_scalar_instructions, int_value(nr_scalar));
    put(store, object, ATTR_nr_vector_instructions, int_value(nr_vector));
    put(store, object, ATTR_vector_bits, bits ? int_value(bits) : UNDEFINED);
    put(store, object, ATTR_has_call, bool_value(has_call));
}

/* Like the region's samples, its loops are scaled down where those add up to more than its work. */
static Value add_hot_loop(Conversion *conversion, const HotLoop *loop, double sampled)
{
    static const AttributeId shares[] = {[OPERATION_SCALAR] = ATTR_scalar_share,
                                         [OPERATION_VECTOR] = ATTR_vector_share,
                                         [OPERATION_MEMORY] = ATTR_memory_share,
                                         [OPERATION_DIVISION] = ATTR_division_share,
                                         [OPERATION_LOCKED] = ATTR_locked_share};
    Store *store = conversion->store;
    const Value object = add_quotable_place(
        conversion, CLASS_HotLoop, place_of_operation(conversion, loop->heaviest, loop->heaviest->slow, false));
    put_string(store, object, ATTR_module, loop->heaviest->module);
    const double work = 1e9 * number_or(get(store, sums_of(conversion, loop->construct), ATTR_work), 0);
    put(store, object, ATTR_seconds, seconds_value(loop->time * (work > 0 ? fmin(1, work / sampled) : 1)));
    for (OperationKind kind = OPERATION_SCALAR; kind <= OPERATION_LOCKED; kind++)
        put(store, object, shares[kind], float_value(round(1000 * loop->by_kind[kind] / loop->time) / 1000));
    put_instructions(store, object, loop->heaviest->loop);
    if (loop->measured > loop->by_kind[OPERATION_MEMORY] / 3)
        put(store, object, ATTR_footprint, count_value(exp2(round(loop->log_footprint / loop->measured / M_LN2))));
    return object;
}

static int by_owner(const void *a, const void *b)
{
    const HotLoop *first = *(HotLoop *const *)a, *second = *(HotLoop *const *)b;
    int order = ORDER(first->construct, second->construct);
    order = order ? order : ORDER(second->time, first->time);
    return order ? order : ORDER(first->order, second->order);
}

void put_hot_loops(const SampledSites *sites)
{
    Conversion *conversion = sites->conversion;
    HotLoops loops = {.arena = conversion->arena,
                      .sampled = arena_allocate(conversion->arena, conversion->nr_constructs * sizeof(double))};
    visit_samples(sites, add_sample, &loops);
    SORT(loops.all, by_owner);
    ValueList members = {0};
    EACH (entry, loops.all) {
        const HotLoop *loop = *entry;
        if (members.count < MOST_LOOPS && loop->time >= fmax(LEAST_TIME, sites->time / LEAST_PART))
            PUSH(members, add_hot_loop(conversion, loop, loops.sampled[loop->construct]));
        if (members.count && (entry == &LAST(loops.all) || entry[1]->construct != loop->construct)) {
            put_set(conversion->store, conversion->accounts[loop->construct].summary, ATTR_hot_loops, members);
            members.count = 0;
        }
    }
    RELEASE(members);
    map_free(&loops.known);
}
