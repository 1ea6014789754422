/* The samples of each row, as evidence of which code its time was in. */
#ifndef COLLECTOR_CONSTRUCTS_ROW_SAMPLES_H
#define COLLECTOR_CONSTRUCTS_ROW_SAMPLES_H

#include "collector/constructs/placement.h"

typedef VECTOR(const FiguresRecord *) FiguresList;

/* Set the first two; the rest starts as zero. */
typedef struct {
    Placer *placer;
    const RecordedProcess *process;
    Map by_path, mentions;
    size_t nr_located;
} RowSamples;

void row_samples_start(RowSamples *samples);
/* The heaviest first. */
FiguresList figures_of_row(const RowSamples *samples, uint64_t path, FiguresKind kind);
/* NULL once so many have been looked up that more would hold up the report. */
const CodeLocation *code_of_sample(RowSamples *samples, const FiguresRecord *record);
const CodeLocation *code_of_call(RowSamples *samples, const RecordedCall *call); /* likewise */
/* Whether the code is in the directive's own lines, or in a function that those name. */
bool is_run_by(RowSamples *samples, const CodeLocation *code, const Construct *construct);
void row_samples_free(RowSamples *samples);

#endif
