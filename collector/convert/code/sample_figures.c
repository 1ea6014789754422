/* The sampled code of each region, thread and call path. Only the heaviest is kept by name, to keep profiles small. */
#include <math.h>

#include "collector/convert/code/hot_loops.h"
#include "collector/convert/code/sampled_accesses.h"
#include "collector/convert/code/slow_code.h"

enum { MOST_LINES = 256, MOST_FUNCTIONS = 12 };

typedef struct {
    const SampledCode *code; /* of several sites, the heaviest */
    double time, others, heaviest;
} CodeTime;

/* What one attribute of one object will hold. */
typedef struct {
    Value object;
    AttributeId attribute;
    bool is_by_line;
    VECTOR(CodeTime *) entries;
} CodeTable;

typedef struct {
    Conversion *conversion;
    SampledSites sites;
    Map tables, entries;
    VECTOR(CodeTable *) all_tables;
} Samples;

static const SampledCode OTHER_CODE = {.place.function = "[other]"};

static CodeTable *table_of(Samples *samples, Value object, AttributeId attribute, bool is_by_line)
{
    CodeTable *table = map_get(&samples->tables, object.bits, attribute);
    if (!table) {
        table = arena_copy(samples->conversion->arena, &(CodeTable){object, attribute, .is_by_line = is_by_line},
                           sizeof *table);
        map_put(&samples->tables, object.bits, attribute, table);
        PUSH_IN(samples->conversion->arena, samples->all_tables, table);
    }
    return table;
}

static void add_to_table(Samples *samples, CodeTable *table, const SampledCode *code, const Figures *figures)
{
    uint64_t key = hash_word(key_of(code->place.function), key_of(code->module));
    if (table->is_by_line)
        key = hash_word(hash_word(hash_word(key, key_of(code->place.file)), (uint64_t)code->place.line),
                        key_of(code->callers));
    CodeTime *entry = map_get(&samples->entries, key_of(table), key);
    if (!entry) {
        entry = arena_copy(samples->conversion->arena, &(CodeTime){.code = code}, sizeof *entry);
        map_put(&samples->entries, key_of(table), key, entry);
        PUSH_IN(samples->conversion->arena, table->entries, entry);
    }
    const double time = (double)figures->values[0], others = (double)figures->values[1];
    entry->time += time;
    entry->others += others;
    if (time - others > entry->heaviest) {
        entry->heaviest = time - others;
        entry->code = code;
    }
}

static void add_record(Samples *samples, const RecordedProcess *process, const FiguresRecord *record)
{
    Conversion *conversion = samples->conversion;
    const CallPath *call_path = is_sample(record) ? call_path_of(conversion, process, record->path) : NULL;
    if (!call_path)
        return;
    const Figures *figures = &record->figures;
    const SampledCode *code = code_of_record(&samples->sites, process, record);
    code = code->place.function ? code : &OTHER_CODE;
    const size_t index = call_path->construct->index;
    if (figures->subject.kind != FIGURES_SAMPLES) {
        const bool is_holding = figures->subject.kind == FIGURES_HOLDING;
        add_to_table(samples,
                     table_of(samples, conversion->accounts[index].summary,
                              is_holding ? ATTR_holding_code : ATTR_late_code, is_holding),
                     code, figures);
        return;
    }
    add_to_table(samples, table_of(samples, sums_of(conversion, index), ATTR_samples, true), code, figures);
    const Account *account = &conversion->accounts[index];
    if (code->is_spinning)
        add_to_table(samples, table_of(samples, account->summary, ATTR_spinning_code, true), code, figures);
    const CallPath *late =
        map_get(&conversion->late_paths, (uint64_t)(process - conversion->run->processes.items), record->path);
    if (late)
        add_to_table(samples,
                     table_of(samples, conversion->accounts[late->construct->index].summary, ATTR_late_code, false),
                     code, figures);
    const Value thread = thread_sums_of(conversion, process, call_path, record->thread);
    if (is_defined(thread))
        add_to_table(samples, table_of(samples, thread, ATTR_samples, false), code, figures);
    if (set_count(get(conversion->store, account->summary, ATTR_path_sums)) > 1)
        add_to_table(samples, table_of(samples, conversion->paths[call_path->index]->stored, ATTR_samples, false), code,
                     figures);
}

static int by_excess(const void *a, const void *b)
{
    const CodeTime *first = *(CodeTime *const *)a, *second = *(CodeTime *const *)b;
    const int order = ORDER(second->time - second->others, first->time - first->others);
    return order ? order : ORDER(first->code->site, second->code->site);
}

static Value add_code_time(const Conversion *conversion, const SampledCode *code, bool is_by_line, double nanoseconds)
{
    Store *store = conversion->store;
    const Value object = store_add(conversion->store, CLASS_CodeTime);
    put_string(store, object, ATTR_function, code->place.function);
    put_string(store, object, ATTR_module, code->module);
    put_string(store, object, ATTR_inlined_into, is_by_line ? code->callers : NULL);
    if (code->place.file) {
        put_string(store, object, ATTR_file, stored_path(conversion, code->place.file));
        put(store, object, ATTR_line, int_value(code->place.line));
    }
    put(store, object, ATTR_seconds, seconds_value(nanoseconds));
    return object;
}

