#include "engine/experiments/needs.h"

#include "asl/limits.h"
#include "engine/eval/binding.h"

/* As in the ranking, --only leaves in the refinements of what it names. */
static bool is_chosen(const RankOptions *options, const Property *property)
{
    bool is_named = !options->only.count || matches_any(options->only, property->name.text);
    EACH (parent, property->parents)
        is_named = is_named || is_chosen(options, *parent);
    return is_named && !property->is_template && !property->is_replaced &&
           !matches_any(options->skip, property->name.text);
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
        if (!(*property)->fields[FIELD_NEEDS] || !is_chosen(options, *property))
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
