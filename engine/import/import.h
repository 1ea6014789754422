/* Opens a profile of any kind, which its content tells: aslcheck's own, CUBE 4, TAU's or ompP's. */
#ifndef ENGINE_IMPORT_IMPORT_H
#define ENGINE_IMPORT_IMPORT_H

#include "engine/profile/store.h"

/* Adds its experiments to the store. After a failure the store is fit only to be freed. */
bool profile_open(Store *store, const char *path, Diagnostics *diagnostics);
bool is_foreign_profile(const char *path);

#endif
