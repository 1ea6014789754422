/* The search: a property without parents is tried on every binding, a refinement only where its parent holds. */
#include "engine/eval/ranking.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "asl/limits.h"
#include "engine/attribution/function_basis.h"
#include "engine/eval/binding.h"
#include "engine/eval/describe.h"
#include "engine/eval/gathering.h"
#include "engine/eval/screening.h"

/* A smaller finding is not kept or refined, unless the threshold asks for it. It still counts in the totals. */
static const double NEGLIGIBLE_SEVERITY = 1e-4;

/* What the search has seen of one property. */
typedef struct Candidate {
    const Property *property;
    VECTOR(struct Candidate *) refinements;
    bool is_chosen; /* by --only, or there is no --only */
    bool leads_to_chosen;
    Domains domains;
    Screening *screening; /* of a property without parents, done together with others */
    YieldList yields;     /* of such a property, for each repeat so far */
    uint64_t steps;
    bool has_held, has_failed, has_warned;
    const char *missing;
} Candidate;

typedef struct {
    Ranking *ranking;
    Evaluator *evaluator;
    Diagnostics *diagnostics;
    VECTOR(Candidate *) candidates;
    Map candidates_by_property;
    Value experiment;
    double basis_seconds;
    Map objects;
    double least_severity, gathering_limit;
    Map keys; /* of this experiment's findings */
} Search;

void report_evaluation_error(const Evaluator *evaluator, const Property *property, const Value *arguments,
                             Diagnostics *diagnostics)
{
    diagnose(diagnostics, LEVEL_ERROR, evaluator->error_span, "%s", evaluator->error);
    if (!property)
        return;
    Text binding = {0};
    describe_binding(&binding, evaluator->store, property, arguments);
    diagnose(diagnostics, LEVEL_NOTE, property->name.span, "while evaluating %s(%s)", property->name.text,
             text_string(&binding));
    text_free(&binding);
}

/* One error is reported for a property. Its other bindings still run, unless it has used up its steps. */
static void handle_error(Search *search, Candidate *candidate, const Value *arguments)
{
    if (search->evaluator->error && !candidate->has_failed)
        report_evaluation_error(search->evaluator, candidate->property, arguments, search->diagnostics);
    candidate->has_failed |= search->evaluator->error != NULL;
    search->ranking->has_errors |= candidate->has_failed;
    evaluator_reset(search->evaluator);
}

/* A name may hold a line number, as in "the block from solver.c:12". */
static uint64_t hash_name(uint64_t key, const char *name)
{
    for (const char *colon = name; name && (colon = strchr(colon, ':'));) {
        const size_t nr_digits = strspn(++colon, "0123456789");
        if (nr_digits) {
            key = hash_bytes(key, name, (size_t)(colon - name));
            name = colon + nr_digits;
        }
    }
    return hash_string(key, name);
}

/* Rests on fingerprints and names, never on rows or lines, so that an id survives edits of the program. */
static uint64_t hash_argument(const Store *store, uint64_t key, Value value)
{
    if (value.kind != VALUE_OBJECT)
        return value.kind == VALUE_STRING ? hash_name(key, value.string) : hash_word(key, is_true(value));
    const Value about = store_is(store, value, CLASS_Region) ? value : get(store, value, ATTR_region);
    if (store_is(store, about, CLASS_Region))
        return hash_string(key, string_or(get(store, about, ATTR_fingerprint), NULL));
    if (store_is(store, value, CLASS_SmThreadSums))
        return hash_word(hash_word(key, get(store, value, ATTR_process).bits), get(store, value, ATTR_thread).bits);
    return hash_name(key, string_or(get(store, value, ATTR_name),
                                    string_or(get(store, value, ATTR_var_name), store_id(store, value))));
}

void name_finding(Finding *finding, uint64_t key)
{
    finding->key = key;
    snprintf(finding->id, sizeof finding->id, "%012llx", (unsigned long long)(key >> 16));
}

