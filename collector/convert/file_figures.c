/* Each region's I/O, by file. */
#include "collector/convert/conversion.h"

static void add_calls(Store *store, Value file, const FiguresSum *total)
{
    static const AttributeId attributes[NR_FILE_VALUES] = {
#define X(id, name) ATTR_##name,
        FILE_VALUES(X)
#undef X
    };
    put(store, file, ATTR_is_regular, bool_value(total->subject.words[1]));
    for (FileValue value = 0; value < NR_FILE_VALUES; value++) {
        if (value < FILE_BYTES_READ && value % 2)
            put(store, file, attributes[value],
                float_value(number_or(get(store, file, attributes[value]), 0) + total->values[value] / 1e9));
        else
            add_to(store, file, attributes[value], total->values[value]);
    }
}

void put_files(Conversion *conversion)
{
    const FiguresSumList *totals = conversion->watches_io ? sum_by_construct(conversion, FIGURES_FILES) : NULL;
    for (size_t i = 0; totals && i < conversion->nr_constructs; i++) {
        Map known = {0};
        ValueList files = {0};
        EACH (total, totals[i]) {
            const RecordedName *name = name_with((*total)->process, (*total)->subject.words[0]);
            const char *path = intern(conversion->interner, name ? stored_path(conversion, name->text) : "other files");
            add_calls(conversion->store, object_named(conversion, &known, &files, CLASS_FileCalls, ATTR_name, path),
                      *total);
        }
        if (is_defined(conversion->accounts[i].summary))
            put_set(conversion->store, sums_of(conversion, i), ATTR_files, files);
        map_free(&known);
    }
}
