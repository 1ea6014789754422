#include "engine/report/answer.h"

#include <string.h>

#include "base/json.h"
#include "engine/eval/describe.h"
#include "engine/report/grid.h"

/* An attribute of the rows, or of an object that belongs to them, such as sums.work. Neither: the row itself, or these
 * cells. */
typedef struct {
    const char *name;
    const Attribute *outer, *inner;
    const Value *cells;
} AnswerColumn;

typedef struct {
    const Store *store;
    ValueList rows;
    VECTOR(AnswerColumn) columns;
} Answer;

bool answer_format(const char *name, AnswerFormat *format, Diagnostics *diagnostics)
{
    static const char *const names[] = {"text", "csv", "json"};
    for (*format = 0; *format < COUNT_OF(names); ++*format)
        if (!name || same_ignoring_case(name, names[*format]))
            return true;
    diagnose(diagnostics, LEVEL_ERROR, NOWHERE, "a query has no format '%s'; it has text, csv and json", name);
    return false;
}

static Value cell_value(const Answer *answer, const Value *row, AnswerColumn column)
{
    if (column.cells)
        return column.cells[row - answer->rows.items];
    const Value value = column.outer ? store_get(answer->store, *row, column.outer) : *row;
    return column.inner && is_defined(value) ? store_get(answer->store, value, column.inner) : value;
}

static void add_column_if_used(Answer *answer, AnswerColumn column)
{
    const Type type = (column.inner ? column.inner : column.outer)->type;
    if (type.set_depth && type.kind == TYPE_OBJECT)
        return;
    EACH (row, answer->rows) {
        if (is_defined(cell_value(answer, row, column))) {
            PUSH(answer->columns, column);
            return;
        }
    }
}

static void choose_columns(Answer *answer)
{
    const Store *store = answer->store;
    AttributeList attributes = {0};
    Map seen = {0};
    EACH (row, answer->rows) {
        if (row->kind == VALUE_OBJECT && !map_get(&seen, row->object.class_id, 0)) {
            map_put(&seen, row->object.class_id, 0, answer);
            class_list_attributes(store_class_of(store, *row), &attributes);
        }
    }
    EACH (entry, attributes) {
        const Attribute *outer = *entry;
        if (map_get(&seen, outer->id, 1))
            continue;
        map_put(&seen, outer->id, 1, answer);
        const Class *class = outer->type.set_depth ? NULL : outer->type.class;
        if (!class || class_attribute(class, "name") || class_attribute(class, "region")) {
            add_column_if_used(answer, (AnswerColumn){outer->name.text, outer, .inner = NULL});
            continue;
        }
        AttributeList parts = {0};
        class_list_attributes(class, &parts);
        EACH (inner, parts)
            add_column_if_used(answer, (AnswerColumn){intern_format(store->spec->interner, "%s.%s", outer->name.text,
                                                                    (*inner)->name.text),
                                                      outer, .inner = *inner});
        RELEASE(parts);
    }
    if (!answer->columns.count)
        PUSH(answer->columns, (AnswerColumn){.name = "value"});
    RELEASE(attributes);
    map_free(&seen);
}

static void add_printable_value(Text *out, const Store *store, Value value)
{
    Text raw = {0};
    describe_value(&raw, store, value, FORMAT_EXACT);
    text_add_printable(out, text_string(&raw));
    text_free(&raw);
}

/* One object reads better downwards. */
static void write_text_object(Text *out, const Answer *answer)
{
    Grid grid = {.nr_columns = 2};
    EACH (column, answer->columns) {
        text_add(grid_cell(&grid, false), column->name);
        add_printable_value(grid_cell(&grid, false), answer->store,
                            cell_value(answer, &answer->rows.items[0], *column));
    }
    grid_write(out, &grid);
}

static void write_text_table(Text *out, const Answer *answer)
{
    Grid grid = {.nr_columns = answer->columns.count};
    EACH (column, answer->columns)
        text_add(grid_cell(&grid, false), column->name);
    EACH (row, answer->rows) {
        EACH (column, answer->columns) {
            const Value value = cell_value(answer, row, *column);
            add_printable_value(grid_cell(&grid, false), answer->store, is_defined(value) ? value : string_value("-"));
        }
    }
    grid_write(out, &grid);
    if (!answer->rows.count)
        text_add(out, "(the set is empty)\n");
}

