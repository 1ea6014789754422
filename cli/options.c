/* One table for parsing and for help. Unlike getopt_long it takes no abbreviations, which a new option would break. */
#include <string.h>

#include "base/files.h"
#include "cli/cli.h"

#define IN(command) (1U << COMMAND_##command)
#define RANKING (IN(RANK) | IN(RUN) | IN(COMPARE))
#define RECORDING (IN(RUN) | IN(RECORD))
#define LOADING (RANKING | IN(HISTORY) | IN(TUNE) | IN(SHOW) | IN(QUERY) | IN(EXPLAIN) | IN(TEST) | IN(LIST))
#define EVERYWHERE (~0U)

typedef struct {
    const char *name;
    char letter;
    const char *value; /* NULL for a switch */
    unsigned commands;
    const char *help;
} Option;

static const Option options[] = {
    {"output", 'o', "FILE", RANKING, "write a .txt, .xml, .json, .sarif, .md or .html report; may be repeated"},
    {"output", 'o', "PROFILE", IN(RECORD), "where the profile goes (profile.xml); .gz compresses it"},
    {"output", 'o', "PROFILE", IN(CONVERT), "where the profile goes; .gz compresses it"},
    {"output", 'o', "FILE", IN(TUNE), "write a .txt, .json or .md report; may be repeated"},
    {"build", 0, "LINE", IN(TUNE), "try edits too, and build each with this line in a copy of the source root"},
    {"patch", 0, "FILE", IN(TUNE), "write the edits that won, for patch -p1"},
    {"check", 0, "LINE", IN(TUNE), "a run is right if this line, which may read its output, then succeeds"},
    {"budget", 0, "SECONDS", IN(TUNE), "the time for all (60 times the first build and run, and at least 60)"},
    {"format", 0, "NAME", IN(TUNE), "text, json or markdown"},
    {"old", 0, "LINE", IN(COMPARE), "the shell's line that runs the old version"},
    {"new", 0, "LINE", IN(COMPARE), "and the new one"},
    {"old-profile", 0, "PROFILE", IN(COMPARE), "keep the old version's runs there"},
    {"new-profile", 0, "PROFILE", IN(COMPARE), "and the new one's"},
    {"budget", 0, "SECONDS", IN(COMPARE), "the time for all runs (30 times the first turn, and at least 60)"},
    {"output", 'o', "FILE", IN(HISTORY), "write a .txt, .csv or .html file; may be repeated"},
    {"format", 0, "NAME", IN(HISTORY), "text, csv or html"},
    {"profile", 0, "PROFILE", IN(RUN), "where the profile is kept (profile.xml)"},
    {"snapshot", 0, "SECONDS", RECORDING, "write the profile so far this often, as SIGUSR1 does once"},
    {"repeat", 0, "N", RECORDING, "run the command this many times"},
    {"threads", 0, "N,N...", RECORDING | IN(COMPARE), "run it with each of these as OMP_NUM_THREADS"},
    {"param", 0, "NAME=VALUE,...", RECORDING, "run it with each value in place of {NAME}; may be repeated"},
    {"predict", 0, "N,N...", RECORDING | IN(COMPARE), "model a machine with so many CPUs, each with a thread"},
    {"costs-from", 0, "PROFILE", RECORDING | IN(COMPARE),
     "take the runtime's costs for that from a profile of the real machine"},
    {"deep", 0, NULL, IN(RUN), "run again as the properties ask, to find what slows the work itself"},
    {"budget", 0, "SECONDS", IN(RUN), "the time for that (30 times the first run, and at least 10)"},
    {"sampling", 0, "HOW", RECORDING | IN(COMPARE), "how hot functions are found: perf (the default), timer or off"},
    {"no-stacks", 0, NULL, RECORDING | IN(COMPARE),
     "sample only the innermost function, so that findings name no callers"},
    {"delay", 0, "SECONDS", RECORDING, "begin at the first parallel region or MPI call after this time"},
    {"duration", 0, "SECONDS", RECORDING, "stop recording at the first one after so long; the program runs on"},
    {"include-functions", 0, "PATTERNS", RECORDING, "of a build with -finstrument-functions, keep only these"},
    {"exclude-functions", 0, "PATTERNS", RECORDING, "leave these out, so that their time is their callers'"},
    {"mpi", 0, NULL, RECORDING | IN(COMPARE) | IN(TUNE),
     "record MPI although the command is neither linked to it nor calls mpirun"},
    {"trace", 0, NULL, RECORDING, "also record events, as an OTF2 archive beside the profile"},
    {"trace-limit", 0, "MIB", RECORDING, "the same, with this much room for each process (256)"},
    {"pomp2", 0, NULL, IN(INSTRUMENT), "link sources from opari2 with the probe, in place of counting accesses"},
    {"memory", 0, NULL, RECORDING, "find the variables that lie on other NUMA nodes than their threads"},
    {"numa-nodes", 0, "N", RECORDING, "the same, on a model of so many nodes"},
    {"remote-access-time", 0, "TIME", RECORDING, "the extra cost of a remote access (measured, else 60ns)"},
    {"counters", 0, "A,B...", RECORDING, "count these PAPI events, or with 'auto' a useful set"},
    {"format", 0, "NAME", RANKING, "text, xml, json, sarif, markdown, html, github, gitlab, lines or perfetto"},
    {"baseline", 0, "PROFILE", IN(RANK) | IN(RUN), "compare with an earlier profile; may be repeated"},
    {"fail-on-regression", 0, NULL, RANKING, "exit with 1 if the run is surely slower than the baseline"},
    {"fail-on-inconclusive", 0, NULL, RANKING, "exit with 3 if that is not decided, or a run has no baseline"},
    {"fail-above", 0, "[NAME=]X", RANKING, "exit with 1 if a severity (of that property) is above X"},
    {"waivers", 0, "FILE", RANKING, "findings that pass up to a ceiling (.aslcheck-waivers)"},
    {"format", 0, "NAME", IN(QUERY), "text, csv or json"},
    {"column", 0, "[NAME=]EXPR", IN(QUERY), "print this for each row of a set, as in row.sums.work; may be repeated"},
    {"sort", 0, "EXPR", IN(QUERY), "order the rows by this, or by the column of this name"},
    {"descending", 0, NULL, IN(QUERY), "put the largest first"},
    {"limit", 0, "N", IN(QUERY), "print only the first so many rows"},
    {"check", 0, NULL, IN(FORMAT), "change nothing, and exit with 1 if a file would change"},
    {"stdio", 0, NULL, IN(LSP), "accepted for clients that pass it"},
    {"format", 0, "NAME", IN(SHOW), "text; top-down or bottom-up for a tree of calls; folded or pprof for other tools"},
    {"format", 0, "NAME", IN(LIST), "text or markdown"},
    {"model", 0, NULL, IN(LIST), "list the classes and attributes, and the prelude"},
    {"all", 0, NULL, RANKING | IN(HISTORY) | IN(SHOW) | IN(EXPLAIN),
     "print everything in full, not only what fits a screen"},
    {"threshold", 0, "X", RANKING | IN(EXPLAIN), "hide findings below this severity (0.01)"},
    {"basis", 0, "REGION", RANKING | IN(EXPLAIN), "rank within one function or region, given by name or as FILE:LINE"},
    {"experiment", 0, "N", IN(RANK) | IN(SHOW) | IN(QUERY) | IN(EXPLAIN),
     "the experiment, by number or name (the widest)"},
    {"only", 0, "PATTERNS", RANKING | IN(TUNE) | IN(EXPLAIN) | IN(LIST),
     "only these properties, as in 'lock_*,load_imbalance'"},
    {"skip", 0, "PATTERNS", RANKING | IN(TUNE) | IN(EXPLAIN) | IN(LIST), "not these properties"},
    {"figures", 0, "FILE.csv", IN(RANK) | IN(RUN) | IN(QUERY) | IN(EXPLAIN),
     "join your own figures to the regions; may be repeated"},
    {"define", 'D', "NAME=VALUE", LOADING | IN(RECORD), "give an ASL constant another value"},
    {"import-folder", 'I', "FOLDER", LOADING | IN(FORMAT) | IN(LSP), "look for imported ASL files there too"},
    {"source-root", 0, "FOLDER", RANKING | IN(RECORD) | IN(TUNE) | IN(EXPLAIN),
     "paths are relative to it (the git top level, else here)"},
    {"help", 'h', NULL, EVERYWHERE, "print this text"},
    {"version", 0, NULL, EVERYWHERE, "print the version"},
};

