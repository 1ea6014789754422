#include "engine/review/workloads.h"

#include "engine/eval/selection.h"

ConfigurationList find_configurations(Arena *arena, const Store *store)
{
    ConfigurationList all = {0};
    EACH (experiment, store->experiments) {
        if (is_defined(get(store, *experiment, ATTR_further_run)))
            continue;
        size_t i = 0;
        while (i < all.count && !are_repeats(store, all.items[i].experiments.items[0], *experiment))
            i++;
        if (i == all.count)
            PUSH_IN(arena, all, (Repeats){.store = store});
        PUSH_IN(arena, all.items[i].experiments, *experiment);
    }
    return all;
}

static Value trait(const Repeats *configuration, AttributeId attribute)
{
    return get(configuration->store, configuration->experiments.items[0], attribute);
}

static bool agree_in(const Repeats *a, const Repeats *b, AttributeId attribute)
{
    return values_equal(trait(a, attribute), trait(b, attribute));
}

static const char *parameters_of(const Repeats *configuration)
{
    return store_parameters(configuration->store, configuration->experiments.items[0]);
}

bool have_one_command(ConfigurationList configurations)
{
    EACH (other, configurations)
        if (!agree_in(other, configurations.items, ATTR_command))
            return false;
    return true;
}

/* 0 if the two cannot be compared. A lone command may have been renamed, and settings are what a change may be about.
 */
static int likeness(const Repeats *a, const Repeats *b, bool may_be_renamed)
{
    if (is_defined(trait(a, ATTR_compared_turn)) && agree_in(a, b, ATTR_compared_turn))
        return 3;
    if (!(may_be_renamed || agree_in(a, b, ATTR_command)) || !agree_in(a, b, ATTR_nr_threads) ||
        (*parameters_of(a) && *parameters_of(b) && parameters_of(a) != parameters_of(b)) ||
        is_true(trait(a, ATTR_is_modelled)) != is_true(trait(b, ATTR_is_modelled)))
        return 0;
    return 1 + agree_in(a, b, ATTR_settings);
}

const Repeats *find_partner(const Repeats *configuration, ConfigurationList all, ConfigurationList baseline)
{
    const bool may_be_renamed = have_one_command(all) && have_one_command(baseline);
    const Repeats *partner = NULL;
    int best = 0;
    EACH (other, baseline) {
        const int score = likeness(configuration, other, may_be_renamed);
        partner = score > best ? other : partner;
        best = score > best ? score : best;
    }
    EACH (rival, all)
        if (partner && likeness(rival, partner, may_be_renamed) > best)
            return NULL;
    return partner;
}

const char *name_of_configuration(const Repeats *configuration)
{
    const double threads = number_or(trait(configuration, ATTR_nr_threads), 1);
    const char *settings = string_or(trait(configuration, ATTR_settings), "");
    return intern_format(configuration->store->spec->interner, "%.200s %s %.0f thread%s%s%.200s%s%.200s",
                         string_or(trait(configuration, ATTR_command), "the run"),
                         is_true(trait(configuration, ATTR_is_modelled)) ? "predicted for" : "on", threads,
                         threads == 1 ? "" : "s", *settings ? " with " : "", settings,
                         *parameters_of(configuration) ? " for " : "", parameters_of(configuration));
}

const char *number_of_configuration(const Repeats *configuration)
{
    size_t i = 0;
    while (!values_equal(configuration->store->experiments.items[i], configuration->experiments.items[0]))
        i++;
    return intern_format(configuration->store->spec->interner, "%zu", i + 1);
}
