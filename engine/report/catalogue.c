#include "engine/report/catalogue.h"

#include <string.h>

#include "base/style.h"

enum { LONGEST_VALUE = 30, DEEPEST_INDENT = 8 };

typedef VECTOR(const Property *) RefinementList;

typedef struct {
    Text *out;
    const Spec *spec;
    bool is_markdown;
    Presentation presentation;
    Map listed;
    Map refinements; /* by parent */
    Arena arena;
} Manual;

static void write_title(const Manual *manual, const char *title)
{
    text_add(manual->out, manual->out->length ? "\n" : "");
    text_style(manual->out, manual->presentation.colour, STYLE_BOLD);
    text_format(manual->out, manual->is_markdown ? "## %s\n\n" : "%s\n", title);
    text_style(manual->out, manual->presentation.colour, STYLE_PLAIN);
}

static void write_documentation(const Manual *manual, const char *documentation, size_t indent)
{
    if (!documentation)
        return;
    Text words = {0};
    for (const char *at = documentation; *at; at++) {
        if (manual->is_markdown && strchr("\\`*<>[]|#&", *at))
            text_add_char(&words, '\\');
        text_add_char(&words, *at);
    }
    text_repeat(manual->out, " ", indent);
    text_add_wrapped(manual->out, text_string(&words), indent, manual->presentation.width);
    text_free(&words);
}

/* Takes the signature, and leaves it empty. */
static void write_entry(const Manual *manual, size_t depth, Text *signature, const char *documentation)
{
    const size_t indent = 2 * (depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT);
    const char *ticks = !manual->is_markdown ? "" : strchr(text_string(signature), '`') ? "```" : "`";
    text_format(manual->out, "%*s%s%s", (int)indent, "", manual->is_markdown ? "- " : "  ", ticks);
    text_style(manual->out, manual->presentation.colour, STYLE_CYAN);
    text_add_printable(manual->out, text_string(signature));
    text_style(manual->out, manual->presentation.colour, STYLE_PLAIN);
    text_format(manual->out, "%s%s\n", ticks, manual->is_markdown && documentation ? ":" : "");
    write_documentation(manual, documentation, indent + (manual->is_markdown ? 2 : 6));
    text_free(signature);
}

static bool is_listed(const Property *property, const RankOptions *options)
{
    return !property->is_replaced && !name_is_internal(property->name) &&
           !matches_any(options->skip, property->name.text);
}

static void write_property(Manual *manual, const Property *property, const RankOptions *options, size_t depth)
{
    const bool is_repeated = map_get(&manual->listed, key_of(property), 0);
    map_put(&manual->listed, key_of(property), 0, manual);
    Text signature = {0};
    text_format(&signature, "%s%s", property->is_template ? "TEMPLATE " : "", property->name.text);
    add_parameters(&signature, manual->spec, (property->is_template ? property->specimen : property)->parameters);
    write_entry(manual, depth, &signature, is_repeated ? "As above." : property->documentation);
    const RefinementList *refinements = is_repeated ? NULL : map_get(&manual->refinements, key_of(property), 0);
    for (size_t i = 0; refinements && i < refinements->count; i++)
        if (is_listed(refinements->items[i], options))
            write_property(manual, refinements->items[i], options, depth + 1);
}

static void write_properties(Manual *manual, const RankOptions *options, bool are_notes)
{
    bool has_title = false;
    EACH (entry, manual->spec->properties) {
        const Property *property = *entry;
        const bool is_root =
            options->only.count ? matches_any(options->only, property->name.text) : !property->parents.count;
        if (property->is_note != are_notes || !is_root || !is_listed(property, options) ||
            map_get(&manual->listed, key_of(property), 0))
            continue;
        if (!has_title)
            write_title(manual, are_notes ? "Notes" : "Properties, with their refinements");
        has_title = true;
        write_property(manual, property, options, 0);
    }
}

