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

void add_to(Store *store, Value object, const char *attribute, double amount)
{
    put(store, object, attribute, count_value(number_or(get(store, object, attribute), 0) + amount));
}

Value object_named(Scribe *scribe, Map *known, ValueList *list, const char *class, const char *key, const char *name)
{
    Value *object = map_get(known, key_of(name), 0);
    if (!object) {
        PUSH_IN(scribe->arena, *list, add_object(scribe, class));
        put_string(scribe->store, LAST(*list), key, name);
        map_put(known, key_of(name), 0, object = arena_copy(scribe->arena, &LAST(*list), sizeof(Value)));
    }
    return *object;
}

void add_remark(Scribe *scribe, const char *sentence)
{
    PUSH_IN(scribe->arena, scribe->remarks, string_value(intern(scribe->interner, sentence)));
}

const Context *context_of(const Scribe *scribe, const RecordedProcess *process, uint64_t path)
{
    const Context *context =
        map_get(&scribe->ledger.contexts, (uint64_t)(process - scribe->run->processes.items), path);
    return context && is_defined(scribe->summaries[context->construct->index]) ? context : NULL;
}

Value sums_of(const Scribe *scribe, size_t construct)
{
    return get(scribe->store, scribe->summaries[construct], "sums");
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
            const Context *context =
                figures->subject.kind == kind ? context_of(scribe, process, process->tallies.items[i].path) : NULL;
            if (!context)
                continue;
            const Construct *construct = context->construct;
            const uint64_t key = hash_bytes(index, &figures->subject, sizeof figures->subject);
            Total *total = map_get(&known, key_of(construct), key);
            if (!total) {
                total = arena_copy(scribe->arena, &(Total){process, figures->subject, figures, {0}}, sizeof *total);
                map_put(&known, key_of(construct), key, total);
                PUSH_IN(scribe->arena, lists[construct->index], total);
            }
            for (size_t value = 0; value < NR_TALLY_VALUES; value++)
                total->values[value] += (double)figures->values[value];
        }
    }
    map_free(&known);
    return lists;
}
