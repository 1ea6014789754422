#include "engine/report/explain.h"

#include <limits.h>
#include <string.h>

#include "base/number.h"
#include "base/style.h"
#include "engine/eval/binding.h"
#include "engine/eval/describe.h"
#include "engine/report/wording.h"

enum { LONGEST_EXPRESSION = 72, MOST_BINDINGS = 5, DEEPEST_INDENT = 24, SHORTEST_ID = 4 };

typedef struct {
    Text *out;
    const Ranking *ranking;
    Evaluator *evaluator;
    Presentation presentation;
    Diagnostics *diagnostics;
} Explainer;

static void add_value(Text *line, const Store *store, Value value, Type type)
{
    const char *quote = value.kind == VALUE_STRING && type.kind == TYPE_STRING ? "\"" : "";
    text_add(line, quote);
    describe_value(line, store, value, FORMAT_EXACT);
    text_add(line, is_number(value) && type.unit == UNIT_TIME ? " s" : quote);
    if (!is_defined(value) && value.reason)
        text_format(line, " (%s)", value.reason);
}

static void write_step(const Explainer *explainer, const TraceStep *step)
{
    const Store *store = explainer->ranking->store;
    Text line = {0};
    text_repeat(&line, "  ", (size_t)(step->depth < DEEPEST_INDENT ? step->depth : DEEPEST_INDENT) + 1);
    if (step->is_decisive) {
        text_format(&line, "because of %s = ", step->binder->name.text);
    } else if (step->binder) {
        text_format(&line, "for %s = ", step->binder->name.text);
        add_value(&line, store, step->element, step->binder->type);
        text_add(&line, ": ");
    } else {
        text_add_span(&line, step->expr->span, LONGEST_EXPRESSION);
        text_add(&line, " = ");
    }
    text_add_printable(explainer->out, text_string(&line));
    text_truncate(&line, 0);
    add_value(&line, store, step->is_decisive ? step->element : step->value,
              step->is_decisive ? step->binder->type : step->expr->type);
    text_style(explainer->out, explainer->presentation.colour, STYLE_CYAN);
    text_add_printable(explainer->out, text_string(&line));
    text_style(explainer->out, explainer->presentation.colour, STYLE_PLAIN);
    if (step->nr_terms)
        text_format(explainer->out, ", over %zu element%s", step->nr_terms, step->nr_terms == 1 ? "" : "s");
    text_add_char(explainer->out, '\n');
    text_free(&line);
}

static Value write_field(const Explainer *explainer, const Property *property, Field field, Activation *frame)
{
    Evaluator *evaluator = explainer->evaluator;
    Trace *trace = evaluator->trace;
    trace->steps.count = 0;
    const Value value = evaluate(evaluator, property->fields[field], frame);
    text_add_char(explainer->out, '\n');
    text_style(explainer->out, explainer->presentation.colour, STYLE_BOLD);
    text_format(explainer->out, "%s = ", field_names[field]);
    describe_value(explainer->out, evaluator->store, value, FORMAT_EXACT);
    text_style(explainer->out, explainer->presentation.colour, STYLE_PLAIN);
    text_add_char(explainer->out, '\n');
    EACH (step, trace->steps)
        write_step(explainer, step);
    return value;
}

/* Gives the condition's value. */
static Value write_formulas(const Explainer *explainer, const Property *property, const Value *arguments)
{
    Evaluator *evaluator = explainer->evaluator;
    Text heading = {0};
    text_format(&heading, "%s(", property->name.text);
    describe_binding(&heading, evaluator->store, property, arguments);
    text_format(&heading, "), from %s:%zu", property->name.span.source->name, span_line(property->name.span));
    text_add_wrapped(explainer->out, text_string(&heading), 0, explainer->presentation.width);
    text_free(&heading);

    Trace trace = {.shipped_levels = explainer->presentation.is_brief ? 1 : INT_MAX};
    Activation frame;
    Value condition = UNDEFINED;
    evaluator_restart(evaluator);
    if (frame_push_property(evaluator, &frame, property, arguments)) {
        evaluator->trace = &trace;
        condition = write_field(explainer, property, FIELD_CONDITION, &frame);
        for (Field field = FIELD_CONFIDENCE; field <= FIELD_SEVERITY && is_true(condition) && !property->is_note;
             field++)
            write_field(explainer, property, field, &frame);
        evaluator->trace = NULL;
        frame_pop(evaluator, &frame);
    }
    if (evaluator->error)
        report_evaluation_error(evaluator, property, arguments, explainer->diagnostics);
    RELEASE(trace.steps);
    map_free(&trace.expanded);
    return condition;
}

