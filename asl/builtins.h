/* The built-in functions and aggregates: one table for the checker, the evaluator and editors. */
#ifndef ASL_BUILTINS_H
#define ASL_BUILTINS_H

/*
 * X(ID, name, parameters, result, aggregate, usage), where parameters is NULL for what is only an aggregate.
 * Parameters: n number, s string, S set, a anything; a final + repeats the last one.
 * Results:    b bool, i int, f float, s string, ? undefined, e an element of the set, E a set of those,
 *             j the type that joins all arguments, u a float in the unit of the aggregated value.
 */
/* clang-format off */
#define BUILTINS(X) \
    X(SUM, "SUM", "S", 'j', true, "SUM(f WHERE x IN set AND filter)") \
    X(MIN, "MIN", "nn+", 'j', true, "MIN(f WHERE x IN set AND filter), or MIN(a, b, ...)") \
    X(MAX, "MAX", "nn+", 'j', true, "MAX(f WHERE x IN set AND filter), or MAX(a, b, ...)") \
    X(AVG, "AVG", "S", 'u', true, "AVG(f WHERE x IN set AND filter)") \
    X(STDEV, "STDEV", "S", 'u', true, "STDEV(f WHERE x IN set AND filter)") \
    X(MEDIAN, "MEDIAN", "S", 'u', true, "MEDIAN(f WHERE x IN set AND filter)") \
    X(PERCENTILE, "PERCENTILE", NULL, 'u', true, "PERCENTILE(90, f WHERE x IN set)") \
    X(ARGMIN, "ARGMIN", NULL, 'e', true, "ARGMIN(f WHERE x IN set)") \
    X(ARGMAX, "ARGMAX", NULL, 'e', true, "ARGMAX(f WHERE x IN set)") \
    X(TOP, "TOP", NULL, 'E', true, "TOP(3, f WHERE x IN set)") \
    X(SLOPE, "SLOPE", NULL, 'f', true, "SLOPE(y, x WHERE point IN set)") \
    X(INTERCEPT, "INTERCEPT", NULL, 'f', true, "INTERCEPT(y, x WHERE point IN set)") \
    X(CORRELATION, "CORRELATION", NULL, 'f', true, "CORRELATION(y, x WHERE point IN set)") \
    X(COUNT, "COUNT", "S", 'i', true, "COUNT(set), or COUNT(x WHERE x IN set AND filter)") \
    X(UNIQUE, "UNIQUE", "S", 'e', false, "UNIQUE(set)") \
    X(UNION, "union", "SS+", 'j', false, "union(set, other, ...)") \
    X(INTERSECTION, "intersection", "SS+", 'j', false, "intersection(set, other, ...)") \
    X(DIFFERENCE, "difference", "SS", 'j', false, "difference(set, other)") \
    X(MEMBER, "member", "aS", 'b', false, "member(element, set)") \
    X(SUBSET, "subset", "SS", 'b', false, "subset(part, whole)") \
    X(DEFINED, "defined", "a", 'b', false, "defined(value)") \
    X(COALESCE, "coalesce", "aa+", 'j', false, "coalesce(value, fallback, ...)") \
    X(MISSING, "missing", "s", '?', false, "missing(reason)") \
    X(ABS, "abs", "n", 'j', false, "abs(x)") \
    X(FLOOR, "floor", "n", 'i', false, "floor(x)") \
    X(CEIL, "ceil", "n", 'i', false, "ceil(x)") \
    X(ROUND, "round", "n", 'i', false, "round(x)") \
    X(MOD, "mod", "nn", 'j', false, "mod(dividend, divisor)") \
    X(SQRT, "sqrt", "n", 'f', false, "sqrt(x)") \
    X(POW, "pow", "nn", 'f', false, "pow(base, exponent)") \
    X(EXP, "exp", "n", 'f', false, "exp(x)") \
    X(LOG, "log", "n", 'f', false, "log(x)") \
    X(LOG2, "log2", "n", 'f', false, "log2(x)") \
    X(LOG10, "log10", "n", 'f', false, "log10(x)") \
    X(NEAR, "near", "nn", 'b', false, "near(a, b)") \
    X(LENGTH, "length", "s", 'i', false, "length(text)") \
    X(CONTAINS, "contains", "ss", 'b', false, "contains(text, part)") \
    X(STARTS_WITH, "starts_with", "ss", 'b', false, "starts_with(text, prefix)") \
    X(ENDS_WITH, "ends_with", "ss", 'b', false, "ends_with(text, suffix)") \
    X(MATCHES, "matches", "ss", 'b', false, "matches(text, glob)") \
    X(LOWER, "lower", "s", 's', false, "lower(text)") \
    X(UPPER, "upper", "s", 's', false, "upper(text)") \
    X(BASENAME, "basename", "s", 's', false, "basename(path)")
/* clang-format on */

#include <stdbool.h>

typedef enum {
#define X(id, ...) BUILTIN_##id,
    BUILTINS(X)
#undef X
        NR_BUILTINS
} Builtin;

typedef struct {
    const char *name;
    const char *parameters;
    char result;
    bool aggregate;
    const char *usage;
} BuiltinSignature;

extern const BuiltinSignature builtin_signatures[NR_BUILTINS];

/* NR_BUILTINS if there is none of that name, in any letter case. */
Builtin builtin_named(const char *name);

/* Its first argument is evaluated once, before the visit. */
static inline bool has_leading_argument(Builtin builtin)
{
    return builtin == BUILTIN_PERCENTILE || builtin == BUILTIN_TOP;
}

/* It has two terms for each element. */
static inline bool is_fit(Builtin builtin)
{
    return builtin == BUILTIN_SLOPE || builtin == BUILTIN_INTERCEPT || builtin == BUILTIN_CORRELATION;
}

#endif