/* Sampling errs both ways, but the last thread cannot have run for longer than the others waited. */
static double bound_by_waiting(const Conversion *conversion, const CodeTable *table)
{
    const Store *store = conversion->store;
    if (is_defined(get(store, table->object, ATTR_role)))
        return 1;
    const double others = fmax(number_or(get(store, table->object, ATTR_team_size), 2) - 1, 1);
    double excess = 0;
    EACH (entry, table->entries)
        excess += (*entry)->time - (*entry)->others;
    return excess > 0 ? fmin(1, 1e9 * number_or(get(store, get(store, table->object, ATTR_sums), ATTR_region_wait), 0) /
                                    others / excess)
                      : 1;
}

/* Nor can code have run for longer than the work that it is part of. */
static double bound_by_work(const Conversion *conversion, const CodeTable *table)
{
    const double work = 1e9 * number_or(get(conversion->store, table->object, ATTR_work), 0);
    double sampled = 0;
    EACH (entry, table->entries)
        sampled += (*entry)->time;
    return work > 0 && sampled > work ? work / sampled : 1;
}

static void put_table(const Conversion *conversion, CodeTable *table, double period)
{
    const bool is_difference = table->attribute == ATTR_late_code;
    ValueList kept = {0};
    const double scale = is_difference ? bound_by_waiting(conversion, table) : bound_by_work(conversion, table);
    double rest = 0;
    SORT(table->entries, by_excess);
    EACH (item, table->entries) {
        const CodeTime *entry = *item;
        /* A difference within twice its standard error may be chance. */
        if (is_difference && entry->time - entry->others <= 2 * sqrt((entry->time + entry->others) * period))
            continue;
        if (entry->code == &OTHER_CODE || kept.count == (table->is_by_line ? MOST_LINES : MOST_FUNCTIONS))
            rest += entry->time - entry->others;
        else
            PUSH_IN(conversion->arena, kept,
                    add_code_time(conversion, entry->code, table->is_by_line, scale * (entry->time - entry->others)));
    }
    if (rest > 0)
        PUSH_IN(conversion->arena, kept, add_code_time(conversion, &OTHER_CODE, false, scale * rest));
    put_set(conversion->store, table->object, table->attribute, kept);
}

#define PERF_REFUSED                                                                                              \
    "Findings name no functions, since perf events are refused here (sysctl kernel.perf_event_paranoid=2 allows " \
    "them, unless a container forbids them)"

static const char *why_unsampled(const Conversion *conversion)
{
    const ProbeSettings *settings = &conversion->recording->settings;
    const char *wait = obstacle_of_any(conversion->run, OBSTACLE_SIGNAL_WAIT);
    if (wait)
        return intern_format(
            conversion->interner,
            PERF_REFUSED ". --sampling timer uses a signal instead, which the program's %s might notice.", wait);
    return settings->sampling == SAMPLING_PERF ? PERF_REFUSED ". --sampling timer uses a signal instead."
           : settings->is_timer_unasked
               ? PERF_REFUSED ", and the timer's signal is not safe for this program."
               : "Findings name no functions, since the program has its own use for SIGURG or has no timers left.";
}

void put_samples(Conversion *conversion)
{
    const Sampling sampling = conversion->recording->settings.sampling;
    const uint32_t flags = flags_of_any(conversion->run);
    if (sampling != SAMPLING_OFF && conversion->run->processes.count && !(flags & PROCESS_IS_SAMPLED) &&
        !conversion->recording->settings.delay)
        add_remark(conversion, why_unsampled(conversion));
    else if (flags & PROCESS_CLAIMED_TIMER_SIGNAL)
        add_remark(
            conversion,
            "The program set a handler of its own for SIGURG, so hot functions are only of the time before that.");
    if (flags & PROCESS_LOST_SAMPLES)
        add_remark(conversion,
                   "A thread met no construct for longer than its samples could be kept, so hot functions are "
                   "of the first part only.");
    if (!(flags & PROCESS_IS_SAMPLED))
        return;
    put_string(conversion->store, conversion->experiment, ATTR_sampling, sampling == SAMPLING_PERF ? "perf" : "timer");
    int64_t period = 0;
    EACH (process, conversion->run->processes)
        period = most(period, process->sample_period);
    put(conversion->store, conversion->experiment, ATTR_sample_period, seconds_value((double)period));
    Samples samples = {conversion, .sites = find_sampled_sites(conversion)};
    EACH (process, conversion->run->processes)
        EACH (record, process->figures)
            add_record(&samples, process, record);
    EACH (table, samples.all_tables)
        put_table(conversion, *table, (double)period);
    for (size_t i = 0; i < conversion->nr_constructs; i++)
        if (is_defined(conversion->accounts[i].summary) &&
            !is_defined(get(conversion->store, sums_of(conversion, i), ATTR_samples)))
            put_set(conversion->store, sums_of(conversion, i), ATTR_samples, (ValueList){0});
    find_accesses(&samples.sites);
    put_slow_code(&samples.sites);
    put_hot_loops(&samples.sites);
    sampled_sites_free(&samples.sites);
    map_free(&samples.tables);
    map_free(&samples.entries);
}