static void identify(Search *search, Finding *finding, const Finding *parent)
{
    const Store *store = search->evaluator->store;
    const Property *property = finding->property;
    uint64_t key = hash_string(parent ? parent->key : 0, property->name.text);
    for (size_t i = 0; i < property->parameters.count; i++)
        if (!is_rank_basis(property->parameters.items[i]) && !store_is(store, finding->arguments[i], CLASS_Experiment))
            key = hash_argument(store, key, finding->arguments[i]);
    size_t *twins = map_get(&search->keys, key, 0);
    if (twins)
        key = hash_word(key, ++*twins);
    map_put(&search->keys, key, 0, ARENA_NEW(&search->ranking->arena, size_t));
    name_finding(finding, key);
}

static double checked_confidence(Search *search, Candidate *candidate, double confidence)
{
    if ((confidence < 0 || confidence > 1) && !candidate->has_warned) {
        diagnose(search->diagnostics, LEVEL_WARNING, candidate->property->fields[FIELD_CONFIDENCE]->span,
                 "the confidence of '%s' came out as %g; it is cut to lie between 0 and 1",
                 candidate->property->name.text, confidence);
        candidate->has_warned = true;
    }
    return fmin(fmax(confidence, 0), 1);
}

/* Fills in confidence and severity if the property holds for the finding's arguments. */
static bool holds(Search *search, Candidate *candidate, Finding *finding)
{
    Evaluator *evaluator = search->evaluator;
    const Property *property = candidate->property;
    Value values[] = {UNDEFINED, float_value(1), float_value(0)};
    Activation frame;
    if (!frame_push_property(evaluator, &frame, property, finding->arguments))
        return false;
    values[FIELD_CONDITION] = evaluate(evaluator, property->fields[FIELD_CONDITION], &frame);
    for (Field field = FIELD_CONFIDENCE;
         field <= FIELD_SEVERITY && is_true(values[FIELD_CONDITION]) && !property->is_note; field++)
        values[field] = evaluate(evaluator, property->fields[field], &frame);
    frame_pop(evaluator, &frame);
    for (Field field = FIELD_CONDITION; field <= FIELD_SEVERITY; field++) {
        if (is_defined(values[field]))
            continue;
        if (!candidate->missing && values[field].reason)
            candidate->missing = values[field].reason;
        if (field != FIELD_CONDITION && !values[field].reason && !evaluator->error && !candidate->has_warned) {
            diagnose(search->diagnostics, LEVEL_WARNING, property->fields[field]->span,
                     "'%s' holds somewhere, but its %s is undefined there, so that is no finding", property->name.text,
                     field_names[field]);
            candidate->has_warned = true;
        }
        return false;
    }
    finding->confidence = checked_confidence(search, candidate, number_or(values[FIELD_CONFIDENCE], 0));
    finding->severity = number_or(values[FIELD_SEVERITY], 0);
    if ((finding->severity < 0 || (finding->severity > 1.001 && !property->parents.count)) && !candidate->has_warned) {
        diagnose(search->diagnostics, LEVEL_WARNING, property->fields[FIELD_SEVERITY]->span,
                 "the severity of '%s' came out as %g, but should be a share from 0 to 1", property->name.text,
                 finding->severity);
        diagnose_hint(search->diagnostics,
                      "divide thread-seconds by duration(rank_basis, e); the parameter must have that name");
        candidate->has_warned = true;
    }
    return is_true(values[FIELD_CONDITION]);
}

static void try_property(Search *search, Candidate *candidate, Finding *parent, bool under_chosen, FindingList *found);

static Finding *copy_draft(Arena *arena, const Finding *draft)
{
    Finding *finding = arena_copy(arena, draft, sizeof *draft);
    finding->arguments = arena_copy(arena, draft->arguments, draft->property->parameters.count * sizeof(Value));
    return finding;
}

/* Completes and refines a finding. Returns whether --only leaves it in. */
static bool develop(Search *search, Candidate *candidate, Finding *finding, const Finding *parent, bool under_chosen)
{
    if (parent)
        finding->severity = fmin(finding->severity, parent->severity);
    finding->gain = finding->severity * search->basis_seconds;
    identify(search, finding, parent);
    const bool is_chosen = under_chosen || candidate->is_chosen;
    EACH (refinement, candidate->refinements)
        try_property(search, *refinement, finding, is_chosen, &finding->refinements);
    finding->all_refinements = finding->refinements;
    return is_chosen || finding->refinements.count;
}

