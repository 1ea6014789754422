#include "engine/review/time_changes.h"

#include <math.h>
#include <string.h>

/* Of one region or function, by side and repeat. What a repeat lacks counts as zero. */
typedef struct {
    TimeChange change;
    SampleList times[2];
} TimeSeries;

typedef struct {
    const ChangeSearch *search;
    Map by_subject;
    VECTOR(TimeSeries *) all;
} SeriesTable;

static TimeSeries *series_for(SeriesTable *table, const void *subject)
{
    const ChangeSearch *search = table->search;
    TimeSeries *series = map_obtain(&table->by_subject, key_of(subject), 0, search->arena, sizeof *series);
    if (series->times[0].count)
        return series;
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < (side ? search->before : search->now).experiments.count; i++)
            PUSH_IN(search->arena, series->times[side], (Sample){0, 1});
    PUSH_IN(search->arena, table->all, series);
    return series;
}

static int by_rise(const void *a, const void *b)
{
    const TimeChange *first = a, *second = b;
    const int order = ORDER(second->now - second->before, first->now - first->before);
    return order ? order : strcmp(first->name, second->name);
}

/* The middle halves of the two sides must not overlap. A count of samples scatters by its square root. */
static TimeChangeList notable_changes(SeriesTable *table, double sample_period)
{
    TimeChangeList changes = {0};
    EACH (entry, table->all) {
        const SampleList now = (*entry)->times[0], before = (*entry)->times[1];
        TimeChange change = (*entry)->change;
        change.before = samples_percentile(before, 50);
        change.now = samples_percentile(now, 50);
        const double noise =
            3 * sqrt(sample_period * (change.before / (double)before.count + change.now / (double)now.count));
        const bool is_apart = samples_percentile(now, 25) > samples_percentile(before, 75) ||
                              samples_percentile(before, 25) > samples_percentile(now, 75);
        if (change.name &&
            (change.serial_line || (is_apart && fabs(change.now - change.before) > fmax(table->search->least, noise))))
            PUSH_IN(table->search->arena, changes, change);
    }
    map_free(&table->by_subject);
    SORT(changes, by_rise);
    return changes;
}

static bool is_serial(const Store *store, Value region)
{
    return strcmp(get(store, region, ATTR_kind).string, "serial") == 0;
}

/* The loop's own file comes first, and then those in which the new version's serial code was sampled. */
static void find_serial_loop(const ChangeSearch *search, TimeChange *change)
{
    const Store *store = search->now.store;
    StringList files = {0};
    PUSH(files, string_or(get(search->before.store, change->place, ATTR_file), NULL));
    const Value profile = get(store, search->now.experiments.items[0], ATTR_profile);
    for (size_t i = 0; i < set_count(profile); i++) {
        const Value samples = get(store, get(store, set_item(profile, i), ATTR_sums), ATTR_samples);
        for (size_t j = 0; is_serial(store, get(store, set_item(profile, i), ATTR_region)) && j < set_count(samples);
             j++)
            PUSH(files, string_or(get(store, set_item(samples, j), ATTR_file), NULL));
    }
    Map tried = {0};
    for (size_t i = 0; i < files.count && !change->serial_line; i++) {
        const char *file = files.items[i];
        const Source *source =
            file && !map_get(&tried, key_of(file), 0) ? search->sources.read(search->sources.context, file) : NULL;
        map_put(&tried, key_of(file), 0, &tried);
        change->serial_line = source ? line_without_directive(search->before.store, change->place, source) : 0;
        change->serial_file = change->serial_line ? file : NULL;
    }
    map_free(&tried);
    RELEASE(files);
}

static double median_of_copy(Arena *arena, SampleList times)
{
    times.items = arena_copy(arena, times.items, times.count * sizeof *times.items);
    return samples_percentile(times, 50);
}

