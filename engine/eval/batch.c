/* Runs a plan. A node computes only the rows asked of it, and each once: AND, OR and IF narrow the selection. */
#include <string.h>

#include "asl/limits.h"
#include "engine/eval/plan.h"

#define EACH_ROW(row, selected)                                       \
    for (size_t at_##row = 0, end_##row = (selected)->count, row = 0; \
         at_##row < end_##row && (row = (selected)->rows[at_##row], true); at_##row++)

/* A copy that the compiler can keep in registers, while a loop stores values. */
typedef struct {
    const Value *values;
    size_t row_mask;
} Operand;

static inline Operand operand_of(const Node *node, size_t index)
{
    return (Operand){node->operands.items[index]->values, node->operands.items[index]->row_mask};
}

static inline Value value_at(Operand operand, size_t row)
{
    return operand.values[row & operand.row_mask];
}

static void compute(Plan *plan, Node *node, const Selected *wanted);

Selected batch_begin(Plan *plan, const Value *rows, size_t count)
{
    Selected all = {.count = count};
    plan->batch++;
    plan->rows = rows;
    plan->nr_rows = count;
    for (size_t row = 0; row < count; row++)
        all.rows[row] = (uint8_t)row;
    return all;
}

static void select_if(Selected *selected, size_t row, bool is_wanted)
{
    selected->rows[selected->count] = (uint8_t)row;
    selected->count += is_wanted;
}

static void run_attribute(Evaluator *evaluator, Node *node, const Selected *rows)
{
    const Attribute *attribute = node->expr->attribute;
    const ValueKind kind = kind_of_attribute(attribute);
    const Operand owners = operand_of(node, 0);
    Value *values = node->values, absent = UNDEFINED;
    uint32_t class_id = UINT32_MAX;
    Column column = {0};
    EACH_ROW (row, rows) {
        const Value owner = value_at(owners, row);
        if (!is_defined(owner)) {
            values[row] = owner;
            continue;
        }
        if (owner.object.class_id != class_id) {
            class_id = owner.object.class_id;
            column = *store_column(evaluator->store, class_id, attribute);
            absent = column.has_value ? UNDEFINED : undefined_because(missing_reason(evaluator, attribute));
        }
        const uint64_t cell = column_cell(&column, owner.object.row);
        values[row] = cell != ABSENT_CELL ? (Value){.kind = kind, .bits = cell} : absent;
    }
}

static inline Value on_floats(Operator op, double a, double b)
{
    switch (op) {
    case OP_ADD:
        return float_value(a + b);
    case OP_SUBTRACT:
        return float_value(a - b);
    case OP_MULTIPLY:
        return float_value(a * b);
    case OP_DIVIDE:
        return float_value(a / b);
    case OP_EQUAL:
    case OP_UNEQUAL:
        return bool_value((a == b) == (op == OP_EQUAL));
    default:
        return bool_value(op == OP_LESS ? a < b : op == OP_AT_MOST ? a <= b : op == OP_GREATER ? a > b : a >= b);
    }
}

static inline Value operate(Evaluator *evaluator, const Node *node, Value a, Value b)
{
    if ((a.kind == VALUE_FLOAT && is_number(b)) || (b.kind == VALUE_FLOAT && is_number(a)))
        return on_floats(node->op, number_or(a, 0), number_or(b, 0));
    if (!is_defined(a) || !is_defined(b))
        return first_undefined(a, b);
    if ((node->op == OP_EQUAL || node->op == OP_UNEQUAL) && a.kind == b.kind && a.kind != VALUE_SET)
        return bool_value((a.bits == b.bits) == (node->op == OP_EQUAL));
    return evaluate_operator(evaluator, node->op, node->expr->span, a, b);
}

static void run_operator(Evaluator *evaluator, Node *node, const Selected *rows)
{
    const Operand left = operand_of(node, 0), right = operand_of(node, 1);
    const Operator op = node->op;
    Value *values = node->values;
    EACH_ROW (row, rows) {
        const Value a = value_at(left, row), b = value_at(right, row);
        values[row] = a.kind == VALUE_FLOAT && b.kind == VALUE_FLOAT ? on_floats(op, a.real, b.real)
                                                                     : operate(evaluator, node, a, b);
    }
}

static bool is_in_turn(NodeKind kind)
{
    return kind == NODE_AND || kind == NODE_OR || kind == NODE_COALESCE || kind == NODE_EXTREME ||
           kind == NODE_IF_DEFINED;
}

/* Whether the first operand settles the result. */
static inline bool decides(NodeKind kind, Value first)
{
    return kind == NODE_COALESCE                             ? is_defined(first)
           : kind == NODE_EXTREME || kind == NODE_IF_DEFINED ? !is_defined(first)
                                                             : is_defined(first) && is_true(first) == (kind == NODE_OR);
}

static void run_in_turn(Plan *plan, Node *node, const Selected *rows)
{
    Node *left = node->operands.items[0], *right = node->operands.items[1];
    Selected open;
    open.count = 0;
    EACH_ROW (row, rows) {
        node->values[row] = node_value(left, row);
        select_if(&open, row, !decides(node->kind, node->values[row]));
    }
    compute(plan, right, &open);
    if (plan->evaluator->error)
        return;
    EACH_ROW (row, &open) {
        const Value a = node->values[row], b = node_value(right, row);
        if (node->kind == NODE_IF_DEFINED)
            node->values[row] = b;
        else if (node->kind == NODE_COALESCE)
            node->values[row] = is_defined(b) ? b : first_undefined(b, a);
        else if (node->kind == NODE_EXTREME)
            node->values[row] = !is_defined(b) || is_true(operate(plan->evaluator, node, b, a)) ? b : a;
        else
            node->values[row] = is_defined(a) || decides(node->kind, b) ? b : first_undefined(a, b);
    }
}

static void run_if(Plan *plan, Node *node, const Selected *rows)
{
    for (size_t branch = 1; branch <= 2; branch++) {
        Selected taken;
        taken.count = 0;
        EACH_ROW (row, rows) {
            const Value condition = node_value(node->operands.items[0], row);
            select_if(&taken, row, is_defined(condition) && is_true(condition) == (branch == 1));
            if (!is_defined(condition))
                node->values[row] = condition;
        }
        compute(plan, node->operands.items[branch], &taken);
        if (plan->evaluator->error)
            return;
        EACH_ROW (row, &taken)
            node->values[row] = node_value(node->operands.items[branch], row);
    }
}

static Value look_up(Evaluator *evaluator, const Node *node, Value set, Value probe)
{
    if (!is_defined(set) || !is_defined(probe))
        return is_defined(set) ? UNDEFINED : set;
    Value found = UNDEFINED;
    for (Matches matches = find_matches(evaluator, set, node->expr, probe); matches.at < set_count(set);
         next_match(&matches)) {
        if (is_defined(found))
            return evaluator_fail(evaluator, node->expr->span, "several elements match");
        found = set_item(set, matches.at);
    }
    return found;
}

static Value run_plain(Evaluator *evaluator, const Node *node, size_t row)
{
    const Bound *bound = node->bound, *owner = bound->property;
    const size_t stack_used = evaluator->stack_used;
    Activation own = {0}, property = {0}, *frame = bound->live ? bound->live : &own;
    if (!bound->live && frame_push(evaluator, &own, bound->frame_size, NULL, 0, node->expr->span)) {
        own.property = owner == bound ? &own : owner ? owner->live : NULL;
        if (owner && !own.property && frame_push(evaluator, &property, owner->frame_size, NULL, 0, node->expr->span))
            own.property = property.property = &property;
    }
    for (size_t i = 0; i < node->variables.count && !evaluator->error; i++) {
        const Variable *variable = node->variables.items[i];
        Activation *home = variable->of_property ? frame->property : frame;
        if (home && home->slots)
            home->slots[variable->slot].value = node_value(node->operands.items[i], row);
    }
    const Value value = evaluate(evaluator, node->expr, frame);
    evaluator->stack_used = stack_used;
    return value;
}

static Value run_row(Evaluator *evaluator, const Node *node, size_t row)
{
    const Value first = node->operands.count ? node_value(node->operands.items[0], row) : UNDEFINED;
    const Value second = node->operands.count > 1 ? node_value(node->operands.items[1], row) : UNDEFINED;
    switch (node->kind) {
    case NODE_NOT:
        return is_defined(first) ? bool_value(!first.integer) : first;
    case NODE_DEFINED:
        return bool_value(is_defined(first));
    case NODE_LOOKUP:
        return look_up(evaluator, node, first, second);
    case NODE_BUILTIN:
        if (!is_defined(first) || (node->operands.count > 1 && !is_defined(second)))
            return node->operands.count > 1 ? first_undefined(first, second) : first;
        return apply_builtin(evaluator, node->expr, first, second);
    default:
        return run_plain(evaluator, node, row);
    }
}

static void run(Plan *plan, Node *node, const Selected *rows)
{
    Evaluator *evaluator = plan->evaluator;
    if (is_in_turn(node->kind)) {
        run_in_turn(plan, node, rows);
    } else if (node->kind == NODE_IF) {
        run_if(plan, node, rows);
    } else if (node->kind == NODE_ATTRIBUTE) {
        run_attribute(evaluator, node, rows);
    } else if (node->kind == NODE_OPERATOR) {
        run_operator(evaluator, node, rows);
    } else if (node->kind == NODE_CONVERT) {
        const Operand operand = operand_of(node, 0);
        EACH_ROW (row, rows) {
            const Value value = value_at(operand, row);
            node->values[row] = value.kind == VALUE_INT || value.kind == VALUE_OBJECT
                                    ? convert(evaluator->store, value, node->type)
                                    : value;
        }
    } else {
        EACH_ROW (row, rows)
            node->values[row] = evaluator->error ? UNDEFINED : run_row(evaluator, node, row);
    }
}

/* A value for all rows outlives the batch, and so must its set. False if that cannot be had cheaply. */
static bool make_lasting(Plan *plan, Value *value)
{
    if (value->kind != VALUE_SET || value->set->is_stored)
        return true;
    if (value->set->count && set_item(*value, 0).kind == VALUE_SET)
        return false;
    Set *copy = arena_copy(&plan->arena, value->set, sizeof *copy);
    copy->items = copy->items ? arena_copy(&plan->arena, copy->items, copy->count * sizeof(Value)) : NULL;
    value->set = copy;
    return true;
}

/* Computes the operands that every row needs. Gives whether the node then has one value for the whole batch. */
static bool is_uniform(Plan *plan, Node *node, const Selected *rows)
{
    Node *const *operands = node->operands.items;
    const bool is_lazy = is_in_turn(node->kind) || node->kind == NODE_IF;
    size_t row_mask = 0;
    for (size_t i = 0; i < (is_lazy ? 1 : node->operands.count); i++) {
        compute(plan, operands[i], rows);
        row_mask |= operands[i]->row_mask;
    }
    if (row_mask || !is_lazy || plan->evaluator->error)
        return !row_mask;
    const Value first = operands[0]->values[0];
    if (node->kind == NODE_IF ? !is_defined(first) : decides(node->kind, first))
        return true;
    Node *next = operands[node->kind == NODE_IF && !is_true(first) ? 2 : 1];
    compute(plan, next, rows);
    return !next->row_mask;
}

/* Most figures that a property asks for are absent, or the same, in all of a batch. */
static void notice_uniformity(const Plan *plan, Node *node)
{
    if (node->nr_known < plan->nr_rows || (node->kind != NODE_ATTRIBUTE && node->values->kind != VALUE_BOOL))
        return;
    for (size_t row = 1; row < plan->nr_rows; row++)
        if (node->values[row].bits != node->values->bits || node->values[row].kind != node->values->kind)
            return;
    node->row_mask = 0;
}

static void compute_unknown(Plan *plan, Node *node, const Selected *wanted)
{
    static const Selected FIRST_ROW = {1, {0}};
    Evaluator *evaluator = plan->evaluator;
    const bool is_one = is_uniform(plan, node, wanted);
    const Selected *rows = is_one ? &FIRST_ROW : wanted;
    if (evaluator_charge(evaluator, node->expr->span, rows->count))
        run(plan, node, rows);
    if (evaluator->error)
        return;
    node->row_mask = is_one ? 0 : SIZE_MAX;
    node->nr_known = is_one ? BATCH_SIZE : node->nr_known + rows->count;
    if (node->nr_known < plan->nr_rows)
        EACH_ROW (row, rows)
            node->is_known[row] = true;
    if (!is_one)
        notice_uniformity(plan, node);
    if (!node->varies && make_lasting(plan, node->values))
        node->batch = UINT64_MAX;
}

static void compute(Plan *plan, Node *node, const Selected *wanted)
{
    Evaluator *evaluator = plan->evaluator;
    if (node->kind == NODE_ROW)
        node->values = (Value *)plan->rows;
    if (node->kind <= NODE_ROW || !wanted->count || evaluator->error)
        return;
    const size_t size = node->varies ? BATCH_SIZE : 1;
    if (!node->values) {
        node->values = arena_allocate(&plan->arena, size * sizeof(Value));
        node->is_known = arena_allocate(&plan->arena, size);
    } else if (node->batch < plan->batch) {
        memset(node->is_known, 0, size);
        node->nr_known = 0;
    }
    node->batch = node->batch > plan->batch ? node->batch : plan->batch;
    if (node->nr_known >= plan->nr_rows)
        return;
    Selected unknown;
    if (node->nr_known) {
        unknown.count = 0;
        EACH_ROW (row, wanted)
            select_if(&unknown, row, !node->is_known[row]);
        wanted = &unknown;
    }
    if (++evaluator->depth >= LIMIT_EVALUATION_DEPTH)
        evaluator_fail(evaluator, node->expr->span, "too deep");
    if (wanted->count)
        compute_unknown(plan, node, wanted);
    evaluator->depth--;
}

bool batch_evaluate(Plan *plan, Node *node, const Selected *selected)
{
    compute(plan, node, selected);
    const bool has_failed = plan->evaluator->error != NULL;
    plan->evaluator->error = NULL;
    return !has_failed;
}
