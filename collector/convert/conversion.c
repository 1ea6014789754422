#include "collector/convert/conversion.h"

#include <math.h>

#include "base/files.h"
#include "engine/profile/source_paths.h"

const char *stored_path(const Conversion *conversion, const char *path)
{
    /* The root has its links resolved, and the compiler's idea of the folder may not. */
    const char *root = conversion->recording->source_root;
    const char *real =
        path[0] == '/' && path_below(root, path) == path ? path_resolved(conversion->interner, path) : NULL;
    const char *below = real ? path_below(root, real) : NULL;
    return hide_user(conversion->interner, below != real ? below : path_below(root, path));
}

void put_line_digest(const Conversion *conversion, Value object, const SourceFile *file, SourcePlace place)
{
    if (file && file->source)
        put_string(conversion->store, object, ATTR_line_digest,
                   line_digest(conversion->interner, source_line(file->source, (size_t)place.line)));
    else if (place.file && path_exists(place.file))
        put_string(conversion->store, object, ATTR_line_digest, "changed");
}

void add_to(Store *store, Value object, AttributeId attribute, double amount)
{
    put(store, object, attribute, count_value(number_or(get(store, object, attribute), 0) + amount));
}

Value object_named(Conversion *conversion, Map *known, ValueList *list, ClassId class, AttributeId key,
                   const char *name)
{
    Value *object = map_get(known, key_of(name), 0);
    if (!object) {
        PUSH_IN(conversion->arena, *list, store_add(conversion->store, class));
        put_string(conversion->store, LAST(*list), key, name);
        map_put(known, key_of(name), 0, object = arena_copy(conversion->arena, &LAST(*list), sizeof(Value)));
    }
    return *object;
}

void add_remark(Conversion *conversion, const char *sentence)
{
    PUSH_IN(conversion->arena, conversion->remarks, sentence);
}

const CallPath *call_path_of(const Conversion *conversion, const RecordedProcess *process, uint64_t path)
{
    const CallPath *call_path =
        map_get(&conversion->paths_of_rows, (uint64_t)(process - conversion->run->processes.items), path);
    return call_path && is_defined(conversion->accounts[call_path->construct->index].summary) ? call_path : NULL;
}

Value sums_of(const Conversion *conversion, size_t construct)
{
    return get(conversion->store, conversion->accounts[construct].summary, ATTR_sums);
}

Value thread_sums_of(const Conversion *conversion, const RecordedProcess *process, const CallPath *path,
                     uint32_t thread)
{
    const ThreadAccount *account =
        account_find_thread(&conversion->threads, &conversion->accounts[path->construct->index],
                            (uint32_t)(process - conversion->run->processes.items), thread);
    return account ? account->stored : UNDEFINED;
}

FiguresSumList *sum_by_construct(Conversion *conversion, FiguresKind kind)
{
    FiguresSumList *lists = arena_allocate(conversion->arena, conversion->nr_constructs * sizeof *lists);
    Map known = {0};
    EACH (process, conversion->run->processes) {
        const size_t index = (size_t)(process - conversion->run->processes.items);
        /* Backwards, which is the order in which the program made them. */
        for (size_t i = process->figures.count; i-- > 0;) {
            const Figures *figures = &process->figures.items[i].figures;
            const CallPath *call_path = figures->subject.kind == kind
                                            ? call_path_of(conversion, process, process->figures.items[i].path)
                                            : NULL;
            if (!call_path)
                continue;
            const Construct *construct = call_path->construct;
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
