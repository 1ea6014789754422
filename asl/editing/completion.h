/* Completes a name, at the prompt and in editors. The text may be half typed, so this works from its tokens. */
#ifndef ASL_EDITING_COMPLETION_H
#define ASL_EDITING_COMPLETION_H

#include "asl/spec.h"

typedef struct {
    const char *name;
    NameUse use; /* empty for a keyword */
} Completion;

typedef VECTOR(Completion) CompletionList;

/* The names that could go on from the word before the cursor, sorted. Gives where that word begins. */
uint32_t complete_name(Spec *spec, const Source *source, uint32_t cursor, CompletionList *found);

#endif
