/* A profile may hold several commands, team sizes and settings. Each such configuration meets its own baseline. */
#ifndef ENGINE_REVIEW_WORKLOADS_H
#define ENGINE_REVIEW_WORKLOADS_H

#include "engine/review/rules.h"

typedef VECTOR(Repeats) ConfigurationList;

/* In the order of their first runs, and without the further runs of --deep. */
ConfigurationList find_configurations(Arena *arena, const Store *store);
/* The baseline's configuration that this one of "all" is to meet, or NULL. */
const Repeats *find_partner(const Repeats *configuration, ConfigurationList all, ConfigurationList baseline);
bool have_one_command(ConfigurationList configurations);
/* As in: solver big.dat on 4 threads */
const char *name_of_configuration(const Repeats *configuration);
/* For --experiment. */
const char *number_of_configuration(const Repeats *configuration);

#endif
