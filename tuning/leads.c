#include "tuning/leads.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "engine/eval/constants.h"

/* One text of a property's TRIALS, for one finding. */
typedef struct {
    const Finding *finding;
    const char *text, *caution;
} TrialOffer;

typedef VECTOR(TrialOffer) OfferList;

typedef struct {
    Tuning *tuning;
    Interner *interner;
    Evaluator evaluator;
    Places *places;
    Editor *editor;
} LeadFinder;

bool load_tuning_rules(TuningRules *rules, Spec *spec)
{
    const WantedConstant constants[] = {{"least_win", &rules->least_win, 0, 1},
                                        {"least_trial_alone", &rules->least_trial_alone, 0, 1},
                                        {"output_tolerance", &rules->output_tolerance, 0, 1},
                                        {"trial_doubt", &rules->trial_doubt, 1e-6, 0.5},
                                        {"trial_precision", &rules->trial_precision, 0, 1},
                                        {"trial_patience", &rules->trial_patience, 1, 1000},
                                        {"trial_grace", &rules->trial_grace, 0, INFINITY},
                                        {"trial_margin", &rules->trial_margin, 0, 1}};
    return load_constants(spec, "tuning.asl", constants, COUNT_OF(constants));
}

/* A refinement knows more than its parent, so its offers come first. */
static void collect_offers(LeadFinder *finder, const Finding *finding, const char *outer_caution, OfferList *offers)
{
    Evaluator *evaluator = &finder->evaluator;
    const char *caution = finding->property->fields[FIELD_CAUTION] ? finding->caution : outer_caution;
    EACH (refinement, finding->refinements)
        collect_offers(finder, *refinement, caution, offers);
    evaluator_restart(evaluator);
    const Value texts = evaluate_field(evaluator, finding->property, FIELD_TRIALS, finding->arguments);
    if (evaluator->error)
        report_evaluation_error(evaluator, finding->property, finding->arguments, evaluator->store->spec->diagnostics);
    for (size_t i = 0; i < set_count(texts); i++)
        if (*string_or(set_item(texts, i), ""))
            PUSH_IN(&finder->interner->arena, *offers, (TrialOffer){finding, set_item(texts, i).string, caution});
}

/* The length of a setting, or of a clause with its bracket. 0 if it is neither. */
static size_t word_length(const char *word, bool *is_setting)
{
    size_t length = name_length_at(word);
    *is_setting = word[length] == '=';
    if (!length || *is_setting)
        return length ? strcspn(word, " ") : 0;
    for (int depth = 0; word[length] == '(' || depth; length++) {
        if (iscntrl((unsigned char)word[length]))
            return 0;
        depth += (word[length] == '(') - (word[length] == ')');
    }
    return strchr(" ", word[length]) ? length : 0;
}

static bool has_string(StringList strings, const char *string, size_t length)
{
    EACH (known, strings)
        if (strncmp(*known, string, length) == 0)
            return true;
    return false;
}

void add_alteration(Arena *arena, Alteration *whole, const Alteration *part)
{
    EACH (setting, part->environment)
        if (!has_string(whole->environment, *setting, strcspn(*setting, "=") + 1))
            PUSH_IN(arena, whole->environment, *setting);
    EACH (edit, part->edits) {
        bool is_new = true;
        EACH (known, whole->edits)
            is_new &= !edits_collide(known, edit);
        if (is_new)
            PUSH_IN(arena, whole->edits, *edit);
    }
    EACH (caution, part->cautions)
        if (!has_string(whole->cautions, *caution, strlen(*caution) + 1))
            PUSH_IN(arena, whole->cautions, *caution);
}

static void refuse_offer(const LeadFinder *finder, const TrialOffer *offer, const char *at)
{
    Diagnostics *diagnostics = finder->evaluator.store->spec->diagnostics;
    const Property *property = offer->finding->property;
    diagnose(diagnostics, LEVEL_ERROR, property->fields[FIELD_TRIALS]->span,
             "'%s' offers the trial \"%s\", which is not understood at '%s'", property->name.text, offer->text, at);
    diagnose_hint(diagnostics, "a trial may have NAME=VALUE, clauses such as schedule(guided), and the word reduction");
}

/* The clauses that the word has led to, each once. */
static const char *as_written(Interner *interner, const char *word, EditList edits, size_t first)
{
    const char *clauses = "";
    for (const Edit *edit = edits.items + first; first < edits.count && edit <= &LAST(edits); edit++) {
        const char *clause = edit->kind == EDIT_SET_CLAUSE && *edit->arguments
                                 ? intern_format(interner, " %s(%s)", edit->name, edit->arguments)
                                 : "";
        if (!strstr(clauses, clause) && (!*clauses || strcmp(word, "reduction") == 0))
            clauses = intern_format(interner, "%s%s", clauses, clause);
    }
    return *clauses ? clauses + 1 : word;
}

static Trial read_offer(LeadFinder *finder, const TrialOffer *offer)
{
    Interner *interner = finder->interner;
    const Place place = place_of(finder->places, pointed_at(offer->finding));
    Trial trial = {.words = ""};
    const char *at = offer->text;
    while (*(at += strspn(at, " ")) && !starts_with(at, "//")) {
        bool is_setting = false;
        const char *word = intern_bytes(interner, at, word_length(at, &is_setting));
        if (!*word) {
            refuse_offer(finder, offer, at);
            return trial;
        }
        at += strlen(word);
        const size_t nr_earlier = trial.alteration.edits.count;
        if (is_setting)
            PUSH_IN(&interner->arena, trial.alteration.environment, word);
        else if (!trial.reason)
            trial.reason = place.file && place.line
                               ? plan_edit(finder->editor, place.file, place.line, word, &trial.alteration.edits)
                               : "the finding has no line of source; build with -g";
        word = as_written(interner, word, trial.alteration.edits, nr_earlier);
        trial.words = intern_format(interner, "%s%s%s", trial.words, *trial.words ? " " : "", word);
    }
    const char *caution = *at ? at + 2 + strspn(at + 2, " ") : trial.alteration.edits.count ? offer->caution : NULL;
    if (caution && *caution)
        PUSH_IN(&interner->arena, trial.alteration.cautions,
                trial.alteration.edits.count ? intern_format(interner, "%s:%d: %s", place.file, place.line, caution)
                                             : caution);
    return trial;
}

