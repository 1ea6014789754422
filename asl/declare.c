/* Checks a file: first all that it declares, so that order does not matter, then the bodies. */
#include <string.h>

#include "asl/check.h"
#include "asl/limits.h"

static void declare_type_names(Spec *spec, const File *file)
{
    EACH (entry, file->classes) {
        Class *class = *entry;
        if (class->is_extension)
            continue;
        if (spec->classes.count == LIMIT_CLASSES)
            check_error(spec, class->name.span, "there are more than %d classes", LIMIT_CLASSES);
        class->id = (uint32_t)spec->classes.count;
        PUSH(spec->classes, class);
        scope_declare(spec, file, SPACE_TYPE, (Symbol){class->name, .class = class});
    }
    EACH (entry, file->enumerations) {
        scope_declare(spec, file, SPACE_TYPE, (Symbol){(*entry)->name, .enumeration = *entry});
        EACH (member, (*entry)->members)
            scope_declare(spec, file, SPACE_CONSTANT, (Symbol){*member, .enumeration = *entry});
    }
}

static void resolve_bases(Spec *spec, const File *file)
{
    EACH (entry, file->classes) {
        Class *class = *entry;
        const Class *base = class->base_name.text ? scope_class(spec, file, class->base_name) : NULL;
        if (base && base->is_pattern)
            check_error(spec, class->base_name.span, "'%s' is a pattern, and cannot be extended", base->name.text);
        else if (class_extends(base, class))
            check_error(spec, class->base_name.span, "class '%s' extends itself", class->name.text);
        else
            class->base = base;
    }
}

static bool same_type(Type a, Type b)
{
    return a.kind == b.kind && a.set_depth == b.set_depth && a.class == b.class && a.enumeration == b.enumeration;
}

static void declare_attribute(Spec *spec, const File *file, Attribute *attribute, const Class *owner)
{
    attribute->type = scope_type(spec, file, attribute->type_name);
    attribute->owner = owner;
    attribute->id = spec->nr_attributes++;
    if (attribute->type.set_depth > 1)
        check_error(spec, attribute->name.span, "a profile cannot hold a set of sets; put a class between them");
    if (strcmp(attribute->name.text, "id") == 0 || strcmp(attribute->name.text, "class") == 0)
        check_error(spec, attribute->name.span, "profiles use '%s' themselves; choose another name for the attribute",
                    attribute->name.text);
}

/* Declaring what the class has already is allowed, so that a file survives the model's gaining that attribute. */
static void extend_class(Spec *spec, Class *class, Attribute *attribute)
{
    const Attribute *present = class_attribute(class, attribute->name.text);
    if (!present) {
        PUSH_IN(&spec->arena, class->attributes, attribute);
    } else if (!same_type(present->type, attribute->type) && attribute->type.kind != TYPE_UNKNOWN) {
        check_error(spec, attribute->name.span, "class '%s' has '%s' already, with another type", class->name.text,
                    attribute->name.text);
        diagnose(spec->diagnostics, LEVEL_NOTE, present->name.span, "it is declared here");
    }
}

static void declare_attributes(Spec *spec, const File *file)
{
    EACH (entry, file->classes) {
        const Class *class = *entry;
        EACH (attribute, class->attributes) {
            if (class_attribute(class, (*attribute)->name.text) != *attribute)
                check_error(spec, (*attribute)->name.span, "'%s' is declared twice in this %s", (*attribute)->name.text,
                            class->is_pattern ? "pattern" : "class");
            if (!class->is_extension)
                declare_attribute(spec, file, *attribute, class);
        }
    }
    EACH (entry, file->classes) {
        const Class *target = (*entry)->is_extension ? scope_class(spec, file, (*entry)->name) : NULL;
        if (target && target->is_pattern)
            check_error(spec, (*entry)->name.span, "'%s' is a pattern, and cannot be extended", target->name.text);
        for (size_t i = 0; target && !target->is_pattern && i < (*entry)->attributes.count; i++) {
            declare_attribute(spec, file, (*entry)->attributes.items[i], target);
            extend_class(spec, spec->classes.items[target->id], (*entry)->attributes.items[i]);
        }
    }
}

/* An attribute that repeats an inherited one is that one; with another type it hides it. */
static void share_inherited_attributes(const File *file)
{
    EACH (class, file->classes) {
        EACH (attribute, (*class)->attributes) {
            for (const Class *base = (*class)->base; base; base = base->base) {
                const Attribute *inherited = class_attribute(base, (*attribute)->name.text);
                if (inherited && same_type(inherited->type, (*attribute)->type))
                    (*attribute)->id = inherited->id;
            }
        }
    }
}

