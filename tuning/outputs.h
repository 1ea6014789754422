/*
 * What the unchanged program prints, as far as it is the same each time. Lines are matched by their shape, which is
 * their text without the numbers, so that one line of times that varies stands for all of its kind.
 */
#ifndef TUNING_OUTPUTS_H
#define TUNING_OUTPUTS_H

#include "base/intern.h"
#include "base/text.h"
#include "base/vector.h"

typedef struct OutputLine OutputLine;

/* Its lines lie in an arena. */
typedef struct {
    VECTOR(OutputLine) lines;
    Map by_shape; /* and by which of that shape it is */
} ParsedOutput;

/* Set the tolerance, by which numbers with a point or an exponent may differ relatively. The rest starts as zero. */
typedef struct {
    double tolerance;
    Arena arena;
    ParsedOutput first;
    size_t nr_runs;
    size_t most_strays; /* lines of shapes that come and go, in one run */
    bool is_unordered;
} UsualOutput;

typedef struct {
    size_t nr_lines, nr_compared, nr_with_numbers; /* the last: of those compared */
} OutputCoverage;

void learn_output(UsualOutput *usual, const Text *output);
/* How it differs, or NULL. */
const char *output_difference(const UsualOutput *usual, const Text *output, Interner *interner);
OutputCoverage output_coverage(const UsualOutput *usual);
void usual_output_free(UsualOutput *usual);

#endif
