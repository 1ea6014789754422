/* What the unit tests share. Each file has one group. */
#ifndef TESTS_UNIT_UNITS_H
#define TESTS_UNIT_UNITS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "engine/api/analysis.h"

/* cmocka 2 has renamed this. */
#ifndef assert_uint_in_range
#define assert_uint_in_range assert_in_range
#endif

/* With the shipped folder set. */
aslcheck_analysis *new_analysis(void);
/* Writes a file, and any folders above it, in a scratch folder that is removed at the end. Gives its path. */
const char *scratch_file(const char *name, const char *content);
const char *scratch_folder(void);
/* The same sequence in every run. */
uint32_t random_below(uint32_t bound);

int test_base(void);
int test_directives(void);
int test_evaluation(void);
int test_library(void);
int test_planning(void);
int test_profile(void);
int test_recording(void);
int test_review(void);
int test_tuning(void);

#endif
