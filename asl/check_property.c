/*
 * Checks properties: their fields, labels, parents and templates. A template's own tree stays as it was parsed.
 * One copy is checked against the bare template parameters, and one more for each instance.
 */
#include "asl/check.h"
#include "asl/limits.h"

static void declare_locals(Spec *spec, const File *file, Property *property)
{
    declare_parameters(spec, file, property->parameters);
    EACH (parameter, property->parameters) {
        (*parameter)->slot = property->frame_size++;
        (*parameter)->of_property = true;
    }
    EACH (entry, property->locals) {
        Definition *local = *entry;
        declare_signature(spec, file, local);
        local->owner = property;
        scope_note_use(spec, (NameUse){local->name.span, .definition = local});
        local->slot = property->frame_size++;
        for (Definition *const *earlier = property->locals.items; earlier < entry; earlier++)
            if ((*earlier)->name.text == local->name.text && (*earlier)->is_function == local->is_function)
                check_error(spec, local->name.span, "'%s' is defined twice in this property", local->name.text);
        EACH (parameter, property->parameters)
            if ((*parameter)->name.text == local->name.text && !local->is_function)
                check_error(spec, local->name.span, "'%s' is a parameter of this property already", local->name.text);
    }
}

static void copy_template(Spec *spec, Property *copy, const Property *template)
{
    syntax_copy_body(&spec->arena, copy, template);
    copy->template = template;
    declare_locals(spec, template->file, copy);
}

static void declare_instance(Spec *spec, const File *file, Property *instance)
{
    const Property *template = scope_property(spec, file, instance->template_name);
    if (template && !template->is_template)
        check_error(spec, instance->template_name.span, "'%s' is not a template", template->name.text);
    if (!template || !template->is_template || template->has_errors) {
        instance->has_errors = true;
        return;
    }
    instance->is_note |= template->is_note;
    instance->documentation = instance->documentation ? instance->documentation : template->documentation;
    copy_template(spec, instance, template);
}

void declare_property(Spec *spec, const File *file, Property *property)
{
    property->file = file;
    if (property->template_name.text) {
        declare_instance(spec, file, property);
    } else if (property->is_template) {
        const size_t errors = spec->diagnostics->nr_errors;
        EACH (parameter, property->template_parameters) {
            if ((*parameter)->property)
                declare_parameters(spec, file, (*parameter)->parameters);
            else
                declare_signature(spec, file, *parameter);
        }
        Property *specimen = ARENA_NEW(&spec->arena, Property);
        *specimen = (Property){.name = property->name,
                               .file = file,
                               .is_note = property->is_note,
                               .bound_arguments = property->template_parameters};
        copy_template(spec, specimen, property);
        property->specimen = specimen;
        property->has_errors = spec->diagnostics->nr_errors > errors;
    } else {
        declare_locals(spec, file, property);
    }
}

static const char *spell_parameters(const Context *context, const char *before, VariableList parameters)
{
    Text text = {0};
    EACH (parameter, parameters)
        text_format(&text, "%s%s", text.length ? ", " : "", spell(context, (*parameter)->type));
    const char *spelling = intern_format(context->spec->interner, "%s(%s)", before, text_string(&text));
    text_free(&text);
    return spelling;
}

static const char *spell_signature(const Context *context, const Definition *function)
{
    return spell_parameters(context, spell(context, function->type), function->parameters);
}

static bool can_take(VariableList parameters, VariableList given)
{
    bool fits = parameters.count == given.count;
    for (size_t i = 0; fits && i < given.count; i++)
        fits = type_fits(given.items[i]->type, parameters.items[i]->type);
    return fits;
}

