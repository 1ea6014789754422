/* aslcheck run --deep: turns the words of the properties' NEEDS into recordings. */
#include <string.h>

#include "cli/cli.h"

enum { MOST_THREADS = 65536 };

typedef struct {
    const Invocation *invocation;
    aslcheck_analysis *analysis;
    NeedList needs;
} Asking;

static const char *next_word(Interner *interner, const char **rest)
{
    const char *word = *rest + strspn(*rest, " ");
    *rest = word + strcspn(word, " ");
    return intern_bytes(interner, word, (size_t)(*rest - word));
}

static bool take_count(Interner *interner, const char **rest, int *count)
{
    const char *word = next_word(interner, rest);
    return parse_count(word, strlen(word), MOST_THREADS, count);
}

/* False if it is not known, or lacks its value. */
static bool take_word(Interner *interner, const char *word, const char **rest, Invocation *invocation,
                      Recording *recording)
{
    Variation *variation = &recording->variation;
    if (strcmp(word, "--threads") == 0)
        return take_count(interner, rest, &variation->nr_threads);
    if (strcmp(word, "--cpus") == 0)
        return take_count(interner, rest, &variation->nr_cpus);
    if (strcmp(word, "--counters") == 0)
        return *(invocation->counters = next_word(interner, rest));
    if (strcmp(word, "--memory") == 0)
        return (invocation->watches_memory = true);
    if (strcmp(word, "--flush-denormals") == 0)
        return (recording->settings.flushes_denormals = true);
    PUSH_IN(&interner->arena, variation->environment, word);
    return word[0] != '-' && word[0] != '=' && strchr(word, '=');
}

static bool vary(const Asking *asking, Need need, Recording *recording)
{
    aslcheck_analysis *analysis = asking->analysis;
    Invocation invocation = *asking->invocation;
    const char *rest = recording->variation.words = need.words;
    for (const char *word = NULL; *(word = next_word(&analysis->interner, &rest));) {
        if (!take_word(&analysis->interner, word, &rest, &invocation, recording)) {
            diagnose(&analysis->diagnostics, LEVEL_ERROR, need.property->fields[FIELD_NEEDS]->span,
                     "'%s' needs a run with \"%s\", which is not understood at '%s'", need.property->name.text,
                     need.words, word);
            diagnose_hint(
                &analysis->diagnostics,
                "a run may have --threads N, --cpus N, --flush-denormals, --memory, --counters A,B and NAME=VALUE");
            return false;
        }
    }
    if (invocation.counters == asking->invocation->counters)
        invocation.counters = NULL; /* they are chosen already */
    else
        recording->settings.nr_counters = 0;
    return plan_observers(&invocation, recording, analysis);
}

static bool ask(void *context, const Recording *recording, RecordingList *variations)
{
    Asking *asking = context;
    const size_t nr_known = asking->needs.count;
    if (!analysis_find_needs(asking->analysis, recording->profile, &asking->needs))
        return false;
    for (size_t i = nr_known; i < asking->needs.count; i++) {
        PUSH(*variations, *recording);
        if (!vary(asking, asking->needs.items[i], &LAST(*variations)))
            return false;
    }
    for (size_t i = 0; i < variations->count; i++)
        variations->items[i].variation.is_withdrawn = asking->needs.items[i].is_withdrawn;
    return true;
}

static void show_progress(size_t run, double spent, double budget, const char *variation)
{
    show_step("run", run, spent, budget, variation);
}

Outcome record_deeply(const Invocation *invocation, aslcheck_analysis *analysis, const Recording *recording,
                      double budget, CommandEnd *end)
{
    Asking asking = {invocation, .analysis = analysis};
    const Outcome outcome = prepare_repeated_input("--deep", &analysis->diagnostics)
                                ? record(recording, &(DeepSearch){budget, ask, show_progress, &asking}, end)
                                : RECORDING_FAILED;
    RELEASE(asking.needs);
    return outcome;
}
