#include "base/source.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

Source *source_from_bytes(Arena *arena, const char *name, const char *bytes, size_t length)
{
    Text decoded = {0};
    text_add_bytes(&decoded, bytes, length);
    text_decode(&decoded);
    const char *in = text_string(&decoded);
    char *out = arena_allocate(arena, decoded.length + 1);
    Source *source = ARENA_NEW(arena, Source);
    *source = (Source){.name = arena_string(arena, name, strlen(name)), .text = out};
    PUSH_IN(arena, source->line_starts, 0);
    for (size_t at = 0; at < decoded.length; at++) {
        if (in[at] == '\r' && in[at + 1] == '\n')
            continue;
        const bool line_end = in[at] == '\r' || in[at] == '\n';
        out[source->length++] = (char)(line_end ? '\n' : in[at]);
        if (line_end)
            PUSH_IN(arena, source->line_starts, source->length);
    }
    text_free(&decoded);
    return source;
}

bool text_read_file(Text *text, const char *path, size_t limit)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return false;
    char block[16384];
    for (size_t size; text->length <= limit && (size = fread(block, 1, sizeof block, file)) > 0;)
        text_add_bytes(text, block, size);
    const int error = ferror(file) ? errno : text->length > limit ? EFBIG : 0;
    fclose(file);
    errno = error;
    return !error;
}

Source *source_read(Arena *arena, const char *path)
{
    Text raw = {0};
    const int error = text_read_file(&raw, path, SOURCE_SIZE_LIMIT) ? 0 : errno;
    Source *source = error ? NULL : source_from_bytes(arena, path, text_string(&raw), raw.length);
    text_free(&raw);
    errno = error;
    return source;
}

Source *source_read_regular(Arena *arena, const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? source_read(arena, path) : NULL;
}

Span source_line(const Source *source, size_t line)
{
    if (line < 1 || line > source->line_starts.count)
        return (Span){source, source->length, source->length};
    const uint32_t end = line < source->line_starts.count ? source->line_starts.items[line] - 1 : source->length;
    return (Span){source, source->line_starts.items[line - 1], end};
}

size_t span_line(Span span)
{
    size_t low = 0, high = span.source->line_starts.count;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        *(span.source->line_starts.items[middle] <= span.start ? &low : &high) = middle;
    }
    return low + 1;
}

size_t span_column(Span span)
{
    const uint32_t start = source_line(span.source, span_line(span)).start;
    return utf8_count(span.source->text + start, span.start - start) + 1;
}

void text_add_span(Text *text, Span span, size_t most_columns)
{
    const char *bytes = span.source->text;
    size_t columns = 0;
    bool blank = false;
    for (uint32_t at = span.start; at < span.end;) {
        uint32_t c = 0;
        const size_t decoded = utf8_decode(bytes + at, span.end - at, &c), size = decoded ? decoded : 1;
        if (c == ' ' || c == '\t' || c == '\n') {
            blank = columns > 0;
        } else if (columns + blank >= most_columns) {
            text_add(text, "...");
            return;
        } else {
            text_repeat(text, " ", blank);
            text_add_printable_bytes(text, bytes + at, size);
            columns += 1 + blank;
            blank = false;
        }
        at += (uint32_t)size;
    }
}