/* Loops that have lost their directives now run as serial code. They get what that has gained, by their old times. */
static void charge_serial_loops(SeriesTable *table, TimeSeries *serial)
{
    Arena *arena = table->search->arena;
    double all = 0;
    EACH (series, table->all) {
        const double before = (*series)->change.is_gone ? median_of_copy(arena, (*series)->times[1]) : 0;
        if (*series != serial && before > table->search->least / 10)
            find_serial_loop(table->search, &(*series)->change);
        all += (*series)->change.serial_line ? before : 0;
    }
    const double usual = median_of_copy(arena, serial->times[1]);
    EACH (series, table->all)
        for (size_t i = 0; (*series)->change.serial_line && i < serial->times[0].count; i++)
            (*series)->times[0].items[i].value =
                fmax(0, serial->times[0].items[i].value - usual) * median_of_copy(arena, (*series)->times[1]) / all;
    if (all > 0)
        serial->change.name = NULL;
}

/* Serial code is known by the regions around it. Where those have changed, it can only be compared as a whole. */
TimeChangeList find_region_changes(const ChangeSearch *search)
{
    SeriesTable table = {.search = search};
    TimeSeries *serial = series_for(&table, search);
    double longest_serial = 0;
    for (int side = 0; side < 2; side++) {
        const Repeats repeats = side ? search->before : search->now;
        Evaluator evaluator = {.store = repeats.store};
        for (size_t i = 0; i < repeats.experiments.count; i++) {
            const Value experiment = repeats.experiments.items[i],
                        profile = get(repeats.store, experiment, ATTR_profile);
            for (size_t j = 0; j < set_count(profile); j++) {
                const Value region = get(repeats.store, set_item(profile, j), ATTR_region);
                const RegionPair *pair = pair_of(search->counterparts, region, side);
                const bool is_pooled =
                    is_serial(repeats.store, region) && !(is_defined(pair->before) && is_defined(pair->now));
                TimeSeries *series = is_pooled ? serial : series_for(&table, pair);
                const double seconds = compared_own_time(&evaluator, set_item(profile, j), experiment, search->rules);
                series->times[side].items[i].value += seconds;
                if (!series->change.name || (is_pooled && !side && seconds > longest_serial))
                    series->change =
                        (TimeChange){get(repeats.store, region, ATTR_name).string, .place = region, .is_gone = side};
                longest_serial = is_pooled ? fmax(longest_serial, seconds) : longest_serial;
            }
        }
        evaluator_free(&evaluator);
    }
    charge_serial_loops(&table, serial);
    return notable_changes(&table, 0);
}

static bool is_sampled(Repeats repeats)
{
    return is_defined(get(repeats.store, repeats.experiments.items[0], ATTR_sampling));
}

TimeChangeList find_function_changes(const ChangeSearch *search)
{
    static const double USUAL_SAMPLE_PERIOD = 0.002; /* for a profile that does not state one */
    double period = 0;
    SeriesTable table = {.search = search};
    for (int side = 0; side < 2 && is_sampled(search->before) && is_sampled(search->now); side++) {
        const Repeats repeats = side ? search->before : search->now;
        const Store *store = repeats.store;
        for (size_t i = 0; i < repeats.experiments.count; i++) {
            const Value profile = get(store, repeats.experiments.items[i], ATTR_profile);
            period = fmax(period,
                          number_or(get(store, repeats.experiments.items[i], ATTR_sample_period), USUAL_SAMPLE_PERIOD));
            for (size_t j = 0; j < set_count(profile); j++) {
                const Value samples = get(store, get(store, set_item(profile, j), ATTR_sums), ATTR_samples);
                for (size_t k = 0; k < set_count(samples); k++) {
                    const Value code = set_item(samples, k);
                    const char *name = string_or(get(store, code, ATTR_function), "[");
                    TimeSeries *series = series_for(&table, name);
                    series->times[side].items[i].value += number_or(get(store, code, ATTR_seconds), 0);
                    if (!series->change.name && name[0] != '[')
                        series->change = (TimeChange){name, .place = code, .is_gone = side};
                }
            }
        }
    }
    return notable_changes(&table, period);
}
