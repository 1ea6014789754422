/* Runs a TEST of an ASL file: builds its data into a profile of its own, ranks that, and checks what it expects. */
#ifndef ENGINE_EVAL_RUN_TEST_H
#define ENGINE_EVAL_RUN_TEST_H

#include "engine/profile/store.h"

/* Reports each expectation that is not met. */
bool run_test(const Spec *spec, const Test *test, Diagnostics *diagnostics);

/* In test_data.c. */
bool build_test_data(Store *store, const Test *test, Diagnostics *diagnostics);

#endif
