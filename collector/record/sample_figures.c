/* The sampled code of each region, thread and call path. Only the heaviest is kept by name, so the profile stays small.
 */
#include <math.h>
#include <string.h>

#include "base/files.h"
#include "collector/record/scribe.h"

enum { MOST_LOCATED_SITES = 4000, MOST_LINES = 64, MOST_FUNCTIONS = 12 };

typedef struct {
    const RecordedProcess *process;
    Site site;
    double time;
    SourcePlace place;
    const char *module, *callers;
} Code;

typedef struct {
    const Code *code; /* of several sites, the heaviest */
    double time, others, heaviest;
} Entry;

/* What one attribute of one object will hold. */
typedef struct {
    Value object;
    const char *attribute;
    bool is_by_line;
    VECTOR(Entry *) entries;
} Bag;

typedef struct {
    Scribe *scribe;
    Map codes, bags, entries, threads;
    VECTOR(Code *) all_codes;
    VECTOR(Bag *) all_bags;
} Samples;

static const Code OTHER_CODE = {.place.function = "[other]"};

static bool is_sample(const Tally *tally)
{
    const uint64_t kind = tally->figures.subject.kind;
    return kind == TALLY_SAMPLES || kind == TALLY_HOLDING || kind == TALLY_LATENESS;
}

static int by_time(const void *a, const void *b)
{
    const Code *first = *(Code *const *)a, *second = *(Code *const *)b;
    return first->time != second->time ? ORDER(second->time, first->time) : ORDER(first->site, second->site);
}

static int by_site(const void *a, const void *b)
{
    return ORDER((*(Code *const *)a)->site, (*(Code *const *)b)->site);
}

/* Code from the system's headers goes by the user's line that it was inlined into. */
static void name_code(Scribe *scribe, Code *code)
{
    const CodeLocation *location =
        locate_sample(&scribe->placer.constructs.symbols, module_of(code->process, code->site), code->site);
    Text callers = {0};
    for (size_t i = location->places.count; i-- > 0;) {
        const SourcePlace place = location->places.items[i];
        if (is_system_header(place.file) && code->place.file)
            continue;
        if (code->place.function)
            text_format(&callers, "%s%s", callers.length ? ";" : "", code->place.function);
        code->place = place;
    }
    code->callers = callers.length ? intern(scribe->interner, callers.bytes) : NULL;
    text_free(&callers);
    code->module = location->module ? intern(scribe->interner, path_basename(location->module)) : NULL;
    code->place.function = code->place.function ? code->place.function : location->function;
    if (!code->place.function && code->module)
        code->place.function =
            intern_format(scribe->interner, "[%s]", starts_with(code->module, "linux-vdso") ? "vdso" : code->module);
}

static void name_heaviest_code(Samples *samples)
{
    Scribe *scribe = samples->scribe;
    EACH (process, scribe->run->processes) {
        EACH (tally, process->tallies) {
            const Site site = tally->figures.subject.words[0];
            Code *code = is_sample(tally) ? map_get(&samples->codes, key_of(process), site) : NULL;
            if (is_sample(tally) && !code) {
                code = arena_copy(scribe->arena, &(Code){process, .site = site}, sizeof *code);
                map_put(&samples->codes, key_of(process), site, code);
                PUSH_IN(scribe->arena, samples->all_codes, code);
            }
            if (code)
                code->time += (double)tally->figures.values[0];
        }
    }
    SORT(samples->all_codes, by_time);
    if (samples->all_codes.count > MOST_LOCATED_SITES)
        samples->all_codes.count = MOST_LOCATED_SITES;
    SORT(samples->all_codes, by_site);
    EACH (code, samples->all_codes)
        name_code(scribe, *code);
}

static Bag *bag_of(Samples *samples, Value object, const char *attribute, bool is_by_line)
{
    Bag *bag = map_get(&samples->bags, object.bits, key_of(attribute));
    if (!bag) {
        bag = arena_copy(samples->scribe->arena, &(Bag){object, attribute, .is_by_line = is_by_line}, sizeof *bag);
        map_put(&samples->bags, object.bits, key_of(attribute), bag);
        PUSH_IN(samples->scribe->arena, samples->all_bags, bag);
    }
    return bag;
}

