/* The inside of an analysis. The command uses this beside the public header, for what is no promise to others. */
#ifndef ENGINE_API_ANALYSIS_H
#define ENGINE_API_ANALYSIS_H

#include "aslcheck/aslcheck.h"
#include "engine/experiments/needs.h"
#include "engine/report/report.h"

/* A baseline and the gates. The command sets the options; they are no promise of the library's. */
typedef struct {
    StringList baseline_paths;
    GateOptions options;
    ReviewRules rules;
    Store store;
    Selection selection;
    Ranking ranking;
    Places places;
    Comparison comparison;
    OtherComparisons others;
    StringList unpartnered;
    Gate gate;
} Review;

/* How a query's set is printed. The expressions see each element as row. */
typedef struct {
    StringList columns; /* EXPRESSION or NAME=EXPRESSION */
    const char *order;  /* an expression, or a column's name */
    bool is_descending;
    size_t limit; /* 0 for none */
} TableShape;

struct aslcheck_analysis {
    Interner interner;
    Diagnostics diagnostics;
    Spec spec;
    Store store;
    RankOptions options;
    Presentation presentation;
    const char *source_root; /* as given, or NULL */
    StringList profile_folders;
    StringList unjoined_figures; /* files that wait for the profiles */
    TableShape table_shape;

    bool has_started, has_properties, has_finished_properties, has_failed, has_ranking;
    Selection selection;
    Ranking ranking;
    Places places;
    Review review;
    Text result;
};

/* Loads the model and the prelude, once. */
bool analysis_start(aslcheck_analysis *analysis);
/* Loads the shipped properties if the user has loaded none, and reports what shows only when all are loaded. */
bool analysis_finish_properties(aslcheck_analysis *analysis);
/* The same, and chooses the experiments and the basis. Forgets an earlier ranking. */
bool analysis_select(aslcheck_analysis *analysis);
/* Adds the runs that the properties ask for, given a profile that is not loaded for good. False after an error. */
bool analysis_find_needs(aslcheck_analysis *analysis, const char *profile, NeedList *needs);
/* Empties the text that the next result goes into. */
Text *analysis_result(aslcheck_analysis *analysis);

/* In review.c. Loading comes after the properties and the profiles. */
bool analysis_add_limit(aslcheck_analysis *analysis, const char *limit);          /* X or PROPERTY=X */
bool analysis_load_review(aslcheck_analysis *analysis, const char *waivers_path); /* NULL for the usual file, if any */
bool analysis_load_baselines(aslcheck_analysis *analysis);
/* Ranks, and compares and gates every configuration. */
void analysis_rank_and_judge(aslcheck_analysis *analysis);
/* Whether the runs in turns in these two profiles have a verdict for every configuration; also after an error. */
bool analysis_is_decided(aslcheck_analysis *analysis, const char *old_profile, const char *new_profile);
void review_free(Review *review);

/* In workbench.c. Each gives its text, or NULL after an error. */
const char *analysis_show(aslcheck_analysis *analysis, const char *format); /* pprof's length is the result's */
const char *analysis_explain(aslcheck_analysis *analysis, const char *subject, const char *region);
const char *analysis_list(aslcheck_analysis *analysis, bool lists_model, const char *format);
/* A line at the prompt: an expression, or declarations that later lines see. */
const char *analysis_enter(aslcheck_analysis *analysis, const char *line, const char *format);

typedef struct {
    size_t passed, failed;
} TestCounts;

/* Runs the tests of the loaded files, but not those of shipped files that a user's file imports. */
void analysis_test(aslcheck_analysis *analysis, TestCounts *counts);

#endif
