#include "engine/profile/store.h"

#include <assert.h>
#include <string.h>

void store_free(Store *store)
{
    EACH (table, store->tables) {
        EACH (column, table->columns)
            RELEASE(column->cells);
        RELEASE(table->columns);
        RELEASE(table->owners);
        RELEASE(table->ids);
    }
    RELEASE(store->tables);
    RELEASE(store->experiments);
    map_free(&store->regions);
    RELEASE(store->unlisted_regions);
    map_free(&store->paths);
    map_free(&store->matches);
    arena_free(&store->arena);
}

const Class *store_model_class(const Store *store, ClassId id)
{
    if (store->model_classes[id])
        return store->model_classes[id];
    EACH (class, store->spec->model->classes)
        if (same_ignoring_case((*class)->name.text, class_names[id]))
            return *class;
    abort(); /* the model that ships with this code declares every class that the code names */
}

bool store_is(const Store *store, Value value, ClassId model_class)
{
    return value.kind == VALUE_OBJECT &&
           class_extends(store_class_of(store, value), store_model_class(store, model_class));
}

Value store_add_many(Store *store, const Class *class, size_t count)
{
    for (ClassId id = 0; !store->model_classes[NR_CLASSES - 1]; id++)
        store->model_classes[id] = store_model_class(store, id);
    while (store->tables.count <= class->id)
        PUSH(store->tables, (Table){0});
    Table *table = &store->tables.items[class->id];
    if (!table->attributes) {
        table->attributes = arena_allocate(&store->arena, NR_ATTRIBUTES * sizeof *table->attributes);
        for (AttributeId id = 0; id < NR_ATTRIBUTES; id++)
            table->attributes[id] = store_attribute(store, class, id);
    }
    for (size_t i = 0; i < count; i++)
        PUSH(table->owners, store->owner);
    store->nr_objects += count;
    return object_value((Object){class->id, (uint32_t)(table->owners.count - count)});
}

Value store_add(Store *store, ClassId model_class)
{
    return store_add_many(store, store_model_class(store, model_class), 1);
}

static Column *make_room(Store *store, uint32_t class_id, const Attribute *attribute, size_t nr_rows)
{
    Table *table = &store->tables.items[class_id];
    while (table->columns.count <= attribute->id)
        PUSH(table->columns, (Column){0});
    assert(table->columns.items);
    Column *column = &table->columns.items[attribute->id];
    if (nr_rows > column->cells.capacity) {
        column->cells.capacity = 2 * nr_rows + 2;
        column->cells.items = reallocate(column->cells.items, column->cells.capacity, sizeof(uint64_t));
    }
    return column;
}

uint64_t *store_cells(Store *store, Value first, size_t count, const Attribute *attribute)
{
    const size_t end = first.object.row + count;
    Table *table = &store->tables.items[first.object.class_id];
    Column *column = attribute->id < table->columns.count ? &table->columns.items[attribute->id] : NULL;
    if (!column || end > column->cells.capacity)
        column = make_room(store, first.object.class_id, attribute, end);
    uint64_t *cells = column->cells.items;
    for (size_t row = column->cells.count; row < end; row++)
        cells[row] = ABSENT_CELL;
    column->cells.count = end > column->cells.count ? end : column->cells.count;
    column->has_value = true;
    return cells + first.object.row;
}

void store_set(Store *store, Value object, const Attribute *attribute, Value value)
{
    if (value.kind == VALUE_INT && type_is(attribute->type, TYPE_FLOAT))
        value = float_value((double)value.integer);
    if (is_defined(value) || is_defined(store_get(store, object, attribute)))
        *store_cells(store, object, 1, attribute) = is_defined(value) ? value.bits : ABSENT_CELL;
}

bool store_is_recorded(const Store *store, const Class *class, const Attribute *attribute)
{
    return store_column(store, class->id, attribute)->has_value;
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
    if (object.kind != VALUE_OBJECT)
        return NULL;
    const StringList ids = store->tables.items[object.object.class_id].ids;
    return object.object.row < ids.count ? ids.items[object.object.row] : NULL;
}

void store_set_id(Store *store, Value object, const char *id)
{
    StringList *ids = &store->tables.items[object.object.class_id].ids;
    while (ids->count <= object.object.row)
        PUSH(*ids, NULL);
    ids->items[object.object.row] = id;
}

bool **store_flags(const Store *store, const Class *class, Arena *arena)
{
    bool **flags = arena_allocate(arena, store->tables.count * sizeof *flags);
    for (size_t id = 0; id < store->tables.count; id++)
        if (class_extends(store->spec->classes.items[id], class))
            flags[id] = arena_allocate(arena, store->tables.items[id].owners.count);
    return flags;
}

const Attribute *store_attribute(const Store *store, const Class *class, AttributeId id)
{
    const Class *base = class;
    while (base && base->id >= store->spec->model->classes.count)
        base = base->base;
    const Attribute *attribute = base ? class_attribute(base, attribute_names[id]) : NULL;
    return attribute || base == class ? attribute : class_attribute(class, attribute_names[id]);
}

Value get(const Store *store, Value object, AttributeId attribute)
{
    const Attribute *found =
        object.kind == VALUE_OBJECT ? store->tables.items[object.object.class_id].attributes[attribute] : NULL;
    return found ? store_get(store, object, found) : UNDEFINED;
}

void put(Store *store, Value object, AttributeId attribute, Value value)
{
    const Attribute *found = store->tables.items[object.object.class_id].attributes[attribute];
    assert(found);
    store_set(store, object, found, value);
}

void put_string(Store *store, Value object, AttributeId attribute, const char *string)
{
    put(store, object, attribute, string ? string_value(intern(store->spec->interner, string)) : UNDEFINED);
}

void put_set(Store *store, Value object, AttributeId attribute, ValueList items)
{
    put(store, object, attribute, set_value(&store->arena, items.items, items.count, true));
}

void put_sentences(Store *store, Value object, AttributeId attribute, StringList sentences)
{
    ValueList values = {0};
    EACH (sentence, sentences)
        PUSH(values, string_value(intern(store->spec->interner, *sentence)));
    if (values.count)
        put_set(store, object, attribute, values);
    RELEASE(values);
}

Value store_summary(const Store *store, Value region, Value experiment)
{
    const Value profile = get(store, experiment, ATTR_profile);
    for (size_t i = 0; i < set_count(profile); i++)
        if (values_equal(get(store, set_item(profile, i), ATTR_region), region))
            return set_item(profile, i);
    return UNDEFINED;
}

Value store_named_value(Store *store, const char *name, const char *text, double number)
{
    const Value object = store_add(store, CLASS_NamedValue);
    put_string(store, object, ATTR_name, name);
    put_string(store, object, ATTR_text, text);
    put(store, object, ATTR_value, float_value(number));
    return object;
}

const char *store_parameters(const Store *store, Value experiment)
{
    Interner *interner = store->spec->interner;
    const Value parameters = get(store, experiment, ATTR_run_parameters);
    StringList pairs = {0};
    for (size_t i = 0; i < set_count(parameters); i++)
        PUSH(pairs, intern_format(interner, "%s=%s", string_or(get(store, set_item(parameters, i), ATTR_name), ""),
                                  string_or(get(store, set_item(parameters, i), ATTR_text), "")));
    SORT(pairs, by_string);
    Text text = {0};
    EACH (pair, pairs)
        text_format(&text, "%s%s", text.length ? ", " : "", *pair);
    const char *words = intern(interner, text_string(&text));
    text_free(&text);
    RELEASE(pairs);
    return words;
}
