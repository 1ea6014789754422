#include "collector/convert/profile_file.h"

#include <unistd.h>

#include "base/files.h"
#include "collector/convert/experiment.h"
#include "collector/convert/modelled_run.h"
#include "engine/profile/profile_xml.h"

/* The run may have taken hours, so a profile that cannot go where it should is still kept somewhere. */
static void save_elsewhere(const Recording *recording, const Text *profile)
{
    const char *path = temporary_xml_file(recording->spec->interner);
    Diagnostics ignored = {0};
    if (path && output_write(path, profile, &ignored))
        diagnose(recording->spec->diagnostics, LEVEL_NOTE, NOWHERE, "the profile is in %s instead", path);
    else if (path)
        unlink(path);
    diagnostics_free(&ignored);
}

static void warn_once(Diagnostics *diagnostics, Map *told, Value sentences)
{
    for (size_t i = 0; i < set_count(sentences); i++) {
        if (!map_get(told, set_item(sentences, i).bits, 0))
            diagnose(diagnostics, LEVEL_WARNING, NOWHERE, "%s", set_item(sentences, i).string);
        map_put(told, set_item(sentences, i).bits, 0, told);
    }
}

bool write_profile(const Recording *recording, RunList runs)
{
    Diagnostics *diagnostics = recording->spec->diagnostics;
    const bool has_ended = LAST(runs).launch.has_ended;
    Store store = {.spec = recording->spec};
    Map told = {0};
    EACH (run, runs) {
        const Recording *own = run->recording ? run->recording : recording;
        const Value experiment = add_experiment(&store, own, &run->launch, &run->tables);
        const char *obstacle =
            own->settings.predicts ? obstacle_to_prediction(&store, experiment, own, &run->tables) : NULL;
        if (obstacle && !map_get(&told, key_of(obstacle), 1))
            diagnose(diagnostics, LEVEL_ERROR, NOWHERE, "there is no prediction for %d threads: %s",
                     own->variation.nr_threads, obstacle);
        if (obstacle) {
            map_put(&told, key_of(obstacle), 1, &told);
            store.experiments.count--;
            continue;
        }
        if (recording->warns_of_gaps && has_ended) {
            warn_once(diagnostics, &told, get(&store, experiment, ATTR_gaps));
            warn_once(diagnostics, &told, get(&store, experiment, ATTR_remarks));
        }
    }
    Text profile = {0};
    profile_write(&store, &profile);
    const bool is_written = store.experiments.count && output_write(recording->profile, &profile, diagnostics);
    if (!is_written && has_ended && store.experiments.count)
        save_elsewhere(recording, &profile);
    text_free(&profile);
    map_free(&told);
    store_free(&store);
    return is_written;
}
