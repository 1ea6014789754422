/* The built-in functions and aggregates: one table for the checker, the evaluator and completion. */
#ifndef ASL_BUILTINS_H
#define ASL_BUILTINS_H

/*
 * X(ID, name, parameters, result, aggregate), where parameters is NULL for what is only an aggregate.
 * Parameters: n number, s string, S set, a anything; a final + repeats the last one.
 * Results:    b bool, i int, f float, s string, ? undefined, e an element of the set,
 *             j the type that joins all arguments, u a float in the unit of the aggregated value.
 */
#define BUILTINS(X)                                    \
    X(SUM, "SUM", "S", 'j', true)                      \
    X(MIN, "MIN", "nn+", 'j', true)                    \
    X(MAX, "MAX", "nn+", 'j', true)                    \
    X(AVG, "AVG", "S", 'u', true)                      \
    X(STDEV, "STDEV", "S", 'u', true)                  \
    X(MEDIAN, "MEDIAN", "S", 'u', true)                \
    X(PERCENTILE, "PERCENTILE", NULL, 'u', true)       \
    X(ARGMIN, "ARGMIN", NULL, 'e', true)               \
    X(ARGMAX, "ARGMAX", NULL, 'e', true)               \
    X(COUNT, "COUNT", "S", 'i', true)                  \
    X(UNIQUE, "UNIQUE", "S", 'e', false)               \
    X(UNION, "union", "SS+", 'j', false)               \
    X(INTERSECTION, "intersection", "SS+", 'j', false) \
    X(DIFFERENCE, "difference", "SS", 'j', false)      \
    X(MEMBER, "member", "aS", 'b', false)              \
    X(SUBSET, "subset", "SS", 'b', false)              \
    X(DEFINED, "defined", "a", 'b', false)             \
    X(COALESCE, "coalesce", "aa+", 'j', false)         \
    X(MISSING, "missing", "s", '?', false)             \
    X(ABS, "abs", "n", 'j', false)                     \
    X(FLOOR, "floor", "n", 'i', false)                 \
    X(CEIL, "ceil", "n", 'i', false)                   \
    X(ROUND, "round", "n", 'i', false)                 \
    X(MOD, "mod", "nn", 'j', false)                    \
    X(SQRT, "sqrt", "n", 'f', false)                   \
    X(POW, "pow", "nn", 'f', false)                    \
    X(EXP, "exp", "n", 'f', false)                     \
    X(LOG, "log", "n", 'f', false)                     \
    X(LOG2, "log2", "n", 'f', false)                   \
    X(LOG10, "log10", "n", 'f', false)                 \
    X(NEAR, "near", "nn", 'b', false)                  \
    X(LENGTH, "length", "s", 'i', false)               \
    X(CONTAINS, "contains", "ss", 'b', false)          \
    X(STARTS_WITH, "starts_with", "ss", 'b', false)    \
    X(ENDS_WITH, "ends_with", "ss", 'b', false)        \
    X(MATCHES, "matches", "ss", 'b', false)            \
    X(LOWER, "lower", "s", 's', false)                 \
    X(UPPER, "upper", "s", 's', false)                 \
    X(BASENAME, "basename", "s", 's', false)

#include <stdbool.h>

typedef enum {
#define X(id, name, parameters, result, aggregate) BUILTIN_##id,
    BUILTINS(X)
#undef X
        NR_BUILTINS
} Builtin;

typedef struct {
    const char *name;
    const char *parameters;
    char result;
    bool aggregate;
} BuiltinSignature;

extern const BuiltinSignature builtin_signatures[NR_BUILTINS];

/* NR_BUILTINS if there is none of that name, in any letter case. */
Builtin builtin_named(const char *name);

#endif
