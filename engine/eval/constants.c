#include "engine/eval/constants.h"

#include <math.h>

#include "engine/eval/evaluator.h"

const File *load_constants(Spec *spec, const char *shipped_name, const WantedConstant *constants, size_t count)
{
    const size_t nr_errors = spec->diagnostics->nr_errors;
    const File *file = spec_load_shipped(spec, shipped_name);
    Store store = {.spec = spec};
    Evaluator evaluator = {.store = &store};
    for (const WantedConstant *wanted = constants; file && wanted < constants + count; wanted++) {
        const double value = *wanted->value = number_or(constant_value(&evaluator, file, wanted->name), NAN);
        if (value >= wanted->least && value <= wanted->most)
            continue;
        if (wanted->least == ABOVE_ZERO)
            diagnose(spec->diagnostics, LEVEL_ERROR, NOWHERE, "%s must be a number above 0", wanted->name);
        else if (isinf(wanted->most))
            diagnose(spec->diagnostics, LEVEL_ERROR, NOWHERE, "%s must be a number of at least %g", wanted->name,
                     wanted->least);
        else
            diagnose(spec->diagnostics, LEVEL_ERROR, NOWHERE, "%s must be a number from %g to %g", wanted->name,
                     wanted->least, wanted->most);
    }
    evaluator_free(&evaluator);
    store_free(&store);
    return spec->diagnostics->nr_errors == nr_errors ? file : NULL;
}
