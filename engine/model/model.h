/* An id for each class and each attribute name of properties/model.asl, so that C cannot misspell one. */
#ifndef ENGINE_MODEL_MODEL_H
#define ENGINE_MODEL_MODEL_H

#include "model_lists.h"

/* clang-format off */
#define X(name) CLASS_##name,
typedef enum { MODEL_CLASSES(X) NR_CLASSES } ClassId;
#undef X

#define X(name) ATTR_##name,
typedef enum { MODEL_ATTRIBUTES(X) NR_ATTRIBUTES } AttributeId;
#undef X
/* clang-format on */

extern const char *const class_names[NR_CLASSES];
extern const char *const attribute_names[NR_ATTRIBUTES];

#endif
