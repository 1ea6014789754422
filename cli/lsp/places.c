#include "cli/lsp/places.h"

#include <libxml/uri.h>
#include <string.h>

static const char SCHEME[] = "file://";

const char *path_of_uri(Interner *interner, const char *uri)
{
    const char *escaped = starts_with(uri, SCHEME) ? strchr(uri + strlen(SCHEME), '/') : NULL;
    char *plain = escaped ? xmlURIUnescapeString(escaped, 0, NULL) : NULL;
    const char *path = intern(interner, plain ? plain : uri);
    xmlFree(plain);
    return path;
}

json_t *uri_of_path(const char *path)
{
    char *whole = realpath(path, NULL);
    xmlChar *escaped = xmlURIEscapeStr((const xmlChar *)(whole ? whole : path), (const xmlChar *)"/");
    json_t *uri = json_sprintf("%s%s", SCHEME, (const char *)escaped);
    xmlFree(escaped);
    free(whole);
    return uri;
}

/* Moves past one character, and gives its units. */
static int pass_character(const Source *source, uint32_t *offset)
{
    uint32_t code_point = 0;
    const size_t size = utf8_decode(source->text + *offset, source->length - *offset, &code_point);
    *offset += size ? (uint32_t)size : 1;
    return size && code_point > 0xffff ? 2 : 1;
}

static json_t *position_of(const Source *source, uint32_t offset)
{
    const size_t line = span_line((Span){source, offset, offset});
    int column = 0;
    for (uint32_t at = source_line(source, line).start; at < offset;)
        column += pass_character(source, &at);
    return json_pack("{si si}", "line", (int)line - 1, "character", column);
}

json_t *range_of(Span span)
{
    return json_pack("{so so}", "start", position_of(span.source, span.start), "end",
                     position_of(span.source, span.end));
}

uint32_t offset_of(const Source *source, const json_t *position)
{
    Span line = source_line(source, (size_t)json_integer_value(json_object_get(position, "line")) + 1);
    for (json_int_t left = json_integer_value(json_object_get(position, "character"));
         left > 0 && line.start < line.end;)
        left -= pass_character(source, &line.start);
    return line.start;
}