Status usage_error(CommandId command, const char *format, ...)
{
    Diagnostics diagnostics = {0};
    va_list arguments;
    va_start(arguments, format);
    vdiagnose(&diagnostics, LEVEL_ERROR, NOWHERE, format, arguments);
    va_end(arguments);
    diagnose_hint(&diagnostics, "usage: aslcheck %s; --help says more", commands[command].usage);
    print_diagnostics(&diagnostics);
    return STATUS_BAD_INPUT;
}

void print_help(CommandId command)
{
    puts(command == COMMAND_RANK ? "aslcheck tells why an OpenMP or MPI program is slow: which line, how many seconds, "
                                   "what to try.\n\nUsage:"
                                 : "Usage:");
    for (CommandId id = 0; id < NR_COMMANDS; id++)
        if (command == COMMAND_RANK || id == command)
            printf("  aslcheck %-41s %s\n", commands[id].usage, commands[id].purpose);
    puts(command == COMMAND_RANK ? "\nOptions for ranking ('aslcheck COMMAND --help' has the others):" : "\nOptions:");
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const Option *option = &options[i];
        if (!(option->commands & 1U << command))
            continue;
        printf(option->letter ? "  -%c, " : "     %c", option->letter ? option->letter : ' ');
        const int used = printf("--%s %s", option->name, option->value ? option->value : "");
        printf("%*s%s\n", 30 - used, "", option->help);
    }
    printf("\nExample:\n  %s\n", commands[command].example);
}