static void write_definitions(const Manual *manual, const char *title, bool of_prelude, bool are_functions)
{
    bool has_title = false;
    EACH (file, manual->spec->files) {
        EACH (entry, (*file)->definitions) {
            const Definition *definition = *entry;
            if ((*file == manual->spec->prelude) != of_prelude || definition->is_function != are_functions ||
                definition->pattern || name_is_internal(definition->name))
                continue;
            if (!has_title)
                write_title(manual, title);
            has_title = true;
            Text signature = {0};
            text_format(&signature, "%s %s", type_spelling(manual->spec->interner, definition->type),
                        definition->name.text);
            if (are_functions) {
                add_parameters(&signature, manual->spec, definition->parameters);
            } else {
                text_add(&signature, " = ");
                text_add_span(&signature, definition->body->span, LONGEST_VALUE);
            }
            write_entry(manual, 0, &signature, definition->documentation);
        }
    }
}

static void write_patterns(const Manual *manual)
{
    bool has_title = false;
    EACH (file, manual->spec->files) {
        EACH (entry, (*file)->definitions) {
            const Definition *definition = *entry;
            if (!definition->pattern || name_is_internal(definition->name))
                continue;
            if (!has_title)
                write_title(manual, "Patterns, with the attributes of their matches");
            has_title = true;
            Text signature = {0};
            text_add(&signature, definition->name.text);
            add_parameters(&signature, manual->spec, definition->parameters);
            text_add(&signature, " -> ");
            add_parameters(&signature, manual->spec, definition->pattern->members);
            write_entry(manual, 0, &signature, definition->documentation);
        }
    }
}

void write_catalogue(Text *out, const Spec *spec, const RankOptions *options, bool is_markdown,
                     Presentation presentation)
{
    Manual manual = {out, spec, is_markdown, presentation, .listed = {0}};
    EACH (property, spec->properties) {
        EACH (parent, (*property)->parents) {
            RefinementList *list = map_obtain(&manual.refinements, key_of(*parent), 0, &manual.arena, sizeof *list);
            PUSH_IN(&manual.arena, *list, *property);
        }
    }
    write_properties(&manual, options, false);
    write_properties(&manual, options, true);
    if (!options->only.count) {
        write_patterns(&manual);
        write_definitions(&manual, "Constants, which --define overrides", false, false);
        write_definitions(&manual, "Functions", false, true);
    }
    map_free(&manual.listed);
    map_free(&manual.refinements);
    arena_free(&manual.arena);
}

static void write_class(const Manual *manual, const Class *class)
{
    Text line = {0};
    text_format(&line, class->base ? "%s EXTENDS %s" : "%s%s", class->name.text,
                class->base ? class->base->name.text : "");
    write_title(manual, text_string(&line));
    text_free(&line);
    write_documentation(manual, class->documentation, manual->is_markdown ? 0 : 2);
    text_add(manual->out, manual->is_markdown && class->documentation ? "\n" : "");
    EACH (attribute, class->attributes) {
        text_format(&line, "%s %s", type_spelling(manual->spec->interner, (*attribute)->type), (*attribute)->name.text);
        write_entry(manual, 0, &line, (*attribute)->documentation);
    }
}

void write_model(Text *out, const Spec *spec, bool is_markdown, Presentation presentation)
{
    const Manual manual = {out, spec, is_markdown, presentation, .listed = {0}};
    EACH (file, spec->files) {
        EACH (class, (*file)->classes)
            if (!(*class)->is_extension && !(*class)->is_pattern)
                write_class(&manual, *class);
        EACH (enumeration, (*file)->enumerations) {
            write_title(&manual, intern_format(spec->interner, "ENUM %s", (*enumeration)->name.text));
            Text members = {0};
            EACH (member, (*enumeration)->members)
                text_format(&members, "%s%s", members.length ? ", " : "", member->text);
            write_entry(&manual, 0, &members, (*enumeration)->documentation);
        }
    }
    write_definitions(&manual, "The prelude's functions", true, true);
    write_definitions(&manual, "The prelude's constants", true, false);
}
