#include "engine/eval/describe.h"

#include <inttypes.h>
#include <math.h>

#include "base/number.h"

enum { MOST_ELEMENTS = 8 };

static void describe_number(Text *text, Value value, Format format)
{
    const double number = number_or(value, 0);
    if (format == FORMAT_TIME)
        text_add_seconds(text, number);
    else if (format == FORMAT_BYTES)
        text_add_byte_count(text, number);
    else if (format == FORMAT_PERCENT)
        text_add_percent(text, number);
    else if (format == FORMAT_COUNT)
        text_add_count(text, round(number));
    else if (value.kind == VALUE_INT)
        text_format(text, "%" PRId64, value.integer);
    else if (format == FORMAT_EXACT)
        text_add_number(text, number);
    else
        text_add_rounded(text, number);
}

static const char *own_name(const Store *store, Value object)
{
    return string_or(get(store, object, ATTR_name), string_or(get(store, object, ATTR_var_name), NULL));
}

static void describe_visit(Text *text, const Store *store, Value visit)
{
    text_format(text, "%s on %s at ", string_or(get(store, get(store, visit, ATTR_region), ATTR_name), "a visit"),
                string_or(get(store, get(store, visit, ATTR_thread), ATTR_name), "some thread"));
    text_add_seconds(text, number_or(get(store, visit, ATTR_start), 0));
}

/* A match within a match goes by its pattern's name alone. */
static void describe_match(Text *text, const Store *store, Value match)
{
    const Class *class = store_class_of(store, match);
    text_format(text, "%s(", class->name.text);
    EACH (attribute, class->attributes) {
        const Type type = (*attribute)->type;
        text_format(text, "%s%s = ", attribute == class->attributes.items ? "" : ", ", (*attribute)->name.text);
        if (type.class && type.class->is_pattern)
            text_add(text, type.class->name.text);
        else
            describe_value(text, store, store_get(store, match, *attribute), format_of_unit(type.unit));
    }
    text_add_char(text, ')');
}

/* From the outside in, without the program, which all paths begin with. */
static void describe_path(Text *text, const Store *store, Value path, int levels_left)
{
    const Value parent = get(store, path, ATTR_parent);
    if (is_defined(get(store, parent, ATTR_parent))) {
        if (levels_left)
            describe_path(text, store, parent, levels_left - 1);
        text_add(text, levels_left ? " > " : "... > ");
    }
    text_add(text, string_or(get(store, get(store, path, ATTR_region), ATTR_name), "a region"));
}

static void describe_object(Text *text, const Store *store, Value object)
{
    const char *class = store_class_of(store, object)->name.text;
    const Value region = get(store, object, ATTR_region);
    if (store_class_of(store, object)->is_pattern) {
        describe_match(text, store, object);
    } else if (store_is(store, object, CLASS_Visit)) {
        describe_visit(text, store, object);
    } else if (store_is(store, object, CLASS_CallPath)) {
        describe_path(text, store, object, MOST_ELEMENTS);
    } else if (store_is(store, object, CLASS_SmPathSums) && is_defined(get(store, object, ATTR_path))) {
        text_add(text, "sums of ");
        describe_path(text, store, get(store, object, ATTR_path), MOST_ELEMENTS);
    } else if (store_is(store, object, CLASS_SmInstanceSums) && is_defined(get(store, object, ATTR_ordinal))) {
        text_format(text, "instance %.0f", number_or(get(store, object, ATTR_ordinal), 0));
    } else if (own_name(store, object)) {
        text_add(text, own_name(store, object));
    } else if (store_is(store, object, CLASS_Experiment)) {
        size_t index = 0;
        while (index < store->experiments.count && !values_equal(store->experiments.items[index], object))
            index++;
        text_format(text, "experiment %zu", index + 1);
    } else if (store_is(store, object, CLASS_SmThreadSums)) {
        if (number_or(get(store, object, ATTR_process), 0) > 0)
            text_format(text, "process %.0f, ", number_or(get(store, object, ATTR_process), 0));
        text_format(text, "thread %.0f", number_or(get(store, object, ATTR_thread), 0));
    } else if (store_id(store, object)) {
        text_add(text, store_id(store, object));
    } else if (store_is(store, region, CLASS_Region)) {
        text_format(text, "%s of %s", store_is(store, object, CLASS_SmRegionSummary) ? "summary" : class,
                    own_name(store, region));
    } else {
        text_format(text, "%s %" PRIu32, class, object.object.row + 1);
    }
}

static void describe_set(Text *text, const Store *store, Value set, Format format)
{
    text_add_char(text, '{');
    for (size_t i = 0; i < set_count(set) && i < MOST_ELEMENTS; i++) {
        text_add(text, i ? ", " : "");
        if (text->length < 1 << 20) /* sets of sets can double in size at each level */
            describe_value(text, store, set_item(set, i), format);
    }
    if (set_count(set) > MOST_ELEMENTS)
        text_format(text, " and %zu more", set_count(set) - MOST_ELEMENTS);
    text_add_char(text, '}');
}

void describe_value(Text *text, const Store *store, Value value, Format format)
{
    switch (value.kind) {
    case VALUE_UNDEFINED:
        text_add(text, "undefined");
        break;
    case VALUE_BOOL:
        text_add(text, value.integer ? "true" : "false");
        break;
    case VALUE_INT:
    case VALUE_FLOAT:
        describe_number(text, value, format);
        break;
    case VALUE_STRING:
        text_add(text, value.string);
        break;
    case VALUE_OBJECT:
        describe_object(text, store, value);
        break;
    case VALUE_SET:
        describe_set(text, store, value, format);
        break;
    }
}

void describe_binding(Text *text, const Store *store, const Property *property, const Value *arguments)
{
    for (size_t i = 0; i < property->parameters.count; i++) {
        text_format(text, "%s%s = ", i ? ", " : "", property->parameters.items[i]->name.text);
        describe_value(text, store, arguments[i], FORMAT_EXACT);
    }
}