static void add_to_bag(Samples *samples, Bag *bag, const Code *code, const Figures *figures)
{
    uint64_t key = hash_word(key_of(code->place.function), key_of(code->module));
    if (bag->is_by_line)
        key = hash_word(hash_word(hash_word(key, key_of(code->place.file)), (uint64_t)code->place.line),
                        key_of(code->callers));
    Entry *entry = map_get(&samples->entries, key_of(bag), key);
    if (!entry) {
        entry = arena_copy(samples->scribe->arena, &(Entry){.code = code}, sizeof *entry);
        map_put(&samples->entries, key_of(bag), key, entry);
        PUSH_IN(samples->scribe->arena, bag->entries, entry);
    }
    const double time = (double)figures->values[0], others = (double)figures->values[1];
    entry->time += time;
    entry->others += others;
    if (time - others > entry->heaviest) {
        entry->heaviest = time - others;
        entry->code = code;
    }
}

static Value sums_of_thread(Samples *samples, Value summary, uint64_t process, uint64_t thread)
{
    const Store *store = samples->scribe->store;
    const Value threads = get(store, summary, "thread_sums");
    for (size_t i = map_get(&samples->threads, summary.bits, UINT64_MAX) ? set_count(threads) : 0;
         i < set_count(threads); i++) {
        const Value sums = set_item(threads, i);
        map_put(&samples->threads, summary.bits,
                get(store, sums, "process").bits << 32 | get(store, sums, "thread").bits,
                arena_copy(samples->scribe->arena, &sums, sizeof sums));
    }
    map_put(&samples->threads, summary.bits, UINT64_MAX, samples);
    const Value *sums = map_get(&samples->threads, summary.bits, process << 32 | thread);
    return sums ? *sums : UNDEFINED;
}

static void add_tally(Samples *samples, const RecordedProcess *process, const Tally *tally)
{
    static const char SAMPLES[] = "samples", HOLDING[] = "holding_code", LATE[] = "late_code";
    Scribe *scribe = samples->scribe;
    const Context *context = is_sample(tally) ? context_of(scribe, process, tally->path) : NULL;
    if (!context)
        return;
    const Figures *figures = &tally->figures;
    const Code *code = map_get(&samples->codes, key_of(process), figures->subject.words[0]);
    code = code->place.function ? code : &OTHER_CODE;
    const size_t index = context->construct->index;
    if (figures->subject.kind != TALLY_SAMPLES) {
        const bool is_holding = figures->subject.kind == TALLY_HOLDING;
        add_to_bag(samples, bag_of(samples, scribe->summaries[index], is_holding ? HOLDING : LATE, is_holding), code,
                   figures);
        return;
    }
    add_to_bag(samples, bag_of(samples, sums_of(scribe, index), SAMPLES, true), code, figures);
    const Value thread = sums_of_thread(samples, scribe->summaries[index],
                                        (uint64_t)(process - scribe->run->processes.items), tally->thread);
    if (is_defined(thread))
        add_to_bag(samples, bag_of(samples, thread, SAMPLES, false), code, figures);
    if (scribe->path_sums[index].count > 1)
        add_to_bag(samples, bag_of(samples, scribe->sums_of_paths[context->index], SAMPLES, false), code, figures);
}

static int by_excess(const void *a, const void *b)
{
    const Entry *first = *(Entry *const *)a, *second = *(Entry *const *)b;
    const int order = ORDER(second->time - second->others, first->time - first->others);
    return order ? order : ORDER(first->code->site, second->code->site);
}

static Value add_code_time(const Scribe *scribe, const Code *code, bool is_by_line, double nanoseconds)
{
    Store *store = scribe->store;
    const Value object = add_object(scribe, "CodeTime");
    put_string(store, object, "function", code->place.function);
    put_string(store, object, "module", code->module);
    put_string(store, object, "inlined_into", is_by_line ? code->callers : NULL);
    if (code->place.file) {
        put_string(store, object, "file", stored_path(scribe, code->place.file));
        put(store, object, "line", int_value(code->place.line));
    }
    put(store, object, "seconds", float_value(nanoseconds / 1e9));
    return object;
}

