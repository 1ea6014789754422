/* Recording as one of several launchers, as under "srun aslcheck record". */
#ifndef COLLECTOR_LAUNCH_ONE_RANK_H
#define COLLECTOR_LAUNCH_ONE_RANK_H

#include "collector/launch/rank_files.h"

Outcome record_one_rank(const Recording *recording, const Job *job, const HeldSignals *signals, CommandEnd *end);

#endif