static void keep(Search *search, Candidate *candidate, const Finding *draft, const Finding *parent, bool under_chosen,
                 FindingList *found)
{
    Finding *finding = copy_draft(&search->ranking->arena, draft);
    if (!develop(search, candidate, finding, parent, under_chosen))
        return;
    PUSH_IN(&search->ranking->arena, *found, finding);
    if (!parent && (candidate->is_chosen || finding->severity >= NEGLIGIBLE_SEVERITY))
        tally_add(&LAST(candidate->yields).kept, finding->severity);
}

static void count_negligible(Search *search, Candidate *candidate, const Finding *draft)
{
    if (!candidate->yields.count || !candidate->is_chosen)
        return;
    Yield *yield = &LAST(candidate->yields);
    tally_add(&yield->unkept, draft->severity);
    if (draft->severity > (yield->example ? 2 * yield->example->severity : 0))
        yield->example = copy_draft(&search->ranking->arena, draft);
}

static void refuse(Search *search, Candidate *candidate, const char *why)
{
    if (!candidate->has_failed)
        diagnose(search->diagnostics, LEVEL_ERROR, candidate->property->name.span, "'%s' %s",
                 candidate->property->name.text, why);
    candidate->has_failed = search->ranking->has_errors = true;
}

static Bindings begin_bindings(Search *search, Candidate *candidate, const Finding *parent)
{
    if (!candidate->domains.domains)
        domains_make(&candidate->domains, search->evaluator, search->ranking->selection, candidate->property,
                     search->experiment, &search->objects);
    return bindings_begin(search->evaluator->store, &candidate->domains, parent ? parent->property : NULL,
                          parent ? parent->arguments : NULL);
}

/* Within a basis, what is said of the regions outside it must not count. */
static size_t screened_parameter(const Search *search, Bindings *bindings)
{
    return is_defined(search->ranking->selection->basis) ? SIZE_MAX
                                                         : bindings_varying(bindings, search->evaluator->least_batch);
}

static void screen_together(Search *search, Candidate *const *first, ValueList values)
{
    Arena *arena = &search->ranking->arena;
    Screening *screenings = arena_allocate(arena, search->candidates.count * sizeof *screenings);
    size_t count = 0;
    for (Candidate *const *entry = first; entry <= &LAST(search->candidates); entry++) {
        const Property *property = (*entry)->property;
        if (property->parents.count || !(*entry)->leads_to_chosen)
            continue;
        Bindings bindings = begin_bindings(search, *entry, NULL);
        const size_t varying = screened_parameter(search, &bindings);
        if (varying != SIZE_MAX && bindings.choices[varying].items == values.items) {
            (*entry)->screening = &screenings[count++];
            *(*entry)->screening =
                (Screening){property, arena_copy(arena, bindings.arguments, property->parameters.count * sizeof(Value)),
                            .varying = varying};
        }
        bindings_end(&bindings);
    }
    screen(search->evaluator, screenings, count, values, search->least_severity);
}

/* Gives the values that it has left, for the caller to release. */
static ValueList narrow_bindings(Search *search, Candidate *candidate, Bindings *bindings)
{
    const size_t varying = screened_parameter(search, bindings);
    if (varying == SIZE_MAX)
        return (ValueList){0};
    Screening own = {candidate->property, bindings->arguments, .varying = varying};
    if (candidate->property->parents.count)
        screen(search->evaluator, &own, 1, bindings->choices[varying], search->least_severity);
    EACH (entry, search->candidates)
        if (*entry == candidate && !candidate->property->parents.count && !candidate->screening)
            screen_together(search, entry, bindings->choices[varying]);
    const Screening *screening = candidate->screening ? candidate->screening : &own;
    candidate->screening = NULL;
    candidate->has_held |= screening->has_held;
    if (candidate->yields.count && candidate->is_chosen)
        LAST(candidate->yields).unkept = screening->unkept;
    candidate->missing = candidate->missing ? candidate->missing : screening->missing;
    bindings_narrow(bindings, varying, screening->kept);
    return screening->kept;
}

