/* The constants of properties/prediction.asl, which explains them. */
#ifndef COLLECTOR_RECORDING_PREDICTION_H
#define COLLECTOR_RECORDING_PREDICTION_H

#include "collector/tables/layout.h"
#include "engine/profile/store.h"

#define PREDICTION_FILE "prediction.asl"

typedef struct {
    const File *file;
    ModelledCosts costs;
    double most_unmodelled_work;
} PredictionRules;

/* The widest measured experiment in the store, if it has any, gives the costs that it shows. False after an error. */
bool prediction_rules_load(PredictionRules *rules, Spec *spec, const Store *measured, const char *its_path);

#endif
