/* A growable UTF-8 string, and the ways that users' text enters one safely. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A zeroed Text is empty and ready. */
typedef struct {
    char *bytes;
    size_t length, capacity;
} Text;

const char *text_string(const Text *text) __attribute__((returns_nonnull));
void text_add_bytes(Text *text, const char *bytes, size_t length);
void text_add(Text *text, const char *string);
void text_add_char(Text *text, char character);
void text_repeat(Text *text, const char *string, size_t times);
/* Like printf in the C locale, whatever locale the host program has chosen. */
void text_format(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_vformat(Text *text, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));
/* Adds text for a terminal or a file: controls and invalid bytes become visible escapes, white space a blank. */
void text_add_printable(Text *text, const char *string);
void text_add_printable_bytes(Text *text, const char *bytes, size_t length);
/* Adds printable text, broken at blanks to fit the width. Further lines are indented. Ends the line. */
void text_add_wrapped(Text *text, const char *string, size_t indent, size_t width);
/*
 * The runners of CI services obey "::" at the start of a line, and "##[" anywhere in one. This puts a backslash into
 * each, which Markdown does not show.
 */
void text_disarm(Text *text);
/* For a text file's bytes: UTF-16 with its byte-order mark becomes UTF-8, and the mark goes. All else stays. */
void text_decode(Text *text);
void text_truncate(Text *text, size_t length);
void text_free(Text *text);

/* The length of the valid UTF-8 sequence at the start of bytes, or 0. */
size_t utf8_decode(const char *bytes, size_t length, uint32_t *code_point);
size_t utf8_count(const char *bytes, size_t length);

static inline char ascii_lower(char character)
{
    return (char)(character >= 'A' && character <= 'Z' ? character + ('a' - 'A') : character);
}

/* Of a name in C, Fortran or ASL. */
static inline bool is_name_character(char character)
{
    const char lower = ascii_lower(character);
    return (lower >= 'a' && lower <= 'z') || (lower >= '0' && lower <= '9') || lower == '_';
}

static inline size_t name_length_at(const char *text)
{
    size_t length = 0;
    while (is_name_character(text[length]))
        length++;
    return length;
}

static inline bool same_ignoring_case(const char *a, const char *b)
{
    for (; a && b && ascii_lower(*a) == ascii_lower(*b); a++, b++)
        if (!*a)
            return true;
    return false;
}

static inline bool starts_with(const char *string, const char *prefix)
{
    for (; *prefix; string++, prefix++)
        if (*string != *prefix)
            return false;
    return true;
}

bool ends_with_ignoring_case(const char *string, const char *suffix);

#endif
