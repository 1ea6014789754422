/* Puts a recording into the store, in the model's terms. */
#ifndef COLLECTOR_RECORD_EXPERIMENT_H
#define COLLECTOR_RECORD_EXPERIMENT_H

#include "collector/record/launch.h"
#include "collector/record/shared_tables.h"
#include "engine/profile/store.h"

Value add_experiment(Store *store, const Recording *recording, const Launch *launch, const RecordedRun *run);

#endif
