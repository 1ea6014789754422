/* Puts a recording into the store, in the model's terms. */
#ifndef COLLECTOR_CONVERT_EXPERIMENT_H
#define COLLECTOR_CONVERT_EXPERIMENT_H

#include "collector/launch/launch.h"
#include "collector/launch/shared_tables.h"
#include "engine/profile/store.h"

Value add_experiment(Store *store, const Recording *recording, const Launch *launch, const RecordedRun *run);

#endif
