/* Arithmetic and comparisons. */
#include <string.h>

#include "engine/eval/evaluator.h"

static Value integer_arithmetic(Evaluator *evaluator, Operator op, Span span, int64_t left, int64_t right)
{
    int64_t result = 0;
    const bool overflows = op == OP_ADD        ? __builtin_add_overflow(left, right, &result)
                           : op == OP_SUBTRACT ? __builtin_sub_overflow(left, right, &result)
                                               : __builtin_mul_overflow(left, right, &result);
    return overflows ? evaluator_fail(evaluator, span, "this integer does not fit 64 bits; compute with floats")
                     : int_value(result);
}

static Value arithmetic(Evaluator *evaluator, Operator op, Span span, Value left, Value right)
{
    if (left.kind == VALUE_STRING) {
        Text text = {0};
        text_add(&text, left.string);
        text_add(&text, right.string);
        return make_string(evaluator, span, &text);
    }
    if (left.kind == VALUE_INT && right.kind == VALUE_INT && op != OP_DIVIDE)
        return integer_arithmetic(evaluator, op, span, left.integer, right.integer);
    const double a = number_or(left, 0), b = number_or(right, 0);
    if (op == OP_DIVIDE)
        return b == 0 ? UNDEFINED : float_value(a / b);
    return float_value(op == OP_ADD ? a + b : op == OP_SUBTRACT ? a - b : a * b);
}

static int order(Value left, Value right)
{
    if (left.kind == VALUE_STRING)
        return strcmp(left.string, right.string);
    if (left.kind == VALUE_INT && right.kind == VALUE_INT)
        return ORDER(left.integer, right.integer);
    return ORDER(number_or(left, 0), number_or(right, 0));
}

Value evaluate_operator(Evaluator *evaluator, Operator op, Span span, Value left, Value right)
{
    if (!is_defined(left) || !is_defined(right))
        return first_undefined(left, right);
    switch (op) {
    case OP_EQUAL:
    case OP_UNEQUAL:
        evaluator_charge(evaluator, span, set_count(left));
        return bool_value(values_equal(left, right) == (op == OP_EQUAL));
    case OP_LESS:
        return bool_value(order(left, right) < 0);
    case OP_AT_MOST:
        return bool_value(order(left, right) <= 0);
    case OP_GREATER:
        return bool_value(order(left, right) > 0);
    case OP_AT_LEAST:
        return bool_value(order(left, right) >= 0);
    default:
        return arithmetic(evaluator, op, span, left, right);
    }
}