/* Sampling errs both ways, but the last thread cannot have run for longer than the others waited. */
static double bound_by_waiting(const Scribe *scribe, const Bag *bag)
{
    const Store *store = scribe->store;
    const double others = fmax(number_or(get(store, bag->object, "team_size"), 2) - 1, 1);
    double excess = 0;
    EACH (entry, bag->entries)
        excess += (*entry)->time - (*entry)->others;
    return excess > 0 ? fmin(1, 1e9 * number_or(get(store, get(store, bag->object, "sums"), "region_wait"), 0) /
                                    others / excess)
                      : 1;
}

/* Nor can code have run for longer than the work that it is part of. */
static double bound_by_work(const Scribe *scribe, const Bag *bag)
{
    const double work = 1e9 * number_or(get(scribe->store, bag->object, "work"), 0);
    double sampled = 0;
    EACH (entry, bag->entries)
        sampled += (*entry)->time;
    return work > 0 && sampled > work ? work / sampled : 1;
}

static void put_bag(const Scribe *scribe, Bag *bag, double period)
{
    const bool is_difference = strcmp(bag->attribute, "late_code") == 0;
    ValueList kept = {0};
    const double scale = is_difference ? bound_by_waiting(scribe, bag) : bound_by_work(scribe, bag);
    double rest = 0;
    SORT(bag->entries, by_excess);
    EACH (item, bag->entries) {
        const Entry *entry = *item;
        /* A difference within twice its standard error may be chance. */
        if (is_difference && entry->time - entry->others <= 2 * sqrt((entry->time + entry->others) * period))
            continue;
        if (entry->code == &OTHER_CODE || kept.count == (bag->is_by_line ? MOST_LINES : MOST_FUNCTIONS))
            rest += entry->time - entry->others;
        else
            PUSH_IN(scribe->arena, kept,
                    add_code_time(scribe, entry->code, bag->is_by_line, scale * (entry->time - entry->others)));
    }
    if (rest > 0)
        PUSH_IN(scribe->arena, kept, add_code_time(scribe, &OTHER_CODE, false, scale * rest));
    put_set(scribe->store, bag->object, bag->attribute, kept);
}

void put_samples(Scribe *scribe)
{
    const Sampling sampling = scribe->recording->settings.sampling;
    const uint32_t flags = flags_of_any(scribe->run);
    if (sampling != SAMPLING_OFF && scribe->run->processes.count && !(flags & PROCESS_IS_SAMPLED))
        add_remark(
            scribe,
            sampling == SAMPLING_PERF
                ? "Findings name no functions, since perf events are refused here; --sampling timer uses a signal "
                  "instead."
                : "Findings name no functions, since the program has its own use for SIGURG or has no timers left.");
    if (flags & PROCESS_LOST_SAMPLES)
        add_remark(scribe, "A thread met no construct for longer than its samples could be kept, so hot functions are "
                           "of the first part only.");
    if (!(flags & PROCESS_IS_SAMPLED))
        return;
    put_string(scribe->store, scribe->experiment, "sampling", sampling == SAMPLING_PERF ? "perf" : "timer");
    Samples samples = {.scribe = scribe};
    name_heaviest_code(&samples);
    EACH (process, scribe->run->processes)
        EACH (tally, process->tallies)
            add_tally(&samples, process, tally);
    EACH (bag, samples.all_bags)
        put_bag(scribe, *bag, flags & PROCESS_IS_SAMPLED_SPARSELY ? SPARSE_SAMPLE_PERIOD : SAMPLE_PERIOD);
    for (size_t i = 0; i < scribe->placer.constructs.all.count; i++)
        if (is_defined(scribe->summaries[i]) && !is_defined(get(scribe->store, sums_of(scribe, i), "samples")))
            put_set(scribe->store, sums_of(scribe, i), "samples", (ValueList){0});
    map_free(&samples.codes);
    map_free(&samples.bags);
    map_free(&samples.entries);
    map_free(&samples.threads);
}
