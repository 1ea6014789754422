/*
 * libaslcheck: evaluates ASL properties over performance profiles and ranks the bottlenecks.
 *
 *     cc app.c $(pkg-config --cflags --libs aslcheck)
 *
 * Set the options, load ASL files, load profiles, and then rank or query, in that order. The library never prints.
 * A function that returns false or NULL has left the cause in aslcheck_messages. Every pointer that the library
 * returns belongs to the analysis. One thread at a time may use an analysis; several analyses are independent.
 */
#ifndef ASLCHECK_ASLCHECK_H
#define ASLCHECK_ASLCHECK_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct aslcheck_analysis aslcheck_analysis;

/* Later releases may add members at the end, so do not copy one or rely on its size. */
typedef struct {
    const char *id; /* the same across rebuilds and moved lines */
    const char *property;
    double severity;     /* the share of the run, or of the basis, that is lost */
    double confidence;   /* from 0 to 1 */
    double gain_seconds; /* the wall time that a fix could win */
    const char *file;    /* NULL if unknown, as are function, message and advice */
    int line;            /* 0 if unknown */
    const char *function;
    const char *message;
    const char *advice;
    const char *caution; /* how the advice could change the program's result; else NULL */
} aslcheck_finding;

const char *aslcheck_version(void);

aslcheck_analysis *aslcheck_new(void);
void aslcheck_free(aslcheck_analysis *analysis);

/*
 * Takes the command's options by name, with the same meaning: "threshold", "basis", "experiment", "only", "skip",
 * "source-root", "figures", "define" (NAME=VALUE) and "import-folder". "shipped-folder" says where the shipped ASL
 * files are, if they have moved since installation. The last three must be set before any file is loaded.
 */
bool aslcheck_set_option(aslcheck_analysis *analysis, const char *name, const char *value);

/* If this is never called, the shipped properties apply. */
bool aslcheck_load_properties(aslcheck_analysis *analysis, const char *path);
/* Several profiles add up to one with all their experiments. After a failure, only aslcheck_messages is of use. */
bool aslcheck_load_profile(aslcheck_analysis *analysis, const char *path);

/* False also if a property failed at run time; the other properties' findings can be read all the same. */
bool aslcheck_rank(aslcheck_analysis *analysis);
/*
 * The finding at an index, from 0, in falling order of severity: among the top-level ones if parent is NULL, else
 * among parent's refinements. NULL past the last. Valid until the next aslcheck_rank.
 */
const aslcheck_finding *aslcheck_finding_at(aslcheck_analysis *analysis, const aslcheck_finding *parent, size_t index);

/* The strings that these three return are valid until the next call of one of them. */

/* The last ranking in one of the command's formats, such as "text", "xml", "json", "sarif" or "html". */
const char *aslcheck_report(aslcheck_analysis *analysis, const char *format);
/* The value of an ASL expression, in which e is the first ranked experiment, as "text", "csv" or "json". */
const char *aslcheck_query(aslcheck_analysis *analysis, const char *expression, const char *format);
/* The errors and warnings since the last call, a line or more each; "" if there are none. */
const char *aslcheck_messages(aslcheck_analysis *analysis);

#ifdef __cplusplus
}
#endif

#endif