static void write_verdict(const Explainer *explainer, const Finding *finding)
{
    Text *out = explainer->out;
    text_format(out, "\nIt holds, with id %s", finding->id);
    if (!finding->property->is_note) {
        text_add(out, ", severity ");
        text_add_number(out, finding->severity);
        text_add(out, finding->property->parents.count ? " (at most its parent's) and a gain of " : " and a gain of ");
        text_add_seconds(out, finding->gain);
    }
    text_add(out, ".\n");
    if (finding->message)
        text_add_wrapped(out, finding->message, 0, explainer->presentation.width);
    if (finding->advice) {
        text_add(out, "Try: ");
        text_add_wrapped(out, finding->advice, strlen("Try: "), explainer->presentation.width);
    }
    if (finding->caution) {
        text_add(out, "Caution: ");
        text_add_wrapped(out, finding->caution, strlen("Caution: "), explainer->presentation.width);
    }
}

static const Finding *find_by_rank(FindingList findings, const char *rank)
{
    char *end = NULL;
    const unsigned long position = strtoul(rank, &end, 10);
    EACH (finding, findings)
        if ((*finding)->rank == position && (!*end || *end == '.'))
            return *end ? find_by_rank((*finding)->refinements, end + 1) : *finding;
    return NULL;
}

/* Matches by the start of an id, or else by a property and its arguments or its FILE:LINE. */
typedef struct {
    const char *id;
    const Property *property;
    const Value *arguments;
    const char *place;
    const Store *store;
} Wanted;

static bool is_wanted(const Finding *finding, const Wanted *wanted)
{
    if (wanted->id)
        return strlen(wanted->id) >= SHORTEST_ID && starts_with(finding->id, wanted->id);
    if (finding->property != wanted->property || finding->parts.count)
        return false;
    if (wanted->place)
        return region_is_at(wanted->store, finding->location, wanted->place) ||
               region_is_at(wanted->store, finding->place, wanted->place);
    for (size_t i = 0; i < finding->property->parameters.count; i++)
        if (!values_equal(finding->arguments[i], wanted->arguments[i]))
            return false;
    return true;
}

static const Finding *find_in(FindingList findings, const Wanted *wanted)
{
    const Finding *found = NULL;
    for (size_t i = 0; i < findings.count && !found; i++)
        found =
            is_wanted(findings.items[i], wanted) ? findings.items[i] : find_in(findings.items[i]->refinements, wanted);
    return found;
}

static const Finding *find(const Ranking *ranking, Wanted wanted)
{
    wanted.store = ranking->store;
    const Finding *found = find_in(ranking->findings, &wanted);
    return found ? found : find_in(ranking->notes, &wanted);
}

static void explain_binding(const Explainer *explainer, const Property *property, const Value *arguments)
{
    const Value condition = write_formulas(explainer, property, arguments);
    const Finding *finding = find(explainer->ranking, (Wanted){.property = property, .arguments = arguments});
    if (finding)
        write_verdict(explainer, finding);
    else if (!is_true(condition))
        text_format(explainer->out, "\nIt does not hold: its condition is %s.\n",
                    is_defined(condition) ? "false" : "undefined");
    else if (property->parents.count)
        text_format(explainer->out,
                    "\nIts condition is true, but it is no finding: it refines %s, which is none here.\n",
                    property->parents.items[0]->name.text);
    else
        text_add(explainer->out,
                 "\nIts condition is true, but it is no finding: a value above is undefined, or the options "
                 "or the other repeats leave it out.\n");
}

