#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "base/files.h"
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

void print_text(const char *text, FILE *stream)
{
    Text copy = {0};
    text_add(&copy, text);
    text_disarm(&copy);
    fputs(text_string(&copy), stream);
    text_free(&copy);
}

void show_step(const char *noun, size_t number, double spent, double budget, const char *variation)
{
    Text line = {0};
    text_format(&line, "aslcheck: %s %zu", noun, number);
    if (number > 1)
        text_format(&line, ", after %.0f s of at most %.0f s", spent, budget);
    if (variation)
        text_format(&line, ", with %s", variation);
    text_add_char(&line, '\n');
    print_text(text_string(&line), stderr);
    text_free(&line);
}

void print_diagnostics(Diagnostics *diagnostics)
{
    Text text = {0};
    diagnostics_render(diagnostics, &text, wants_colour(stderr));
    fflush(stdout);
    print_text(text_string(&text), stderr);
    text_free(&text);
}

void show_reading(const char *file, double share)
{
    static double start;
    static int shown = -1;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    const double now = (double)time.tv_sec + (double)time.tv_nsec / 1e9;
    const int percent = (int)(100 * share);
    start = start ? start : now;
    if (share == 1) {
        fputs(shown >= 0 ? "\r\033[K" : "", stderr);
        start = 0;
        shown = -1;
    } else if (now - start > 0.3 && percent != shown && percent < 100 && isatty(STDERR_FILENO)) {
        Text name = {0};
        text_add_printable(&name, path_basename(file));
        fprintf(stderr, "\raslcheck: reading %s, %d%%", text_string(&name), shown = percent);
        text_free(&name);
    }
}
