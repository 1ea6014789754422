#include "engine/report/formats/page.h"

#include <string.h>

#include "page_files.h"

/* In JSON a "<" can only be in a string, and escaped it cannot end the script element. */
static void add_data(Text *out, json_t *data)
{
    Text json = {0};
    text_add_json(&json, data);
    for (const char *at = text_string(&json); *at; at++) {
        if (*at == '\n')
            at += strspn(at + 1, " ");
        else
            text_add_bytes(out, *at == '<' ? "\\u003c" : at, *at == '<' ? 6 : 1);
    }
    text_free(&json);
}

void write_page(Text *out, json_t *data, PageKind kind)
{
    for (const char *at = (const char *)page_html; *at; at++) {
        if (!starts_with(at, "{{")) {
            text_add_char(out, *at);
            continue;
        }
        if (starts_with(at, "{{data}}"))
            add_data(out, data);
        else if (starts_with(at, "{{style}}"))
            text_add(out, (const char *)page_css);
        else
            text_format(out, "%s%s", (const char *)drawing_js,
                        (const char *)(kind == PAGE_OF_REPORT ? report_js : history_js));
        at += strcspn(at, "}") + 1;
    }
}