static bool explain_property(const Explainer *explainer, const Property *property, const char *region_name)
{
    const Store *store = explainer->ranking->store;
    const Selection *selection = explainer->ranking->selection;
    /* Serial code shares a line with its neighbour, so a finding at the line goes before the region there. */
    const Finding *known =
        region_name ? find(explainer->ranking, (Wanted){.property = property, .place = region_name}) : NULL;
    const Value region = known         ? known->location
                         : region_name ? find_region(store, region_name, NOWHERE, explainer->diagnostics)
                                       : UNDEFINED;
    if (region_name && !is_defined(region))
        return false;
    Domains domains;
    Map objects = {0};
    evaluator_restart(explainer->evaluator);
    domains_make(&domains, explainer->evaluator, selection, property, selection->experiments.items[0], &objects);
    Bindings bindings = bindings_begin(store, &domains, NULL, NULL);
    size_t shown = 0;
    bool needs_region = false;
    for (size_t tried = 0; tried < 1000000 && shown < MOST_BINDINGS && !needs_region && bindings_next(&bindings);
         tried++) {
        const Value location = binding_location(store, property, bindings.arguments);
        needs_region = !region_name && is_defined(location) && bindings.count > 1;
        if (needs_region || (region_name && is_defined(location) && !values_equal(location, region)))
            continue;
        text_add(explainer->out, shown++ ? "\n" : "");
        explain_binding(explainer, property, bindings.arguments);
    }
    if (needs_region)
        diagnose(explainer->diagnostics, LEVEL_ERROR, NOWHERE,
                 "say where: put a region's name or FILE:LINE after '%s'; 'aslcheck show' lists them",
                 property->name.text);
    else if (!shown)
        text_format(explainer->out, "%s does not hold, as nothing fits its parameters there%s%s.\n",
                    property->name.text, domains.missing ? ": " : "", domains.missing ? domains.missing : "");
    else if (shown == MOST_BINDINGS)
        text_format(explainer->out, "\nOnly the first %d bindings are shown.\n", MOST_BINDINGS);
    bindings_end(&bindings);
    domains_free(&domains);
    shared_objects_free(&objects);
    return !needs_region;
}

bool write_explanation(Text *out, const Ranking *ranking, Evaluator *evaluator, const char *subject, const char *region,
                       Presentation presentation, Diagnostics *diagnostics)
{
    const Explainer explainer = {out, ranking, evaluator, presentation, diagnostics};
    const Symbol *symbol = spec_lookup(ranking->store->spec, NULL, SPACE_PROPERTY, subject);
    if (symbol && !symbol->property->is_template)
        return explain_property(&explainer, symbol->property, region);
    const Finding *finding = region ? NULL : find_by_rank(ranking->findings, subject);
    if (!finding && !region)
        finding = find(ranking, (Wanted){.id = subject});
    if (finding && finding->parts.count) {
        text_format(out, "%s, with id %s: ", finding->property->name.text, finding->id);
        add_gain(out, finding->gain, finding->severity);
        text_format(out, ". %s\nIts gain is the sum of theirs. The largest is:\n\n", finding->message);
        finding = finding->parts.items[0];
    }
    if (finding) {
        write_formulas(&explainer, finding->property, finding->arguments);
        write_verdict(&explainer, finding);
        return true;
    }
    diagnose(diagnostics, LEVEL_ERROR, NOWHERE,
             region ? "'%s' is no property" : "'%s' is no finding's rank or id, and no property", subject);
    Suggestion suggestion = {.typed = subject};
    spec_suggest(ranking->store->spec, NULL, SPACE_PROPERTY, &suggestion);
    if (!diagnose_suggestion(diagnostics, &suggestion) && !region)
        diagnose_hint(diagnostics, "there are %zu findings, with those below the threshold", ranking->findings.count);
    return false;
}
