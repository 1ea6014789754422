#include "base/json.h"

#include <math.h>
#include <string.h>

json_t *json_text(const char *string)
{
    if (!string)
        return json_null();
    Text printable = {0};
    text_add_printable(&printable, string);
    json_t *json = json_string(text_string(&printable));
    text_free(&printable);
    return json;
}

json_t *json_take_text(Text *text)
{
    json_t *json = json_text(text_string(text));
    text_free(text);
    return json;
}

json_t *json_figure(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

/* JSON has its own way to break up what text_disarm would. */
static int append(const char *bytes, size_t length, void *text)
{
    for (const char *command = NULL; (command = memmem(bytes, length, "##[", strlen("##[")));) {
        const size_t before = (size_t)(command - bytes) + strlen("##");
        text_add_bytes(text, bytes, before);
        text_add(text, "\\u005b");
        bytes += before + 1;
        length -= before + 1;
    }
    text_add_bytes(text, bytes, length);
    return 0;
}

void text_add_json(Text *text, json_t *json)
{
    json_dump_callback(json, append, text,
                       JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_INDENT(1) | JSON_REAL_PRECISION(15));
    text_add_char(text, '\n');
    json_decref(json);
}
