/* A text file in memory as UTF-8 with LF line ends, however it was saved, and places in it. */
#ifndef BASE_SOURCE_H
#define BASE_SOURCE_H

#include <stdint.h>

#include "base/text.h"
#include "base/vector.h"

enum { SOURCE_SIZE_LIMIT = 16 * 1024 * 1024 };

typedef struct {
    const char *name;
    const char *text;
    uint32_t length;
    VECTOR(uint32_t) line_starts;
} Source;

typedef struct {
    const Source *source;
    uint32_t start, end; /* byte offsets */
} Span;

/* Adds a file's bytes as they are. False, with errno set, if it cannot be read; EFBIG past the limit. */
bool text_read_file(Text *text, const char *path, size_t limit);
/* Decodes as text_decode does, and makes every kind of line end a newline. */
Source *source_from_bytes(Arena *arena, const char *name, const char *bytes, size_t length);
/* Returns NULL and sets errno if the file cannot be read; EFBIG past SOURCE_SIZE_LIMIT. */
Source *source_read(Arena *arena, const char *path);
/* The same for a file that a profile or a binary names: never waits on a pipe or a device. */
Source *source_read_regular(Arena *arena, const char *path);

/* Lines and columns count from 1. A line that does not exist is empty. */
Span source_line(const Source *source, size_t line);
size_t span_line(Span span);
size_t span_column(Span span);

/* Adds the span's text, printable, with runs of white space made one blank and at most so many columns. */
void text_add_span(Text *text, Span span, size_t most_columns);

#endif
