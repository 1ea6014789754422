/* All that visits the elements of sets: filters, quantifiers and aggregates. */
#include <math.h>

#include "engine/eval/plan.h"
#include "engine/eval/statistics.h"

enum { MOST_TRACED_TERMS = 8 };

typedef struct {
    Evaluator *evaluator;
    const Expr *expr;
    Activation *frame;
    Trace *trace;
    bool is_done;
    bool met_undefined;
    Value undefined;
    size_t nr_terms;
    ValueList collected;
    SampleList samples, ordinates; /* the latter of a fit, one for each sample */
    Value best, best_element;      /* also the running total of integers */
} Traversal;

static Slot *slot_of(const Traversal *visit, const Variable *binder)
{
    return &visit->frame->slots[binder->slot];
}

static double weight_of(Evaluator *evaluator, Value element)
{
    if (!evaluator->weight)
        evaluator->weight = class_attribute(store_model_class(evaluator->store, CLASS_SmInstanceSums), "weight");
    return element.kind == VALUE_OBJECT ? number_or(store_get(evaluator->store, element, evaluator->weight), 1) : 1;
}

static void note_undefined(Traversal *visit, Value value, bool ends_visit)
{
    visit->undefined = visit->met_undefined ? first_undefined(visit->undefined, value) : value;
    visit->met_undefined = true;
    visit->is_done |= ends_visit;
}

static void aggregate_term(Traversal *visit, Value term, Value element, double weight)
{
    const Builtin builtin = visit->expr->builtin;
    const bool is_least = builtin == BUILTIN_MIN || builtin == BUILTIN_ARGMIN;
    if (is_least || builtin == BUILTIN_MAX || builtin == BUILTIN_ARGMAX) {
        if (!is_defined(visit->best) || is_true(evaluate_operator(visit->evaluator, is_least ? OP_LESS : OP_GREATER,
                                                                  visit->expr->span, term, visit->best))) {
            visit->best = term;
            visit->best_element = element;
        }
    } else if (builtin == BUILTIN_SUM && visit->expr->type.kind == TYPE_INT && weight == 1) {
        visit->best = evaluate_operator(visit->evaluator, OP_ADD, visit->expr->span,
                                        is_defined(visit->best) ? visit->best : int_value(0), term);
    } else {
        PUSH(visit->samples, (Sample){number_or(term, 0), weight});
        if (builtin == BUILTIN_TOP)
            PUSH(visit->collected, element);
    }
}

static void take_term(Traversal *visit, Value term, Value element, double weight)
{
    const ExprKind kind = visit->expr->kind;
    const bool is_quantifier = kind == EXPR_EXISTS || kind == EXPR_FORALL;
    if (visit->nr_terms++ < MOST_TRACED_TERMS && visit->trace && visit->expr->binders.count &&
        visit->expr->operands.count)
        PUSH(visit->trace->steps, (TraceStep){visit->trace->depth, LAST(visit->expr->operands), term,
                                              visit->expr->binders.items[0], element, .nr_terms = 0});
    if (!is_defined(term)) {
        note_undefined(visit, term, !is_quantifier);
    } else if (is_quantifier) {
        visit->is_done = is_true(term) == (kind == EXPR_EXISTS);
        visit->best = visit->is_done ? term : UNDEFINED;
    } else if (kind == EXPR_COLLECT) {
        PUSH(visit->collected, term);
    } else {
        aggregate_term(visit, term, element, weight);
    }
}

static bool fits_line(const Expr *expr)
{
    return expr->kind == EXPR_AGGREGATE && is_fit(expr->builtin);
}

static void take_ordinate(Traversal *visit, double weight)
{
    const Value ordinate = evaluate(visit->evaluator, visit->expr->operands.items[0], visit->frame);
    if (!is_defined(ordinate))
        note_undefined(visit, ordinate, true);
    PUSH(visit->ordinates, (Sample){number_or(ordinate, 0), weight});
}

static void visit_binder(Traversal *visit, size_t index, double weight);

static double weight_with(const Traversal *visit, double weight, Value element)
{
    return visit->expr->kind == EXPR_AGGREGATE ? weight * weight_of(visit->evaluator, element) : 1;
}

static void visit_element(Traversal *visit, size_t index, double weight, Value element)
{
    slot_of(visit, visit->expr->binders.items[index])->value = element;
    visit->evaluator->depth++;
    visit_binder(visit, index + 1, weight_with(visit, weight, element));
    visit->evaluator->depth--;
}

static bool visit_batch(Traversal *visit, Plan *plan, Node *filter, Node *term, Selected selected, double weight)
{
    const VariableList binders = visit->expr->binders;
    if (filter && !batch_evaluate(plan, filter, &selected))
        return false;
    size_t count = 0;
    for (size_t row = 0; row < selected.count; row++)
        if (!filter || is_true(node_value(filter, row)))
            selected.rows[count++] = (uint8_t)row;
    selected.count = count;
    if (term && !batch_evaluate(plan, term, &selected))
        return false;
    for (size_t i = 0; i < count && !visit->is_done; i++) {
        const Value own = plan->rows[selected.rows[i]],
                    element = binders.count == 1 ? own : slot_of(visit, binders.items[0])->value;
        take_term(visit, term ? node_value(term, selected.rows[i]) : element, element, weight_with(visit, weight, own));
    }
    return true;
}

