#include "engine/eval/binding.h"

#include <string.h>

/* Looks for what a string variable is compared with, also in the functions that it is passed to. */
typedef struct {
    Evaluator *evaluator;
    Value experiment;
    const Variable *variable;
    ValueList *values;
    Map *followed;
    const char **missing; /* set to "" by an attribute of which there is just nothing */
} Comparisons;

bool is_rank_basis(const Variable *parameter)
{
    return strcmp(parameter->name.text, "rank_basis") == 0 && type_is(parameter->type, TYPE_OBJECT);
}

static void add_strings(ValueList *values, Value value)
{
    if (value.kind == VALUE_STRING)
        PUSH(*values, value);
    for (size_t i = 0; i < set_count(value); i++)
        add_strings(values, set_item(value, i));
}

/* Whether the owner ranges over a set that the profile has, however empty. */
static bool is_from_recorded_set(const Store *store, const Expr *owner)
{
    const Expr *set = owner->kind == EXPR_VARIABLE ? owner->variable->set : NULL;
    return set && set->kind == EXPR_ATTRIBUTE &&
           store_is_recorded(store, set->operands.items[0]->type.class, set->attribute);
}

static void add_values_of(const Comparisons *search, const Expr *other)
{
    const Store *store = search->evaluator->store;
    if (other->kind == EXPR_ATTRIBUTE) {
        ValueList objects = {0};
        store_list(store, other->operands.items[0]->type.class, search->experiment, &objects);
        const size_t before = search->values->count;
        EACH (object, objects)
            add_strings(search->values, store_get(store, *object, other->attribute));
        RELEASE(objects);
        if (is_from_recorded_set(store, other->operands.items[0]))
            *search->missing = "";
        else if (search->values->count == before && (!*search->missing || **search->missing))
            *search->missing = missing_reason(search->evaluator, other->attribute);
    } else if (other->kind == EXPR_STRING || other->kind == EXPR_CONSTANT) {
        add_strings(search->values, evaluate(search->evaluator, other, NULL));
    } else if (other->kind == EXPR_VARIABLE && other->variable->set) {
        add_values_of(search, other->variable->set);
    } else if (other->kind == EXPR_LOCAL || other->kind == EXPR_CALL) {
        if (!map_get(search->followed, key_of(other->definition), 1)) {
            map_put(search->followed, key_of(other->definition), 1, search->followed);
            add_values_of(search, other->definition->body);
        }
    } else if (other->kind == EXPR_SET || other->kind == EXPR_IF || other->kind == EXPR_COLLECT ||
               other->kind == EXPR_LET ||
               (other->kind == EXPR_BUILTIN &&
                (other->builtin == BUILTIN_COALESCE || other->builtin == BUILTIN_UNION))) {
        EACH (operand, other->operands)
            if ((*operand)->type.kind == TYPE_STRING)
                add_values_of(search, *operand);
    }
}

static bool find_comparisons(const Expr *expr, void *context);

static void search_property(Comparisons search, const Property *property)
{
    for (Field field = 0; field < NR_FIELDS; field++)
        syntax_search(property->fields[field], find_comparisons, &search);
    EACH (local, property->locals)
        syntax_search((*local)->body, find_comparisons, &search);
}

static void follow_argument(Comparisons search, const Expr *call, size_t index)
{
    search.variable =
        (call->kind == EXPR_META ? call->property->parameters : call->definition->parameters).items[index];
    if (map_get(search.followed, key_of(search.variable), 0))
        return;
    map_put(search.followed, key_of(search.variable), 0, search.followed);
    if (call->kind == EXPR_META)
        search_property(search, call->property);
    else
        syntax_search(call->definition->body, find_comparisons, &search);
}

static bool find_comparisons(const Expr *expr, void *context)
{
    const Comparisons *search = context;
    const bool compares = (expr->kind == EXPR_BINARY && (expr->op == OP_EQUAL || expr->op == OP_UNEQUAL)) ||
                          (expr->kind == EXPR_BUILTIN && expr->builtin == BUILTIN_MEMBER);
    for (size_t i = 0; i < expr->operands.count; i++) {
        const Expr *operand = expr->operands.items[i];
        if (operand->kind != EXPR_VARIABLE || operand->variable != search->variable)
            continue;
        if (compares)
            add_values_of(search, expr->operands.items[1 - i]);
        else if (expr->kind == EXPR_CALL || expr->kind == EXPR_META)
            follow_argument(*search, expr, i);
    }
    return false;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(((const Value *)a)->string, ((const Value *)b)->string);
}

static void find_strings(Domains *domains, Evaluator *evaluator, Value experiment, size_t index)
{
    ValueList *values = &domains->domains[index];
    Map followed = {0};
    const char *missing = NULL;
    const Variable *parameter = domains->property->parameters.items[index];
    search_property((Comparisons){evaluator, experiment, parameter, values, &followed, &missing}, domains->property);
    SORT(*values, by_text);
    size_t kept = 0;
    EACH (value, *values)
        if (kept == 0 || value->string != values->items[kept - 1].string)
            values->items[kept++] = *value;
    values->count = kept;
    if (!kept && !missing && !domains->property->parents.count)
        missing = intern_format(evaluator->store->spec->interner,
                                "its parameter '%s' is compared with no attribute or text, so it has no values",
                                parameter->name.text);
    domains->missing = kept || !missing || !*missing ? domains->missing : missing;
    map_free(&followed);
}

