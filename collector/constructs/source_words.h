/* The names in a source file's lines, in lower case and without comments and strings. Unlike tokens.h, this reads
 * directives too and keeps nothing, since each recording goes through whole files with it. */
#ifndef COLLECTOR_CONSTRUCTS_SOURCE_WORDS_H
#define COLLECTOR_CONSTRUCTS_SOURCE_WORDS_H

#include "base/intern.h"
#include "base/source.h"

typedef struct {
    const char *name; /* interned */
    bool is_assigned, is_called;
} SourceWord;

typedef VECTOR(SourceWord) SourceWords;

/* Replaces the list's content. A comment that began on an earlier line is not known as one. */
void read_words(Interner *interner, const Source *source, int line, SourceWords *words);
/* The first of those lines that has the name, in any letter case; or 0. */
int line_mentioning(Interner *interner, const Source *source, int first, int last, const char *name);
/* The first and the last line of the function around a line, as far as the layout shows them. */
int start_of_function(const Source *source, int line);
int end_of_function(const Source *source, int line);

#endif
