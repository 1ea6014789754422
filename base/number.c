#include "base/number.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

static locale_t shared_c_locale;

static void create_c_locale(void)
{
    shared_c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

locale_t c_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_c_locale);
    return shared_c_locale;
}

const char *scan_number(const char *string, double *number)
{
    char *end = NULL;
    *number = strtod_l(string, &end, c_locale());
    /* strtod also takes blanks, hexadecimal, "inf" and "nan". */
    const bool decimal = (size_t)(end - string) <= strspn(string, "+-.0123456789eE");
    return end != string && decimal && isfinite(*number) ? end : NULL;
}

bool parse_number(const char *string, double *number)
{
    const char *end = scan_number(string, number);
    return end && *end == '\0';
}

int scan_line_number(const char *string)
{
    const long line = strtol(string, NULL, 10);
    return line > 0 && line < INT32_MAX ? (int)line : 0;
}

bool parse_share(const char *string, double *share)
{
    const char *end = scan_number(string, share);
    *share /= end && *end == '%' ? 100 : 1;
    return end && (!*end || strcmp(end, "%") == 0) && *share >= 0 && *share <= 1;
}

double units_per_second(const char *unit)
{
    static const struct {
        const char *name;
        double per_second;
    } units[] = {{"s", 1}, {"ms", 1e3}, {"us", 1e6}, {"\u00b5s", 1e6}, {"\u03bcs", 1e6}, {"ns", 1e9}};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (same_ignoring_case(unit, units[i].name))
            return units[i].per_second;
    return 0;
}

/* Profiles are mostly whole numbers, and printf takes several times as long. */
void text_add_integer(Text *text, int64_t integer)
{
    char digits[20], *start = digits + sizeof digits;
    uint64_t rest = integer < 0 ? -(uint64_t)integer : (uint64_t)integer;
    do
        *--start = (char)('0' + rest % 10);
    while (rest /= 10);
    if (integer < 0)
        *--start = '-';
    text_add_bytes(text, start, (size_t)(digits + sizeof digits - start));
}

void text_add_number(Text *text, double number)
{
    text_format(text, "%.9g", number == 0 ? 0 : number);
}

void text_add_count(Text *text, double count)
{
    Text digits = {0};
    text_format(&digits, "%.0f", fabs(count));
    if (count < -0.5)
        text_add_char(text, '-');
    for (size_t i = 0; i < digits.length; i++) {
        if (i > 0 && (digits.length - i) % 3 == 0)
            text_add_char(text, ',');
        text_add_char(text, digits.bytes[i]);
    }
    text_free(&digits);
}

void text_add_rounded(Text *text, double number)
{
    if (fabs(number) >= 999.5 && fabs(number) < 1e15)
        text_add_count(text, number);
    else
        text_format(text, "%.3g", number == 0 ? 0 : number);
}

void text_add_seconds(Text *text, double seconds)
{
    static const char *const units[] = {" s", " ms", " \u00b5s", " ns"};
    size_t unit = 0;
    for (; seconds != 0 && fabs(seconds) < 0.9995 && unit + 1 < COUNT_OF(units); unit++)
        seconds *= 1000;
    text_add_rounded(text, seconds);
    text_add(text, units[unit]);
}

void text_add_percent(Text *text, double share)
{
    const double percent = fabs(share) < 0.0005 ? 0 : 100 * share;
    text_format(text, percent != 0 && fabs(percent) < 9.95 ? "%.1f%%" : "%.0f%%", percent);
}

void text_add_byte_count(Text *text, double bytes)
{
    static const char *const units[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB"};
    size_t unit = 0;
    for (; fabs(bytes) >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    text_add_rounded(text, bytes);
    text_add(text, units[unit]);
}
