/* The values that a profile holds and that expressions compute. */
#ifndef ENGINE_PROFILE_VALUE_H
#define ENGINE_PROFILE_VALUE_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/memory.h"

typedef struct {
    uint32_t class_id;
    uint32_t row;
} Object;

typedef enum { VALUE_UNDEFINED, VALUE_BOOL, VALUE_INT, VALUE_FLOAT, VALUE_STRING, VALUE_OBJECT, VALUE_SET } ValueKind;

typedef struct Set Set;

typedef struct {
    ValueKind kind;
    union {
        const char *reason; /* of an undefined value: what was not measured, or NULL */
        int64_t integer;    /* also a bool */
        double real;        /* always finite */
        const char *string; /* interned; also the member of an enumeration */
        Object object;
        const Set *set;
        uint64_t bits;
    };
} Value;

/* Elements keep their order, so that the same input gives the same output. */
struct Set {
    size_t count;
    const Value *items; /* NULL for a run of rows that begins at first */
    Object first;
    bool is_stored; /* lives as long as the profile, so an index may refer to it */
};

static const Value UNDEFINED = {.kind = VALUE_UNDEFINED};

static inline Value undefined_because(const char *reason)
{
    return (Value){.kind = VALUE_UNDEFINED, .reason = reason};
}

static inline Value bool_value(bool truth)
{
    return (Value){.kind = VALUE_BOOL, .integer = truth};
}

static inline Value int_value(int64_t integer)
{
    return (Value){.kind = VALUE_INT, .integer = integer};
}

static inline Value string_value(const char *interned)
{
    return (Value){.kind = interned ? VALUE_STRING : VALUE_UNDEFINED, .string = interned};
}

static inline Value object_value(Object object)
{
    return (Value){.kind = VALUE_OBJECT, .object = object};
}

static inline bool is_defined(Value value)
{
    return value.kind != VALUE_UNDEFINED;
}

static inline bool is_true(Value value)
{
    return value.kind == VALUE_BOOL && value.integer;
}

static inline bool is_number(Value value)
{
    return value.kind == VALUE_INT || value.kind == VALUE_FLOAT;
}

static inline double number_or(Value value, double fallback)
{
    return value.kind == VALUE_INT ? (double)value.integer : value.kind == VALUE_FLOAT ? value.real : fallback;
}

static inline const char *string_or(Value value, const char *fallback)
{
    return value.kind == VALUE_STRING ? value.string : fallback;
}

/* Anything but a set counts as empty. */
static inline size_t set_count(Value set)
{
    return set.kind == VALUE_SET ? set.set->count : 0;
}

static inline Value set_item(Value set, size_t i)
{
    const Set *items = set.set;
    return items->items ? items->items[i]
                        : object_value((Object){items->first.class_id, items->first.row + (uint32_t)i});
}

/* Undefined for an infinity or a NaN. */
static inline Value float_value(double real)
{
    return isfinite(real) ? (Value){.kind = VALUE_FLOAT, .real = real} : UNDEFINED;
}

bool values_equal(Value a, Value b);
/* Equal values have equal hashes. */
uint64_t value_hash(Value value);
/* Copies the items, each value once. */
Value set_value(Arena *arena, const Value *items, size_t count, bool is_stored);
/* The same for items that are known to differ. */
Value set_of_distinct(Arena *arena, const Value *items, size_t count, bool is_stored);
/* A stored set of so many neighbouring objects. */
Value set_of_rows(Arena *arena, Object first, size_t count);
bool set_has(Value set, Value element);

#endif