/* Over the last binder's set. Gives how far it came: the plain evaluator takes over at a batch with an error. */
static size_t visit_in_batches(Traversal *visit, Value set, double weight)
{
    const Expr *expr = visit->expr, *term = expr->operands.count ? LAST(expr->operands) : NULL;
    /* A set among the terms might be the plan's own, which ends here. */
    if ((term && term->type.set_depth) || fits_line(expr))
        return 0;
    Plan plan = {.evaluator = visit->evaluator};
    const Bound *bound = plan_frame(&plan, visit->frame, LAST(expr->binders));
    Node *filter = expr->filter ? plan_expression(&plan, expr->filter, bound) : NULL,
         *planned = term ? plan_expression(&plan, term, bound) : NULL;
    Value *rows = arena_allocate(&plan.arena, BATCH_SIZE * sizeof *rows);
    size_t done = 0;
    while (done < set_count(set) && !visit->is_done && evaluator_charge(visit->evaluator, expr->span, 1)) {
        size_t count = 0;
        for (; count < BATCH_SIZE && done + count < set_count(set); count++)
            rows[count] = set_item(set, done + count);
        if (!evaluator_charge(visit->evaluator, expr->span, count) ||
            !visit_batch(visit, &plan, filter, planned, batch_begin(&plan, rows, count), weight))
            break;
        done += count;
    }
    plan_free(&plan);
    return done;
}

/* False if only a scan can tell: the filter's earlier terms may guard against an error in the probe. */
static bool visit_matches(Traversal *visit, size_t index, double weight, Value set)
{
    Evaluator *evaluator = visit->evaluator;
    const Variable *binder = visit->expr->binders.items[index];
    const Value probe = evaluate(evaluator, binder->probe, visit->frame);
    if (evaluator->error) {
        evaluator->error = NULL;
        return false;
    }
    for (Matches matches = find_matches(evaluator, set, binder->key, probe);
         matches.at < set_count(set) && !visit->is_done && evaluator_charge(evaluator, visit->expr->span, 1);
         next_match(&matches))
        visit_element(visit, index, weight, set_item(set, matches.at));
    return true;
}

static void visit_binder(Traversal *visit, size_t index, double weight)
{
    Evaluator *evaluator = visit->evaluator;
    const Expr *expr = visit->expr;
    if (index == expr->binders.count) {
        if (expr->filter && !is_true(evaluate(evaluator, expr->filter, visit->frame)))
            return;
        if (fits_line(expr))
            take_ordinate(visit, weight);
        const Value element = slot_of(visit, expr->binders.items[0])->value;
        take_term(visit, expr->operands.count ? evaluate(evaluator, LAST(expr->operands), visit->frame) : element,
                  element, weight);
        return;
    }
    const Variable *binder = expr->binders.items[index];
    const Value set = evaluate(evaluator, binder->set, visit->frame);
    if (!is_defined(set)) {
        note_undefined(visit, set, true);
        return;
    }
    if (binder->key && is_indexed(set) && visit_matches(visit, index, weight, set))
        return;
    const bool is_batched = evaluator->least_batch && set_count(set) >= evaluator->least_batch &&
                            index + 1 == expr->binders.count && !visit->trace;
    for (size_t i = is_batched ? visit_in_batches(visit, set, weight) : 0;
         i < set_count(set) && !visit->is_done && evaluator_charge(evaluator, expr->span, 1); i++)
        visit_element(visit, index, weight, set_item(set, i));
}

static void visit_elements(Traversal *visit, Value set)
{
    if (!is_defined(set))
        note_undefined(visit, set, true);
    for (size_t i = 0; i < set_count(set) && evaluator_charge(visit->evaluator, visit->expr->span, 1); i++)
        take_term(visit, set_item(set, i), set_item(set, i), weight_of(visit->evaluator, set_item(set, i)));
}

static Value whole_number(const Traversal *visit, double number)
{
    if (!(fabs(number) < 0x1p63))
        return evaluator_fail(visit->evaluator, visit->expr->span,
                              "this integer does not fit 64 bits; compute with floats");
    return int_value(llround(number));
}

typedef struct {
    double term;
    size_t position;
} RankedTerm;

static int by_falling_term(const void *a, const void *b)
{
    const RankedTerm *first = a, *second = b;
    return first->term != second->term ? ORDER(second->term, first->term) : ORDER(first->position, second->position);
}

