/* Lays a file out: indentation, blanks and the case of keywords. Within a statement, its author's line breaks stay. */
#ifndef ASL_EDITING_FORMAT_H
#define ASL_EDITING_FORMAT_H

#include "base/intern.h"
#include "base/source.h"

/* The source must be free of syntax errors. Lines end in a newline. */
void format_source(Text *out, Interner *interner, const Source *source);

#endif