static void try_property(Search *search, Candidate *candidate, Finding *parent, bool under_chosen, FindingList *found)
{
    Evaluator *evaluator = search->evaluator;
    const Store *store = evaluator->store;
    const Property *property = candidate->property;
    if (!under_chosen && !candidate->leads_to_chosen)
        return;
    Bindings bindings = begin_bindings(search, candidate, parent);
    if (bindings.count == 0 && !candidate->missing)
        candidate->missing = candidate->domains.missing;
    if (bindings.count > LIMIT_BINDINGS) {
        refuse(search, candidate,
               intern_format(store->spec->interner,
                             "has %.3g combinations of arguments, and %d is the most; visit sets in its body instead",
                             bindings.count, LIMIT_BINDINGS));
        bindings.count = 0;
    }
    ValueList narrowed = narrow_bindings(search, candidate, &bindings);
    while (bindings_next(&bindings) && !(candidate->has_failed && candidate->steps > LIMIT_STEPS)) {
        Finding draft = {property, bindings.arguments, search->experiment,
                         .location = binding_location(store, property, bindings.arguments)};
        if (!is_defined(draft.location) && parent)
            draft.location = parent->location;
        if (!property->is_note && !selection_covers(search->ranking->selection, draft.location))
            continue;
        evaluator->steps = candidate->steps;
        bool is_finding = holds(search, candidate, &draft);
        candidate->has_held |= is_finding;
        if (is_finding && !property->is_note && draft.severity >= 0 && draft.severity < search->least_severity) {
            count_negligible(search, candidate, &draft);
            is_finding = false;
        }
        candidate->steps = evaluator->steps;
        handle_error(search, candidate, bindings.arguments);
        if (is_finding && search->keys.count >= LIMIT_FINDINGS) {
            refuse(
                search, candidate,
                intern_format(store->spec->interner, "takes the findings past %d, which is the most", LIMIT_FINDINGS));
            break;
        }
        if (is_finding)
            keep(search, candidate, &draft, parent, under_chosen, found);
    }
    RELEASE(narrowed);
    bindings_end(&bindings);
}

static void mark_ancestors(Search *search, Candidate *candidate)
{
    if (!candidate || candidate->leads_to_chosen)
        return;
    candidate->leads_to_chosen = true;
    EACH (parent, candidate->property->parents)
        mark_ancestors(search, map_get(&search->candidates_by_property, key_of(*parent), 0));
}

static void collect_candidates(Search *search, const RankOptions *options)
{
    Arena *arena = &search->ranking->arena;
    EACH (entry, search->evaluator->store->spec->properties) {
        const Property *property = *entry;
        if (property->is_template || property->is_replaced || matches_any(options->skip, property->name.text))
            continue;
        Candidate *candidate = ARENA_NEW(arena, Candidate);
        *candidate =
            (Candidate){property, .is_chosen = !options->only.count || matches_any(options->only, property->name.text)};
        PUSH_IN(arena, search->candidates, candidate);
        map_put(&search->candidates_by_property, key_of(property), 0, candidate);
    }
    EACH (candidate, search->candidates) {
        EACH (property, (*candidate)->property->parents) {
            Candidate *parent = map_get(&search->candidates_by_property, key_of(*property), 0);
            if (parent)
                PUSH_IN(arena, parent->refinements, *candidate);
        }
        if ((*candidate)->is_chosen)
            mark_ancestors(search, *candidate);
    }
}

static void search_property(Search *search, Candidate *candidate, FindingList *found)
{
    evaluator_restart(search->evaluator);
    PUSH_IN(&search->ranking->arena, candidate->yields, (Yield){.basis_seconds = search->basis_seconds});
    try_property(search, candidate, NULL, false, found);
    Yield *yield = &LAST(candidate->yields);
    if (yield->example && yield->unkept.severity >= search->gathering_limit)
        develop(search, candidate, yield->example, NULL, false);
    else
        yield->example = NULL;
}

