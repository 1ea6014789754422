#include "engine/eval/gathering.h"

#include <string.h>

#include "engine/eval/statistics.h"

typedef struct {
    double severity, gain, count;
} Typical;

/* Of two middle values the higher is taken, as for a finding. */
static double median_of(SampleList *samples)
{
    const double median =
        samples_percentile(*samples, 100.0 * floor((double)samples->count / 2) / fmax(1, (double)samples->count - 1));
    RELEASE(*samples);
    return median;
}

static Typical typical_yield(YieldList repeats, bool with_kept)
{
    SampleList severities = {0}, gains = {0}, counts = {0};
    EACH (yield, repeats) {
        const double severity = yield->unkept.severity + (with_kept ? yield->kept.severity : 0);
        PUSH(severities, (Sample){severity, 1});
        PUSH(gains, (Sample){severity * yield->basis_seconds, 1});
        PUSH(counts, (Sample){(double)(yield->unkept.count + (with_kept ? yield->kept.count : 0)), 1});
    }
    return (Typical){median_of(&severities), median_of(&gains), median_of(&counts)};
}

static int by_falling_total(const void *a, const void *b)
{
    const CauseTotal *first = a, *second = b;
    const int order = ORDER(second->severity, first->severity);
    return order ? order : strcmp(first->property->name.text, second->property->name.text);
}

void add_cause(Ranking *ranking, const Property *property, YieldList repeats)
{
    const Typical total = typical_yield(repeats, true);
    if (total.severity > 0)
        PUSH_IN(&ranking->arena, ranking->causes, (CauseTotal){property, total.severity, total.gain});
    SORT(ranking->causes, by_falling_total);
}

Finding *gather_findings(Ranking *ranking, const Property *property, YieldList repeats, double limit)
{
    const Typical unkept = typical_yield(repeats, false);
    Finding whole = {property,
                     .severity = unkept.severity,
                     .gain = unkept.gain,
                     .least_gain = unkept.gain,
                     .most_gain = unkept.gain,
                     .nr_places = (size_t)lround(unkept.count)};
    EACH (entry, ranking->all) {
        const Finding *part = *entry;
        if (part->property != property || part->severity <= 0 || part->severity >= limit)
            continue;
        PUSH_IN(&ranking->arena, whole.parts, *entry);
        whole.severity += part->severity;
        whole.gain += part->gain;
        whole.least_gain += part->least_gain;
        whole.most_gain += part->most_gain;
        whole.nr_places++;
    }
    EACH (yield, repeats)
        if (yield->example && !whole.parts.count)
            PUSH_IN(&ranking->arena, whole.parts, yield->example);
    if (whole.nr_places < 2 || !whole.parts.count)
        return NULL;

    SampleList confidences = {0};
    EACH (part, whole.parts)
        PUSH(confidences, (Sample){(*part)->confidence, (*part)->severity});
    whole.confidence = samples_mean(confidences);
    RELEASE(confidences);
    sort_by_rank(whole.parts);
    whole.arguments = whole.parts.items[0]->arguments;
    whole.experiment = whole.parts.items[0]->experiment;
    name_finding(&whole, hash_string(hash_string(0, property->name.text), "gathered"));
    return arena_copy(&ranking->arena, &whole, sizeof whole);
}
