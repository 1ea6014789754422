/* The documentation of the loaded properties and of the model, from their /// comments. */
#ifndef ENGINE_REPORT_CATALOGUE_H
#define ENGINE_REPORT_CATALOGUE_H

#include "engine/report/report.h"

/* The properties, each below the one that it refines, and then the constants and functions of their files. */
void write_catalogue(Text *out, const Spec *spec, const RankOptions *options, bool is_markdown,
                     Presentation presentation);
/* The classes and enumerations, and then the prelude. */
void write_model(Text *out, const Spec *spec, bool is_markdown, Presentation presentation);

#endif
