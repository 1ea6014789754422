/* From the findings to what their properties' TRIALS offer. */
#ifndef TUNING_LEADS_H
#define TUNING_LEADS_H

#include "engine/report/report.h"
#include "tuning/tuning.h"

/* These two give false after an error. */
bool load_tuning_rules(TuningRules *rules, Spec *spec);
/* Edits are planned also where they cannot be built, so that the report can name them. */
bool find_leads(Tuning *tuning, const Ranking *ranking, Places *places, Editor *editor);
/* Adds what does not collide with what is there. */
void add_alteration(Arena *arena, Alteration *whole, const Alteration *part);

#endif
