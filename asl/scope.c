/* Name lookup. A name is searched from the inside out, so whatever a later release adds is hidden, never in the way. */
#include <string.h>

#include "asl/check.h"

void check_error(Spec *spec, Span span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vdiagnose(spec->diagnostics, LEVEL_ERROR, span, format, arguments);
    va_end(arguments);
}

const char *spell(const Context *context, Type type)
{
    return type_spelling(context->spec->interner, type);
}

void scope_note_use(Spec *spec, NameUse use)
{
    if (use.span.source && use.span.source == spec->watched)
        PUSH(spec->uses, use);
}

static uint64_t name_key(const Spec *spec, Namespace space, const char *name)
{
    return key_of(space == SPACE_TYPE ? intern_lowercase(spec->interner, name) : intern(spec->interner, name));
}

void scope_declare(Spec *spec, const File *file, Namespace space, Symbol symbol)
{
    const uint64_t key = name_key(spec, space, symbol.name.text);
    const Symbol *earlier = map_get(&spec->symbols, key_of(file) + space, key);
    if (earlier) {
        check_error(spec, symbol.name.span, "'%s' is defined twice in this file", symbol.name.text);
        diagnose(spec->diagnostics, LEVEL_NOTE, earlier->name.span, "the first definition is here");
    } else {
        Symbol *kept = arena_copy(&spec->arena, &symbol, sizeof symbol);
        map_put(&spec->symbols, key_of(file) + space, key, kept);
        scope_note_use(spec, symbol.definition ? (NameUse){symbol.name.span, .definition = symbol.definition}
                                               : (NameUse){symbol.name.span, .symbol = kept});
    }
}

static void add_visible(Spec *spec, File *file, const File *other)
{
    EACH (seen, file->visible)
        if (*seen == other)
            return;
    if (other)
        PUSH_IN(&spec->arena, file->visible, other);
}

/* The user's files come before the shipped ones, and a later import before an earlier one. */
void scope_set_visible(Spec *spec, File *file)
{
    add_visible(spec, file, file);
    for (int shipped = 0; shipped <= 1; shipped++)
        for (size_t i = file->imports.count; i-- > 0;)
            EACH (other, file->imports.items[i].file->visible)
                if ((*other)->is_shipped == shipped && *other != spec->prelude && *other != spec->model)
                    add_visible(spec, file, *other);
    add_visible(spec, file, spec->prelude);
    add_visible(spec, file, spec->model);
}

static size_t nr_visible(const Spec *spec, const File *file)
{
    return file ? file->visible.count : spec->files.count;
}

static const File *visible(const Spec *spec, const File *file, size_t i)
{
    return file ? file->visible.items[i] : spec->files.items[spec->files.count - 1 - i];
}

const Symbol *spec_lookup(const Spec *spec, const File *file, Namespace space, const char *name)
{
    const uint64_t key = name_key(spec, space, name);
    const Symbol *symbol = NULL;
    for (size_t i = 0; !symbol && i < nr_visible(spec, file); i++)
        symbol = map_get(&spec->symbols, key_of(visible(spec, file, i)) + space, key);
    return symbol;
}

void spec_each_name(const Spec *spec, const File *file, Namespace space, void (*visit)(const char *name, void *context),
                    void *context)
{
    for (size_t i = 0; i < nr_visible(spec, file); i++) {
        const File *other = visible(spec, file, i);
        EACH (class, other->classes)
            if (space == SPACE_TYPE)
                visit((*class)->name.text, context);
        EACH (enumeration, other->enumerations) {
            if (space == SPACE_TYPE)
                visit((*enumeration)->name.text, context);
            EACH (member, (*enumeration)->members)
                if (space == SPACE_CONSTANT)
                    visit(member->text, context);
        }
        EACH (definition, other->definitions)
            if (space == ((*definition)->is_function ? SPACE_FUNCTION : SPACE_CONSTANT) &&
                !(other->is_shipped && name_is_internal((*definition)->name)))
                visit((*definition)->name.text, context);
        EACH (property, other->properties)
            if (space == SPACE_PROPERTY)
                visit((*property)->name.text, context);
    }
    for (size_t i = 0; space == SPACE_TYPE && builtin_type_names[i]; i++)
        visit(builtin_type_names[i], context);
    for (size_t i = 0; space == SPACE_FUNCTION && i < NR_BUILTINS; i++)
        visit(builtin_signatures[i].name, context);
}

static void consider(const char *name, void *suggestion)
{
    suggestion_consider(suggestion, name);
}

void spec_suggest(const Spec *spec, const File *file, Namespace space, Suggestion *suggestion)
{
    spec_each_name(spec, file, space, consider, suggestion);
}

