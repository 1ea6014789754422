/* The built-in functions that are not aggregates. */
#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "base/files.h"
#include "engine/eval/describe.h"
#include "engine/eval/evaluator.h"

static Value evaluate_coalesce(Evaluator *evaluator, const Expr *expr, Activation *frame)
{
    Value value = UNDEFINED;
    for (size_t i = 0; i < expr->operands.count && !is_defined(value); i++) {
        const Value next = evaluate(evaluator, expr->operands.items[i], frame);
        value = is_defined(next) ? next : first_undefined(next, value);
    }
    return convert(evaluator->store, value, expr->type);
}

/* A guarded argument whose condition does not hold takes no part. */
static Value evaluate_extreme(Evaluator *evaluator, const Expr *expr, Activation *frame)
{
    Value best = UNDEFINED;
    EACH (operand, expr->operands) {
        const Value value = evaluate(evaluator, *operand, frame);
        if ((*operand)->kind == EXPR_GUARD && !is_true(frame->property->slots[(*operand)->definition->slot].value))
            continue;
        if (!is_defined(value))
            return value;
        const Operator better = expr->builtin == BUILTIN_MIN ? OP_LESS : OP_GREATER;
        if (!is_defined(best) || is_true(evaluate_operator(evaluator, better, expr->span, value, best)))
            best = value;
    }
    return convert(evaluator->store, best, expr->type);
}

/* The elements of one set that are, or are not, in the other. */
static void select_elements(Value set, Value other, bool wanted, ValueList *selected)
{
    Map hashes = {0};
    for (size_t i = 0; i < set_count(other); i++)
        map_put(&hashes, value_hash(set_item(other, i)), 0, (void *)(i + 1)); // NOLINT(performance-no-int-to-ptr)
    for (size_t i = 0; i < set_count(set); i++) {
        const Value element = set_item(set, i);
        const size_t likely = (size_t)map_get(&hashes, value_hash(element), 0);
        if ((likely && (values_equal(set_item(other, likely - 1), element) || set_has(other, element))) == wanted)
            PUSH(*selected, element);
    }
    map_free(&hashes);
}

static Value combine_sets(Evaluator *evaluator, const Expr *expr, Value first, Value second)
{
    if (!evaluator_charge(evaluator, expr->span, set_count(first) + set_count(second)))
        return UNDEFINED;
    ValueList items = {0};
    select_elements(first, expr->builtin == BUILTIN_UNION ? UNDEFINED : second, expr->builtin == BUILTIN_INTERSECTION,
                    &items);
    if (expr->builtin == BUILTIN_UNION)
        select_elements(second, first, false, &items);
    const Value result =
        expr->builtin == BUILTIN_SUBSET ? bool_value(items.count == 0) : make_set(evaluator, expr->span, items, true);
    RELEASE(items);
    return result;
}

static Value unique(Evaluator *evaluator, const Expr *expr, Value set)
{
    if (set_count(set) <= 1)
        return set_count(set) ? set_item(set, 0) : UNDEFINED;
    Text elements = {0};
    describe_value(&elements, evaluator->store, set, FORMAT_EXACT);
    evaluator_fail(evaluator, expr->span, "UNIQUE needs one element, but this set has %zu: %s", set_count(set),
                   text_string(&elements));
    text_free(&elements);
    return UNDEFINED;
}

static Value rounded(Evaluator *evaluator, const Expr *expr, Value value)
{
    if (value.kind == VALUE_INT)
        return value;
    const double whole = (expr->builtin == BUILTIN_FLOOR  ? floor
                          : expr->builtin == BUILTIN_CEIL ? ceil
                                                          : round)(value.real);
    return fabs(whole) < 0x1p63 ? int_value((int64_t)whole)
                                : evaluator_fail(evaluator, expr->span, "%g does not fit an integer", whole);
}

/* The result has the divisor's sign. */
static Value modulo(Value dividend, Value divisor)
{
    const double a = number_or(dividend, 0), b = number_or(divisor, 0);
    if (b == 0)
        return UNDEFINED;
    if (dividend.kind != VALUE_INT || divisor.kind != VALUE_INT)
        return float_value(a - b * floor(a / b));
    const int64_t rest = divisor.integer == -1 ? 0 : dividend.integer % divisor.integer;
    return int_value(rest != 0 && (rest < 0) != (b < 0) ? rest + divisor.integer : rest);
}

