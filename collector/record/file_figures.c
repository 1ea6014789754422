/* Each region's I/O, by file. */
#include "collector/record/scribe.h"

static void add_calls(Store *store, Value file, const Total *total)
{
    static const char *const attributes[NR_FILE_VALUES] = {
#define X(id, name) name,
        FILE_VALUES(X)
#undef X
    };
    put(store, file, "is_regular", bool_value(total->subject.words[1]));
    for (FileValue value = 0; value < NR_FILE_VALUES; value++) {
        if (value < FILE_BYTES_READ && value % 2)
            put(store, file, attributes[value],
                float_value(number_or(get(store, file, attributes[value]), 0) + total->values[value] / 1e9));
        else
            add_to(store, file, attributes[value], total->values[value]);
    }
}

void put_files(Scribe *scribe)
{
    const TotalList *totals = scribe->watches_io ? totals_by_construct(scribe, TALLY_FILES) : NULL;
    for (size_t i = 0; totals && i < scribe->placer.constructs.all.count; i++) {
        Map known = {0};
        ValueList files = {0};
        EACH (total, totals[i]) {
            const RecordedName *name = name_with((*total)->process, (*total)->subject.words[0]);
            const char *path = intern(scribe->interner, name ? stored_path(scribe, name->text) : "other files");
            add_calls(scribe->store, object_named(scribe, &known, &files, "FileCalls", "name", path), *total);
        }
        if (is_defined(scribe->summaries[i]))
            put_set(scribe->store, sums_of(scribe, i), "files", files);
        map_free(&known);
    }
}
