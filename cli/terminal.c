#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/cli.h"

enum { NARROWEST = 60, WIDEST = 100 };

static bool wants_colour(FILE *stream)
{
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return isatty(fileno(stream)) && !(no_colour && *no_colour) && !(terminal && strcmp(terminal, "dumb") == 0);
}

Presentation presentation_for(FILE *stream, const Invocation *invocation)
{
    struct winsize size = {0};
    const bool is_narrow = ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 && size.ws_col < WIDEST;
    const size_t width = !is_narrow ? WIDEST : size.ws_col < NARROWEST ? NARROWEST : size.ws_col;
    return (Presentation){wants_colour(stream), !invocation->shows_all, width};
}

void print_diagnostics(Diagnostics *diagnostics)
{
    Text text = {0};
    diagnostics_render(diagnostics, &text, wants_colour(stderr));
    fflush(stdout);
    fputs(text_string(&text), stderr);
    text_free(&text);
}
