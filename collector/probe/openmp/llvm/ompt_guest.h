/*
 * The runtime starts one OMPT tool. If the user has another, the probe starts it as a guest and passes every event on.
 * The words that OMPT gives a tool in each region and task are then the guest's, and the probe keeps its own beside
 * them.
 */
#ifndef COLLECTOR_PROBE_OPENMP_LLVM_OMPT_GUEST_H
#define COLLECTOR_PROBE_OPENMP_LLVM_OMPT_GUEST_H

#include <omp-tools.h>

#include "collector/probe/host/basics.h"

enum { NR_OMPT_EVENTS = 64 };

extern ompt_start_tool_result_t *guest; /* NULL if there is none */
extern ompt_callback_t guest_callbacks[NR_OMPT_EVENTS];

#define TELL_GUEST(event, Type, ...)                                                         \
    do {                                                                                     \
        if (guest_callbacks[ompt_callback_##event])                                          \
            ((ompt_callback_##Type##_t)guest_callbacks[ompt_callback_##event])(__VA_ARGS__); \
    } while (0)

void guest_find(unsigned version, const char *runtime_version);
/* own_callbacks has NR_OMPT_EVENTS entries, and says which events reach the guest through the probe. */
void guest_initialise(ompt_function_lookup_t lookup, int device, const ompt_callback_t *own_callbacks);
void guest_finalise(void);

/* Call the setters after the guest has seen the event. */
void set_region_word(ompt_data_t *region, void *word);
void *region_word(const ompt_data_t *region);
void *take_region_word(const ompt_data_t *region); /* at its end */
void set_task_word(ompt_data_t *task, uint64_t word);
uint64_t task_word(const ompt_data_t *task);

#endif
