/* Whether a run of --predict has stayed within what the model covers. */
#ifndef COLLECTOR_CONVERT_MODELLED_RUN_H
#define COLLECTOR_CONVERT_MODELLED_RUN_H

#include "collector/recording/run.h"

/* Why its times mean nothing, or NULL. */
const char *obstacle_to_prediction(const Store *store, Value experiment, const Recording *recording,
                                   const RecordedRun *run);

#endif
