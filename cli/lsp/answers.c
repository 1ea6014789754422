#include "cli/lsp/answers.h"

#include "asl/editing/completion.h"
#include "asl/editing/format.h"
#include "asl/editing/meaning.h"
#include "cli/lsp/places.h"

static void add_line(Text *text, const char *line)
{
    text_repeat(text, "\n", text->length > 0);
    text_add_printable(text, line);
}

/* With its notes and hints. One in another file is shown at the import that leads there. */
static json_t *diagnostic_of(const Source *source, const Diagnostic *first, const Diagnostic *end)
{
    Text message = {0};
    Span place = first->span;
    if (place.source != source && (place.source || first->file))
        add_line(&message, place.source ? place.source->name : first->file);
    if (place.source != source && place.source)
        text_format(&message, ":%zu:", span_line(place));
    for (const Diagnostic *part = first; part < end; part++) {
        if (part == first || part->level == LEVEL_HINT)
            add_line(&message, part->message);
        place = place.source != source && part->span.source == source ? part->span : place;
    }
    json_t *diagnostic =
        json_pack("{so si ss ss}", "range", range_of(place.source == source ? place : (Span){source, 0, 0}), "severity",
                  first->level == LEVEL_ERROR ? 1 : 2, "source", "aslcheck", "message", text_string(&message));
    text_free(&message);
    return diagnostic;
}

json_t *lsp_diagnostics(Spec *spec, const Source *source, uint32_t offset)
{
    (void)offset;
    json_t *all = json_array();
    const Diagnostic *pending = spec->diagnostics->pending.items;
    for (size_t first = 0, end = 0; first < spec->diagnostics->pending.count; first = end) {
        while (++end < spec->diagnostics->pending.count && pending[end].level >= LEVEL_NOTE)
            ;
        if (pending[first].level == LEVEL_ERROR || pending[first].span.source == source)
            json_array_append_new(all, diagnostic_of(source, &pending[first], &pending[end]));
    }
    return all;
}

json_t *lsp_completions(Spec *spec, const Source *source, uint32_t offset)
{
    static const int kinds[] = {[MEANS_KEYWORD] = 14, [MEANS_TYPE] = 7,      [MEANS_VALUE] = 6,
                                [MEANS_FUNCTION] = 3, [MEANS_PROPERTY] = 10, [MEANS_ATTRIBUTE] = 5};
    json_t *items = json_array();
    CompletionList found = {0};
    if (spec->prelude)
        complete_name(spec, source, offset, &found);
    EACH (completion, found) {
        const NameMeaning meaning = meaning_of(spec, completion->use);
        json_array_append_new(items, json_pack("{ss si so so}", "label", completion->name, "kind", kinds[meaning.kind],
                                               "detail", json_text(meaning.signature), "documentation",
                                               json_text(meaning.documentation ? meaning.documentation : "")));
    }
    RELEASE(found);
    return items;
}

json_t *lsp_hover(Spec *spec, const Source *source, uint32_t offset)
{
    const NameUse *use = name_use_at(spec, offset);
    if (!use)
        return json_null();
    const NameMeaning meaning = meaning_of(spec, *use);
    Text text = {0};
    add_line(&text, meaning.signature);
    if (meaning.documentation) {
        text_add_char(&text, '\n');
        add_line(&text, meaning.documentation);
    }
    json_t *hover = json_pack("{s{ss ss} so}", "contents", "kind", "plaintext", "value", text_string(&text), "range",
                              range_of((Span){source, use->span.start, use->span.end}));
    text_free(&text);
    return hover;
}

json_t *lsp_definition(Spec *spec, const Source *source, uint32_t offset)
{
    (void)source;
    const NameUse *use = name_use_at(spec, offset);
    const Span place = use ? meaning_of(spec, *use).declaration : NOWHERE;
    return place.source ? json_pack("{so so}", "uri",
                                    place.source == spec->watched ? json_null() : uri_of_path(place.source->name),
                                    "range", range_of(place))
                        : json_null();
}

json_t *lsp_formatting(Spec *spec, const Source *source, uint32_t offset)
{
    (void)offset;
    if (spec->diagnostics->nr_errors)
        return json_null();
    Text formatted = {0};
    format_source(&formatted, spec->interner, source);
    json_t *edits = json_pack("[{so ss%}]", "range", range_of((Span){source, 0, source->length}), "newText",
                              text_string(&formatted), formatted.length);
    text_free(&formatted);
    return edits;
}