void declare_parameters(Spec *spec, const File *file, VariableList parameters)
{
    for (size_t i = 0; i < parameters.count; i++) {
        Variable *parameter = parameters.items[i];
        parameter->type = scope_type(spec, file, parameter->type_name);
        scope_note_use(spec, (NameUse){parameter->name.span, .variable = parameter});
        for (size_t j = 0; j < i && parameter->name.text; j++)
            if (parameters.items[j]->name.text == parameter->name.text)
                check_error(spec, parameter->name.span, "two parameters are named '%s'", parameter->name.text);
    }
}

void declare_signature(Spec *spec, const File *file, Definition *definition)
{
    definition->file = file;
    definition->type = scope_type(spec, file, definition->type_name);
    declare_parameters(spec, file, definition->parameters);
}

/* What a call counts for at most if its result is kept. The limit on steps catches one whose arguments never repeat. */
enum { REMEMBERED_EXPANSION = 200 };

bool check_expansion(Spec *spec, Name name, double *expansion)
{
    if (*expansion <= LIMIT_EXPANSION)
        return true;
    check_error(spec, name.span, "with its calls written out, '%s' has more than %d operations", name.text,
                LIMIT_EXPANSION);
    diagnose_hint(spec->diagnostics, "functions that each call the one before twice grow exponentially");
    *expansion = 1; /* so that its callers are not blamed too */
    return false;
}

void check_definition(Spec *spec, Definition *definition, int depth)
{
    if (definition->state != UNCHECKED || !definition->body)
        return;
    definition->state = BEING_CHECKED;
    Property *owner = definition->owner;
    const bool shares_frame = owner && !definition->is_function;
    Context context = {spec,
                       definition->file,
                       owner,
                       definition,
                       .depth = depth,
                       .in_property_frame = shares_frame,
                       .frame_size = shares_frame ? &owner->frame_size : &definition->frame_size};
    for (size_t i = 0; owner && i < owner->parameters.count; i++)
        PUSH(context.variables, owner->parameters.items[i]);
    EACH (parameter, definition->parameters)
        scope_bind(&context, *parameter);

    const char *role = intern_format(spec->interner, "the value of '%s'", definition->name.text);
    if (definition->pattern)
        check_pattern(&context, definition);
    else
        check_as(&context, definition->body, definition->type, role);
    if (!definition->type.unit && (definition->type.kind == TYPE_FLOAT || definition->type.kind == TYPE_INT))
        definition->type.unit = definition->body->type.unit;
    definition->expansion = context.expansion;
    definition->visits_sets = context.visits_sets;
    check_expansion(spec, definition->name, &definition->expansion);
    RELEASE(context.variables);
    definition->state = CHECKED;
}

Type use_definition(Context *context, Definition *definition, Span span)
{
    definition->is_used |= definition != context->definition;
    if (definition->state == BEING_CHECKED && !definition->is_function)
        check_error(context->spec, span, "the value of '%s' depends on itself", definition->name.text);
    if (definition->state == UNCHECKED && context->depth > LIMIT_EVALUATION_DEPTH - LIMIT_EXPRESSION_DEPTH) {
        check_error(context->spec, span, "calls nest more than %d operations deep here", LIMIT_EVALUATION_DEPTH);
        return definition->type;
    }
    check_definition(context->spec, definition, context->depth + 1);
    if (definition->is_function) {
        context->expansion += is_remembered(definition) && definition->expansion > REMEMBERED_EXPANSION
                                  ? REMEMBERED_EXPANSION
                                  : definition->expansion;
        context->visits_sets |= definition->visits_sets;
    }
    return definition->type;
}

void check_file(Spec *spec, File *file)
{
    scope_set_visible(spec, file);
    declare_type_names(spec, file);
    if (spec->classes.count > LIMIT_CLASSES)
        return;
    resolve_bases(spec, file);
    declare_attributes(spec, file);
    share_inherited_attributes(file);
    EACH (entry, file->definitions) {
        declare_signature(spec, file, *entry);
        scope_declare(spec, file, (*entry)->is_function ? SPACE_FUNCTION : SPACE_CONSTANT,
                      (Symbol){(*entry)->name, .definition = *entry});
    }
    EACH (property, file->properties)
        scope_declare(spec, file, SPACE_PROPERTY, (Symbol){(*property)->name, .property = *property});
    for (int instances = 0; instances <= 1; instances++)
        EACH (property, file->properties)
            if (((*property)->template_name.text != NULL) == instances)
                declare_property(spec, file, *property);

    EACH (definition, file->definitions)
        check_definition(spec, *definition, 0);
    EACH (property, file->properties) {
        check_refinement(spec, *property);
        check_property(spec, *property, 0);
    }
    EACH (test, file->tests)
        check_test(spec, file, *test);
}
