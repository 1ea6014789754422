#include "engine/profile/store.h"

#include <assert.h>

/* As a double this is a NaN, as a pointer it is outside any address space, and no count comes near it. */
static const uint64_t ABSENT = 0xfff8ab5e9700ab5eU;

void store_free(Store *store)
{
    EACH (table, store->tables) {
        EACH (column, table->columns)
            RELEASE(column->cells);
        RELEASE(table->columns);
        RELEASE(table->owners);
    }
    RELEASE(store->tables);
    RELEASE(store->experiments);
    map_free(&store->ids);
    map_free(&store->regions);
    map_free(&store->paths);
    arena_free(&store->arena);
}

const Class *store_model_class(const Store *store, const char *name)
{
    EACH (class, store->spec->model->classes)
        if (same_ignoring_case((*class)->name.text, name))
            return *class;
    abort(); /* the model that ships with this code declares every class that the code names */
}

const Class *store_class_of(const Store *store, Value object)
{
    return store->spec->classes.items[object.object.class_id];
}

bool store_is(const Store *store, Value value, const char *model_class)
{
    return value.kind == VALUE_OBJECT &&
           class_extends(store_class_of(store, value), store_model_class(store, model_class));
}

Value store_add(Store *store, const Class *class)
{
    while (store->tables.count <= class->id)
        PUSH(store->tables, (Table){0});
    Table *table = &store->tables.items[class->id];
    PUSH(table->owners, store->owner);
    store->nr_objects++;
    return object_value((Object){class->id, (uint32_t)table->owners.count - 1});
}

void store_set(Store *store, Value object, const Attribute *attribute, Value value)
{
    Table *table = &store->tables.items[object.object.class_id];
    while (table->columns.count <= attribute->id)
        PUSH(table->columns, (Column){0});
    Column *column = &table->columns.items[attribute->id];
    while (column->cells.count <= object.object.row)
        PUSH(column->cells, ABSENT);
    if (value.kind == VALUE_INT && type_is(attribute->type, TYPE_FLOAT))
        value = float_value((double)value.integer);
    column->cells.items[object.object.row] = is_defined(value) ? value.bits : ABSENT;
    column->has_value |= is_defined(value);
}

Value store_get(const Store *store, Value object, const Attribute *attribute)
{
    static const ValueKind kinds[] = {
        [TYPE_BOOL] = VALUE_BOOL,     [TYPE_INT] = VALUE_INT,     [TYPE_FLOAT] = VALUE_FLOAT,
        [TYPE_STRING] = VALUE_STRING, [TYPE_ENUM] = VALUE_STRING, [TYPE_OBJECT] = VALUE_OBJECT,
    };
    const Table *table = &store->tables.items[object.object.class_id];
    const Column *column = attribute->id < table->columns.count ? &table->columns.items[attribute->id] : NULL;
    if (!column || object.object.row >= column->cells.count || column->cells.items[object.object.row] == ABSENT)
        return UNDEFINED;
    return (Value){.kind = attribute->type.set_depth ? VALUE_SET : kinds[attribute->type.kind],
                   .bits = column->cells.items[object.object.row]};
}

bool store_is_recorded(const Store *store, const Class *class, const Attribute *attribute)
{
    const Table *table = class->id < store->tables.count ? &store->tables.items[class->id] : NULL;
    return table && attribute->id < table->columns.count && table->columns.items[attribute->id].has_value;
}

void store_list(const Store *store, const Class *class, Value experiment, ValueList *objects)
{
    const uint32_t wanted = is_defined(experiment)
                                ? store->tables.items[experiment.object.class_id].owners.items[experiment.object.row]
                                : 0;
    for (uint32_t id = 0; id < store->tables.count; id++) {
        if (!class_extends(store->spec->classes.items[id], class))
            continue;
        const Table *table = &store->tables.items[id];
        for (uint32_t row = 0; row < table->owners.count; row++)
            if (!wanted || !table->owners.items[row] || table->owners.items[row] == wanted)
                PUSH(*objects, object_value((Object){id, row}));
    }
}

const char *store_id(const Store *store, Value object)
{
    return map_get(&store->ids, object.bits, 0);
}

/* The model's own attribute, even where a user's subclass hides it behind another of that name. */
static const Attribute *known_attribute(const Store *store, Value object, const char *name)
{
    const Class *class = store_class_of(store, object), *base = class;
    while (base && base->id >= store->spec->model->classes.count)
        base = base->base;
    const Attribute *attribute = class_attribute(base, name);
    return attribute ? attribute : class_attribute(class, name);
}

Value get(const Store *store, Value object, const char *attribute)
{
    const Attribute *found = object.kind == VALUE_OBJECT ? known_attribute(store, object, attribute) : NULL;
    return found ? store_get(store, object, found) : UNDEFINED;
}

void put(Store *store, Value object, const char *attribute, Value value)
{
    const Attribute *found = known_attribute(store, object, attribute);
    assert(found);
    store_set(store, object, found, value);
}

void put_string(Store *store, Value object, const char *attribute, const char *string)
{
    put(store, object, attribute, string ? string_value(intern(store->spec->interner, string)) : UNDEFINED);
}

void put_set(Store *store, Value object, const char *attribute, ValueList items)
{
    put(store, object, attribute, set_value(&store->arena, items.items, items.count, true));
}

Value store_summary(const Store *store, Value region, Value experiment)
{
    const Value profile = get(store, experiment, "profile");
    for (size_t i = 0; i < set_count(profile); i++)
        if (values_equal(get(store, set_item(profile, i), "region"), region))
            return set_item(profile, i);
    return UNDEFINED;
}
