#include "collector/record/scribe.h"

#include <math.h>

#include "base/files.h"
#include "engine/profile/source_paths.h"

Value add_object(const Scribe *scribe, const char *model_class)
{
    return store_add(scribe->store, store_model_class(scribe->store, model_class));
}

Value count_value(double count)
{
    return int_value(llround(fmin(count, 0x1p62)));
}

const char *stored_path(const Scribe *scribe, const char *path)
{
    /* The root has its links resolved, and the compiler's idea of the folder may not. */
    char *real =
        path[0] == '/' && path_below(scribe->recording->source_root, path) == path ? realpath(path, NULL) : NULL;
    const char *below = real ? path_below(scribe->recording->source_root, real) : NULL;
    const char *stored =
        hide_user(scribe->interner, below != real ? below : path_below(scribe->recording->source_root, path));
    free(real);
    return stored;
}

void add_remark(Scribe *scribe, const char *sentence)
{
    PUSH_IN(scribe->arena, scribe->remarks, string_value(intern(scribe->interner, sentence)));
}

TotalList *totals_by_construct(Scribe *scribe, TallyKind kind)
{
    TotalList *lists = arena_allocate(scribe->arena, scribe->placer.constructs.all.count * sizeof *lists);
    Map known = {0};
    EACH (process, scribe->run->processes) {
        const size_t index = (size_t)(process - scribe->run->processes.items);
        /* Backwards, which is the order in which the program made them. */
        for (size_t i = process->tallies.count; i-- > 0;) {
            const Figures *figures = &process->tallies.items[i].figures;
            const Construct *construct = map_get(&scribe->ledger.constructs, index, process->tallies.items[i].path);
            if (figures->subject.kind != kind || !construct)
                continue;
            const uint64_t key = hash_bytes(index, &figures->subject, sizeof figures->subject);
            Total *total = map_get(&known, key_of(construct), key);
            if (!total) {
                total = arena_copy(scribe->arena, &(Total){process, figures->subject, figures, {0}}, sizeof *total);
                map_put(&known, key_of(construct), key, total);
                PUSH_IN(scribe->arena, lists[construct->index], total);
            }
            for (size_t value = 0; value < NR_ACCESS_VALUES; value++)
                total->values[value] += (double)figures->values[value];
        }
    }
    map_free(&known);
    return lists;
}
