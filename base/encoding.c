#include "base/encoding.h"

#include <string.h>

enum { LONGEST_CHARACTER = 4, REPLACEMENT = 0xfffd };

Encoding detect_encoding(const char *start, size_t length)
{
    const unsigned char *raw = (const unsigned char *)start;
    if (length >= 2 && ((raw[0] == 0xff && raw[1] == 0xfe) || (raw[0] && !raw[1])))
        return ENCODING_UTF16_LITTLE;
    if (length >= 2 && ((raw[0] == 0xfe && raw[1] == 0xff) || (!raw[0] && raw[1])))
        return ENCODING_UTF16_BIG;
    return ENCODING_8_BIT;
}

static uint32_t utf16_unit(const char *bytes, Encoding encoding)
{
    const uint32_t first = (unsigned char)bytes[0], second = (unsigned char)bytes[1];
    return encoding == ENCODING_UTF16_BIG ? first << 8 | second : second << 8 | first;
}

static size_t decode_utf16_character(Text *text, Encoding encoding, const char *bytes, size_t length)
{
    if (length < 2)
        return length;
    const uint32_t unit = utf16_unit(bytes, encoding), next = length >= 4 ? utf16_unit(bytes + 2, encoding) : 0;
    if (unit >> 10 == 0x36 && next >> 10 == 0x37) {
        text_add_code_point(text, 0x10000 + ((unit & 0x3ff) << 10 | (next & 0x3ff)));
        return 4;
    }
    text_add_code_point(text, unit >> 11 == 0x1b ? REPLACEMENT : unit);
    return 2;
}

/* Only the punctuation that editors put into typed text differs from Latin-1 here. */
static uint32_t from_windows_1252(unsigned char byte)
{
    static const uint32_t punctuation[] = {0x2018, 0x2019, 0x201c, 0x201d, 0x2022, 0x2013, 0x2014};
    if (byte >= 0x91 && byte <= 0x97)
        return punctuation[byte - 0x91];
    return byte == 0x80 ? 0x20ac : byte == 0x85 ? 0x2026 : byte;
}

static size_t decode_8_bit_run(Text *text, const char *bytes, size_t length)
{
    size_t size = 0;
    for (uint64_t word = 0; size + sizeof word <= length; size += sizeof word) {
        memcpy(&word, bytes + size, sizeof word);
        if (word & 0x8080808080808080U)
            break;
    }
    while (size < length && (unsigned char)bytes[size] < 0x80)
        size++;
    uint32_t ignored = 0;
    if (size == 0)
        size = utf8_decode(bytes, length, &ignored);
    if (size == 0)
        text_add_code_point(text, from_windows_1252((unsigned char)bytes[0]));
    text_add_bytes(text, bytes, size);
    return size ? size : 1;
}

size_t decode(Text *text, Encoding encoding, const char *bytes, size_t length, bool are_last)
{
    size_t at = 0;
    while (length - at >= (are_last ? 1 : LONGEST_CHARACTER))
        at += encoding == ENCODING_8_BIT ? decode_8_bit_run(text, bytes + at, length - at)
                                         : decode_utf16_character(text, encoding, bytes + at, length - at);
    return at;
}
