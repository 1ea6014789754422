/* For C that takes its rules from the constants of a shipped file. */
#ifndef ENGINE_EVAL_CONSTANTS_H
#define ENGINE_EVAL_CONSTANTS_H

#include <float.h>

#include "asl/spec.h"

#define ABOVE_ZERO DBL_MIN

typedef struct {
    const char *name;
    double *value;
    double least, most; /* --define can give it any value, so this is checked */
} WantedConstant;

/* Gives the file, or NULL after an error. */
const File *load_constants(Spec *spec, const char *shipped_name, const WantedConstant *constants, size_t count);

#endif
