/* The profile in memory: a table for each class of the model, a column for each attribute, a row for each object. */
#ifndef ENGINE_PROFILE_STORE_H
#define ENGINE_PROFILE_STORE_H

#include "asl/spec.h"
#include "engine/profile/value.h"

typedef VECTOR(Value) ValueList;

/* A column grows only as far as its last value, so an attribute that was never measured costs nothing. */
typedef struct {
    VECTOR(uint64_t) cells;
    bool has_value;
} Column;

typedef struct {
    VECTOR(Column) columns;  /* by attribute id */
    VECTOR(uint32_t) owners; /* by row: the experiment's number, from 1, or 0 for what experiments share */
} Table;

typedef struct {
    const Spec *spec;
    Arena arena;
    VECTOR(Table) tables; /* by class id */
    size_t nr_objects;
    ValueList experiments;
    uint32_t owner; /* of the objects that are being added */
    Map ids;        /* what the file called an object */
    Map regions;    /* by fingerprint */
    Map paths;      /* of a recording, by region and parent */
} Store;

void store_free(Store *store);

const Class *store_model_class(const Store *store, const char *name);
const Class *store_class_of(const Store *store, Value object);
/* False for anything but an object of that class of the model, or of a subclass. */
bool store_is(const Store *store, Value value, const char *model_class);

Value store_add(Store *store, const Class *class);
void store_set(Store *store, Value object, const Attribute *attribute, Value value);
Value store_get(const Store *store, Value object, const Attribute *attribute);
/* Whether any object of exactly this class has a value for the attribute. */
bool store_is_recorded(const Store *store, const Class *class, const Attribute *attribute);
/* The objects of a class and its subclasses that belong to the experiment or are shared; with UNDEFINED, all. */
void store_list(const Store *store, const Class *class, Value experiment, ValueList *objects);
/* The id that the file gave the object, or NULL. */
const char *store_id(const Store *store, Value object);

/* By name, for code that knows the model. Reading from what is not an object gives undefined. */
Value get(const Store *store, Value object, const char *attribute);
void put(Store *store, Value object, const char *attribute, Value value);
void put_string(Store *store, Value object, const char *attribute, const char *string); /* NULL leaves it undefined */
void put_set(Store *store, Value object, const char *attribute, ValueList items);
/* The experiment's summary of the region, by a scan. */
Value store_summary(const Store *store, Value region, Value experiment);

#endif
