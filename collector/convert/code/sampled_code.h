/* The sites that samples have landed on: their names, their instructions and the memory that those used. */
#ifndef COLLECTOR_CONVERT_CODE_SAMPLED_CODE_H
#define COLLECTOR_CONVERT_CODE_SAMPLED_CODE_H

#include "collector/arch/operations.h"
#include "collector/convert/conversion.h"

typedef struct {
    VECTOR(Operation) operations;
    bool names_futex;
    bool was_in_kernel; /* a sample has landed after one of its system calls */
} DecodedFunction;

/* From a backward jump's target to that jump. */
typedef struct {
    const Operation *first, *last;
} MachineLoop;

/* What the registers of a site's samples say of the memory that it uses. */
typedef struct {
    const Operation *operation;         /* that makes the access; NULL if no address can be told */
    double true_sharing, false_sharing; /* the shares of its time on cache lines that another thread writes */
    bool is_atomic;
    double footprint;              /* in bytes for each thread; 0 if it is not known */
    const char *variable;          /* the global with such a line, or NULL */
    uint64_t offset, other_offset; /* of two threads' accesses; without a variable, within the line */
} SiteAccesses;

typedef struct {
    const RecordedProcess *process;
    Site site;
    double time;
    const CodeLocation *location; /* NULL if it is too light to be looked up */
    SourcePlace place;
    const char *module, *callers;
    bool is_spinning;
    /* These are NULL where the function is not decoded. A sample lands after the instruction that has held it up. */
    const DecodedFunction *function;
    const Operation *next, *slow;
    MachineLoop loop; /* the innermost */
    SiteAccesses accesses;
} SampledCode;

typedef struct {
    Conversion *conversion;
    Map by_site, functions;
    VECTOR(SampledCode *) heaviest; /* the heaviest first */
    double time;
} SampledSites;

bool is_sample(const FiguresRecord *record);
SampledSites find_sampled_sites(Conversion *conversion);
const SampledCode *code_of_record(const SampledSites *sites, const RecordedProcess *process,
                                  const FiguresRecord *record);
/* Visits the records of work whose sites were looked up. */
typedef void SampleVisitor(const SampledCode *code, const CallPath *path, const FiguresRecord *record, void *context);
void visit_samples(const SampledSites *sites, SampleVisitor *visit, void *context);
/* Of one in the code's function. Where that has no line, the code's own. A wrapper is a function from another file, if
 * inlined. */
SourcePlace place_of_operation(Conversion *conversion, const SampledCode *code, const Operation *operation,
                               bool skips_wrapper);
void sampled_sites_free(SampledSites *sites);

#endif
