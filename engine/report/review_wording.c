#include "engine/report/review_wording.h"

#include <math.h>

#include "base/number.h"

Place place_of_change(const Report *report, const TimeChange *change)
{
    const Place place = place_of(change->is_gone ? report->baseline_places : report->places, change->place);
    return change->serial_line ? (Place){change->serial_file, change->serial_line, place.function, NULL} : place;
}

static void add_time_change(Text *text, const Report *report, const TimeChange *change)
{
    const Place place = place_of_change(report, change);
    text_add(text, change->now < change->before ? "-" : "+");
    text_add_seconds(text, fabs(change->now - change->before));
    if (change->serial_line)
        text_format(text, " in the loop at %s:%d, which has lost its directive", place.file, place.line);
    else
        text_format(text, " in %s", change->name);
    if (!change->before || !change->now) {
        text_add(text, change->now ? " (new)" : " (gone)");
        return;
    }
    text_add(text, " (");
    text_add_seconds(text, change->before);
    text_add(text, " to ");
    text_add_seconds(text, change->now);
    text_add(text, ")");
}

/* The list has the rises at one end and the falls at the other. */
void add_time_changes(Text *text, const Report *report, TimeChangeList changes, size_t most)
{
    size_t first = 0, end = changes.count;
    for (; first < end && changes.count - (end - first) < most;) {
        const TimeChange *rise = &changes.items[first], *fall = &changes.items[end - 1];
        text_add(text, end - first < changes.count ? "; " : "");
        const bool takes_rise = rise->now - rise->before >= fall->before - fall->now;
        add_time_change(text, report, takes_rise ? rise : fall);
        first += takes_rise;
        end -= !takes_rise;
    }
    if (first < end)
        text_format(text, "; and %zu smaller", end - first);
}

void add_other_comparison(Text *text, const Report *report, const OtherComparison *other)
{
    text_format(text, "%s: %s", other->name, other->times.summary);
    if (other->regions.count && other->times.verdict != VERDICT_SAME) {
        text_add(text, " Regions: ");
        add_time_changes(text, report, other->regions, 2);
        text_add(text, ".");
    }
}

const char *gate_in_words(const Gate *gate)
{
    return gate->outcome == GATE_PASSED && gate->is_inconclusive ? "passed, but inconclusive"
                                                                 : gate_outcome_names[gate->outcome];
}

/* Services follow a notice from one run to the next by this, so it rests on nothing that a measurement changes. */
static const char *notice_id(Interner *interner, const char *kind, const char *subject)
{
    return intern_format(interner, "%s-%08x", kind, (unsigned)hash_string(0, subject));
}

static void add_notices(ReviewNotices *notices, const Report *report, const char *name, const Judgement *times,
                        TimeChangeList regions)
{
    Interner *interner = report->ranking->store->spec->interner;
    const bool is_worth_telling = times->verdict == VERDICT_REGRESSION || times->verdict == VERDICT_INCONCLUSIVE;
    const TimeChange *largest = regions.count && regions.items->now > regions.items->before ? regions.items : NULL;
    Text words = {0};
    if (is_worth_telling) {
        text_format(&words, "%s%s%s", name ? name : "", name ? ": " : "", times->summary);
        text_add(&words, largest ? " The largest rise is " : "");
        if (largest)
            add_time_change(&words, report, largest);
        text_add(&words, largest ? "." : "");
        PUSH_IN(&interner->arena, *notices,
                (ReviewNotice){verdict_names[times->verdict], largest ? place_of_change(report, largest) : (Place){0},
                               .words = intern(interner, text_string(&words)),
                               .id = notice_id(interner, verdict_names[times->verdict], name)});
    }
    EACH (change, regions) {
        if (!change->serial_line || name)
            continue;
        text_truncate(&words, 0);
        text_add(&words, "This loop ran in parallel in the baseline: ");
        add_time_change(&words, report, change);
        PUSH_IN(&interner->arena, *notices,
                (ReviewNotice){"no_longer_parallel", place_of_change(report, change),
                               .words = intern_format(interner, "%s.", words.bytes),
                               .id = notice_id(interner, "no_longer_parallel", change->name)});
    }
    text_free(&words);
}

ReviewNotices review_notices(const Report *report)
{
    ReviewNotices notices = {0};
    if (report->comparison)
        add_notices(&notices, report, NULL, &report->comparison->times, report->comparison->regions);
    EACH (other, report->others)
        add_notices(&notices, report, other->name, &other->times, other->regions);
    Interner *interner = report->ranking->store->spec->interner;
    EACH (sentence, report->unpartnered)
        PUSH_IN(&interner->arena, notices,
                (ReviewNotice){"no_partner", .words = *sentence, .id = notice_id(interner, "no_partner", *sentence)});
    return notices;
}
