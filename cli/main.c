#include <errno.h>
#include <malloc.h>
#include <string.h>

#include "cli/cli.h"

const Command commands[NR_COMMANDS] = {
    {"", command_rank, "[OPTION...] PROFILE... [FILE.asl...]", "rank the bottlenecks",
     "aslcheck profile.xml -o report.xml"},
    {"run", command_run, "run [OPTION...] [FILE.asl...] -- COMMAND", "record, then rank",
     "aslcheck run -- ./solver input.dat"},
    {"record", command_record, "record [OPTION...] -- COMMAND", "record only",
     "aslcheck record -o profile.xml -- ./solver"},
    {"tune", command_tune, "tune [OPTION...] [FILE.asl...] -- COMMAND", "try the advice, and keep what wins",
     "aslcheck tune --build make --patch fix.patch -- ./solver input.dat"},
    {"compare", command_compare, "compare --old LINE --new LINE [OPTION...]",
     "run both in turns, then review the change",
     "aslcheck compare --old ../base/solver --new ./solver --fail-on-regression"},
    {"history", command_history, "history PROFILE|FOLDER...", "times and findings over many versions",
     "aslcheck history profiles/ -o history.html"},
    {"show", command_show, "show PROFILE", "print the plain profile", "aslcheck show profile.xml"},
    {"query", command_query, "query PROFILE [FILE.asl...] [EXPRESSION]", "evaluate ASL, or give a prompt",
     "aslcheck query profile.xml 'SUM(s.sums.region_wait WHERE s IN e.profile)'"},
    {"explain", command_explain, "explain PROFILE [FILE.asl...] RANK|ID", "a finding's formula, with its values",
     "aslcheck explain profile.xml 1\n  aslcheck explain profile.xml load_imbalance solver.c:11   # why it holds "
     "there, or not"},
    {"test", command_test, "test FILE.asl...", "type-check, and run the files' tests", "aslcheck test mine.asl"},
    {"list", command_list, "list [FILE.asl...]", "document the properties or the model",
     "aslcheck list --only 'lock_*'"},
    {"format", command_format, "format [--check] FILE.asl...", "lay ASL files out, in place",
     "aslcheck format mine.asl"},
    {"lsp", command_lsp, "lsp", "serve an editor, over the standard streams", "aslcheck lsp -I ~/properties"},
    {"convert", command_convert, "convert INPUT... -o PROFILE", "write another tool's data as a profile",
     "aslcheck convert profile.cubex -o profile.xml"},
    {"instrument", command_instrument, "instrument COMPILER ARGUMENT...",
     "build for exact memory counts, or with OPARI2", "aslcheck instrument gcc -O2 -g -fopenmp solver.c -o solver"},
};

static int dispatch(Invocation *invocation, char **arguments)
{
    if (!parse_arguments(invocation, arguments))
        return STATUS_BAD_INPUT;
    if (invocation->wants_version)
        printf("aslcheck %s\n", aslcheck_version());
    else if (invocation->wants_help)
        print_help(invocation->command);
    else
        return commands[invocation->command].run(invocation);
    return STATUS_DONE;
}

int main(int argc, char **argv)
{
#ifdef M_MMAP_THRESHOLD
    /* A column that is mapped on its own grows without being copied. */
    mallopt(M_MMAP_THRESHOLD, 256 * 1024);
#endif
    if (!guard_against_limits())
        return STATUS_BAD_INPUT;
    Invocation invocation = {0};
    int status = dispatch(&invocation, argv + (argc > 0));
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "aslcheck: error: cannot write the standard output: %s\n", strerror(errno));
        status = STATUS_BAD_INPUT;
    }
    RELEASE(invocation.analysis_options);
    RELEASE(invocation.asl_files);
    RELEASE(invocation.words);
    RELEASE(invocation.outputs);
    RELEASE(invocation.limits);
    RELEASE(invocation.baselines);
    RELEASE(invocation.parameters);
    RELEASE(invocation.columns);
    return status;
}
