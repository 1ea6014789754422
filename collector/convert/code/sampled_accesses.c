/*
 * Samples are far too rare to see a line change hands. But two of them on one line show that the line is hot. If such
 * pairs are as often of two threads as of one, the threads share it; and if they then miss each other's bytes, falsely.
 */
#include "collector/convert/code/sampled_accesses.h"

#include <math.h>

#include "collector/convert/user_code.h"

enum {
    PAIRING_TIME = 200 * 1000 * 1000, /* samples further apart may be of different phases */
    MOST_PARTNERS = 32,
    FEWEST_PAIRS = 4,
    FEWEST_FOR_FOOTPRINT = 6,
    FEWEST_FOR_INTERLEAVING = 16,
    REACH = 12, /* instructions, within which the same operand means the same address */
};

typedef struct SiteTally SiteTally;

typedef struct {
    SiteTally *site;
    const RegisterSample *sample;
    uint64_t address;
} SampledAccess;

typedef VECTOR(SampledAccess) AccessList;

typedef struct {
    double all, overlapping;
} Pairs;

struct SiteTally {
    SampledCode *code;
    const Operation *operation; /* as in the code's accesses */
    bool is_written;
    AccessList accesses;
    Pairs own, across;
    SampledAccess example, other_example;
};

/* All from the load to the compare-and-swap is repeated when another thread comes between. */
static const Operation *swap_around(const SampledCode *code)
{
    const Operation *first = code->function->operations.items, *last = &LAST(code->function->operations),
                    *swap = code->next;
    while (swap < last && swap - code->next < REACH / 2 && swap->kind != OPERATION_LOCKED && swap->goes_on)
        swap++;
    for (const Operation *load = code->next;
         swap->kind == OPERATION_LOCKED && swap->has_addressing && swap - load <= REACH / 2; load--) {
        if (load != swap && load->has_addressing && load->kind == OPERATION_MEMORY &&
            is_same_addressing(load->addressing, swap->addressing))
            return swap;
        if (load == first)
            break;
    }
    return NULL;
}

static const Operation *addressed_operation(const SampledCode *code)
{
    const Operation *slow = code->slow, *swap = slow->kind < OPERATION_DIVISION ? swap_around(code) : NULL;
    if (swap)
        return swap;
    if (slow->has_addressing && (!slow->changes_addressing || slow == code->next))
        return slow;
    return code->next->has_addressing && (slow->kind == OPERATION_OTHER || slow->kind == OPERATION_MEMORY) ? code->next
                                                                                                           : NULL;
}

/* A store does not hold a thread up, so the samples land on the load that goes with it. */
static void start_tally(SiteTally *tally, SampledCode *code)
{
    *tally = (SiteTally){code, .operation = code->accesses.operation = addressed_operation(code)};
    const Operation *own = tally->operation, *all = code->function->operations.items;
    for (int64_t i = own ? most(own - all - REACH, 0) : 0;
         own && i <= own - all + REACH && i < (int64_t)code->function->operations.count; i++) {
        if (all[i].has_addressing && is_same_addressing(all[i].addressing, own->addressing)) {
            tally->is_written |= all[i].stores;
            code->accesses.is_atomic |= all[i].kind == OPERATION_LOCKED;
        }
    }
}

static uint64_t line_of(const SampledAccess *access)
{
    return access->address / CACHE_LINE_SIZE;
}

static int by_line(const void *a, const void *b)
{
    const SampledAccess *first = a, *second = b;
    const int order = line_of(first) != line_of(second) ? ORDER(line_of(first), line_of(second))
                                                        : ORDER(first->sample->time, second->sample->time);
    return order ? order : ORDER(first->sample, second->sample);
}

static int by_address(const void *a, const void *b)
{
    const SampledAccess *first = a, *second = b;
    return first->address != second->address ? ORDER(first->address, second->address)
                                             : ORDER(first->sample, second->sample);
}

static int by_thread(const void *a, const void *b)
{
    const SampledAccess *first = a, *second = b;
    return first->sample->thread != second->sample->thread ? ORDER(first->sample->thread, second->sample->thread)
                                                           : by_address(a, b);
}

static void count_pair(const SampledAccess *own, const SampledAccess *other)
{
    SiteTally *site = own->site;
    const bool is_across = own->sample->thread != other->sample->thread,
               overlaps = own->address - other->address < other->site->operation->size ||
                          other->address - own->address < site->operation->size;
    Pairs *pairs = is_across ? &site->across : &site->own;
    pairs->all++;
    pairs->overlapping += overlaps;
    if (is_across && (!site->example.site || (!overlaps && site->example.address == site->other_example.address))) {
        site->example = *own;
        site->other_example = *other;
    }
}

/* The launcher takes one thread's samples after another's, so each is paired with partners spread over the time. */
static void count_pairs(AccessList all)
{
    SORT(all, by_line);
    const SampledAccess *end = all.items;
    EACH (access, all) {
        while (end <= &LAST(all) && line_of(end) <= line_of(access) &&
               (line_of(end) < line_of(access) || end->sample->time - access->sample->time < PAIRING_TIME))
            end++;
        for (const SampledAccess *other = access + 1; other < end; other += 1 + (end - access) / MOST_PARTNERS) {
            if (access->site->is_written || other->site->is_written) {
                count_pair(access, other);
                count_pair(other, access);
            }
        }
    }
}

