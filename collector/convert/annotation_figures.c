/* The values that the program recorded, and the slips in its marks. */
#include <math.h>

#include "collector/convert/conversion.h"

static const char *text_of(Conversion *conversion, const RecordedProcess *process, Site id)
{
    const RecordedName *name = name_with(process, id);
    return intern(conversion->interner, name ? name->text : "other values");
}

static void add_values(Store *store, Value object, const ValueRecord *record, Map *latest)
{
    const ValueRecord *last = map_get(latest, object.bits, 0);
    add_to(store, object, ATTR_count, (double)record->count);
    put(store, object, ATTR_sum, float_value(number_or(get(store, object, ATTR_sum), 0) + record->sum));
    put(store, object, ATTR_minimum,
        float_value(fmin(number_or(get(store, object, ATTR_minimum), INFINITY), record->minimum)));
    put(store, object, ATTR_maximum,
        float_value(fmax(number_or(get(store, object, ATTR_maximum), -INFINITY), record->maximum)));
    if (!last || last->last_time < record->last_time) {
        put(store, object, ATTR_last, float_value(record->last));
        map_put(latest, object.bits, 0, (void *)record);
    }
}

static void put_values(Conversion *conversion)
{
    const size_t count = conversion->nr_constructs;
    ValueList *lists = arena_allocate(conversion->arena, count * sizeof *lists);
    Map *known = arena_allocate(conversion->arena, count * sizeof *known), latest = {0};
    EACH (process, conversion->run->processes) {
        for (size_t i = process->values.count; i-- > 0;) {
            const ValueRecord *record = &process->values.items[i];
            const CallPath *call_path = call_path_of(conversion, process, record->path);
            const size_t index = call_path ? call_path->construct->index : 0;
            add_values(conversion->store,
                       object_named(conversion, &known[index], &lists[index], CLASS_UserValue, ATTR_name,
                                    text_of(conversion, process, record->name)),
                       record, &latest);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (lists[i].count)
            put_set(conversion->store, conversion->accounts[i].summary, ATTR_values, lists[i]);
        map_free(&known[i]);
    }
    map_free(&latest);
}

void put_annotations(Conversion *conversion)
{
    put_values(conversion);
    int64_t paused = 0;
    EACH (process, conversion->run->processes) {
        paused +=
            process->paused_time +
            (process->paused_since && process->end > process->paused_since ? process->end - process->paused_since : 0);
        if (process->unbegun_region)
            add_remark(conversion,
                       intern_format(conversion->interner,
                                     "The region '%s' was ended where it had not begun, and that end was ignored.",
                                     text_of(conversion, process, process->unbegun_region)));
        if (process->unended_region)
            add_remark(conversion,
                       intern_format(
                           conversion->interner,
                           "The region '%s' was not ended, so it ends with the region, function or program around it.",
                           text_of(conversion, process, process->unended_region)));
    }
    if (paused)
        put(conversion->store, conversion->experiment, ATTR_paused_time, seconds_value((double)paused));
    if (flags_of_any(conversion->run) & PROCESS_PAUSED_IN_TEAM)
        add_remark(conversion, "A pause or a resume came within a parallel region, and was ignored.");
    if (flags_of_any(conversion->run) & PROCESS_MISSED_EXITS)
        add_remark(conversion,
                   "A longjmp or an exception left instrumented functions unseen. Around those places, time "
                   "and call paths may be given to the wrong function.");
    if (flags_of_any(conversion->run) & PROCESS_LOST_SCOPES)
        add_remark(conversion,
                   "Outside parallel regions, only one thread's functions and regions were recorded at a time.");
}
