/* What the targets for libFuzzer share. run.py builds and runs them, in a scratch folder. */
#ifndef TESTS_FUZZ_HARNESS_H
#define TESTS_FUZZ_HARNESS_H

#include "engine/api/analysis.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

void write_input(const char *path, const void *data, size_t size);
/* With the properties of the source tree. */
aslcheck_analysis *new_analysis(void);
/* With the shipped properties loaded and no profile. It is kept for many inputs, since loading takes long. */
aslcheck_analysis *ready_analysis(void);
/* Ranks, shows, and writes a report in the format that the choice picks. */
void use_profile(aslcheck_analysis *analysis, size_t choice);

#endif
