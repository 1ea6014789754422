#include "engine/model/model.h"

#define X(name) #name,
const char *const class_names[NR_CLASSES] = {MODEL_CLASSES(X)};
const char *const attribute_names[NR_ATTRIBUTES] = {MODEL_ATTRIBUTES(X)};
#undef X
