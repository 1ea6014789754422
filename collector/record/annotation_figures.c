/* The values that the program recorded, and the slips in its marks. */
#include <math.h>

#include "collector/record/scribe.h"

static const char *text_of(Scribe *scribe, const RecordedProcess *process, Site id)
{
    const RecordedName *name = name_with(process, id);
    return intern(scribe->interner, name ? name->text : "other values");
}

static void add_values(Store *store, Value object, const ValueRecord *record, Map *latest)
{
    const ValueRecord *last = map_get(latest, object.bits, 0);
    add_to(store, object, "count", (double)record->count);
    put(store, object, "sum", float_value(number_or(get(store, object, "sum"), 0) + record->sum));
    put(store, object, "minimum",
        float_value(fmin(number_or(get(store, object, "minimum"), INFINITY), record->minimum)));
    put(store, object, "maximum",
        float_value(fmax(number_or(get(store, object, "maximum"), -INFINITY), record->maximum)));
    if (!last || last->last_time < record->last_time) {
        put(store, object, "last", float_value(record->last));
        map_put(latest, object.bits, 0, (void *)record);
    }
}

static void put_values(Scribe *scribe)
{
    const size_t count = scribe->placer.constructs.all.count;
    ValueList *lists = arena_allocate(scribe->arena, count * sizeof *lists);
    Map *known = arena_allocate(scribe->arena, count * sizeof *known), latest = {0};
    EACH (process, scribe->run->processes) {
        for (size_t i = process->values.count; i-- > 0;) {
            const ValueRecord *record = &process->values.items[i];
            const Context *context = context_of(scribe, process, record->path);
            const size_t index = context ? context->construct->index : 0;
            add_values(scribe->store,
                       object_named(scribe, &known[index], &lists[index], "UserValue", "name",
                                    text_of(scribe, process, record->name)),
                       record, &latest);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (lists[i].count)
            put_set(scribe->store, scribe->summaries[i], "values", lists[i]);
        map_free(&known[i]);
    }
    map_free(&latest);
}

void put_annotations(Scribe *scribe)
{
    put_values(scribe);
    int64_t paused = 0;
    EACH (process, scribe->run->processes) {
        paused +=
            process->paused_time +
            (process->paused_since && process->end > process->paused_since ? process->end - process->paused_since : 0);
        if (process->unbegun_region)
            add_remark(scribe,
                       intern_format(scribe->interner,
                                     "The region '%s' was ended where it had not begun, and that end was ignored.",
                                     text_of(scribe, process, process->unbegun_region)));
        if (process->unended_region)
            add_remark(scribe,
                       intern_format(
                           scribe->interner,
                           "The region '%s' was not ended, so it ends with the region, function or program around it.",
                           text_of(scribe, process, process->unended_region)));
    }
    if (paused)
        put(scribe->store, scribe->experiment, "paused_time", float_value((double)paused / 1e9));
    if (flags_of_any(scribe->run) & PROCESS_PAUSED_IN_TEAM)
        add_remark(scribe, "A pause or a resume came within a parallel region, and was ignored.");
    if (flags_of_any(scribe->run) & PROCESS_MISSED_EXITS)
        add_remark(scribe, "A longjmp or an exception left instrumented functions unseen. Around those places, time "
                           "and call paths may be given to the wrong function.");
    if (flags_of_any(scribe->run) & PROCESS_LOST_SCOPES)
        add_remark(scribe,
                   "Outside parallel regions, only one thread's functions and regions were recorded at a time.");
}
