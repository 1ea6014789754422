/* Runs a TEST of an ASL file: ranks the profile that was built or read for it, and checks what it expects. */
#ifndef ENGINE_EVAL_RUN_TEST_H
#define ENGINE_EVAL_RUN_TEST_H

#include "engine/profile/store.h"

/* Reports each expectation that is not met. */
bool run_test(Store *store, const Test *test, Diagnostics *diagnostics);

/* In test_data.c. */
bool build_test_data(Store *store, const Test *test, Diagnostics *diagnostics);

#endif
