#include "engine/eval/screening.h"

#include "engine/eval/plan.h"

typedef struct {
    Node *condition, *severity; /* the first is NULL after an error, and the second for a note */
    uint64_t steps;
    double example; /* the severity of the last value that was kept only to stand for the small ones */
} Planned;

static Planned plan_screening(Plan *plan, const Screening *screening)
{
    const Property *property = screening->property;
    Node **arguments = arena_allocate(&plan->arena, property->parameters.count * sizeof(Node *));
    for (size_t i = 0; i < property->parameters.count; i++)
        arguments[i] = i == screening->varying ? plan_row(plan) : plan_constant(plan, screening->arguments[i]);
    const Bound *bound = plan_property(plan, property, arguments);
    return (Planned){plan_expression(plan, property->fields[FIELD_CONDITION], bound),
                     property->is_note ? NULL : plan_expression(plan, property->fields[FIELD_SEVERITY], bound), 0, 0};
}

static bool screen_batch(Plan *plan, Screening *screening, Planned *planned, const Selected *all, double least_severity)
{
    Selected holding = {0};
    if (!batch_evaluate(plan, planned->condition, all))
        return false;
    for (size_t row = 0; row < all->count; row++) {
        const Value condition = node_value(planned->condition, row);
        if (is_true(condition))
            holding.rows[holding.count++] = (uint8_t)row;
        else if (!is_defined(condition) && !screening->missing)
            screening->missing = condition.reason;
    }
    if (planned->severity && !batch_evaluate(plan, planned->severity, &holding))
        return false;
    for (size_t i = 0; i < holding.count; i++) {
        /* One that is undefined or negative is kept for its warning. */
        const double severity = planned->severity ? number_or(node_value(planned->severity, holding.rows[i]), -1) : -1;
        const bool is_small = severity >= 0 && severity < least_severity;
        if (is_small && severity <= 2 * planned->example) {
            screening->has_held = true;
            tally_add(&screening->unkept, severity);
            continue;
        }
        planned->example = is_small ? severity : planned->example;
        PUSH(screening->kept, plan->rows[holding.rows[i]]);
    }
    return true;
}

void screen(Evaluator *evaluator, Screening *screenings, size_t count, ValueList values, double least_severity)
{
    Plan plan = {.evaluator = evaluator};
    Planned *planned = arena_allocate(&plan.arena, count * sizeof *planned);
    for (size_t i = 0; i < count; i++)
        planned[i] = plan_screening(&plan, &screenings[i]);
    for (size_t first = 0; first < values.count; first += BATCH_SIZE) {
        const Selected all = batch_begin(&plan, values.items + first,
                                         values.count - first < BATCH_SIZE ? values.count - first : BATCH_SIZE);
        for (size_t i = 0; i < count; i++) {
            evaluator->steps = planned[i].steps;
            if (planned[i].condition && !screen_batch(&plan, &screenings[i], &planned[i], &all, least_severity))
                planned[i].condition = NULL;
            planned[i].steps = evaluator->steps;
            for (size_t row = 0; !planned[i].condition && row < all.count; row++)
                PUSH(screenings[i].kept, values.items[first + row]);
        }
        evaluator_reset(evaluator);
    }
    plan_free(&plan);
}
