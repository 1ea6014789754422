/* Reads single values in a profile. Whatever could mean two things is refused. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "engine/profile/builder.h"

enum { LONGEST_NUMBER = 63, SAFE_DIGITS = 18 };

static Value refuse(Builder *builder, const Attribute *attribute, const char *text, size_t length, const char *why)
{
    const int shown = length > LONGEST_NUMBER ? LONGEST_NUMBER : (int)length;
    if (builder_error(builder, "%s is \"%.*s\", but %s", attribute->name.text, shown, text, why) &&
        memchr(text, ',', length))
        diagnose_hint(builder->diagnostics, "numbers take a decimal point and no separators, and lists take blanks");
    return UNDEFINED;
}

static Value parse_time(Builder *builder, const Attribute *attribute, const char *text)
{
    double number = 0;
    const char *unit = scan_number(text, &number);
    if (unit && !*unit && !builder->is_test && number != floor(number))
        return refuse(builder, attribute, text, strlen(text),
                      "a time is whole nanoseconds or has a unit, as in 0.5s or 20ms");
    if (units_per_second(text) > 0)
        return refuse(builder, attribute, text, strlen(text), "a unit follows its number without a blank, as in 20ms");
    const double per_second = !unit ? 0 : *unit ? units_per_second(unit) : builder->is_test ? 1 : 1e9;
    if (per_second == 0)
        return refuse(builder, attribute, text, strlen(text),
                      "it must be a time: nanoseconds, or a number with ns, us, ms or s");
    return float_value(number / per_second);
}

static Value parse_integer(Builder *builder, const Attribute *attribute, const char *text)
{
    char *end = NULL;
    errno = 0;
    const long long integer = strtoll(text, &end, 10);
    if (end != text && !*end && !errno)
        return int_value(integer);
    double number = 0; /* scripts write 1e6 and 3.0; "1.000" could be a thousand */
    const char *point = strchr(text, '.');
    if (parse_number(text, &number) && number == floor(number) && fabs(number) < 0x1p53 &&
        !(point && strlen(point) == 4))
        return int_value((int64_t)number);
    return refuse(builder, attribute, text, strlen(text), "it must be a whole number that fits 64 bits");
}

bool is_amount(const Store *store, const Attribute *attribute)
{
    static const AttributeId signed_names[] = {ATTR_value, ATTR_sum, ATTR_minimum, ATTR_maximum, ATTR_last};
    bool is_signed = attribute->name.span.source != store->spec->model->source;
    for (size_t i = 0; i < COUNT_OF(signed_names); i++)
        is_signed |= strcmp(attribute->name.text, attribute_names[signed_names[i]]) == 0;
    return !is_signed || attribute->type.unit == UNIT_TIME || attribute->type.unit == UNIT_BYTES;
}

static Value parse_any_number(Builder *builder, const Attribute *attribute, const char *bytes, size_t length)
{
    if (length > LONGEST_NUMBER)
        return refuse(builder, attribute, bytes, length, "that is too long for a number");
    char text[LONGEST_NUMBER + 1];
    memcpy(text, bytes, length);
    text[length] = '\0';
    double number = 0;
    Value value = UNDEFINED;
    if (attribute->type.unit == UNIT_TIME)
        value = parse_time(builder, attribute, text);
    else if (attribute->type.kind == TYPE_INT)
        value = parse_integer(builder, attribute, text);
    else if (parse_number(text, &number))
        value = float_value(number);
    else
        return refuse(builder, attribute, text, length, "it must be a number");
    return number_or(value, 0) < 0 && is_amount(builder->store, attribute)
               ? refuse(builder, attribute, text, length, "it cannot be negative")
               : value;
}

/* Nearly every number in a recorded profile is a few digits, and this loop is much faster than strtod. */
static Value parse_number_fast(Builder *builder, const Attribute *attribute, const char *text, size_t length)
{
    int64_t digits = 0;
    size_t at = 0;
    for (; at < length && at < SAFE_DIGITS && text[at] >= '0' && text[at] <= '9'; at++)
        digits = 10 * digits + (text[at] - '0');
    if (at < length || length == 0 || builder->is_test)
        return parse_any_number(builder, attribute, text, length);
    if (attribute->type.kind == TYPE_INT)
        return int_value(digits);
    return float_value((double)digits / (attribute->type.unit == UNIT_TIME ? 1e9 : 1));
}

static Value parse_word(Builder *builder, const Attribute *attribute, const char *word)
{
    if (attribute->type.kind == TYPE_BOOL) {
        const bool truth = same_ignoring_case(word, "true") || strcmp(word, "1") == 0;
        if (truth || same_ignoring_case(word, "false") || strcmp(word, "0") == 0)
            return bool_value(truth);
        return refuse(builder, attribute, word, strlen(word), "it must be true or false");
    }
    Suggestion suggestion = {.typed = word};
    EACH (member, attribute->type.enumeration->members) {
        if (member->text == word)
            return string_value(word);
        suggestion_consider(&suggestion, member->text);
    }
    if (suggestion.best && suggestion.distance == 0)
        return string_value(suggestion.best);
    if (builder_error(builder, "%s is \"%s\", which is no member of %s", attribute->name.text, word,
                      attribute->type.enumeration->name.text))
        diagnose_suggestion(builder->diagnostics, &suggestion);
    return UNDEFINED;
}

Value parse_scalar(Builder *builder, const Attribute *attribute, const char *text, size_t length)
{
    const TypeKind kind = attribute->type.kind;
    if (kind != TYPE_STRING && length == 1 && text[0] == '-')
        return UNDEFINED;
    if (kind == TYPE_INT || kind == TYPE_FLOAT)
        return parse_number_fast(builder, attribute, text, length);
    const char *word = intern_bytes(builder->store->spec->interner, text, length);
    return kind == TYPE_STRING ? string_value(word) : parse_word(builder, attribute, word);
}

bool parse_plain_numbers(Builder *builder, Value first, size_t count, const Attribute *attribute, const char *text)
{
    if (!type_is_number(attribute->type) || builder->is_test || *text < '0' || *text > '9')
        return false;
    uint64_t *cells = store_cells(builder->store, first, count, attribute);
    const double divisor = attribute->type.unit == UNIT_TIME ? 1e9 : 1;
    for (size_t i = 0; i < count; i++, text++) {
        const char *start = text;
        uint64_t digits = 0;
        for (; (unsigned)(*text - '0') < 10; text++)
            digits = 10 * digits + (unsigned)(*text - '0');
        if (text == start || text - start > SAFE_DIGITS || *text != (i + 1 < count ? ' ' : '\0'))
            return false;
        cells[i] = attribute->type.kind == TYPE_INT ? digits : float_value((double)(int64_t)digits / divisor).bits;
    }
    return true;
}