void add_csv_field(Text *out, const Store *store, Value value)
{
    Text field = {0};
    /* A spreadsheet would run such a string as a formula. */
    if (value.kind == VALUE_STRING && value.string[0] && strchr("=+-@", value.string[0]))
        text_add_char(&field, '\'');
    if (is_defined(value))
        add_printable_value(&field, store, value);
    const bool is_quoted = strpbrk(text_string(&field), "\",") != NULL;
    text_add(out, is_quoted ? "\"" : "");
    for (size_t i = 0; i < field.length; i++)
        text_add_bytes(out, field.bytes[i] == '"' ? "\"\"" : &field.bytes[i], field.bytes[i] == '"' ? 2 : 1);
    text_add(out, is_quoted ? "\"" : "");
    text_free(&field);
}

static void write_csv(Text *out, const Answer *answer)
{
    for (size_t row = 0; row <= answer->rows.count; row++) {
        const size_t start = out->length;
        EACH (column, answer->columns) {
            text_add(out, column == answer->columns.items ? "" : ",");
            add_csv_field(out, answer->store,
                          row ? cell_value(answer, &answer->rows.items[row - 1], *column) : string_value(column->name));
        }
        text_add(out, out->length == start ? "\"\"\n" : "\n"); /* readers skip an empty line */
    }
}

static json_t *json_of_value(const Store *store, Value value)
{
    switch (value.kind) {
    case VALUE_UNDEFINED:
        return json_null();
    case VALUE_BOOL:
        return json_boolean(value.integer);
    case VALUE_INT:
        return json_integer(value.integer);
    case VALUE_FLOAT:
        return json_real(value.real);
    case VALUE_SET: {
        json_t *array = json_array();
        for (size_t i = 0; i < set_count(value); i++)
            json_array_append_new(array, json_of_value(store, set_item(value, i)));
        return array;
    }
    default: {
        Text text = {0};
        describe_value(&text, store, value, FORMAT_EXACT);
        json_t *string = json_string(text_string(&text));
        text_free(&text);
        return string ? string : json_null();
    }
    }
}

static json_t *json_of_row(const Answer *answer, const Value *row)
{
    if (row->kind != VALUE_OBJECT && !(answer->columns.count && answer->columns.items->cells))
        return json_of_value(answer->store, *row);
    json_t *record = json_object();
    EACH (column, answer->columns)
        json_object_set_new(record, column->name, json_of_value(answer->store, cell_value(answer, row, *column)));
    return record;
}

static void write_json(Text *out, const Answer *answer, Value value)
{
    json_t *json = value.kind == VALUE_SET ? json_array() : json_of_row(answer, &value);
    for (size_t i = 0; value.kind == VALUE_SET && i < answer->rows.count; i++)
        json_array_append_new(json, json_of_row(answer, &answer->rows.items[i]));
    text_add_json(out, json);
}

void write_answer(Text *out, const Store *store, Value value, ChosenColumns chosen, AnswerFormat format)
{
    Answer answer = {.store = store};
    for (size_t i = 0; i < (value.kind == VALUE_SET ? set_count(value) : 1); i++)
        PUSH(answer.rows, value.kind == VALUE_SET ? set_item(value, i) : value);
    EACH (column, chosen)
        PUSH(answer.columns, (AnswerColumn){column->heading, .cells = column->cells});
    if (!chosen.count)
        choose_columns(&answer);
    if (format == ANSWER_JSON) {
        write_json(out, &answer, value);
    } else if (format == ANSWER_CSV) {
        write_csv(out, &answer);
    } else if (value.kind == VALUE_SET) {
        write_text_table(out, &answer);
    } else if (value.kind == VALUE_OBJECT) {
        write_text_object(out, &answer);
    } else {
        add_printable_value(out, store, value);
        text_add_char(out, '\n');
    }
    RELEASE(answer.rows);
    RELEASE(answer.columns);
}
