#include "engine/experiments/needs.h"

#include "asl/limits.h"
#include "engine/eval/binding.h"

static bool is_or_refines(const Property *property, const Property *ancestor)
{
    bool refines = property == ancestor;
    EACH (parent, property->parents)
        refines = refines || is_or_refines(*parent, ancestor);
    return refines;
}

static bool is_left_in(const RankOptions *options, const Property *property)
{
    bool is_reached = !property->parents.count;
    EACH (parent, property->parents)
        is_reached = is_reached || is_left_in(options, *parent);
    return is_reached && !property->is_template && !property->is_replaced &&
           !matches_any(options->skip, property->name.text);
}

/* The ranking evaluates the parents and the refinements of what --only names, and no refinement without its parent. */
static bool is_evaluated(const Spec *spec, const RankOptions *options, const Property *property)
{
    bool is_wanted = !options->only.count;
    EACH (named, spec->properties)
        is_wanted = is_wanted || (matches_any(options->only, (*named)->name.text) &&
                                  (is_or_refines(property, *named) || is_or_refines(*named, property)));
    return is_wanted && is_left_in(options, property);
}

static void add_need(NeedList *needs, Need need)
{
    EACH (known, *needs) {
        if (known->words == need.words) {
            known->is_withdrawn = false;
            return;
        }
    }
    PUSH(*needs, need);
}

static void ask(Evaluator *evaluator, Bindings *bindings, NeedList *needs, Diagnostics *diagnostics)
{
    evaluator_restart(evaluator);
    while (bindings->count <= LIMIT_BINDINGS && !evaluator->error && bindings_next(bindings)) {
        const Value words = evaluate_field(evaluator, bindings->property, FIELD_NEEDS, bindings->arguments);
        if (evaluator->error)
            report_evaluation_error(evaluator, bindings->property, bindings->arguments, diagnostics);
        else if (*string_or(words, ""))
            add_need(needs, (Need){intern(evaluator->store->spec->interner, words.string), bindings->property, false});
    }
}

void find_needs(Evaluator *evaluator, const Selection *selection, const RankOptions *options, NeedList *needs,
                Diagnostics *diagnostics)
{
    Map objects = {0};
    EACH (known, *needs)
        known->is_withdrawn = true;
    EACH (property, evaluator->store->spec->properties) {
        if (!(*property)->fields[FIELD_NEEDS] || !is_evaluated(evaluator->store->spec, options, *property))
            continue;
        Domains domains;
        domains_make(&domains, evaluator, selection, *property, selection->typical, &objects);
        Bindings bindings = bindings_begin(evaluator->store, &domains, NULL, NULL);
        ask(evaluator, &bindings, needs, diagnostics);
        bindings_end(&bindings);
        domains_free(&domains);
    }
    shared_objects_free(&objects);
}