static FindingList search_experiment(Search *search, Value experiment)
{
    const Store *store = search->evaluator->store;
    const Selection *selection = search->ranking->selection;
    search->experiment = experiment;
    search->basis_seconds = number_or(get(store, experiment, ATTR_wall_time), 0);
    if (is_defined(selection->basis)) {
        const Value summary = store_summary(store, selection->basis, experiment);
        const double width =
            number_or(get(store, summary, ATTR_width), number_or(get(store, experiment, ATTR_nr_threads), 1));
        search->basis_seconds =
            number_or(get(store, get(store, summary, ATTR_sums), ATTR_duration), 0) / fmax(width, 1);
        search->basis_seconds = number_or(get(store, summary, ATTR_wall_time), search->basis_seconds);
    }
    FindingList found = {0};
    EACH (candidate, search->candidates)
        if (!(*candidate)->property->parents.count)
            search_property(search, *candidate, &found);
    EACH (candidate, search->candidates)
        domains_free(&(*candidate)->domains);
    shared_objects_free(&search->objects);
    map_free(&search->keys);
    return found;
}

static int by_rank(const void *a, const void *b)
{
    const Finding *first = *(Finding *const *)a, *second = *(Finding *const *)b;
    int order = ORDER(second->severity, first->severity);
    if (!order)
        order = strcmp(first->property->name.text, second->property->name.text);
    return order ? order : ORDER(first->key, second->key);
}

void sort_by_rank(FindingList findings)
{
    SORT(findings, by_rank);
}

static Value evaluate_detail(Search *search, const Finding *finding, Field field)
{
    evaluator_restart(search->evaluator);
    const Value value = evaluate_field(search->evaluator, finding->property, field, finding->arguments);
    handle_error(search, map_get(&search->candidates_by_property, key_of(finding->property), 0), finding->arguments);
    return value;
}

static const char *evaluate_words(Search *search, const Finding *finding, Field field)
{
    const Value words = evaluate_detail(search, finding, field);
    return words.kind == VALUE_STRING && words.string[0] ? words.string : NULL;
}

static FindingList present(Search *search, FindingList findings, double threshold);

static void put_into_words(Search *search, Finding *finding, double threshold)
{
    const Store *store = search->ranking->store;
    const Value basis = search->ranking->selection->basis;
    finding->message = evaluate_words(search, finding, FIELD_MESSAGE);
    finding->advice = evaluate_words(search, finding, FIELD_ADVICE);
    finding->caution = evaluate_words(search, finding, FIELD_CAUTION);
    finding->hotspots =
        hotspots_among(&search->ranking->arena, store, evaluate_detail(search, finding, FIELD_HOTSPOTS));
    EACH (hotspot, finding->hotspots)
        hotspot->caller =
            caller_of_library(store, hotspot->function, hotspot->seconds, finding->location, finding->experiment);
    finding->callers =
        callers_among(&search->ranking->arena, store, evaluate_detail(search, finding, FIELD_CALLERS), finding->gain,
                      is_function_basis(store, basis) ? get(store, basis, ATTR_name).string : NULL);
    const Value place = evaluate_detail(search, finding, FIELD_PLACE);
    finding->place = is_defined(get(store, place, ATTR_file)) ? place : UNDEFINED;
    finding->worst = evaluate_detail(search, finding, FIELD_WORST);
    finding->is_aside = is_true(evaluate_detail(search, finding, FIELD_ASIDE));
    finding->refinements = present(search, finding->refinements, threshold);
}

/* The parts are shown whatever the threshold, with the refinements that decide their advice. */
static void present_gathered(Search *search, Finding *whole)
{
    whole->is_aside = true;
    for (size_t i = 0; i < whole->parts.count; i++) {
        Finding *part = whole->parts.items[i];
        put_into_words(search, part, fmin(search->ranking->threshold, part->severity / 2));
        part->rank = i + 1;
        whole->is_aside &= part->is_aside;
    }
    whole->refinements = whole->parts;
    whole->message = intern_format(search->ranking->store->spec->interner,
                                   "This loss is spread over %zu places, each of which costs under %g%%.",
                                   whole->nr_places, 100 * search->gathering_limit);
}

