/* Values as text. */
#ifndef ENGINE_EVAL_DESCRIBE_H
#define ENGINE_EVAL_DESCRIBE_H

#include "engine/profile/store.h"

/* An object goes by its name or by what it is about; a set by its first few elements. */
void describe_value(Text *text, const Store *store, Value value, Format format);
/* As in: r = parallel for at solver.c:11, e = experiment 1 */
void describe_binding(Text *text, const Store *store, const Property *property, const Value *arguments);

#endif
