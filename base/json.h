/* Jansson, with users' text made safe on the way in. */
#ifndef BASE_JSON_H
#define BASE_JSON_H

#include <jansson.h>

#include "base/text.h"

/* Control characters and invalid bytes become visible escapes. NULL gives null. */
json_t *json_text(const char *string);
/* The same for a Text, which it frees. */
json_t *json_take_text(Text *text);
/* Null for what is not finite. */
json_t *json_figure(double number);
/* Writes the value as ASCII, with a line end, and releases it. */
void text_add_json(Text *text, json_t *json);

#endif
