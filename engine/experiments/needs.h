/* The further runs that the properties ask for. */
#ifndef ENGINE_EXPERIMENTS_NEEDS_H
#define ENGINE_EXPERIMENTS_NEEDS_H

#include "engine/eval/ranking.h"

typedef struct {
    const char *words;        /* interned */
    const Property *property; /* the first to ask */
    bool is_withdrawn;        /* none has asked for it the last time */
} Need;

typedef VECTOR(Need) NeedList;

/* Adds those that the list lacks, by the NEEDS of every binding in the typical experiment, whether or not it holds. */
void find_needs(Evaluator *evaluator, const Selection *selection, const RankOptions *options, NeedList *needs,
                Diagnostics *diagnostics);

#endif