static Definition *bind_property(const Context *context, const Definition *parameter, const Expr *argument)
{
    Spec *spec = context->spec;
    Definition *bound = ARENA_NEW(&spec->arena, Definition);
    if (argument->kind != EXPR_NAME)
        check_error(spec, argument->span, "expected the name of a property");
    else
        bound->property = scope_property(spec, context->file, argument->name);
    if (bound->property && bound->property->is_template)
        check_error(spec, argument->span, "'%s' is a template; name one of its instances", argument->name.text);
    else if (bound->property && !can_take(bound->property->parameters, parameter->parameters))
        check_error(spec, argument->span, "'%s' must be a property of %s, but this is one of %s", parameter->name.text,
                    spell_parameters(context, "", parameter->parameters),
                    spell_parameters(context, "", bound->property->parameters));
    return bound;
}

static Definition *bind_function(Context *context, const Definition *parameter, const Expr *argument)
{
    Definition *function = argument->kind == EXPR_NAME ? scope_definition(context, argument->name.text, true) : NULL;
    if (!function) {
        check_error(context->spec, argument->span, "expected the name of a function %s",
                    spell_signature(context, parameter));
        Suggestion suggestion = {.typed = argument->kind == EXPR_NAME ? argument->name.text : ""};
        scope_suggest(context, &suggestion, true);
        diagnose_suggestion(context->spec->diagnostics, &suggestion);
        return NULL;
    }
    scope_note_use(context->spec, (NameUse){argument->span, .definition = function});
    if (!type_fits(use_definition(context, function, argument->span), parameter->type) ||
        !can_take(function->parameters, parameter->parameters))
        check_error(context->spec, argument->span, "'%s' must be a function %s, but this is %s", parameter->name.text,
                    spell_signature(context, parameter), spell_signature(context, function));
    return function;
}

static void bind_template_arguments(Spec *spec, Property *instance, int depth)
{
    const DefinitionList parameters = instance->template->template_parameters;
    if (instance->template_arguments.count != parameters.count) {
        check_error(spec, instance->template_name.span, "template '%s' takes %zu argument%s, but has %zu here",
                    instance->template_name.text, parameters.count, parameters.count == 1 ? "" : "s",
                    instance->template_arguments.count);
        return;
    }
    Context context = {spec, instance->file, .depth = depth};
    for (size_t i = 0; i < parameters.count; i++) {
        const Definition *parameter = parameters.items[i];
        Expr *argument = instance->template_arguments.items[i];
        Definition *bound = NULL;
        if (parameter->property) {
            bound = bind_property(&context, parameter, argument);
        } else if (parameter->is_function) {
            bound = bind_function(&context, parameter, argument);
        } else {
            bound = ARENA_NEW(&spec->arena, Definition);
            *bound = (Definition){
                .name = parameter->name, .body = argument, .file = instance->file, .type = parameter->type};
            check_definition(spec, bound, depth);
        }
        PUSH_IN(&spec->arena, instance->bound_arguments, bound);
    }
}

/* A label is a constant of the property, so that guards and messages read what the condition computed. */
static void collect_labels(Spec *spec, Property *property, Expr *condition)
{
    if (condition->kind == EXPR_OR) {
        EACH (operand, condition->operands)
            collect_labels(spec, property, *operand);
    } else if (condition->kind == EXPR_LABEL) {
        EACH (earlier, property->labels)
            if ((*earlier)->name.text == condition->name.text)
                check_error(spec, condition->name.span, "two conditions have the label '%s'", condition->name.text);
        Definition *label = ARENA_NEW(&spec->arena, Definition);
        *label = (Definition){.name = condition->name,
                              .body = condition->operands.items[0],
                              .owner = property,
                              .type = plain_type(TYPE_BOOL),
                              .state = CHECKED,
                              .slot = property->frame_size++};
        condition->definition = label;
        PUSH_IN(&spec->arena, property->labels, label);
    }
}

