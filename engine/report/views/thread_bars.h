/* The text report's picture of who worked and who did not. */
#ifndef ENGINE_REPORT_VIEWS_THREAD_BARS_H
#define ENGINE_REPORT_VIEWS_THREAD_BARS_H

#include "engine/profile/store.h"

/* Writes nothing if the profile has no work per thread there. */
void write_thread_bars(Text *out, const Store *store, Value region, Value experiment, const char *indent, bool colour);

#endif
