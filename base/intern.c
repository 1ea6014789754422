#include "base/intern.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static void grow(Interner *interner)
{
    const Interner old = *interner;
    interner->capacity = old.capacity ? 2 * old.capacity : 4096;
    interner->hashes = allocate_zeroed(interner->capacity, sizeof *old.hashes);
    interner->strings = allocate_zeroed(interner->capacity, sizeof *old.strings);
    for (size_t i = 0; i < old.capacity; i++) {
        if (!old.hashes[i])
            continue;
        size_t at = old.hashes[i] & (interner->capacity - 1);
        while (interner->hashes[at])
            at = (at + 1) & (interner->capacity - 1);
        interner->hashes[at] = old.hashes[i];
        interner->strings[at] = old.strings[i];
    }
    free(old.hashes);
    free(old.strings);
}

const char *intern_bytes(Interner *interner, const char *bytes, size_t length)
{
    if (4 * interner->count >= 3 * interner->capacity)
        grow(interner);
    length = strnlen(bytes, length);
    const uint32_t hash = (uint32_t)hash_quickly(bytes, length) | UINT32_C(1) << 31;
    size_t at = hash & (interner->capacity - 1);
    for (; interner->hashes[at]; at = (at + 1) & (interner->capacity - 1))
        if (interner->hashes[at] == hash && strncmp(interner->strings[at], bytes, length) == 0 &&
            !interner->strings[at][length])
            return interner->strings[at];
    interner->count++;
    interner->hashes[at] = hash;
    return interner->strings[at] = arena_string(&interner->arena, bytes, length);
}

const char *intern(Interner *interner, const char *string)
{
    return intern_bytes(interner, string, strlen(string));
}

static const char *intern_and_free(Interner *interner, Text *text)
{
    const char *string = intern(interner, text_string(text));
    text_free(text);
    return string;
}

const char *intern_lowercase(Interner *interner, const char *string)
{
    Text lower = {0};
    for (; *string; string++)
        text_add_char(&lower, ascii_lower(*string));
    return intern_and_free(interner, &lower);
}

const char *intern_format(Interner *interner, const char *format, ...)
{
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&text, format, arguments);
    va_end(arguments);
    return intern_and_free(interner, &text);
}

void interner_free(Interner *interner)
{
    arena_free(&interner->arena);
    free(interner->hashes);
    free(interner->strings);
    *interner = (Interner){0};
}
