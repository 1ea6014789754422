/* What the commands share. Only this folder prints or exits. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <stdio.h>

#include "collector/launch/record.h"
#include "engine/api/analysis.h"

typedef enum {
    STATUS_DONE = 0,
    STATUS_FAILED = 1,
    STATUS_BAD_INPUT = 2,
    STATUS_UNDECIDED = 3,
    STATUS_PROGRAM_FAILED = 4
} Status;

typedef enum {
    COMMAND_RANK,
    COMMAND_RUN,
    COMMAND_RECORD,
    COMMAND_TUNE,
    COMMAND_COMPARE,
    COMMAND_HISTORY,
    COMMAND_SHOW,
    COMMAND_QUERY,
    COMMAND_EXPLAIN,
    COMMAND_TEST,
    COMMAND_LIST,
    COMMAND_FORMAT,
    COMMAND_LSP,
    COMMAND_CONVERT,
    COMMAND_INSTRUMENT,
    NR_COMMANDS
} CommandId;

typedef struct {
    const char *name, *value;
} AnalysisOption;

/* The command line, taken apart. */
typedef struct {
    CommandId command;
    VECTOR(AnalysisOption) analysis_options;
    StringList asl_files;
    StringList words; /* the other arguments */
    char **program;   /* of run, record, tune and instrument, ending with NULL */
    StringList outputs;
    StringList limits, baselines, parameters, columns;
    const char *sort, *limit;
    const char *format, *profile, *snapshot, *repeat, *threads, *waivers;
    const char *lines[2], *kept_profiles[2]; /* of compare: the old and the new */
    const char *sampling, *included_functions, *excluded_functions, *delay, *duration;
    const char *counters, *numa_nodes, *remote_access_time, *trace_limit, *budget, *predict, *costs_from, *build,
        *patch, *check;
    bool is_descending, only_checks, is_deep, traces, omits_stacks, uses_pomp2, uses_mpi, watches_memory,
        fails_on_regression, fails_on_inconclusive, shows_all, lists_model, wants_help, wants_version;
} Invocation;

typedef struct {
    const char *name;
    int (*run)(const Invocation *invocation);
    const char *usage, *purpose, *example;
} Command;

extern const Command commands[NR_COMMANDS];

int command_rank(const Invocation *invocation);
int command_run(const Invocation *invocation);
int command_record(const Invocation *invocation);
int command_tune(const Invocation *invocation);
int command_compare(const Invocation *given);
int command_history(const Invocation *invocation);
int command_convert(const Invocation *invocation);
int command_show(const Invocation *invocation);
int command_query(const Invocation *invocation);
int command_explain(const Invocation *invocation);
int command_test(const Invocation *invocation);
int command_list(const Invocation *invocation);
int command_format(const Invocation *invocation);
int command_lsp(const Invocation *invocation);
int command_instrument(const Invocation *invocation);

/* options.c */
bool parse_arguments(Invocation *invocation, char **arguments);
void print_help(CommandId command);
Status usage_error(CommandId command, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* installation.c: the files that belong to this executable, in its build tree or under its prefix. */
const char *shipped_folder(Interner *interner);
const char *library_folder(Interner *interner);
const char *probe_library(Interner *interner, bool watches_memory);
const char *gcc_specs(Interner *interner);
const char *linked_in_probe(Interner *interner);

/* limits.c: turns what the limits on file size and stack would end the process for into errors. */
bool guard_against_limits(void);

/* terminal.c */
Presentation presentation_for(FILE *stream, const Invocation *invocation);
void print_text(const char *text, FILE *stream); /* that may hold the user's */
/* A line of progress, for a search that has a budget. The variation may be NULL. */
void show_step(const char *noun, size_t number, double spent, double budget, const char *variation);
void print_diagnostics(Diagnostics *diagnostics);
void show_reading(const char *file, double share); /* on a terminal, once it has taken a while */

/* setup.c */
/* With the options set and the ASL files loaded. NULL after printing the errors. */
aslcheck_analysis *open_analysis(const Invocation *invocation, StringList asl_files);
/* The same, with the first so many words loaded as profiles. */
aslcheck_analysis *open_profiles(const Invocation *invocation, size_t nr_profiles);
/* The leading words that are profiles: the first, and those after it that name files. */
size_t count_profiles(const Invocation *invocation, size_t least_other_words);
/* Prints the diagnostics and then the result, frees the analysis, and gives the status. NULL is a failure. */
Status close_analysis(aslcheck_analysis *analysis, const char *result);

/* rank.c, for run too */
bool check_reports(const Invocation *invocation, StringList inputs, Diagnostics *diagnostics);
bool prepare_review(const Invocation *invocation, aslcheck_analysis *analysis);
Status write_reports(const Invocation *invocation, aslcheck_analysis *analysis, FILE *screen);

/* record.c, for run and tune too. Planning gives false after an error. */
bool plan_recording(const Invocation *invocation, aslcheck_analysis *analysis, const char *profile,
                    Recording *recording);
Outcome record_to(const Invocation *invocation, aslcheck_analysis *analysis, const char *given_path, CommandEnd *end);
/* Sets what the options for memory and counters ask for. False after an error. */
bool plan_observers(const Invocation *invocation, Recording *recording, aslcheck_analysis *analysis);
bool check_profile_path(const Invocation *invocation, const char *path, bool is_default, Diagnostics *diagnostics);
bool parse_count(const char *text, size_t length, int most, int *count);
bool parse_seconds(const char *option, const char *text, double least, double *seconds, Diagnostics *diagnostics);
/* For what runs the command several times. False after an error. */
bool prepare_repeated_input(const char *asker, Diagnostics *diagnostics);
int finish_after(CommandEnd end, int status); /* gives the status, unless the command was interrupted */
extern const char DEFAULT_PROFILE[];

/* deep.c: records with the further runs that the properties ask for. The budget is in seconds, or 0. */
Outcome record_deeply(const Invocation *invocation, aslcheck_analysis *analysis, const Recording *recording,
                      double budget, CommandEnd *end);

typedef enum { CONTENT_NONE, CONTENT_PROFILE, CONTENT_OTHER } FileContent;

/* By the file's first bytes, so that one is not replaced by mistake. */
FileContent content_of(const char *path);
bool is_named_like_profile(const char *path);

#endif
