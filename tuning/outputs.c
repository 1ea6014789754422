#include "tuning/outputs.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "base/source.h"

/* A number of so many digits that repeats is a result. A shorter one may be a time that has repeated by chance. */
enum { TELLING_DIGITS = 4, LONGEST_QUOTE = 70 };

typedef struct {
    size_t count;
    bool varies_in_numbers, varies_in_count;
} LineShape;

struct OutputLine {
    const char *start, *end;
    uint64_t key;
    size_t ordinal; /* among those of its shape */
    LineShape *shape;
    uint64_t varying; /* a bit for each number; the last bit stands for all further ones */
};

typedef struct {
    const char *start, *end; /* both are the line's end if there is none */
    size_t nr_digits;        /* significant ones */
    bool is_whole;
} PrintedNumber;

static const char *skip_digits(const char *at, const char *end, size_t *nr_significant)
{
    for (; at < end && isdigit((unsigned char)*at); at++)
        *nr_significant += *nr_significant || *at != '0';
    return at;
}

static PrintedNumber next_number(const char *from, const char *end)
{
    const char *at = from;
    while (at < end && !isdigit((unsigned char)*at))
        at++;
    PrintedNumber number = {at, .is_whole = true};
    number.start -= at < end && at > from && at[-1] == '-';
    at = skip_digits(at, end, &number.nr_digits);
    if (at + 1 < end && *at == '.' && isdigit((unsigned char)at[1])) {
        number.is_whole = false;
        at = skip_digits(at + 1, end, &number.nr_digits);
    }
    /* With its sign, as printf and Fortran write it, since 12e3 may be part of a checksum. */
    if (at + 2 < end && strchr("eEdD", *at) && strchr("+-", at[1]) && isdigit((unsigned char)at[2])) {
        number.is_whole = false;
        at = skip_digits(at + 2, end, &(size_t){0});
    }
    number.end = at;
    return number;
}

static double value_of(PrintedNumber number)
{
    char text[64] = "";
    for (size_t i = 0; i + 1 < sizeof text && number.start + i < number.end; i++)
        text[i] = (char)(strchr("dD", number.start[i]) ? 'e' : number.start[i]);
    double value = NAN;
    return scan_number(text, &value) ? value : NAN;
}

static bool agree(PrintedNumber a, PrintedNumber b, double tolerance)
{
    if (a.end - a.start == b.end - b.start && memcmp(a.start, b.start, (size_t)(a.end - a.start)) == 0)
        return true;
    return !(a.is_whole && b.is_whole) &&
           fabs(value_of(a) - value_of(b)) <= tolerance * fmax(fabs(value_of(a)), fabs(value_of(b)));
}

typedef struct {
    uint64_t all, telling, differing; /* bits as in a line */
} NumberBits;

static NumberBits compare_numbers(const OutputLine *a, const OutputLine *b, double tolerance)
{
    NumberBits bits = {0};
    PrintedNumber first = {.end = a->start}, second = {.end = b->start};
    for (uint64_t bit = 1; (first = next_number(first.end, a->end)).start < a->end; bit = bit << 1 ? bit << 1 : bit) {
        second = next_number(second.end, b->end);
        bits.all |= bit;
        bits.telling |= first.nr_digits >= TELLING_DIGITS ? bit : 0;
        bits.differing |= agree(first, second, tolerance) ? 0 : bit;
    }
    return bits;
}

/* Blanks do not count, since they pad numbers. 0 for a line with nothing else. */
static uint64_t shape_key(const char *at, const char *end)
{
    uint64_t key = 0;
    while (at < end) {
        const PrintedNumber number = next_number(at, end);
        for (; at < number.start; at++)
            key = isspace((unsigned char)*at) ? key : hash_word(key + 1, (unsigned char)*at);
        key = number.start < end ? hash_word(key + 1, UINT64_MAX) : key;
        at = number.end;
    }
    return key;
}

static ParsedOutput parse_output(Arena *arena, const Text *text)
{
    ParsedOutput output = {0};
    Map shapes = {0};
    const char *at = arena_string(arena, text_string(text), text->length), *end = at + text->length;
    for (const char *line_end = NULL; at < end; at = line_end + 1) {
        line_end = memchr(at, '\n', (size_t)(end - at));
        line_end = line_end ? line_end : end;
        const uint64_t key = shape_key(at, line_end);
        LineShape *shape = key ? map_obtain(&shapes, key, 0, arena, sizeof *shape) : NULL;
        if (shape)
            PUSH_IN(arena, output.lines, (OutputLine){at, line_end, key, shape->count++, shape, 0});
    }
    EACH (line, output.lines)
        map_put(&output.by_shape, line->key, line->ordinal, line);
    map_free(&shapes);
    return output;
}

static const LineShape *shape_in(const ParsedOutput *output, uint64_t key)
{
    const OutputLine *line = map_get(&output->by_shape, key, 0);
    return line ? line->shape : NULL;
}