/* With several binders an element may come more than once, and its largest term counts. */
static Value top_elements(const Traversal *visit, int64_t count)
{
    VECTOR(RankedTerm) order = {0};
    for (size_t i = 0; i < visit->samples.count; i++)
        PUSH(order, (RankedTerm){visit->samples.items[i].value, i});
    SORT(order, by_falling_term);
    ValueList sorted = {0};
    EACH (ranked, order)
        PUSH(sorted, visit->collected.items[ranked->position]);
    const Value distinct = make_set(visit->evaluator, visit->expr->span, sorted, visit->expr->binders.count == 1);
    for (sorted.count = 0; sorted.count < set_count(distinct) && (int64_t)sorted.count < count;)
        PUSH(sorted, set_item(distinct, sorted.count));
    const Value top = make_set(visit->evaluator, visit->expr->span, sorted, true);
    RELEASE(order);
    RELEASE(sorted);
    return top;
}

static Value aggregate_result(const Traversal *visit, Value leading)
{
    switch (visit->expr->builtin) {
    case BUILTIN_TOP:
        return is_defined(leading) ? top_elements(visit, leading.integer) : leading;
    case BUILTIN_SLOPE:
        return float_value(samples_fit(visit->samples, visit->ordinates).slope);
    case BUILTIN_INTERCEPT:
        return float_value(samples_fit(visit->samples, visit->ordinates).intercept);
    case BUILTIN_CORRELATION:
        return float_value(samples_fit(visit->samples, visit->ordinates).correlation);
    case BUILTIN_SUM:
        if (visit->expr->type.kind != TYPE_INT)
            return float_value(samples_sum(visit->samples));
        return evaluate_operator(visit->evaluator, OP_ADD, visit->expr->span,
                                 is_defined(visit->best) ? visit->best : int_value(0),
                                 whole_number(visit, samples_sum(visit->samples)));
    case BUILTIN_COUNT:
        return whole_number(visit, samples_weight(visit->samples));
    case BUILTIN_AVG:
        return float_value(samples_mean(visit->samples));
    case BUILTIN_STDEV:
        return float_value(samples_deviation(visit->samples));
    case BUILTIN_MEDIAN:
    case BUILTIN_PERCENTILE:
        return is_defined(leading) ? float_value(samples_percentile(visit->samples, number_or(leading, 0))) : leading;
    case BUILTIN_ARGMIN:
    case BUILTIN_ARGMAX:
        return visit->best_element;
    default:
        return visit->best;
    }
}

static Value result_of(const Traversal *visit, Value leading)
{
    const Expr *expr = visit->expr;
    const bool is_quantifier = expr->kind == EXPR_EXISTS || expr->kind == EXPR_FORALL;
    if (is_quantifier && is_defined(visit->best))
        return visit->best;
    if (visit->met_undefined)
        return visit->undefined;
    if (is_quantifier)
        return bool_value(expr->kind == EXPR_FORALL);
    if (expr->kind == EXPR_COLLECT)
        return make_set(visit->evaluator, expr->span, visit->collected, expr->operands.count == 0);
    return aggregate_result(visit, leading);
}

/* The visit has stopped at the elements that settle the quantifier, so their variables still hold them. */
static void trace_decisive_elements(Traversal *visit, size_t own_step)
{
    Trace *trace = visit->trace;
    trace->steps.count = own_step + 1;
    EACH (binder, visit->expr->binders)
        PUSH(trace->steps, (TraceStep){trace->depth, visit->expr, visit->best, *binder, slot_of(visit, *binder)->value,
                                       .is_decisive = true});
    evaluate(visit->evaluator, visit->expr->operands.items[0], visit->frame);
}

Value evaluate_visit(Evaluator *evaluator, const Expr *expr, Activation *frame)
{
    Traversal visit = {evaluator, expr, frame, .trace = evaluator->trace};
    const size_t own_step = visit.trace ? visit.trace->steps.count - 1 : 0;
    const bool leads = expr->kind == EXPR_AGGREGATE && has_leading_argument(expr->builtin);
    const Value leading = leads ? evaluate(evaluator, expr->operands.items[0], frame) : int_value(50);
    if (leads && expr->builtin == BUILTIN_PERCENTILE && (number_or(leading, 0) < 0 || number_or(leading, 0) > 100))
        return evaluator_fail(evaluator, expr->operands.items[0]->span,
                              "a percentile lies between 0 and 100, but this is %g", number_or(leading, 0));
    if (expr->binders.count) {
        evaluator->trace = NULL;
        visit_binder(&visit, 0, 1);
        evaluator->trace = visit.trace;
    } else {
        visit_elements(&visit, evaluate(evaluator, expr->operands.items[0], frame));
    }
    if (visit.trace && (expr->kind == EXPR_EXISTS || expr->kind == EXPR_FORALL) && is_defined(visit.best))
        trace_decisive_elements(&visit, own_step);
    else if (visit.trace && expr->binders.count && expr->operands.count)
        visit.trace->steps.items[own_step].nr_terms = visit.nr_terms;
    const Value result = result_of(&visit, leading);
    RELEASE(visit.collected);
    RELEASE(visit.samples);
    RELEASE(visit.ordinates);
    return result;
}
