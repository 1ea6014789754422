/* Takes the channels that a command's threads offer, and empties them while it runs. */
#ifndef COLLECTOR_STACKS_STACK_COLLECTOR_H
#define COLLECTOR_STACKS_STACK_COLLECTOR_H

#include "base/text.h"
#include "collector/tables/layout.h"

typedef struct StackCollector StackCollector;

/* Puts its socket's name into the settings. NULL if it cannot listen; the other functions take that too. */
StackCollector *stack_collector_start(ProbeSettings *settings);
/* Gives the nanoseconds until it should be called again. A SIGCHLD tells when that is needed earlier. */
int64_t stack_collector_drain(StackCollector *collector);
/* Appends that process's stacks, if it has sent any, in the form that read_stacks takes. */
void stack_collector_write(StackCollector *collector, int pid, int64_t start, Text *out);
void stack_collector_free(StackCollector *collector);

#endif