/* Drops what is below the threshold, orders the rest and puts it into words. */
static FindingList present(Search *search, FindingList findings, double threshold)
{
    FindingList shown = {0};
    EACH (entry, findings) {
        Finding *finding = *entry;
        if (!finding->property->is_note && finding->severity < threshold)
            continue;
        if (finding->parts.count)
            present_gathered(search, finding);
        else
            put_into_words(search, finding, threshold);
        PUSH_IN(&search->ranking->arena, shown, finding);
    }
    sort_by_rank(shown);
    for (size_t i = 0; i < shown.count; i++)
        shown.items[i]->rank = i + 1;
    return shown;
}

/* Gives the top level, at which a gathered finding that reaches the limit stands for its parts. One that does not is
 * still among all findings, so that a baseline's finds its partner. */
static FindingList gather(Search *search)
{
    Ranking *ranking = search->ranking;
    Map nested = {0};
    EACH (entry, search->candidates) {
        const Candidate *candidate = *entry;
        if (!candidate->yields.count || candidate->property->is_note)
            continue;
        add_cause(ranking, candidate->property, candidate->yields);
        Finding *whole = gather_findings(ranking, candidate->property, candidate->yields, search->gathering_limit);
        if (!whole)
            continue;
        PUSH_IN(&ranking->arena, ranking->all, whole);
        if (whole->severity < search->gathering_limit)
            map_put(&nested, key_of(whole), 0, whole);
        else
            EACH (part, whole->parts)
                map_put(&nested, key_of(*part), 0, whole);
    }
    FindingList top = {0};
    EACH (finding, ranking->all)
        if (!map_get(&nested, key_of(*finding), 0))
            PUSH_IN(&ranking->arena, top, *finding);
    map_free(&nested);
    return top;
}

void rank(Ranking *ranking, Evaluator *evaluator, const Selection *selection, const RankOptions *options,
          Diagnostics *diagnostics)
{
    *ranking = (Ranking){.store = evaluator->store, .selection = selection, .threshold = options->threshold};
    ranking->is_narrowed = options->only.count || options->skip.count;
    Search search = {.ranking = ranking,
                     .evaluator = evaluator,
                     .diagnostics = diagnostics,
                     .least_severity = fmin(options->threshold, NEGLIGIBLE_SEVERITY)};
    const File *prelude = evaluator->store->spec->prelude;
    search.gathering_limit = number_or(constant_value(evaluator, prelude, "gathering_limit"), 0);
    ranking->notable_severity = number_or(constant_value(evaluator, prelude, "notable_severity"), 0);
    ranking->major_severity = number_or(constant_value(evaluator, prelude, "major_severity"), 0);
    collect_candidates(&search, options);
    FindingList *repeats = arena_allocate(&ranking->arena, selection->experiments.count * sizeof *repeats);
    for (size_t i = 0; i < selection->experiments.count; i++)
        repeats[i] = search_experiment(&search, selection->experiments.items[i]);

    ranking->all = merge_repeats(&ranking->arena, repeats, selection->experiments.count);
    const FindingList shown = present(&search, gather(&search), ranking->threshold);
    EACH (finding, shown) {
        FindingList *list = (*finding)->property->is_note ? &ranking->notes : &ranking->findings;
        PUSH_IN(&ranking->arena, *list, *finding);
    }
    size_t nr_ranked = 0;
    for (int is_aside = 0; is_aside < 2; is_aside++)
        EACH (finding, ranking->findings)
            (*finding)->rank = (*finding)->is_aside == is_aside ? ++nr_ranked : (*finding)->rank;
    EACH (entry, search.candidates) {
        const Candidate *candidate = *entry;
        ranking->nr_evaluated_notes += candidate->property->is_note && candidate->leads_to_chosen;
        if (candidate->property->is_note)
            continue;
        if (candidate->missing && !candidate->has_held)
            PUSH_IN(&ranking->arena, ranking->skipped, (Skipped){candidate->property, candidate->missing});
        else if (!candidate->property->parents.count && candidate->leads_to_chosen && !candidate->has_failed)
            ranking->nr_evaluated++;
    }
    map_free(&search.candidates_by_property);
}

void ranking_free(Ranking *ranking)
{
    arena_free(&ranking->arena);
}
