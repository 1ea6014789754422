#include "collector/probe/openmp/front_ends.h"

PER_THREAD bool has_forked, is_in_lock_routine, is_at_reported_critical;
