#include "asl/editing/meaning.h"

enum { LONGEST_VALUE = 60 };

static NameMeaning of_definition(Text *signature, const Spec *spec, const Definition *definition)
{
    text_format(signature, "%s %s", type_spelling(spec->interner, definition->type), definition->name.text);
    if (definition->is_function) {
        add_parameters(signature, spec, definition->parameters);
    } else if (definition->body) {
        text_add(signature, " = ");
        text_add_span(signature, definition->body->span, LONGEST_VALUE);
    }
    return (NameMeaning){definition->is_function ? MEANS_FUNCTION : MEANS_VALUE, NULL, definition->documentation,
                         definition->name.span};
}

static NameMeaning of_symbol(Text *signature, const Spec *spec, const Symbol *symbol)
{
    const Property *property = symbol->property;
    if (symbol->definition)
        return of_definition(signature, spec, symbol->definition);
    if (property) {
        text_format(signature, "%sPROPERTY %s%s", property->is_note ? "NOTE " : "",
                    property->is_template ? "TEMPLATE " : "", property->name.text);
        add_parameters(signature, spec, (property->specimen ? property->specimen : property)->parameters);
        return (NameMeaning){MEANS_PROPERTY, NULL, property->documentation, symbol->name.span};
    }
    text_format(signature, symbol->class ? "CLASS %s" : "ENUM %s",
                (symbol->class ? symbol->class->name : symbol->enumeration->name).text);
    if (symbol->class && symbol->class->base)
        text_format(signature, " EXTENDS %s", symbol->class->base->name.text);
    return (NameMeaning){MEANS_TYPE, NULL,
                         symbol->class ? symbol->class->documentation : symbol->enumeration->documentation,
                         symbol->name.span};
}

NameMeaning meaning_of(const Spec *spec, NameUse use)
{
    Text signature = {0};
    NameMeaning meaning = {.kind = MEANS_KEYWORD};
    if (use.variable) {
        text_format(&signature, "%s %s", type_spelling(spec->interner, use.variable->type),
                    use.variable->name.text ? use.variable->name.text : "");
        meaning = (NameMeaning){MEANS_VALUE, .declaration = use.variable->name.span};
    } else if (use.attribute) {
        text_format(&signature, "%s %s", type_spelling(spec->interner, use.attribute->type), use.attribute->name.text);
        meaning = (NameMeaning){MEANS_ATTRIBUTE, NULL, use.attribute->documentation, use.attribute->name.span};
    } else if (use.definition) {
        meaning = of_definition(&signature, spec, use.definition);
    } else if (use.symbol) {
        meaning = of_symbol(&signature, spec, use.symbol);
    } else if (use.builtin) {
        text_add(&signature, use.builtin->usage);
        meaning.kind = MEANS_FUNCTION;
    }
    meaning.signature = intern(spec->interner, text_string(&signature));
    text_free(&signature);
    return meaning;
}

const NameUse *name_use_at(const Spec *spec, uint32_t offset)
{
    EACH (use, spec->uses)
        if (use->span.start <= offset && offset <= use->span.end)
            return use;
    return NULL;
}
