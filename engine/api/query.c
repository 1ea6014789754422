/* A query: its value, and for a set the order, the number and the columns of its rows. */
#include <string.h>

#include "engine/api/analysis.h"
#include "engine/report/answer.h"

static const char NAME_CHARACTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

typedef struct {
    aslcheck_analysis *analysis;
    Evaluator evaluator;
    Variable *row;
    ValueList rows;
    Arena arena;
} Query;

static Value evaluate_for(Query *query, const Definition *function, Value row)
{
    const Selection *selection = &query->analysis->selection;
    return evaluate_function(&query->evaluator, function,
                             (Value[]){selection->experiments.items[0], selection->all_experiments, row});
}

static const Definition *check_for_rows(Query *query, const char *option, const char *expression)
{
    return spec_query(&query->analysis->spec, option, expression, (VariableList){&query->row, 1, 0});
}

/* What follows NAME= in a column, or all of one without a name. */
static const char *expression_of(const char *column)
{
    const char *rest = column + strspn(column, NAME_CHARACTERS);
    rest += strspn(rest, " ");
    return rest > column && rest[0] == '=' && rest[1] != '=' ? rest + 1 : column;
}

static const char *heading_of(Interner *interner, const char *column)
{
    if (expression_of(column) != column)
        return intern_bytes(interner, column, strspn(column, NAME_CHARACTERS));
    return column + (starts_with(column, "row.") ? strlen("row.") : 0);
}

typedef struct {
    Value key, row;
    size_t position;
    int direction;
} SortedRow;

/* Undefined keys come last, and equal ones keep their order. */
static int by_key(const void *a, const void *b)
{
    const SortedRow *first = a, *second = b;
    int order = ORDER(is_defined(second->key), is_defined(first->key));
    if (!order && first->key.kind == VALUE_STRING)
        order = first->direction * ORDER(strcmp(first->key.string, second->key.string), 0);
    else if (!order)
        order = first->direction *
                ORDER(number_or(first->key, is_true(first->key)), number_or(second->key, is_true(second->key)));
    return order ? order : ORDER(first->position, second->position);
}

static bool sort_rows(Query *query, const TableShape *shape)
{
    const char *expression = shape->order;
    EACH (column, shape->columns)
        if (strcmp(heading_of(&query->analysis->interner, *column), shape->order) == 0)
            expression = expression_of(*column);
    const Definition *key = check_for_rows(query, "--sort", expression);
    if (!key)
        return false;
    if (key->type.set_depth || key->type.kind == TYPE_OBJECT) {
        diagnose(&query->analysis->diagnostics, LEVEL_ERROR, key->body->span,
                 "only numbers and strings have an order, but this is %s",
                 type_spelling(&query->analysis->interner, key->type));
        return false;
    }
    VECTOR(SortedRow) sorted = {0};
    for (size_t i = 0; i < query->rows.count; i++)
        PUSH(sorted, (SortedRow){evaluate_for(query, key, query->rows.items[i]), query->rows.items[i], i,
                                 shape->is_descending ? -1 : 1});
    SORT(sorted, by_key);
    for (size_t i = 0; i < sorted.count; i++)
        query->rows.items[i] = sorted.items[i].row;
    RELEASE(sorted);
    return true;
}

static bool compute_columns(Query *query, StringList given, ChosenColumns *columns)
{
    EACH (column, given) {
        const Definition *function = check_for_rows(query, "--column", expression_of(*column));
        if (!function)
            return false;
        Value *cells = arena_allocate(&query->arena, query->rows.count * sizeof *cells);
        for (size_t i = 0; i < query->rows.count; i++)
            cells[i] = evaluate_for(query, function, query->rows.items[i]);
        PUSH_IN(&query->arena, *columns, (ChosenColumn){heading_of(&query->analysis->interner, *column), cells});
    }
    return true;
}

/* A value that is no set is one row. */
static bool shape_table(Query *query, Type type, Value *value, ChosenColumns *columns)
{
    const TableShape *shape = &query->analysis->table_shape;
    if (!is_defined(*value) || (!shape->order && !shape->limit && !shape->columns.count))
        return true;
    query->row = spec_variable(&query->analysis->spec, "row", type.set_depth ? element_type(type) : type);
    for (size_t i = 0; i < (value->kind == VALUE_SET ? set_count(*value) : 1); i++)
        PUSH_IN(&query->arena, query->rows, value->kind == VALUE_SET ? set_item(*value, i) : *value);
    if (shape->order && !sort_rows(query, shape))
        return false;
    if (shape->limit && shape->limit < query->rows.count)
        query->rows.count = shape->limit;
    *value = set_of_distinct(&query->arena, query->rows.items, query->rows.count, false);
    return compute_columns(query, shape->columns, columns);
}

const char *aslcheck_query(aslcheck_analysis *analysis, const char *expression, const char *format)
{
    AnswerFormat answer = ANSWER_TEXT;
    if (!answer_format(format, &answer, &analysis->diagnostics) ||
        (!analysis->has_ranking && !analysis_select(analysis)))
        return NULL;
    const Definition *function = spec_query(&analysis->spec, "query", expression, (VariableList){0});
    if (!function)
        return NULL;
    Query query = {analysis, .evaluator = {.store = &analysis->store, .least_batch = USUAL_LEAST_BATCH}};
    evaluator_restart(&query.evaluator);
    Value value = evaluate_for(&query, function, UNDEFINED);
    ChosenColumns columns = {0};
    const bool is_answered = shape_table(&query, function->type, &value, &columns) && !query.evaluator.error;
    if (query.evaluator.error)
        report_evaluation_error(&query.evaluator, NULL, NULL, &analysis->diagnostics);
    if (is_answered)
        write_answer(analysis_result(analysis), &analysis->store, value, columns, answer);
    evaluator_free(&query.evaluator);
    arena_free(&query.arena);
    return is_answered ? text_string(&analysis->result) : NULL;
}
