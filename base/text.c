#include "base/text.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/number.h"

static char *reserve(Text *text, size_t more)
{
    if (!text->bytes || text->length + more >= text->capacity) {
        text->capacity = 2 * (text->length + more) + 32;
        text->bytes = reallocate(text->bytes, text->capacity, 1);
    }
    return text->bytes + text->length;
}

const char *text_string(const Text *text)
{
    return text->bytes ? text->bytes : "";
}

void text_add_bytes(Text *text, const char *bytes, size_t length)
{
    char *end = reserve(text, length);
    if (length)
        memcpy(end, bytes, length);
    end[length] = '\0';
    text->length += length;
}

void text_add(Text *text, const char *string)
{
    text_add_bytes(text, string, strlen(string));
}

void text_add_char(Text *text, char character)
{
    text_add_bytes(text, &character, 1);
}

void text_repeat(Text *text, const char *string, size_t times)
{
    while (times--)
        text_add(text, string);
}

void text_vformat(Text *text, const char *format, va_list arguments)
{
    const locale_t previous = uselocale(c_locale());
    va_list again;
    va_copy(again, arguments);
    char brief[128];
    const int length = vsnprintf(brief, sizeof brief, format, again);
    va_end(again);
    if (length >= (int)sizeof brief) {
        vsnprintf(reserve(text, (size_t)length), (size_t)length + 1, format, arguments);
        text->length += (size_t)length;
    } else if (length >= 0) {
        text_add_bytes(text, brief, (size_t)length);
    }
    uselocale(previous);
}

void text_format(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vformat(text, format, arguments);
    va_end(arguments);
}

/* Controls, the marks that reorder text on screen, and what XML forbids. */
static bool is_unprintable(uint32_t c)
{
    return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069) ||
           c == 0xfffe || c == 0xffff;
}

void text_add_printable_bytes(Text *text, const char *bytes, size_t length)
{
    size_t at = 0;
    while (at < length && bytes[at] >= ' ' && bytes[at] <= '~')
        at++;
    text_add_bytes(text, bytes, at);
    while (at < length) {
        uint32_t c = 0;
        const size_t size = utf8_decode(bytes + at, length - at, &c);
        if (size == 0)
            text_format(text, "\\x%02x", (unsigned char)bytes[at]);
        else if (c == '\t' || c == '\n' || c == '\r')
            text_add_char(text, ' ');
        else if (is_unprintable(c))
            text_format(text, c < 0x100 ? "\\x%02x" : "\\u%04x", c);
        else
            text_add_bytes(text, bytes + at, size);
        at += size ? size : 1;
    }
}

void text_add_printable(Text *text, const char *string)
{
    text_add_printable_bytes(text, string, strlen(string));
}

/* A number stays with its unit. */
static size_t word_length(const char *string)
{
    const size_t length = strcspn(string, " \n");
    if (string[length] != ' ' || string[length - 1] < '0' || string[length - 1] > '9')
        return length;
    const char *next = string + length + 1;
    const size_t unit = strcspn(next, " \n.,:;)");
    return unit > 0 && unit <= 3 && next[unit - 1] == 's' ? length + 1 + strcspn(next, " \n") : length;
}

void text_add_wrapped(Text *text, const char *string, size_t indent, size_t width)
{
    size_t column = indent;
    while (*(string += strspn(string, " \n"))) {
        const size_t length = word_length(string), columns = utf8_count(string, length);
        if (column > indent && column + 1 + columns > width) {
            text_add_char(text, '\n');
            text_repeat(text, " ", indent);
            column = indent;
        } else if (column > indent) {
            text_add_char(text, ' ');
            column++;
        }
        text_add_printable_bytes(text, string, length);
        column += columns;
        string += length;
    }
    text_add_char(text, '\n');
}

/* A runner passes over Unicode's blanks too. */
static size_t blanks_at(const char *string)
{
    size_t length = 0, size = 0;
    for (uint32_t c = 0; string[length] && (size = utf8_decode(string + length, strnlen(string + length, 4), &c));
         length += size)
        if (c != ' ' && c != '\t' && c != 0xa0 && c != 0x1680 && (c < 0x2000 || c > 0x200a) && c != 0x202f &&
            c != 0x205f && c != 0x3000)
            break;
    return length;
}

void text_disarm(Text *text)
{
    const char *start = text_string(text), *colons = start + blanks_at(start);
    if (!strstr(start, "::") && !strstr(start, "##["))
        return;
    Text safe = {0};
    for (const char *at = start; *at; at++) {
        if ((at == colons && starts_with(at, "::")) || (at >= start + 2 && starts_with(at - 2, "##[")))
            text_add_char(&safe, '\\');
        text_add_char(&safe, *at);
        if (*at == '\n')
            colons = at + 1 + blanks_at(at + 1);
    }
    text_free(text);
    *text = safe;
}

void text_decode(Text *text)
{
    static const char MARK[] = "\ufeff";
    if (starts_with(text_string(text), MARK))
        memmove(text->bytes, text->bytes + strlen(MARK), (text->length -= strlen(MARK)) + 1);
    if (!starts_with(text_string(text), "\xff\xfe") && !starts_with(text_string(text), "\xfe\xff"))
        return;
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return;
    Text decoded = {0};
    size_t left = text->length, room = 2 * left;
    char *in = text->bytes, *out = reserve(&decoded, room);
    /* Half a surrogate pair is left out, and not all that follows it. */
    for (; iconv(converter, &in, &left, &out, &room) == (size_t)-1 && errno == EILSEQ; left -= 2)
        in += 2;
    iconv_close(converter);
    *out = '\0';
    decoded.length = (size_t)(out - decoded.bytes);
    text_free(text);
    *text = decoded;
}

void text_truncate(Text *text, size_t length)
{
    if (length < text->length) {
        text->length = length;
        text->bytes[length] = '\0';
    }
}

void text_free(Text *text)
{
    free(text->bytes);
    *text = (Text){0};
}

size_t utf8_decode(const char *bytes, size_t length, uint32_t *code_point)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char lead = (unsigned char)bytes[0];
    const size_t size = lead < 0x80 ? 1 : lead < 0xc0 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : lead < 0xf8 ? 4 : 0;
    if (size == 0 || size > length)
        return 0;
    uint32_t c = size == 1 ? lead : lead & (0xffU >> (size + 1));
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        c = c << 6 | (bytes[i] & 0x3f);
    }
    *code_point = c;
    return c < smallest[size] || c > 0x10ffff || (c >= 0xd800 && c < 0xe000) ? 0 : size;
}

size_t utf8_count(const char *bytes, size_t length)
{
    size_t count = 0;
    for (size_t i = 0; i < length; i++)
        count += (bytes[i] & 0xc0) != 0x80;
    return count;
}

bool ends_with_ignoring_case(const char *string, const char *suffix)
{
    const size_t length = strlen(string), suffix_length = strlen(suffix);
    return length >= suffix_length && same_ignoring_case(string + length - suffix_length, suffix);
}
