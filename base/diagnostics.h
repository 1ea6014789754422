/* Errors and warnings, collected as data so that only the command line prints. */
#ifndef BASE_DIAGNOSTICS_H
#define BASE_DIAGNOSTICS_H

#include "base/source.h"

/* A note or a hint belongs to the error or warning before it. */
typedef enum { LEVEL_ERROR, LEVEL_WARNING, LEVEL_NOTE, LEVEL_HINT } Level;

typedef struct {
    Level level;
    Span span;        /* without a source, the place is file and line */
    const char *file; /* or NULL */
    size_t line;      /* or 0 */
    const char *message;
} Diagnostic;

/* A zeroed Diagnostics is empty and ready. */
typedef struct {
    Arena arena;
    VECTOR(Diagnostic) pending;
    size_t nr_errors; /* ever reported, rendered or not */
    size_t nr_dropped;
    bool dropping; /* the last error or warning was one too many, so its notes go too */
    void (*show_progress)(const char *file, double share); /* may be set; reading ends with a share of 1 */
} Diagnostics;

#define NOWHERE ((Span){0})

void diagnose(Diagnostics *diagnostics, Level level, Span span, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
void vdiagnose(Diagnostics *diagnostics, Level level, Span span, const char *format, va_list arguments)
    __attribute__((format(printf, 4, 0)));
void diagnose_file(Diagnostics *diagnostics, Level level, const char *file, size_t line, const char *format, ...)
    __attribute__((format(printf, 5, 6)));
void vdiagnose_file(Diagnostics *diagnostics, Level level, const char *file, size_t line, const char *format,
                    va_list arguments) __attribute__((format(printf, 5, 0)));
void diagnose_hint(Diagnostics *diagnostics, const char *format, ...) __attribute__((format(printf, 2, 3)));

void report_progress(const Diagnostics *diagnostics, const char *file, double share);

/* Renders the pending diagnostics and forgets them. */
void diagnostics_render(Diagnostics *diagnostics, Text *out, bool colour);
void diagnostics_free(Diagnostics *diagnostics);

/* Finds the candidate that a mistyped name most likely meant. */
typedef struct {
    const char *typed;
    const char *best; /* NULL until a candidate is close enough */
    size_t distance;
} Suggestion;

void suggestion_consider(Suggestion *suggestion, const char *candidate);
/* Adds "did you mean" to the last diagnostic. Returns whether there was something to suggest. */
bool diagnose_suggestion(Diagnostics *diagnostics, const Suggestion *suggestion);

#endif
