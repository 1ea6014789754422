/* Holds a ranking against the runs with the fewest threads. The prelude says which those are, and what is lost. */
#ifndef ENGINE_EXPERIMENTS_REAL_LOSS_H
#define ENGINE_EXPERIMENTS_REAL_LOSS_H

#include "engine/eval/ranking.h"

RealLoss find_real_loss(Evaluator *evaluator, const Ranking *ranking, const RankOptions *options);

#endif