/* The list is borrowed, which a capacity of 0 marks. */
static ValueList objects_of(const Store *store, const Class *class, Value experiment, Map *objects)
{
    ValueList *list = map_get(objects, key_of(class), 0);
    if (!list) {
        map_put(objects, key_of(class), 0, list = allocate_zeroed(1, sizeof *list));
        store_list(store, class, experiment, list);
    }
    return (ValueList){list->items, list->count, 0};
}

void shared_objects_free(Map *objects)
{
    for (size_t i = 0; i < objects->capacity; i++) {
        ValueList *list = objects->entries[i].value;
        if (list)
            RELEASE(*list);
        free(list);
    }
    map_free(objects);
}

void domains_make(Domains *domains, Evaluator *evaluator, const Selection *selection, const Property *property,
                  Value experiment, Map *objects)
{
    const Store *store = evaluator->store;
    *domains =
        (Domains){.property = property, .domains = allocate_zeroed(property->parameters.count, sizeof(ValueList))};
    for (size_t i = 0; i < property->parameters.count; i++) {
        const Variable *parameter = property->parameters.items[i];
        const Type type = parameter->type;
        ValueList *values = &domains->domains[i];
        if (type.set_depth) {
            PUSH(*values, selection->all_experiments);
        } else if (is_rank_basis(parameter) || class_extends(type.class, store_model_class(store, CLASS_Experiment))) {
            const Value value = is_rank_basis(parameter) ? selection_basis(selection, store, experiment) : experiment;
            if (is_defined(convert(store, value, type)))
                PUSH(*values, value);
        } else if (type.kind == TYPE_OBJECT) {
            *values = objects_of(store, type.class, experiment, objects);
            if (!values->count)
                domains->missing =
                    type.class == store_model_class(store, CLASS_FunctionTime)
                        ? missing_reason(evaluator, type.class->attributes.items[0])
                        : intern_format(store->spec->interner, "the profile has no %s", type.class->name.text);
        } else if (type.kind == TYPE_ENUM) {
            EACH (member, type.enumeration->members)
                PUSH(*values, string_value(member->text));
        } else if (type.kind == TYPE_BOOL) {
            PUSH(*values, bool_value(false));
            PUSH(*values, bool_value(true));
        } else {
            find_strings(domains, evaluator, experiment, i);
        }
    }
}

void domains_free(Domains *domains)
{
    for (size_t i = 0; domains->domains && i < domains->property->parameters.count; i++)
        if (domains->domains[i].capacity)
            RELEASE(domains->domains[i]);
    free(domains->domains);
    *domains = (Domains){0};
}

Bindings bindings_begin(const Store *store, const Domains *domains, const Property *parent,
                        const Value *parent_arguments)
{
    const VariableList parameters = domains->property->parameters;
    Bindings bindings = {domains->property,
                         allocate_zeroed(parameters.count, sizeof(ValueList)),
                         allocate_zeroed(parameters.count, sizeof(Value)),
                         allocate_zeroed(parameters.count, sizeof(size_t)),
                         1,
                         false};
    for (size_t i = 0; i < parameters.count; i++) {
        for (size_t j = 0; parent && j < parent->parameters.count; j++) {
            if (parent->parameters.items[j]->name.text == parameters.items[i]->name.text) {
                bindings.positions[i] = SIZE_MAX;
                bindings.arguments[i] = convert(store, parent_arguments[j], parameters.items[i]->type);
            }
        }
        bindings.choices[i] = domains->domains[i];
        const size_t choices =
            bindings.positions[i] == SIZE_MAX ? is_defined(bindings.arguments[i]) : domains->domains[i].count;
        bindings.count = choices ? bindings.count * (double)choices : 0;
    }
    return bindings;
}

size_t bindings_varying(Bindings *bindings, size_t least_values)
{
    size_t varying = SIZE_MAX;
    for (size_t i = 0;
         least_values && bindings->count >= (double)least_values && i < bindings->property->parameters.count; i++) {
        if (bindings->positions[i] == SIZE_MAX)
            continue;
        bindings->arguments[i] = bindings->choices[i].items[0];
        if ((double)bindings->choices[i].count == bindings->count && varying == SIZE_MAX)
            varying = i;
    }
    return varying;
}

void bindings_narrow(Bindings *bindings, size_t parameter, ValueList values)
{
    bindings->choices[parameter] = values;
    bindings->count = (double)values.count;
}

bool bindings_next(Bindings *bindings)
{
    const ValueList *domains = bindings->choices;
    const size_t count = bindings->property->parameters.count;
    bool carries = bindings->has_begun;
    if (bindings->count == 0)
        return false;
    for (size_t i = count; i-- > 0;) {
        size_t *position = &bindings->positions[i];
        if (*position == SIZE_MAX)
            continue;
        if (carries) {
            *position = (*position + 1) % domains[i].count;
            carries = *position == 0;
        }
        bindings->arguments[i] = domains[i].items[*position];
    }
    bindings->has_begun = true;
    return !carries;
}

void bindings_end(Bindings *bindings)
{
    free(bindings->choices);
    free(bindings->arguments);
    free(bindings->positions);
}

Value binding_location(const Store *store, const Property *property, const Value *arguments)
{
    Value indirect = UNDEFINED;
    for (size_t i = 0; i < property->parameters.count; i++) {
        if (is_rank_basis(property->parameters.items[i]))
            continue;
        if (store_is(store, arguments[i], CLASS_Region))
            return arguments[i];
        if (!is_defined(indirect) && store_is(store, get(store, arguments[i], ATTR_region), CLASS_Region))
            indirect = get(store, arguments[i], ATTR_region);
    }
    return indirect;
}
