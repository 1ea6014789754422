/* Puts a recording into the store, in the model's terms. */
#ifndef COLLECTOR_CONVERT_EXPERIMENT_H
#define COLLECTOR_CONVERT_EXPERIMENT_H

#include "collector/recording/recording.h"
#include "collector/recording/run.h"
#include "engine/profile/store.h"

Value add_experiment(Store *store, const Recording *recording, const Launch *launch, const RecordedRun *run);

#endif
