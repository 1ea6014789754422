/* Between the wrappers of I/O calls and the counting. All of it may be called from a signal handler. */
#ifndef COLLECTOR_PROBE_OBSERVERS_IO_IO_H
#define COLLECTOR_PROBE_OBSERVERS_IO_IO_H

#include <stdio.h>

#include "collector/probe/host/next.h"

/* io.c */
/* The time at which a call on this descriptor begins, or 0 if it is not counted. */
int64_t io_begin(int descriptor);
int64_t io_begin_opening(void);
/* Takes the count that the call adds to; for a read or a write, its result is the bytes. */
void io_end(int descriptor, FileValue count, int64_t start, int64_t result);
void io_closed(int descriptor, int64_t start);
void io_closed_from(unsigned descriptor); /* those that are still open are looked up again */

/* io_calls.c */
void io_calls_start(void);
void *timed_function(const char *wanted); /* the wrapper, for another to pass its calls on to; or NULL */

/* stdio_hooks.c */
void stdio_hooks_start(void);
void stdio_hook_pipes(FILE *piped); /* popen's streams have a table that is not exported */

#endif
