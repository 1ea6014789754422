/* Terminal colours. */
#ifndef BASE_STYLE_H
#define BASE_STYLE_H

#include "base/text.h"

typedef enum { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_RED, STYLE_GREEN, STYLE_YELLOW, STYLE_CYAN } Style;

static inline void text_style(Text *text, bool colour, Style style)
{
    static const char *const codes[] = {"0", "1", "2", "1;31", "32", "1;33", "36"};
    if (colour)
        text_format(text, "\033[%sm", codes[style]);
}

#endif