static const Option *find_option(const char *argument, unsigned commands_wanted)
{
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        const Option *option = &options[i];
        const size_t length = strlen(option->name);
        const bool matches = argument[1] == '-'
                                 ? strncmp(argument + 2, option->name, length) == 0 && strchr("=", argument[2 + length])
                                 : argument[1] == option->letter && (option->value || !argument[2]);
        if (matches && option->commands & commands_wanted)
            return option;
    }
    return NULL;
}

static const char *attached_value(const char *argument)
{
    if (argument[1] != '-')
        return argument[2] ? argument + 2 : NULL;
    return strchr(argument, '=') ? strchr(argument, '=') + 1 : NULL;
}

static void apply_option(Invocation *invocation, const char *name, const char *value)
{
    const struct {
        const char *name;
        const char **text;
        bool *flag;
    } own[] = {
        {"format", &invocation->format, NULL},
        {"profile", &invocation->profile, NULL},
        {"snapshot", &invocation->snapshot, NULL},
        {"all", NULL, &invocation->shows_all},
        {"model", NULL, &invocation->lists_model},
        {"help", NULL, &invocation->wants_help},
        {"version", NULL, &invocation->wants_version},
        {"repeat", &invocation->repeat, NULL},
        {"threads", &invocation->threads, NULL},
        {"deep", NULL, &invocation->is_deep},
        {"budget", &invocation->budget, NULL},
        {"predict", &invocation->predict, NULL},
        {"costs-from", &invocation->costs_from, NULL},
        {"build", &invocation->build, NULL},
        {"patch", &invocation->patch, NULL},
        {"check", value ? &invocation->check : NULL, &invocation->only_checks},
        {"sort", &invocation->sort, NULL},
        {"descending", NULL, &invocation->is_descending},
        {"limit", &invocation->limit, NULL},
        {"stdio", NULL, &(bool){false}},
        {"old", &invocation->lines[0], NULL},
        {"new", &invocation->lines[1], NULL},
        {"old-profile", &invocation->kept_profiles[0], NULL},
        {"new-profile", &invocation->kept_profiles[1], NULL},
        {"fail-on-inconclusive", NULL, &invocation->fails_on_inconclusive},
        {"waivers", &invocation->waivers, NULL},
        {"fail-on-regression", NULL, &invocation->fails_on_regression},
        {"memory", NULL, &invocation->watches_memory},
        {"mpi", NULL, &invocation->uses_mpi},
        {"trace", NULL, &invocation->traces},
        {"trace-limit", &invocation->trace_limit, NULL},
        {"numa-nodes", &invocation->numa_nodes, NULL},
        {"counters", &invocation->counters, NULL},
        {"no-stacks", NULL, &invocation->omits_stacks},
        {"delay", &invocation->delay, NULL},
        {"duration", &invocation->duration, NULL},
        {"sampling", &invocation->sampling, NULL},
        {"include-functions", &invocation->included_functions, NULL},
        {"exclude-functions", &invocation->excluded_functions, NULL},
        {"pomp2", NULL, &invocation->uses_pomp2},
        {"remote-access-time", &invocation->remote_access_time, NULL},
    };
    size_t i = 0;
    while (i < COUNT_OF(own) && strcmp(own[i].name, name) != 0)
        i++;
    if (strcmp(name, "output") == 0)
        PUSH(invocation->outputs, value);
    else if (strcmp(name, "fail-above") == 0)
        PUSH(invocation->limits, value);
    else if (strcmp(name, "baseline") == 0)
        PUSH(invocation->baselines, value);
    else if (strcmp(name, "param") == 0)
        PUSH(invocation->parameters, value);
    else if (strcmp(name, "column") == 0)
        PUSH(invocation->columns, value);
    else if (i == COUNT_OF(own))
        PUSH(invocation->analysis_options, (AnalysisOption){name, value});
    else if (own[i].text)
        *own[i].text = value;
    else
        *own[i].flag = true;
}

