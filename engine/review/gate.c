#include "engine/review/gate.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

#include "base/number.h"

const char *const gate_outcome_names[] = {"none", "passed", "failed", "undecided"};

typedef struct {
    Gate *gate;
    const Ranking *ranking;
    const char *name;
    const GateOptions *options;
    Value exempt; /* the names of properties that only their own limit applies to */
    Map failed;   /* the properties with a finding above its limit */
} Keeper;

void gate_add_reason(Gate *gate, Interner *interner, GateOutcome outcome, const char *reason)
{
    gate->outcome = outcome > gate->outcome ? outcome : gate->outcome;
    PUSH_IN(&interner->arena, gate->reasons, intern(interner, reason));
}

static void add_reason(Keeper *keeper, GateOutcome outcome, const char *reason)
{
    Interner *interner = keeper->ranking->store->spec->interner;
    gate_add_reason(keeper->gate, interner, outcome,
                    keeper->name ? intern_format(interner, "%s: %s", keeper->name, reason) : reason);
}

/* A limit for the property by name goes before the general one, and a later limit before an earlier one. */
static double limit_for(const Keeper *keeper, const Property *property)
{
    double general = INFINITY, own = NAN;
    EACH (limit, keeper->options->limits) {
        if (!limit->pattern)
            general = limit->severity;
        else if (fnmatch(limit->pattern, property->name.text, 0) == 0)
            own = limit->severity;
    }
    const bool is_exempt = property->parents.count || set_has(keeper->exempt, string_value(property->name.text));
    return !isnan(own) ? own : is_exempt ? INFINITY : general;
}

/* The severity that waivers cover among the property's findings. A gathered finding counts without its waived parts. */
static double waived_share(const Keeper *keeper, const Property *property, FindingList findings)
{
    double share = 0;
    EACH (entry, findings) {
        const Finding *finding = *entry;
        const Waiver *waiver = finding->property == property
                                   ? waiver_for(keeper->options->waivers, keeper->ranking->store, finding)
                                   : NULL;
        if (waiver && finding->severity <= waiver->ceiling)
            share += finding->severity - waived_share(keeper, property, finding->parts);
    }
    return share;
}

static void check_finding(Keeper *keeper, const Finding *finding, const Waiver *inherited)
{
    const Store *store = keeper->ranking->store;
    const Waiver *own = waiver_for(keeper->options->waivers, store, finding), *waiver = own ? own : inherited;
    const double limit = limit_for(keeper, finding->property);
    if (finding->severity - waived_share(keeper, finding->property, finding->parts) > limit &&
        !finding->property->is_note) {
        const bool is_waived = waiver && finding->severity <= waiver->ceiling;
        const char *region = string_or(get(store, finding->location, ATTR_name), NULL);
        Text reason = {0};
        text_format(&reason, "%s%s%s (id %s) costs %.1f%%", finding->property->name.text, region ? " in " : "",
                    region ? region : "", finding->id, 100 * finding->severity);
        if (is_waived)
            text_format(&reason, ", and is waived up to %g%%: %s", 100 * waiver->ceiling, waiver->reason);
        else
            text_format(&reason, ", above %s of %g%%.", waiver ? "its waiver's ceiling" : "the limit",
                        100 * (waiver ? waiver->ceiling : limit));
        add_reason(keeper, is_waived ? GATE_PASSED : GATE_FAILED, text_string(&reason));
        text_free(&reason);
        if (!is_waived)
            map_put(&keeper->failed, key_of(finding->property), 0, keeper);
    }
    EACH (refinement, finding->all_refinements)
        check_finding(keeper, *refinement, waiver);
}

