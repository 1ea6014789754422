/* aslcheck instrument COMPILER ARGUMENT...: the compiler's thread-sanitizer hooks or OPARI2's calls, with us behind
 * them. */
#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/files.h"
#include "cli/cli.h"

/* Without these it misses wide vectors, and reads that a write follows. */
static const char *const FOR_CLANG[] = {"-fsanitize=thread",
                                        "-fno-sanitize-link-runtime",
                                        "-fno-vectorize",
                                        "-fno-slp-vectorize",
                                        "-mllvm",
                                        "-tsan-instrument-read-before-write",
                                        "-Qunused-arguments"};
static const char *const FOR_ALL[] = {"-U_FORTIFY_SOURCE", "-Wl,--wrap=memset,--wrap=memcpy,--wrap=memmove",
                                      "-laslcheck-hooks"};

/* Names such as cc and mpicc do not tell. */
static bool is_clang(const char *compiler)
{
    int output[2];
    if (pipe(output) != 0)
        return false;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
    pid_t child = 0;
    const bool has_started =
        posix_spawnp(&child, compiler, &actions, NULL, (char *[]){(char *)compiler, "--version", NULL}, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(output[1]);
    char version[256] = "";
    const bool says_clang = read(output[0], version, sizeof version - 1) > 0 && strstr(version, "clang");
    if (has_started)
        waitpid(child, NULL, 0);
    close(output[0]);
    return says_clang;
}

/* With no file to work on, a library on the command line would make the compiler link. */
static bool only_asks(char *const *command)
{
    return !command[1] || (!command[2] && command[1][0] == '-');
}

static bool has_word(StringList words, const char *wanted)
{
    EACH (word, words)
        if (strcmp(*word, wanted) == 0)
            return true;
    return false;
}

static void add_library_folder(StringList *words, Interner *interner)
{
    const char *folder = library_folder(interner);
    PUSH(*words, intern_format(interner, "-L%s", folder));
    PUSH(*words, intern_format(interner, "-Wl,-rpath,%s", folder));
}

static void add_pomp2(StringList *words, Interner *interner)
{
    if (has_word(*words, "-c") || has_word(*words, "-E") || has_word(*words, "-S"))
        return;
    if (has_word(*words, "-static") || has_word(*words, "-static-pie")) {
        PUSH(*words, linked_in_probe(interner));
    } else {
        add_library_folder(words, interner);
        PUSH(*words, "-laslcheck-probe");
    }
}

static void add_access_hooks(StringList *words, Interner *interner)
{
    const bool has_clang = is_clang(words->items[0]);
    for (size_t i = 0; has_clang && i < COUNT_OF(FOR_CLANG); i++)
        PUSH(*words, FOR_CLANG[i]);
    /* gcc's driver would link ThreadSanitizer if it saw the option itself. */
    if (!has_clang)
        PUSH(*words, intern_format(interner, "-specs=%s", gcc_specs(interner)));
    add_library_folder(words, interner);
    for (size_t i = 0; i < COUNT_OF(FOR_ALL); i++)
        PUSH(*words, FOR_ALL[i]);
}

int command_instrument(const Invocation *invocation)
{
    if (!invocation->program)
        return usage_error(COMMAND_INSTRUMENT, "name the compiler and its arguments");
    Interner interner = {0};
    StringList words = {0};
    PUSH(words, invocation->program[0]);
    for (char **word = invocation->program + 1; *word; word++)
        PUSH(words, *word);
    if (!only_asks(invocation->program))
        (invocation->uses_pomp2 ? add_pomp2 : add_access_hooks)(&words, &interner);
    PUSH(words, NULL);
    execvp(words.items[0], (char *const *)words.items);
    Diagnostics diagnostics = {0};
    diagnose_file(&diagnostics, LEVEL_ERROR, words.items[0], 0, "cannot run: %s",
                  errno == ENOENT ? "no such command" : strerror(errno));
    print_diagnostics(&diagnostics);
    RELEASE(words);
    interner_free(&interner);
    return STATUS_BAD_INPUT;
}
