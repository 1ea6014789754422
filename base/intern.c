#include "base/intern.h"

#include <string.h>

#include "base/text.h"

const char *intern_bytes(Interner *interner, const char *bytes, size_t length)
{
    length = strnlen(bytes, length);
    const uint64_t hash = hash_bytes(0, bytes, length);
    for (uint64_t collisions = 0;; collisions++) {
        char *string = map_get(&interner->strings, hash, collisions);
        if (!string) {
            string = arena_string(&interner->arena, bytes, length);
            map_put(&interner->strings, hash, collisions, string);
            return string;
        }
        if (strncmp(string, bytes, length) == 0 && string[length] == '\0')
            return string;
    }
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
    map_free(&interner->strings);
}