static void warn_of_confidence(Spec *spec, const Expr *expr)
{
    const bool negated = expr->kind == EXPR_NEGATE;
    const Expr *number = negated ? expr->operands.items[0] : expr;
    if ((number->kind == EXPR_INT || number->kind == EXPR_FLOAT) && number->real > (negated ? 0 : 1))
        diagnose(spec->diagnostics, LEVEL_WARNING, expr->span,
                 "a confidence lies between 0 and 1; this one will be cut to fit");
    const bool chooses = expr->kind == EXPR_BUILTIN && expr->builtin == (negated ? BUILTIN_MIN : BUILTIN_MAX);
    EACH (operand, expr->operands)
        if (expr->kind == EXPR_IF || expr->kind == EXPR_GUARD || (chooses && (*operand)->kind != EXPR_NEGATE))
            warn_of_confidence(spec, *operand);
}

Type type_of_field(const Spec *spec, Field field)
{
    static const TypeKind kinds[NR_FIELDS] = {TYPE_BOOL,   TYPE_FLOAT,  TYPE_FLOAT,  TYPE_STRING, TYPE_STRING,
                                              TYPE_STRING, TYPE_OBJECT, TYPE_OBJECT, TYPE_BOOL,   TYPE_OBJECT,
                                              TYPE_OBJECT, TYPE_STRING, TYPE_STRING};
    static const char *const classes[NR_FIELDS] = {[FIELD_HOTSPOTS] = "CodeTime",
                                                   [FIELD_WORST] = "Visit",
                                                   [FIELD_CALLERS] = "StackTime",
                                                   [FIELD_PLACE] = "CodePlace"};
    Type type = plain_type(kinds[field]);
    if (type.kind == TYPE_OBJECT)
        type.class = spec_lookup(spec, spec->model, SPACE_TYPE, classes[field])->class;
    type.set_depth = field == FIELD_HOTSPOTS || field == FIELD_CALLERS || field == FIELD_TRIALS;
    return type;
}

static void check_fields(Spec *spec, Property *property, int depth)
{
    Context context = {spec,
                       property->template ? property->template->file : property->file,
                       property,
                       .depth = depth,
                       .frame_size = &property->frame_size,
                       .in_property_frame = true};
    EACH (parameter, property->parameters)
        PUSH(context.variables, *parameter);
    for (Field field = 0; field < NR_FIELDS; field++) {
        Expr *expr = property->fields[field];
        const bool ranks = field == FIELD_CONFIDENCE || field == FIELD_SEVERITY;
        if (!expr && (field == FIELD_CONDITION || (property->is_note ? field == FIELD_MESSAGE : ranks)))
            check_error(spec, property->name.span, "'%s' has no %s", property->name.text, field_names[field]);
        if (!expr)
            continue;
        if (ranks && property->is_note)
            check_error(spec, expr->span, "a note is not ranked, so it has no %s", field_names[field]);
        if (field == FIELD_CONDITION)
            collect_labels(spec, property, expr);
        context.sees_labels = field != FIELD_CONDITION;
        check_as(&context, expr, type_of_field(spec, field),
                 intern_format(spec->interner, "the %s", field_names[field]));
    }
    EACH (local, property->locals) {
        check_definition(spec, *local, depth);
        context.expansion += (*local)->expansion;
    }
    property->expansion = context.expansion;
    check_expansion(spec, property->name, &property->expansion);
    RELEASE(context.variables);
}

static bool is_bindable(const Spec *spec, Type type)
{
    if (type.set_depth == 1 && type.kind == TYPE_OBJECT)
        return type.class == spec_lookup(spec, spec->model, SPACE_TYPE, "Experiment")->class;
    return type.set_depth == 0 && type.kind != TYPE_INT && type.kind != TYPE_FLOAT &&
           !(type.class && type.class->is_pattern);
}

static void warn_of_slips(Spec *spec, const Property *property)
{
    if (property->fields[FIELD_CONFIDENCE])
        warn_of_confidence(spec, property->fields[FIELD_CONFIDENCE]);
    EACH (local, property->locals)
        if (!(*local)->is_used)
            diagnose(spec->diagnostics, LEVEL_WARNING, (*local)->name.span, "'%s' is never used", (*local)->name.text);
}