static void report_unknown_option(CommandId command, const char *argument)
{
    if (find_option(argument, EVERYWHERE)) {
        usage_error(command, "%s is not an option of this command", argument);
        return;
    }
    char name[32];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(argument + strspn(argument, "-"), "="),
             argument + strspn(argument, "-"));
    Suggestion suggestion = {.typed = name};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        suggestion_consider(&suggestion, options[i].name);
    if (suggestion.best)
        usage_error(command, "unknown option %s; did you mean --%s?", argument, suggestion.best);
    else
        usage_error(command, "unknown option %s", argument);
}

/* Takes the option at *next, and its value. */
static bool take_option(Invocation *invocation, char ***next)
{
    const char *argument = **next, *value = attached_value(argument);
    const Option *option = find_option(argument, 1U << invocation->command);
    if (!option) {
        report_unknown_option(invocation->command, argument);
        return false;
    }
    if (option->value && !value && (*next)[1] && strcmp((*next)[1], "--") != 0)
        value = *++*next;
    if (!option->value != !value) {
        usage_error(invocation->command, value ? "--%s takes no value" : "--%s needs a value", option->name);
        return false;
    }
    apply_option(invocation, option->name, value);
    return true;
}

/* In a query, "-1 + 2" and "-e.wall_time" are expressions. */
static bool is_option(const char *argument, CommandId command)
{
    return argument[0] == '-' && argument[1] &&
           (command != COMMAND_QUERY || argument[1] == '-' || find_option(argument, EVERYWHERE));
}

/* The command is the first word that is no option or option's value. */
static char **find_command(char **next, CommandId *command)
{
    for (; *next && is_option(*next, COMMAND_RANK) && strcmp(*next, "--") != 0; next++) {
        const Option *option = find_option(*next, EVERYWHERE);
        next += option && option->value && !attached_value(*next) && next[1];
    }
    for (*command = COMMAND_RANK + 1; *next && *command < NR_COMMANDS; ++*command)
        if (strcmp(*next, commands[*command].name) == 0)
            return next;
    *command = COMMAND_RANK;
    return NULL;
}

bool parse_arguments(Invocation *invocation, char **arguments)
{
    if (*arguments && strcmp(*arguments, "help") == 0 && !path_exists(*arguments)) {
        invocation->wants_help = true;
        arguments++;
    }
    char **command_word = find_command(arguments, &invocation->command);
    const bool records = ((RECORDING | IN(TUNE) | IN(INSTRUMENT)) & 1U << invocation->command) != 0;
    bool options_ended = false;
    for (char **next = arguments; *next && !invocation->program; next++) {
        if (next == command_word)
            continue;
        if (!options_ended && strcmp(*next, "--") == 0) {
            options_ended = true;
            invocation->program = records && next[1] ? next + 1 : NULL;
        } else if (!options_ended && is_option(*next, invocation->command)) {
            if (!take_option(invocation, &next))
                return false;
        } else if (ends_with_ignoring_case(*next, ".asl")) {
            PUSH(invocation->asl_files, *next);
        } else if (records) {
            invocation->program = next;
        } else {
            PUSH(invocation->words, *next);
        }
    }
    return true;
}