/* A cause is over the limit also if none of its findings is. Only the shipped properties promise to add up. */
static void check_cause(Keeper *keeper, const CauseTotal *cause)
{
    const double limit = limit_for(keeper, cause->property);
    const double severity = cause->severity - waived_share(keeper, cause->property, keeper->ranking->all);
    if (severity > limit + 1e-9 && cause->property->file->is_shipped &&
        !map_get(&keeper->failed, key_of(cause->property), 0))
        add_reason(keeper, GATE_FAILED,
                   intern_format(keeper->ranking->store->spec->interner,
                                 "%s costs %.1f%% over all places that are not waived, above the limit of %g%%.",
                                 cause->property->name.text, 100 * severity, 100 * limit));
}

/* What an exempt finding takes lowers every other share, so a pass then says less than it seems to. */
static void mention_if_exempt(Keeper *keeper, const Finding *finding)
{
    bool is_above = false;
    EACH (limit, keeper->options->limits)
        is_above |= !limit->pattern && finding->severity > limit->severity;
    if (is_above && isinf(limit_for(keeper, finding->property)))
        add_reason(keeper, GATE_PASSED,
                   intern_format(keeper->ranking->store->spec->interner,
                                 "%s costs %.1f%% and is not gated. It lowers the other shares.",
                                 finding->property->name.text, 100 * finding->severity));
}

/* A program that stops early looks fast. */
static void check_data(Keeper *keeper, const Ranking *ranking, const char *which)
{
    Interner *interner = ranking->store->spec->interner;
    bool has_failed = false;
    EACH (experiment, ranking->selection->experiments)
        has_failed |= number_or(get(ranking->store, *experiment, ATTR_exit_status), 0) != 0;
    if (!selection_is_complete(ranking->selection, ranking->store))
        add_reason(keeper, GATE_UNDECIDED,
                   intern_format(interner, "The %s is partial, or nothing was recorded.", which));
    else if (has_failed)
        add_reason(keeper, GATE_UNDECIDED,
                   intern_format(interner, "The program failed when the %s was recorded.", which));
}

static void check_limits(Keeper *keeper)
{
    const Ranking *ranking = keeper->ranking;
    if (ranking->nr_evaluated == 0 || ranking->has_errors)
        add_reason(keeper, GATE_UNDECIDED,
                   ranking->has_errors ? "A property failed." : "No property could be evaluated.");
    EACH (skipped, ranking->skipped)
        EACH (limit, keeper->options->limits)
            if (limit->pattern && strcmp(limit->pattern, skipped->property->name.text) == 0)
                add_reason(keeper, GATE_UNDECIDED,
                           intern_format(ranking->store->spec->interner, "%s is skipped: %s.", limit->pattern,
                                         skipped->reason));
    EACH (finding, ranking->all) {
        check_finding(keeper, *finding, NULL);
        mention_if_exempt(keeper, *finding);
    }
    EACH (cause, ranking->causes)
        check_cause(keeper, cause);
    map_free(&keeper->failed);
}

void apply_gate(Gate *gate, const Ranking *ranking, const Comparison *comparison, const char *name,
                const GateOptions *options, const ReviewRules *rules)
{
    if (!options->limits.count && !options->fails_on_regression && !options->fails_on_inconclusive)
        return;
    Evaluator evaluator = {.store = ranking->store};
    Keeper keeper = {gate, ranking, name, options,
                     .exempt = constant_value(&evaluator, rules->file, "ungated_properties")};
    gate->outcome = gate->outcome == GATE_NONE ? GATE_PASSED : gate->outcome;
    check_data(&keeper, ranking, "profile");
    if (options->limits.count)
        check_limits(&keeper);
    if (comparison && (options->fails_on_regression || options->fails_on_inconclusive)) {
        const Verdict verdict = comparison->times.verdict;
        check_data(&keeper, comparison->baseline, "baseline");
        gate->is_inconclusive |= verdict == VERDICT_INCONCLUSIVE;
        add_reason(&keeper,
                   verdict == VERDICT_REGRESSION && options->fails_on_regression       ? GATE_FAILED
                   : verdict == VERDICT_INCONCLUSIVE && options->fails_on_inconclusive ? GATE_UNDECIDED
                                                                                       : GATE_PASSED,
                   comparison->times.summary);
    }
    evaluator_free(&evaluator);
}
