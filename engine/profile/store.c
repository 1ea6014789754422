#include "engine/profile/store.h"

#include <assert.h>
#include <string.h>

enum { NR_LOOKUPS = 1024 };

typedef struct Lookups {
    struct Lookup {
        const void *scope;
        const char *name;
        const void *found;
    } slots[NR_LOOKUPS];
} Lookups;

static struct Lookup *lookup_slot(const Store *store, const void *scope, const char *name)
{
    return store->lookups ? &store->lookups->slots[(key_of(name) + 31 * key_of(scope)) * 0x9e3779b97f4a7c15U >> 54]
                          : NULL;
}

static inline const void *looked_up(const Store *store, const void *scope, const char *name)
{
    const struct Lookup *slot = lookup_slot(store, scope, name);
    return slot && slot->scope == scope && slot->name == name ? slot->found : NULL;
}

static const void *remember(const Store *store, const void *scope, const char *name, const void *found)
{
    struct Lookup *slot = lookup_slot(store, scope, name);
    if (slot)
        *slot = (struct Lookup){scope, name, found};
    return found;
}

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
    store->lookups = NULL;
    map_free(&store->regions);
    RELEASE(store->unlisted_regions);
    map_free(&store->paths);
    map_free(&store->matches);
    arena_free(&store->arena);
}

const Class *store_model_class(const Store *store, const char *name)
{
    const Class *known = looked_up(store, NULL, name);
    if (known)
        return known;
    EACH (class, store->spec->model->classes)
        if (same_ignoring_case((*class)->name.text, name))
            return remember(store, NULL, name, *class);
    abort(); /* the model that ships with this code declares every class that the code names */
}

bool store_is(const Store *store, Value value, const char *model_class)
{
    return value.kind == VALUE_OBJECT &&
           class_extends(store_class_of(store, value), store_model_class(store, model_class));
}

Value store_add_many(Store *store, const Class *class, size_t count)
{
    if (!store->lookups)
        store->lookups = ARENA_NEW(&store->arena, Lookups);
    while (store->tables.count <= class->id)
        PUSH(store->tables, (Table){0});
    Table *table = &store->tables.items[class->id];
    for (size_t i = 0; i < count; i++)
        PUSH(table->owners, store->owner);
    store->nr_objects += count;
    return object_value((Object){class->id, (uint32_t)(table->owners.count - count)});
}

Value store_add(Store *store, const Class *class)
{
    return store_add_many(store, class, 1);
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

static const Attribute *find_attribute(const Store *store, const Class *class, const char *name)
{
    const Class *base = class;
    while (base && base->id >= store->spec->model->classes.count)
        base = base->base;
    const Attribute *attribute = base ? class_attribute(base, name) : NULL;
    return remember(store, class, name, attribute || base == class ? attribute : class_attribute(class, name));
}

const Attribute *store_attribute(const Store *store, const Class *class, const char *name)
{
    const Attribute *attribute = looked_up(store, class, name);
    return attribute ? attribute : find_attribute(store, class, name);
}

Value get(const Store *store, Value object, const char *attribute)
{
    const Attribute *found =
        object.kind == VALUE_OBJECT ? store_attribute(store, store_class_of(store, object), attribute) : NULL;
    return found ? store_get(store, object, found) : UNDEFINED;
}

void put(Store *store, Value object, const char *attribute, Value value)
{
    const Attribute *found = store_attribute(store, store_class_of(store, object), attribute);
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
