/* The profile in memory: a table for each class of the model, a column for each attribute, a row for each object. */
#ifndef ENGINE_PROFILE_STORE_H
#define ENGINE_PROFILE_STORE_H

#include "asl/spec.h"
#include "engine/model/model.h"
#include "engine/profile/value.h"

typedef VECTOR(Value) ValueList;

/* A column grows only as far as its last value, so an attribute that was never measured costs nothing. */
typedef struct {
    VECTOR(uint64_t) cells;
    bool has_value;
} Column;

typedef struct {
    VECTOR(Column) columns;       /* by attribute id */
    VECTOR(uint32_t) owners;      /* by row: the experiment's number, from 1, or 0 for what experiments share */
    StringList ids;               /* by row, as far as the last that the file gave one */
    const Attribute **attributes; /* by the model's id; NULL until the table has a row */
} Table;

typedef struct {
    Object region;
    const char *fingerprint;
} UnlistedRegion;

typedef struct {
    const Spec *spec;
    Arena arena;
    VECTOR(Table) tables; /* by class id */
    size_t nr_objects;
    ValueList experiments;
    uint32_t owner;                          /* of the objects that are being added */
    const Class *model_classes[NR_CLASSES];  /* found by name when the first object is added */
    Map regions;                             /* by fingerprint */
    VECTOR(UnlistedRegion) unlisted_regions; /* those of one file, until that map is needed */
    size_t file_of_unlisted;
    Map paths;   /* of a recording, by region and parent */
    Map matches; /* of patterns, by definition and arguments */
    size_t nr_matches;
} Store;

/* As a double this is a NaN, as a pointer it is outside any address space, and no count comes near it. */
static const uint64_t ABSENT_CELL = 0xfff8ab5e9700ab5eU;

static inline const Column *store_column(const Store *store, uint32_t class_id, const Attribute *attribute)
{
    static const Column empty;
    const Table *table = class_id < store->tables.count ? &store->tables.items[class_id] : NULL;
    return table && attribute->id < table->columns.count ? &table->columns.items[attribute->id] : &empty;
}

static inline uint64_t column_cell(const Column *column, uint32_t row)
{
    return row < column->cells.count ? column->cells.items[row] : ABSENT_CELL;
}

static inline ValueKind kind_of_attribute(const Attribute *attribute)
{
    static const ValueKind kinds[] = {
        [TYPE_BOOL] = VALUE_BOOL,     [TYPE_INT] = VALUE_INT,     [TYPE_FLOAT] = VALUE_FLOAT,
        [TYPE_STRING] = VALUE_STRING, [TYPE_ENUM] = VALUE_STRING, [TYPE_OBJECT] = VALUE_OBJECT,
    };
    return attribute->type.set_depth ? VALUE_SET : kinds[attribute->type.kind];
}

static inline Value store_get(const Store *store, Value object, const Attribute *attribute)
{
    const uint64_t cell = column_cell(store_column(store, object.object.class_id, attribute), object.object.row);
    return cell == ABSENT_CELL ? UNDEFINED : (Value){.kind = kind_of_attribute(attribute), .bits = cell};
}

void store_free(Store *store);

const Class *store_model_class(const Store *store, ClassId id);
static inline const Class *store_class_of(const Store *store, Value object)
{
    return store->spec->classes.items[object.object.class_id];
}
/* False for anything but an object of that class of the model, or of a subclass. */
bool store_is(const Store *store, Value value, ClassId model_class);

Value store_add(Store *store, ClassId model_class);
/* Gives the first of them. */
Value store_add_many(Store *store, const Class *class, size_t count);
/* For filling so many objects' cells at once, with defined values. They are absent until then. */
uint64_t *store_cells(Store *store, Value first, size_t count, const Attribute *attribute);
void store_set(Store *store, Value object, const Attribute *attribute, Value value);
/* Whether any object of exactly this class has a value for the attribute. */
bool store_is_recorded(const Store *store, const Class *class, const Attribute *attribute);
/* The objects of a class and its subclasses that belong to the experiment or are shared; with UNDEFINED, all. */
void store_list(const Store *store, const Class *class, Value experiment, ValueList *objects);
/* The id that the file gave the object, or NULL. */
const char *store_id(const Store *store, Value object);
void store_set_id(Store *store, Value object, const char *id);
/* One flag for each object of a class and its subclasses, by class id and row, all false. */
bool **store_flags(const Store *store, const Class *class, Arena *arena);
/* The model's own attribute, even where a user's subclass hides it behind another of that name; or NULL. */
const Attribute *store_attribute(const Store *store, const Class *class, AttributeId id);

/* By id, for code that knows the model. Reading from what is not an object gives undefined. */
Value get(const Store *store, Value object, AttributeId attribute);
void put(Store *store, Value object, AttributeId attribute, Value value);
void put_string(Store *store, Value object, AttributeId attribute, const char *string); /* NULL leaves it undefined */
void put_set(Store *store, Value object, AttributeId attribute, ValueList items);
void put_sentences(Store *store, Value object, AttributeId attribute, StringList sentences); /* unless there are none */
Value store_named_value(Store *store, const char *name, const char *text, double number);    /* NAN for no number */
/* As in "n=100, solver=cg", sorted; empty for a run without any. */
const char *store_parameters(const Store *store, Value experiment);
/* The experiment's summary of the region, by a scan. */
Value store_summary(const Store *store, Value region, Value experiment);

#endif
