#include "engine/report/markdown_text.h"

#include <string.h>

void markdown_add_text(Text *out, Text *text)
{
    Text printable = {0};
    text_add_printable(&printable, text_string(text));
    for (const char *at = text_string(&printable); *at; at++) {
        if (strchr("\\`*_[]<>|~&$", *at))
            text_add_char(out, '\\');
        text_add_char(out, *at);
        if (*at == '@' || *at == '#' || starts_with(at, "://") || starts_with(at, "ww."))
            text_add(out, "&#8203;");
    }
    text_free(&printable);
    text_free(text);
}

void markdown_add_line(Text *out, const char *lead, const char *sentence)
{
    Text text = {0};
    text_add(&text, sentence);
    text_add(out, lead);
    markdown_add_text(out, &text);
    text_add_char(out, '\n');
}