static Value change_case(Evaluator *evaluator, const Expr *expr, const char *string)
{
    Text text = {0};
    for (; *string; string++) {
        const char lower = ascii_lower(*string);
        const bool raises = expr->builtin == BUILTIN_UPPER && lower >= 'a' && lower <= 'z';
        text_add_char(&text, (char)(raises ? lower - ('a' - 'A') : lower));
    }
    return make_string(evaluator, expr->span, &text);
}

/* After a star, each place in the text may be tried against the rest of the pattern. */
static uint64_t steps_to_match(size_t length, size_t pattern_length)
{
    enum { COMPARISONS_PER_STEP = 64 };
    return (uint64_t)length * pattern_length / COMPARISONS_PER_STEP;
}

static Value string_function(Evaluator *evaluator, const Expr *expr, const char *string, const char *other)
{
    const size_t length = strlen(string), other_length = strlen(other);
    switch (expr->builtin) {
    case BUILTIN_MISSING:
        return undefined_because(string);
    case BUILTIN_LENGTH:
        return int_value((int64_t)utf8_count(string, length));
    case BUILTIN_CONTAINS:
        return bool_value(strstr(string, other) != NULL);
    case BUILTIN_STARTS_WITH:
        return bool_value(starts_with(string, other));
    case BUILTIN_ENDS_WITH:
        return bool_value(length >= other_length && strcmp(string + length - other_length, other) == 0);
    case BUILTIN_MATCHES:
        return evaluator_charge(evaluator, expr->span, steps_to_match(length, other_length))
                   ? bool_value(fnmatch(other, string, 0) == 0)
                   : UNDEFINED;
    case BUILTIN_BASENAME:
        return string_value(intern(evaluator->store->spec->interner, path_basename(string)));
    default:
        return change_case(evaluator, expr, string);
    }
}

Value apply_builtin(Evaluator *evaluator, const Expr *expr, Value first, Value second)
{
    const double x = number_or(first, 0), y = number_or(second, 0);
    switch (expr->builtin) {
    case BUILTIN_UNIQUE:
        return unique(evaluator, expr, first);
    case BUILTIN_UNION:
    case BUILTIN_INTERSECTION:
    case BUILTIN_DIFFERENCE:
    case BUILTIN_SUBSET:
        return combine_sets(evaluator, expr, first, second);
    case BUILTIN_MEMBER:
        return evaluator_charge(evaluator, expr->span, set_count(second)) ? bool_value(set_has(second, first))
                                                                          : UNDEFINED;
    case BUILTIN_ABS:
        return x < 0 ? evaluate_operator(evaluator, OP_SUBTRACT, expr->span, int_value(0), first) : first;
    case BUILTIN_FLOOR:
    case BUILTIN_CEIL:
    case BUILTIN_ROUND:
        return rounded(evaluator, expr, first);
    case BUILTIN_MOD:
        return modulo(first, second);
    case BUILTIN_SQRT:
        return float_value(sqrt(x));
    case BUILTIN_POW:
        return float_value(pow(x, y));
    case BUILTIN_EXP:
        return float_value(exp(x));
    case BUILTIN_LOG:
        return float_value(log(x));
    case BUILTIN_LOG2:
        return float_value(log2(x));
    case BUILTIN_LOG10:
        return float_value(log10(x));
    case BUILTIN_NEAR:
        return bool_value(fabs(x - y) <= 1e-3 * fmax(fabs(x), fabs(y)) + 1e-12);
    default:
        return string_function(evaluator, expr, string_or(first, ""), string_or(second, ""));
    }
}

Value evaluate_builtin(Evaluator *evaluator, const Expr *expr, Activation *frame)
{
    if (expr->builtin == BUILTIN_COALESCE)
        return evaluate_coalesce(evaluator, expr, frame);
    if (expr->builtin == BUILTIN_MIN || expr->builtin == BUILTIN_MAX)
        return evaluate_extreme(evaluator, expr, frame);
    Value value = evaluate(evaluator, expr->operands.items[0], frame);
    if (expr->builtin == BUILTIN_DEFINED)
        return bool_value(is_defined(value));
    if (expr->operands.count == 1)
        return is_defined(value) ? apply_builtin(evaluator, expr, value, UNDEFINED) : value;
    for (size_t i = 1; i < expr->operands.count; i++) {
        const Value next = evaluate(evaluator, expr->operands.items[i], frame);
        value = is_defined(value) && is_defined(next) ? apply_builtin(evaluator, expr, value, next)
                                                      : first_undefined(value, next);
    }
    return value;
}
