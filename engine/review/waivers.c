#include "engine/review/waivers.h"

#include <errno.h>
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
    const char *subject = text_of(interner, next_word(&line)), *at = strchr(subject, '@');
    if (!*subject || *subject == '#')
        return;
    const Span ceiling = next_word(&line);
    Waiver waiver = {intern_bytes(interner, subject, strcspn(subject, "@")), at ? at + 1 : NULL,
                     .reason = text_of(interner, (Span){line.source, next_word(&line).start, line.end})};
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

const Waiver *waiver_for(WaiverList waivers, const Store *store, const Finding *finding)
{
    const char *file = string_or(get(store, finding->location, ATTR_file), ""),
               *place = string_or(get(store, finding->place, ATTR_file), file);
    EACH (waiver, waivers)
        if (same_ignoring_case(waiver->subject, finding->id) ||
            (waiver->subject == finding->property->name.text &&
             (!waiver->file || paths_agree(waiver->file, file) || paths_agree(waiver->file, place))))
            return waiver;
    return NULL;
}
