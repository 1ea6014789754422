#include "collector/convert/code/library_calls.h"

#include "collector/convert/user_code.h"

enum { MOST_CALLS = 32, MOST_ALLOCATIONS = 8, MOST_COMPARED_ALLOCATIONS = 500 };

static bool is_same_line(SourcePlace a, SourcePlace b)
{
    return a.file == b.file && a.line == b.line && a.function == b.function;
}

void note_library_call(Conversion *conversion, const Construct *construct, const char *function, LibraryCall call)
{
    LibraryCalls *known =
        map_obtain(&conversion->library_calls, key_of(construct), key_of(function), conversion->arena, sizeof *known);
    known->time += call.time;
    EACH (other, known->calls) {
        if (other->function == call.function && is_same_line(other->place, call.place)) {
            other->time += call.time;
            return;
        }
    }
    if (known->calls.count < MOST_CALLS)
        PUSH_IN(conversion->arena, known->calls, call);
}

const LibraryCalls *calls_that_reach(const Conversion *conversion, const CallPath *path, const char *function)
{
    const LibraryCalls *calls = NULL;
    for (; path && !calls; path = path->parent)
        calls = map_get(&conversion->library_calls, key_of(path->construct), key_of(function));
    return calls;
}

static int by_size(const void *a, const void *b)
{
    const Allocation *first = a, *second = b;
    return first->size != second->size ? ORDER(second->size, first->size)
                                       : ORDER(first->place.line, second->place.line);
}

/* A line that allocates for several callers only wraps the allocator, and they are the places to change. */
static SourcePlace place_to_change(AllocationList all, const Allocation *allocation)
{
    EACH (other, all)
        if (is_same_line(other->place, allocation->place) && allocation->caller.file && other->caller.file &&
            !is_same_line(other->caller, allocation->caller))
            return allocation->caller;
    return allocation->place;
}

void put_allocations(Conversion *conversion, AllocationList allocations)
{
    SORT(allocations, by_size);
    allocations.count = allocations.count < MOST_COMPARED_ALLOCATIONS ? allocations.count : MOST_COMPARED_ALLOCATIONS;
    AllocationList sums = {0};
    EACH (allocation, allocations) {
        const SourcePlace place = place_to_change(allocations, allocation);
        size_t i = 0;
        while (i < sums.count && !is_same_line(sums.items[i].place, place))
            i++;
        if (i == sums.count)
            PUSH_IN(conversion->arena, sums, (Allocation){.place = place});
        sums.items[i].size += allocation->size;
    }
    SORT(sums, by_size);
    ValueList kept = {0};
    for (size_t i = 0; i < sums.count && i < MOST_ALLOCATIONS; i++) {
        PUSH_IN(conversion->arena, kept, add_quotable_place(conversion, CLASS_FreshMemory, sums.items[i].place));
        put(conversion->store, LAST(kept), ATTR_size, count_value(sums.items[i].size));
    }
    if (kept.count)
        put_set(conversion->store, conversion->experiment, ATTR_fresh_memory, kept);
}