static void check_instance(Spec *spec, Property *instance, int depth)
{
    const size_t errors = spec->diagnostics->nr_errors;
    Property *specimen = instance->template->specimen;
    check_property(spec, specimen, depth);
    instance->has_errors = specimen->has_errors;
    if (!instance->has_errors)
        bind_template_arguments(spec, instance, depth);
    if (!instance->has_errors && spec->diagnostics->nr_errors == errors)
        check_fields(spec, instance, depth);
    if (!specimen->has_errors && spec->diagnostics->nr_errors > errors)
        diagnose(spec->diagnostics, LEVEL_NOTE, instance->template->name.span, "in '%s', an instance of this template",
                 instance->name.text);
}

void check_property(Spec *spec, Property *property, int depth)
{
    if (property->state != UNCHECKED || property->has_errors)
        return;
    property->state = BEING_CHECKED;
    const size_t errors = spec->diagnostics->nr_errors;
    if (property->is_template) {
        check_property(spec, property->specimen, depth);
    } else if (property->template_name.text) {
        check_instance(spec, property, depth);
    } else {
        EACH (parameter, property->parameters) {
            if (!is_bindable(spec, (*parameter)->type)) {
                check_error(spec, (*parameter)->name.span, "aslcheck cannot choose values for a parameter of type %s",
                            type_spelling(spec->interner, (*parameter)->type));
                diagnose_hint(spec->diagnostics,
                              (*parameter)->type.class && (*parameter)->type.class->is_pattern
                                  ? "aggregate over a pattern's matches in the property's body"
                                  : "a property takes classes, strings, enums, bools and setof Experiment; "
                                    "for a number, use a constant or a template");
            }
        }
        check_fields(spec, property, depth);
        warn_of_slips(spec, property);
    }
    property->has_errors |= spec->diagnostics->nr_errors > errors;
    property->state = CHECKED;
}

static bool descends_from(const Property *property, const Property *ancestor, Map *seen)
{
    if (property == ancestor)
        return true;
    if (map_get(seen, key_of(property), 0))
        return false;
    map_put(seen, key_of(property), 0, seen);
    EACH (parent, property->parents)
        if (descends_from(*parent, ancestor, seen))
            return true;
    return false;
}

static void check_shared_parameters(Spec *spec, const Property *property, const Property *parent)
{
    EACH (own, property->parameters) {
        EACH (theirs, parent->parameters) {
            if ((*own)->name.text == (*theirs)->name.text && !type_fits((*theirs)->type, (*own)->type)) {
                check_error(spec, (*own)->name.span, "'%s' is %s here, but it is taken from '%s', where it is %s",
                            (*own)->name.text, type_spelling(spec->interner, (*own)->type), parent->name.text,
                            type_spelling(spec->interner, (*theirs)->type));
            }
        }
    }
}

static void add_parents(Spec *spec, Property *property, const Property *naming)
{
    EACH (name, naming->parent_names) {
        Property *parent = scope_property(spec, naming->file, *name);
        if (!parent)
            continue;
        Map seen = {0};
        if (parent->is_template)
            check_error(spec, name->span, "'%s' is a template; refine one of its instances", name->text);
        else if (parent->is_note || property->is_note)
            check_error(spec, name->span, "a note is no loss, so it neither refines nor is refined");
        else if (descends_from(parent, property, &seen))
            check_error(spec, name->span, "'%s' refines itself through '%s'", property->name.text, name->text);
        else if (seen.count > LIMIT_REFINEMENT_DEPTH)
            check_error(spec, name->span, "'%s' has more than %d properties above it", property->name.text,
                        LIMIT_REFINEMENT_DEPTH);
        else
            PUSH_IN(&spec->arena, property->parents, parent);
        map_free(&seen);
        check_shared_parameters(spec, property, parent);
    }
}

void check_refinement(Spec *spec, Property *property)
{
    if (property->is_template)
        return;
    add_parents(spec, property, property->template && !property->parent_names.count ? property->template : property);
}
