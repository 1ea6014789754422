/* Places as the protocol has them: files by URI, lines from 0, and columns in units of UTF-16. */
#ifndef CLI_LSP_PLACES_H
#define CLI_LSP_PLACES_H

#include "base/intern.h"
#include "base/json.h"
#include "base/source.h"

/* A URI that names no file stands for itself. */
const char *path_of_uri(Interner *interner, const char *uri);
json_t *uri_of_path(const char *path);
json_t *range_of(Span span);
/* The nearest place that the source has. */
uint32_t offset_of(const Source *source, const json_t *position);

#endif