static bool is_same_trial(const Trial *a, const Trial *b)
{
    const EditList first = a->alteration.edits, second = b->alteration.edits;
    bool is_same = a->words == b->words && a->reason == b->reason && first.count == second.count;
    for (size_t i = 0; is_same && i < first.count; i++)
        is_same = edits_collide(&first.items[i], &second.items[i]);
    return is_same;
}

static bool is_offered_already(const Tuning *tuning, const Trial *trial)
{
    EACH (lead, tuning->leads)
        EACH (known, lead->trials)
            if (is_same_trial(known, trial))
                return true;
    return false;
}

/* A trial that several findings make together. */
typedef struct {
    Trial trial;
    const char *text;    /* of its first offer */
    const Finding *last; /* that has joined it */
} JointTrial;

typedef VECTOR(JointTrial) JointTrialList;

static bool differ_only_in_numbers(const char *a, const char *b)
{
    static const char DIGITS[] = "0123456789";
    while (*(a += strspn(a, DIGITS)) == *(b += strspn(b, DIGITS)) && *a && !starts_with(a, "//"))
        a++, b++;
    return *a == *b;
}

static JointTrial *find_alike(JointTrialList trials, const TrialOffer *offer, const Finding *finding)
{
    JointTrial *found = NULL;
    EACH (joint, trials)
        if (joint->last != finding &&
            (joint->text == offer->text || (!found && differ_only_in_numbers(joint->text, offer->text))))
            found = joint;
    return found;
}

static void add_trials(LeadFinder *finder, Lead *lead, FindingList findings)
{
    Arena *arena = &finder->interner->arena;
    JointTrialList trials = {0};
    EACH (finding, findings) {
        OfferList offers = {0};
        collect_offers(finder, *finding, NULL, &offers);
        EACH (offer, offers) {
            const Trial trial = read_offer(finder, offer);
            JointTrial *joint = find_alike(trials, offer, *finding);
            if (!joint) {
                PUSH_IN(arena, trials, (JointTrial){trial, offer->text, *finding});
                continue;
            }
            joint->last = *finding;
            if (joint->trial.reason && !trial.reason)
                joint->trial = trial;
            else if (!trial.reason && trial.alteration.edits.count)
                add_alteration(arena, &joint->trial.alteration, &trial.alteration);
        }
    }
    EACH (joint, trials) {
        const bool repeats_reason =
            joint > trials.items && joint->trial.reason && joint[-1].trial.reason == joint->trial.reason;
        if (*joint->trial.words && !repeats_reason && !is_offered_already(finder->tuning, &joint->trial))
            PUSH_IN(arena, lead->trials, joint->trial);
    }
    if (!trials.count && lead->promised && !findings.items[0]->is_aside)
        PUSH_IN(arena, finder->tuning->not_offered,
                lead->file ? intern_format(finder->interner, "%s at %s:%d", lead->property, lead->file, lead->line)
                           : lead->property);
}

static void add_lead(LeadFinder *finder, FindingList findings)
{
    Tuning *tuning = finder->tuning;
    Arena *arena = &finder->interner->arena;
    FindingList places = {0};
    double severity = 0, gain = 0;
    EACH (finding, findings) {
        severity += (*finding)->severity;
        gain += (*finding)->gain;
        const FindingList parts = (*finding)->parts.count ? (*finding)->parts : (FindingList){finding, 1, 0};
        EACH (part, parts)
            PUSH_IN(arena, places, *part);
    }
    if (!places.count || (!places.items[0]->property->is_note && severity < tuning->rules.least_win))
        return;
    const Place place = place_of(finder->places, pointed_at(places.items[0]));
    PUSH_IN(arena, tuning->leads,
            (Lead){places.items[0]->property->name.text, place.line ? place.file : NULL, place.line, places.count,
                   .promised = gain});
    add_trials(finder, &LAST(tuning->leads), places);
    tuning->leads.count -= !LAST(tuning->leads).trials.count;
}

/* What a small finding may win is lost in the noise, so those of one property are tried together. */
static void add_leads(LeadFinder *finder, FindingList findings)
{
    Map taken = {0};
    EACH (finding, findings) {
        FindingList together = {0};
        const bool is_small = (*finding)->severity < finder->tuning->rules.least_trial_alone;
        for (Finding **other = finding; other <= (is_small ? &LAST(findings) : finding); other++)
            if ((*other)->property == (*finding)->property && !map_get(&taken, key_of(*other), 0))
                PUSH_IN(&finder->interner->arena, together, *other);
        EACH (member, together)
            map_put(&taken, key_of(*member), 0, *member);
        add_lead(finder, together);
    }
    map_free(&taken);
}

bool find_leads(Tuning *tuning, const Ranking *ranking, Places *places, Editor *editor)
{
    const Spec *spec = ranking->store->spec;
    LeadFinder finder = {tuning, spec->interner, {.store = ranking->store}, places, editor};
    add_leads(&finder, ranking->findings);
    add_leads(&finder, ranking->notes);
    evaluator_free(&finder.evaluator);
    return !spec->diagnostics->nr_errors;
}
