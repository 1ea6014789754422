#include "collector/constructs/row_samples.h"

#include <string.h>

#include "collector/constructs/source_words.h"

enum { MOST_FOR_A_ROW = 200, MOST_LOCATED = 20000 };

static int by_weight(const void *a, const void *b)
{
    const Figures *first = &(*(const FiguresRecord *const *)a)->figures,
                  *second = &(*(const FiguresRecord *const *)b)->figures;
    const int order = ORDER(second->values[0] + second->values[1], first->values[0] + first->values[1]);
    return order ? order : ORDER(first->subject.words[0], second->subject.words[0]);
}

void row_samples_start(RowSamples *samples)
{
    Arena *arena = &samples->placer->constructs.arena;
    EACH (record, samples->process->figures) {
        FiguresList *list =
            map_obtain(&samples->by_path, record->path, record->figures.subject.kind, arena, sizeof *list);
        PUSH_IN(arena, *list, record);
    }
}

FiguresList figures_of_row(const RowSamples *samples, uint64_t path, FiguresKind kind)
{
    FiguresList *list = map_get(&samples->by_path, path, kind);
    if (!list)
        return (FiguresList){0};
    SORT(*list, by_weight);
    list->count = list->count < MOST_FOR_A_ROW ? list->count : MOST_FOR_A_ROW;
    return *list;
}

const CodeLocation *code_of_sample(RowSamples *samples, const FiguresRecord *record)
{
    const Site site = record->figures.subject.words[0];
    return samples->nr_located++ < MOST_LOCATED
               ? locate_sample(&samples->placer->constructs.symbols, module_of(samples->process, site), site)
               : NULL;
}

const CodeLocation *code_of_call(RowSamples *samples, const RecordedCall *call)
{
    const ModuleRecord *module = samples->process->stacks.modules.items[call->value >> SITE_MODULE_SHIFT];
    return !is_system_module(module->path) && samples->nr_located++ < MOST_LOCATED
               ? locate_sample(&samples->placer->constructs.symbols, module, call->value % SITE_IS_NAMED)
               : NULL;
}

bool is_run_by(RowSamples *samples, const CodeLocation *code, const Construct *construct)
{
    const Directive *directive = construct->directive;
    if (!directive)
        return false;
    EACH (place, code->places)
        if (place->file == construct->place.file && governs(directive, place->line))
            return true;
    const char *function = code->places.count ? LAST(code->places).function : code->function;
    if (!function || function == construct->place.function)
        return false;
    int *line = map_get(&samples->mentions, key_of(function), key_of(construct));
    if (!line) {
        line = map_obtain(&samples->mentions, key_of(function), key_of(construct), &samples->placer->constructs.arena,
                          sizeof *line);
        *line = line_mentioning(samples->placer->constructs.interner, construct->source_file->source,
                                directive->last_line + 1, directive->end_line,
                                strrchr(function, ':') ? strrchr(function, ':') + 1 : function);
    }
    return *line != 0;
}

void row_samples_free(RowSamples *samples)
{
    map_free(&samples->by_path);
    map_free(&samples->mentions);
}