/* Threads that take turns along a large array meet in no line twice. But each keeps to its own bytes of the lines. */
static bool is_interleaved(SiteTally *site)
{
    const AccessList accesses = site->accesses;
    if (!site->is_written || accesses.count < FEWEST_FOR_INTERLEAVING || site->operation->size >= CACHE_LINE_SIZE)
        return false;
    SORT(accesses, by_address);
    const SampledAccess *users[CACHE_LINE_SIZE] = {0}, *turn = NULL;
    size_t nr_turns = 0;
    EACH (access, accesses) {
        const SampledAccess **user = &users[access->address % CACHE_LINE_SIZE];
        if (*user && (*user)->sample->thread != access->sample->thread)
            return false;
        *user = access;
        if (access > accesses.items && access[-1].sample->thread != access->sample->thread) {
            nr_turns++;
            turn = access;
        }
    }
    if (!turn || 4 * nr_turns < accesses.count)
        return false;
    site->example = *turn;
    site->other_example = turn[-1];
    site->other_example.address = line_of(turn) * CACHE_LINE_SIZE + turn[-1].address % CACHE_LINE_SIZE;
    return true;
}

static int by_value(const void *a, const void *b)
{
    return ORDER(*(const double *)a, *(const double *)b);
}

/* By the usual gap between a thread's addresses, which holds also where they lie in several arrays. */
static double footprint_of(AccessList accesses)
{
    SORT(accesses, by_thread);
    VECTOR(double) gaps = {0};
    EACH (access, accesses)
        if (access > accesses.items && access[-1].sample->thread == access->sample->thread)
            PUSH(gaps, (double)(access->address - access[-1].address));
    SORT(gaps, by_value);
    const double each = (double)accesses.count / (double)(accesses.count - gaps.count),
                 footprint = gaps.count >= FEWEST_FOR_FOOTPRINT
                                 ? fmax(each * gaps.items[gaps.count / 2] / M_LN2, CACHE_LINE_SIZE)
                                 : 0;
    RELEASE(gaps);
    return footprint;
}

/* The loader's offsets are known for the modules that have samples. */
static void name_variable(Conversion *conversion, const RecordedStacks *stacks, const SiteTally *site)
{
    Symbols *symbols = &conversion->placer.constructs.symbols;
    SiteAccesses *result = &site->code->accesses;
    const uint64_t address = site->example.address;
    const RegisterSample *nearest = NULL;
    EACH (sample, stacks->register_samples)
        if (sample->bias <= address && (!nearest || sample->bias > nearest->bias))
            nearest = sample;
    const ModuleRecord *module = nearest ? stacks->modules.items[nearest->site >> SITE_MODULE_SHIFT] : NULL;
    const bool is_global =
        module && address - nearest->bias < SITE_IS_NAMED && global_symbol(symbols, module, address - nearest->bias);
    result->offset = is_global ? offset_in_global(symbols, module, address - nearest->bias) : address % CACHE_LINE_SIZE;
    result->other_offset = result->offset + site->other_example.address - address;
    result->variable = is_global ? name_of_global(conversion, module, address - nearest->bias) : NULL;
}

static void conclude(Conversion *conversion, const RecordedStacks *stacks, SiteTally *site)
{
    SiteAccesses *result = &site->code->accesses;
    const Pairs own = site->own, across = site->across;
    if (across.all >= FEWEST_PAIRS) {
        const double shared = fmin(1, 2.5 * across.all / (own.all + across.all)),
                     in_same_bytes = across.overlapping / across.all / ((own.overlapping + 1) / (own.all + 1));
        *(in_same_bytes < 0.25 && own.overlapping >= FEWEST_PAIRS ? &result->false_sharing : &result->true_sharing) =
            shared;
    }
    if (is_interleaved(site)) {
        result->true_sharing = 0;
        result->false_sharing = 1;
    }
    if (result->true_sharing + result->false_sharing > 0)
        name_variable(conversion, stacks, site);
    result->footprint = footprint_of(site->accesses);
}

static void find_accesses_of(SampledSites *sites, const RecordedProcess *process)
{
    Conversion *conversion = sites->conversion;
    const RecordedStacks *stacks = &process->stacks;
    Arena arena = {0};
    Map by_place = {0};
    VECTOR(SiteTally *) tallies = {0};
    EACH (entry, sites->heaviest) {
        SampledCode *code = *entry;
        if (code->process != process || !code->slow)
            continue;
        PUSH_IN(
            &arena, tallies,
            map_obtain(&by_place, key_of(code->location->module), code->location->offset, &arena, sizeof(SiteTally)));
        start_tally(LAST(tallies), code);
    }
    AccessList all = {0};
    EACH (sample, stacks->register_samples) {
        const char *module =
            intern(conversion->interner, stacks->modules.items[sample->site >> SITE_MODULE_SHIFT]->path);
        SiteTally *site = map_get(&by_place, key_of(module), sample->site % SITE_IS_NAMED);
        if (!site || !site->operation)
            continue;
        PUSH_IN(
            &arena, all,
            (SampledAccess){site, sample, address_from(site->operation->addressing, &sample->registers, sample->bias)});
        PUSH_IN(&arena, site->accesses, LAST(all));
    }
    count_pairs(all);
    EACH (site, tallies)
        if ((*site)->accesses.count)
            conclude(conversion, stacks, *site);
    map_free(&by_place);
    arena_free(&arena);
}

void find_accesses(SampledSites *sites)
{
    EACH (process, sites->conversion->run->processes)
        if (process->stacks.register_samples.count)
            find_accesses_of(sites, process);
}
