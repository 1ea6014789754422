#include "collector/convert/conversion.h"

#include <math.h>

#include "base/files.h"
#include "engine/profile/source_paths.h"

Value add_object(const Conversion *conversion, const char *model_class)
{
    return store_add(conversion->store, store_model_class(conversion->store, model_class));
}

Value count_value(double count)
{
    return int_value(llround(fmin(count, 0x1p62)));
}

const char *stored_path(const Conversion *conversion, const char *path)
{
    /* The root has its links resolved, and the compiler's idea of the folder may not. */
    char *real =
        path[0] == '/' && path_below(conversion->recording->source_root, path) == path ? realpath(path, NULL) : NULL;
    const char *below = real ? path_below(conversion->recording->source_root, real) : NULL;
    const char *stored =
        hide_user(conversion->interner, below != real ? below : path_below(conversion->recording->source_root, path));
    free(real);
    return stored;
}

void add_to(Store *store, Value object, const char *attribute, double amount)
{
    put(store, object, attribute, count_value(number_or(get(store, object, attribute), 0) + amount));
}

Value object_named(Conversion *conversion, Map *known, ValueList *list, const char *class, const char *key,
                   const char *name)
{
    Value *object = map_get(known, key_of(name), 0);
    if (!object) {
        PUSH_IN(conversion->arena, *list, add_object(conversion, class));
        put_string(conversion->store, LAST(*list), key, name);
        map_put(known, key_of(name), 0, object = arena_copy(conversion->arena, &LAST(*list), sizeof(Value)));
    }
    return *object;
}

void add_remark(Conversion *conversion, const char *sentence)
{
    PUSH_IN(conversion->arena, conversion->remarks, string_value(intern(conversion->interner, sentence)));
}

const CallPath *call_path_of(const Conversion *conversion, const RecordedProcess *process, uint64_t path)
{
    const CallPath *context =
        map_get(&conversion->ledger.contexts, (uint64_t)(process - conversion->run->processes.items), path);
    return context && is_defined(conversion->summaries[context->construct->index]) ? context : NULL;
}

Value sums_of(const Conversion *conversion, size_t construct)
{
    return get(conversion->store, conversion->summaries[construct], "sums");
}

FiguresSumList *sum_by_construct(Conversion *conversion, FiguresKind kind)
{
    FiguresSumList *lists = arena_allocate(conversion->arena, conversion->placer.constructs.all.count * sizeof *lists);
    Map known = {0};
    EACH (process, conversion->run->processes) {
        const size_t index = (size_t)(process - conversion->run->processes.items);
        /* Backwards, which is the order in which the program made them. */
        for (size_t i = process->figures.count; i-- > 0;) {
            const Figures *figures = &process->figures.items[i].figures;
            const CallPath *context = figures->subject.kind == kind
                                          ? call_path_of(conversion, process, process->figures.items[i].path)
                                          : NULL;
            if (!context)
                continue;
            const Construct *construct = context->construct;
            const uint64_t key = hash_bytes(index, &figures->subject, sizeof figures->subject);
            FiguresSum *total = map_get(&known, key_of(construct), key);
            if (!total) {
                total = arena_copy(conversion->arena, &(FiguresSum){process, figures->subject, figures, {0}},
                                   sizeof *total);
                map_put(&known, key_of(construct), key, total);
                PUSH_IN(conversion->arena, lists[construct->index], total);
            }
            for (size_t value = 0; value < MOST_VALUES; value++)
                total->values[value] += (double)figures->values[value];
        }
    }
    map_free(&known);
    return lists;
}
