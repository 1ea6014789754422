/* Ranks each team size of a prediction, and the measured ones beside them. */
#ifndef ENGINE_EXPERIMENTS_FORECAST_H
#define ENGINE_EXPERIMENTS_FORECAST_H

#include "engine/eval/ranking.h"

/* It lives in the ranking's arena. */
Forecast find_forecast(Evaluator *evaluator, Ranking *ranking, const RankOptions *options);

#endif