/* Lines of bare numbers have one shape whatever they mean, so each stands for itself. */
static bool varies_in_numbers(const OutputLine *line)
{
    bool has_word = false;
    for (const char *at = line->start; at + 1 < line->end && !has_word; at++)
        has_word = isalpha((unsigned char)*at) && !strchr("+-", at[1]);
    return has_word ? line->shape->varies_in_numbers : line->varying != 0;
}

/* The numbers of a line of the first run that must be the same in every other. */
static uint64_t steady_numbers(const OutputLine *line)
{
    const NumberBits bits = compare_numbers(line, line, 0);
    return varies_in_numbers(line) ? bits.telling & ~line->varying : bits.all;
}

static bool is_compared(const OutputLine *line)
{
    return !line->shape->varies_in_count && (!varies_in_numbers(line) || steady_numbers(line));
}

/* The first line of the other output that stands elsewhere among the compared ones, or NULL. */
static const OutputLine *out_of_order(const ParsedOutput *first, const ParsedOutput *other)
{
    const OutputLine *expected = first->lines.items;
    EACH (line, other->lines) {
        const OutputLine *twin = map_get(&first->by_shape, line->key, line->ordinal);
        if (!twin || !is_compared(twin))
            continue;
        if (twin < expected)
            return line;
        expected = twin;
    }
    return NULL;
}

static size_t count_strays(const ParsedOutput *first, const ParsedOutput *other, const OutputLine **example)
{
    size_t count = 0;
    EACH (line, other->lines)
        if (!shape_in(first, line->key) && !count++)
            *example = line;
    return count;
}

void learn_output(UsualOutput *usual, const Text *output)
{
    if (!usual->nr_runs++) {
        usual->first = parse_output(&usual->arena, output);
        return;
    }
    Arena arena = {0};
    ParsedOutput other = parse_output(&arena, output);
    EACH (line, usual->first.lines) {
        const OutputLine *twin = map_get(&other.by_shape, line->key, line->ordinal);
        line->shape->varies_in_count |= !twin || twin->shape->count != line->shape->count;
        line->varying |= twin ? compare_numbers(line, twin, usual->tolerance).differing : 0;
        line->shape->varies_in_numbers |= line->varying != 0;
    }
    const size_t nr_strays = count_strays(&usual->first, &other, &(const OutputLine *){NULL});
    usual->most_strays = nr_strays > usual->most_strays ? nr_strays : usual->most_strays;
    usual->is_unordered |= out_of_order(&usual->first, &other) != NULL;
    map_free(&other.by_shape);
    arena_free(&arena);
}

static const char *quote(Interner *interner, const OutputLine *line)
{
    Arena arena = {0};
    const Source *source = source_from_bytes(&arena, "", line->start, (size_t)(line->end - line->start));
    Text text = {0};
    text_add_span(&text, (Span){source, 0, source->length}, LONGEST_QUOTE);
    const char *quoted = intern_format(interner, "\"%s\"", text_string(&text));
    text_free(&text);
    arena_free(&arena);
    return quoted;
}

/* A line of times may change its shape too, as from seconds to milliseconds. */
static const char *difference_between(const UsualOutput *usual, const ParsedOutput *other, Interner *interner)
{
    const OutputLine *stray = NULL;
    size_t nr_allowed = usual->most_strays;
    const size_t nr_strays = count_strays(&usual->first, other, &stray);
    EACH (line, usual->first.lines) {
        const OutputLine *twin = map_get(&other->by_shape, line->key, line->ordinal);
        const OutputLine *extra = map_get(&other->by_shape, line->key, line->shape->count);
        nr_allowed += !twin && !is_compared(line);
        if (!is_compared(line))
            continue;
        if (!twin && !stray)
            return intern_format(interner, "the output lacks %s", quote(interner, line));
        if (!twin || compare_numbers(line, twin, usual->tolerance).differing & steady_numbers(line))
            return intern_format(interner, "the output has %s in place of %s", quote(interner, twin ? twin : stray),
                                 quote(interner, line));
        if (extra)
            return intern_format(interner, "the output also has %s", quote(interner, extra));
    }
    if (stray && nr_strays > nr_allowed)
        return intern_format(interner, "the output also has %s", quote(interner, stray));
    const OutputLine *moved = usual->is_unordered ? NULL : out_of_order(&usual->first, other);
    return moved ? intern_format(interner, "the output has %s in another place", quote(interner, moved)) : NULL;
}

const char *output_difference(const UsualOutput *usual, const Text *output, Interner *interner)
{
    Arena arena = {0};
    ParsedOutput other = parse_output(&arena, output);
    const char *difference = difference_between(usual, &other, interner);
    map_free(&other.by_shape);
    arena_free(&arena);
    return difference;
}

OutputCoverage output_coverage(const UsualOutput *usual)
{
    OutputCoverage coverage = {.nr_lines = usual->first.lines.count};
    EACH (line, usual->first.lines) {
        coverage.nr_compared += is_compared(line);
        coverage.nr_with_numbers += is_compared(line) && steady_numbers(line);
    }
    return coverage;
}

void usual_output_free(UsualOutput *usual)
{
    map_free(&usual->first.by_shape);
    arena_free(&usual->arena);
}
