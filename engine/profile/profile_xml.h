/* The native profile format, which docs/profile-format.md describes. */
#ifndef ENGINE_PROFILE_PROFILE_XML_H
#define ENGINE_PROFILE_PROFILE_XML_H

#include "engine/profile/store.h"

/* Adds the file's experiments to the store. After a failure the store is fit only to be freed. */
bool profile_read(Store *store, const char *path, Diagnostics *diagnostics);
void profile_write(const Store *store, Text *out);

#endif