Type scope_type(Spec *spec, const File *file, TypeName name)
{
    Type type = {0};
    const Symbol *symbol = spec_lookup(spec, file, SPACE_TYPE, name.name.text);
    if (symbol) {
        scope_note_use(spec, (NameUse){name.name.span, .symbol = symbol});
        type =
            symbol->class ? object_type(symbol->class) : (Type){.kind = TYPE_ENUM, .enumeration = symbol->enumeration};
    } else if (!builtin_type(name.name.text, &type)) {
        check_error(spec, name.name.span, "unknown type '%s'", name.name.text);
        Suggestion suggestion = {name.name.text, same_ignoring_case(name.name.text, "double") ? "float" : NULL, 0};
        spec_suggest(spec, file, SPACE_TYPE, &suggestion);
        diagnose_suggestion(spec->diagnostics, &suggestion);
        return type;
    }
    type.set_depth = name.set_depth;
    return type;
}

const Class *scope_class(Spec *spec, const File *file, Name name)
{
    const Type type = scope_type(spec, file, (TypeName){name, 0});
    if (type.kind != TYPE_OBJECT && type.kind != TYPE_UNKNOWN)
        check_error(spec, name.span, "'%s' is not a class", name.text);
    return type.class;
}

Property *scope_property(Spec *spec, const File *file, Name name)
{
    const Symbol *symbol = spec_lookup(spec, file, SPACE_PROPERTY, name.text);
    if (symbol) {
        scope_note_use(spec, (NameUse){name.span, .symbol = symbol});
        return symbol->property;
    }
    check_error(spec, name.span, "unknown property '%s'", name.text);
    Suggestion suggestion = {.typed = name.text};
    spec_suggest(spec, file, SPACE_PROPERTY, &suggestion);
    if (!diagnose_suggestion(spec->diagnostics, &suggestion))
        diagnose_hint(spec->diagnostics, "to use a shipped property, begin the file with IMPORT \"all.asl\";");
    return NULL;
}

static Definition *find_in(DefinitionList definitions, const char *name, bool is_function)
{
    EACH (definition, definitions)
        if ((*definition)->name.text == name && (*definition)->is_function == is_function)
            return *definition;
    return NULL;
}

Definition *scope_definition(const Context *context, const char *name, bool is_function)
{
    const Property *property = context->property;
    if (property) {
        Definition *local = find_in(property->locals, name, is_function);
        if (!local && context->sees_labels)
            local = find_in(property->labels, name, is_function);
        if (local)
            return local;
        for (size_t i = 0; i < property->bound_arguments.count; i++) {
            const Definition *parameter = property->template->template_parameters.items[i];
            if (parameter->name.text == name && parameter->is_function == is_function && !parameter->property)
                return property->bound_arguments.items[i];
        }
    }
    const Symbol *symbol =
        spec_lookup(context->spec, context->file, is_function ? SPACE_FUNCTION : SPACE_CONSTANT, name);
    return symbol ? symbol->definition : NULL;
}

Property *scope_property_argument(const Context *context, const char *name)
{
    const Property *property = context->property;
    for (size_t i = 0; property && i < property->bound_arguments.count; i++) {
        const Definition *parameter = property->template->template_parameters.items[i];
        if (parameter->property && parameter->name.text == name)
            return property->bound_arguments.items[i]->property;
    }
    return NULL;
}

static void suggest_from(DefinitionList definitions, Suggestion *suggestion, bool is_function)
{
    EACH (definition, definitions)
        if ((*definition)->is_function == is_function)
            suggestion_consider(suggestion, (*definition)->name.text);
}

void scope_suggest(const Context *context, Suggestion *suggestion, bool is_function)
{
    EACH (variable, context->variables)
        if (!is_function)
            suggestion_consider(suggestion, (*variable)->name.text);
    if (context->property) {
        suggest_from(context->property->locals, suggestion, is_function);
        suggest_from(context->property->labels, suggestion, is_function);
        if (context->property->template)
            suggest_from(context->property->template->template_parameters, suggestion, is_function);
    }
    spec_suggest(context->spec, context->file, is_function ? SPACE_FUNCTION : SPACE_CONSTANT, suggestion);
}

/* No slot is used twice: a property's constant may be computed in the middle of one of its loops. */
void scope_bind(Context *context, Variable *variable)
{
    variable->slot = (*context->frame_size)++;
    variable->of_property = context->in_property_frame;
    PUSH(context->variables, variable);
    scope_note_use(context->spec, (NameUse){variable->name.span, .variable = variable});
}
