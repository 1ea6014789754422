#include "engine/review/waivers.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "base/files.h"
#include "base/number.h"

static Span next_word(Span *rest)
{
    const char *text = rest->source->text;
    while (rest->start < rest->end && (strchr(" \t", text[rest->start]) || starts_with(text + rest->start, "\u00a0")))
        rest->start += text[rest->start] & 0x80 ? 2 : 1;
    Span word = {rest->source, rest->start, rest->start};
    while (word.end < rest->end && !strchr(" \t", text[word.end]) && !starts_with(text + word.end, "\u00a0"))
        word.end++;
    rest->start = word.end;
    return word;
}

static const char *text_of(Interner *interner, Span span)
{
    return intern_bytes(interner, span.source->text + span.start, span.end - span.start);
}

static void read_line(Interner *interner, Span line, WaiverList *waivers, Diagnostics *diagnostics)
{
    const Span first = next_word(&line);
    const char *subject = text_of(interner, first), *at = strchr(subject, '@');
    if (!*subject || *subject == '#')
        return;
    const Span ceiling = next_word(&line);
    Waiver waiver = {intern_bytes(interner, subject, strcspn(subject, "@")), at ? at + 1 : NULL,
                     .reason = text_of(interner, (Span){line.source, next_word(&line).start, line.end}), .place = first,
                     .largest = -1};
    if (!parse_share(text_of(interner, ceiling), &waiver.ceiling))
        diagnose(diagnostics, LEVEL_ERROR, ceiling,
                 "expected a ceiling, as in 0.2 or 20%%; a waiver is: ID CEILING REASON");
    else if (!*waiver.reason)
        diagnose(diagnostics, LEVEL_ERROR, ceiling, "a waiver needs a reason after its ceiling");
    else
        PUSH_IN(&interner->arena, *waivers, waiver);
}

bool read_waivers(Interner *interner, const char *path, WaiverList *waivers, Diagnostics *diagnostics)
{
    const size_t errors = diagnostics->nr_errors;
    const Source *source = source_read(&interner->arena, path);
    if (!source)
        diagnose_file(diagnostics, LEVEL_ERROR, path, 0, "cannot read: %s", strerror(errno));
    for (size_t line = 1; source && line <= source->line_starts.count; line++)
        read_line(interner, source_line(source, line), waivers, diagnostics);
    return diagnostics->nr_errors == errors;
}

/* How closely the waiver names the finding: by its id, its property and file, or its property. 0 if not at all. */
static int closeness(const Waiver *waiver, const Store *store, const Finding *finding)
{
    const char *file = string_or(get(store, finding->location, ATTR_file), ""),
               *place = string_or(get(store, finding->place, ATTR_file), file);
    if (same_ignoring_case(waiver->subject, finding->id) ||
        (finding->former_id && same_ignoring_case(waiver->subject, finding->former_id)))
        return 3;
    if (waiver->subject != finding->property->name.text)
        return 0;
    return !waiver->file ? 1 : paths_agree(waiver->file, file) || paths_agree(waiver->file, place) ? 2 : 0;
}

const Waiver *waiver_for(WaiverList waivers, const Store *store, const Finding *finding)
{
    const Waiver *closest = NULL;
    EACH (waiver, waivers)
        if (closeness(waiver, store, finding) > (closest ? closeness(closest, store, finding) : 0))
            closest = waiver;
    return closest;
}

static void note_matches_among(WaiverList waivers, const Store *store, FindingList findings)
{
    EACH (finding, findings) {
        Waiver *waiver = (Waiver *)waiver_for(waivers, store, *finding);
        if (waiver)
            waiver->largest = fmax(waiver->largest, (*finding)->severity);
        if (waiver && (*finding)->former_id && same_ignoring_case(waiver->subject, (*finding)->former_id) &&
            !same_ignoring_case(waiver->subject, (*finding)->id))
            waiver->new_id = intern(store->spec->interner, (*finding)->id);
        note_matches_among(waivers, store, (*finding)->all_refinements);
    }
}

void note_matches(WaiverList waivers, const Ranking *ranking)
{
    note_matches_among(waivers, ranking->store, ranking->all);
}

void warn_of_stale_waivers(WaiverList waivers, const Spec *spec)
{
    EACH (waiver, waivers) {
        if (waiver->largest < 0) {
            diagnose(spec->diagnostics, LEVEL_WARNING, waiver->place, "the waiver for %s matches no finding",
                     waiver->subject);
            Suggestion suggestion = {.typed = waiver->subject};
            spec_suggest(spec, NULL, SPACE_PROPERTY, &suggestion);
            if (suggestion.best != waiver->subject)
                diagnose_suggestion(spec->diagnostics, &suggestion);
        } else if (waiver->largest > waiver->ceiling) {
            diagnose(spec->diagnostics, LEVEL_WARNING, waiver->place,
                     "the waiver for %s no longer covers its finding, which costs %.1f%%, above the ceiling of %g%%",
                     waiver->subject, 100 * waiver->largest, 100 * waiver->ceiling);
        } else if (waiver->new_id) {
            diagnose(spec->diagnostics, LEVEL_WARNING, waiver->place,
                     "the finding %s has moved, and is now %s; the waiver needs that id once this is the baseline",
                     waiver->subject, waiver->new_id);
        }
    }
}
