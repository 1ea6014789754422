/* What an editor shows of a name. */
#ifndef ASL_EDITING_MEANING_H
#define ASL_EDITING_MEANING_H

#include "asl/spec.h"

typedef enum { MEANS_KEYWORD, MEANS_TYPE, MEANS_VALUE, MEANS_FUNCTION, MEANS_PROPERTY, MEANS_ATTRIBUTE } MeaningKind;

typedef struct {
    MeaningKind kind;
    const char *signature;
    const char *documentation; /* or NULL */
    Span declaration;          /* without a source for what is built in */
} NameMeaning;

NameMeaning meaning_of(const Spec *spec, NameUse use);
/* The name that touches this place of the watched source, or NULL. */
const NameUse *name_use_at(const Spec *spec, uint32_t offset);

#endif
