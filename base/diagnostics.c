#include "base/diagnostics.h"

#include <string.h>

#include "base/style.h"

enum { MOST_PENDING = 100, MOST_MESSAGE_BYTES = 600, CONTEXT_BYTES = 100, LONGEST_NAME = 64 };

static void add(Diagnostics *diagnostics, Diagnostic diagnostic, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

static void add(Diagnostics *diagnostics, Diagnostic diagnostic, const char *format, va_list arguments)
{
    const bool leading = diagnostic.level <= LEVEL_WARNING;
    diagnostics->nr_errors += diagnostic.level == LEVEL_ERROR;
    /* A flood of warnings must leave room for the error that follows them. */
    const size_t room = diagnostic.level == LEVEL_ERROR ? MOST_PENDING : MOST_PENDING / 2;
    if (leading)
        diagnostics->dropping = diagnostics->pending.count >= room;
    if (diagnostics->dropping) {
        diagnostics->nr_dropped += leading;
        return;
    }
    Text message = {0};
    text_vformat(&message, format, arguments);
    if (message.length > MOST_MESSAGE_BYTES) {
        text_truncate(&message, MOST_MESSAGE_BYTES);
        text_add(&message, "...");
    }
    diagnostic.message = arena_string(&diagnostics->arena, text_string(&message), message.length);
    text_free(&message);
    PUSH(diagnostics->pending, diagnostic);
}

void vdiagnose(Diagnostics *diagnostics, Level level, Span span, const char *format, va_list arguments)
{
    add(diagnostics, (Diagnostic){.level = level, .span = span}, format, arguments);
}

void diagnose(Diagnostics *diagnostics, Level level, Span span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vdiagnose(diagnostics, level, span, format, arguments);
    va_end(arguments);
}

void vdiagnose_file(Diagnostics *diagnostics, Level level, const char *file, size_t line, const char *format,
                    va_list arguments)
{
    const char *copy = file ? arena_string(&diagnostics->arena, file, strlen(file)) : NULL;
    add(diagnostics, (Diagnostic){.level = level, .file = copy, .line = line}, format, arguments);
}

void diagnose_file(Diagnostics *diagnostics, Level level, const char *file, size_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vdiagnose_file(diagnostics, level, file, line, format, arguments);
    va_end(arguments);
}

void diagnose_hint(Diagnostics *diagnostics, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vdiagnose(diagnostics, LEVEL_HINT, NOWHERE, format, arguments);
    va_end(arguments);
}

static uint32_t character_start(const char *text, uint32_t offset)
{
    while (offset > 0 && (text[offset] & 0xc0) == 0x80)
        offset--;
    return offset;
}

/* Adds a part of the quoted line and returns the columns that it took. */
static size_t add_part(Text *out, const char *text, uint32_t start, uint32_t end)
{
    const size_t before = out->length;
    text_add_printable_bytes(out, text + start, end - start);
    return utf8_count(text_string(out) + before, out->length - before);
}

static void quote_line(Text *out, Span span, bool colour)
{
    const char *text = span.source->text;
    Span line = source_line(span.source, span_line(span));
    if (span.start - line.start > CONTEXT_BYTES)
        line.start = character_start(text, span.start - CONTEXT_BYTES / 2);
    if (line.end - span.start > 2 * CONTEXT_BYTES)
        line.end = character_start(text, span.start + CONTEXT_BYTES);
    const uint32_t end = span.end < line.end ? span.end : line.end;

    text_format(out, "%5zu | ", span_line(span));
    const size_t indent = add_part(out, text, line.start, span.start);
    const size_t width = add_part(out, text, span.start, end);
    add_part(out, text, end, line.end);
    text_add(out, "\n      | ");
    text_repeat(out, " ", indent);
    text_style(out, colour, STYLE_GREEN);
    text_add_char(out, '^');
    text_repeat(out, "~", width ? width - 1 : 0);
    text_style(out, colour, STYLE_PLAIN);
    text_add_char(out, '\n');
}

static void render(Text *out, const Diagnostic *diagnostic, bool colour)
{
    static const char *const labels[] = {"error", "warning", "note", "hint"};
    static const Style styles[] = {STYLE_RED, STYLE_YELLOW, STYLE_CYAN, STYLE_CYAN};
    const Span span = diagnostic->span;
    text_style(out, colour, STYLE_BOLD);
    if (span.source) {
        text_add_printable(out, span.source->name);
        text_format(out, ":%zu:%zu: ", span_line(span), span_column(span));
    } else if (diagnostic->file) {
        text_add_printable(out, diagnostic->file);
        if (diagnostic->line)
            text_format(out, ":%zu", diagnostic->line);
        text_add(out, ": ");
    } else {
        text_add(out, diagnostic->level >= LEVEL_NOTE ? "  " : "aslcheck: ");
    }
    text_style(out, colour, styles[diagnostic->level]);
    text_format(out, "%s: ", labels[diagnostic->level]);
    text_style(out, colour, STYLE_PLAIN);
    text_add_printable(out, diagnostic->message);
    text_add_char(out, '\n');
    if (span.source)
        quote_line(out, span, colour);
}

void diagnostics_render(Diagnostics *diagnostics, Text *out, bool colour)
{
    EACH (diagnostic, diagnostics->pending)
        render(out, diagnostic, colour);
    if (diagnostics->nr_dropped)
        text_format(out, "aslcheck: %zu more errors and warnings are not shown\n", diagnostics->nr_dropped);
    const size_t nr_errors = diagnostics->nr_errors;
    diagnostics_free(diagnostics);
    diagnostics->nr_errors = nr_errors;
}

void diagnostics_free(Diagnostics *diagnostics)
{
    RELEASE(diagnostics->pending);
    arena_free(&diagnostics->arena);
    *diagnostics = (Diagnostics){0};
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Edits that turn a into b, where swapping neighbours is one edit and letter case is none. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    unsigned char cost[LONGEST_NAME + 1][LONGEST_NAME + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            size_t best = i + j;
            if (i && j) {
                const char x = ascii_lower(a[i - 1]), y = ascii_lower(b[j - 1]);
                best = smaller(cost[i - 1][j - 1] + (x != y), smaller(cost[i - 1][j], cost[i][j - 1]) + 1);
                if (i > 1 && j > 1 && x == ascii_lower(b[j - 2]) && y == ascii_lower(a[i - 2]))
                    best = smaller(best, cost[i - 2][j - 2] + 1U);
            }
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[a_length][b_length];
}

void suggestion_consider(Suggestion *suggestion, const char *candidate)
{
    const size_t typed_length = strlen(suggestion->typed), length = strlen(candidate);
    if (typed_length > LONGEST_NAME || length > LONGEST_NAME)
        return;
    const size_t distance = edit_distance(suggestion->typed, typed_length, candidate, length);
    const bool close =
        distance <= (typed_length + 1) / 3 || (typed_length >= 4 && strstr(candidate, suggestion->typed));
    if (close && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

bool diagnose_suggestion(Diagnostics *diagnostics, const Suggestion *suggestion)
{
    if (suggestion->best)
        diagnose_hint(diagnostics, "did you mean '%s'?", suggestion->best);
    return suggestion->best != NULL;
}

void report_progress(const Diagnostics *diagnostics, const char *file, double share)
{
    if (diagnostics->show_progress)
        diagnostics->show_progress(file, share);
}
