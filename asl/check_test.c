/* Checks a TEST's expectations. Its data is checked when the test runs, by the code that reads profiles. */
#include <string.h>

#include "asl/check.h"

static bool has_region(const Test *test, const char *id)
{
    EACH (region, test->regions)
        if (region->text == id)
            return true;
    return false;
}

static void collect_regions(Spec *spec, Test *test, DatumList data)
{
    EACH (entry, data) {
        const Datum *datum = *entry;
        if (datum->id.text && strcmp(datum->name.text, "region") == 0 && !has_region(test, datum->id.text))
            PUSH_IN(&spec->arena, test->regions, datum->id);
        collect_regions(spec, test, datum->children);
    }
}

static void bind(Context *context, const char *name, const char *type)
{
    Spec *spec = context->spec;
    Variable *variable = ARENA_NEW(&spec->arena, Variable);
    variable->name.text = intern(spec->interner, name);
    variable->type = scope_type(spec, spec->model, (TypeName){.name.text = type});
    scope_bind(context, variable);
}

static void check_condition(Spec *spec, const File *file, const Test *test, Expectation *expectation)
{
    static const char *const variables[NR_TEST_SLOTS][2] = {
        {"e", "Experiment"},   {"severity", "float"}, {"confidence", "float"}, {"gain", "time"},
        {"message", "string"}, {"advice", "string"},  {"caution", "string"},
    };
    Context context = {spec, file, .frame_size = &expectation->frame_size};
    /* Files of the first release may have a constant of this name. */
    const bool has_own_caution = scope_definition(&context, intern(spec->interner, "caution"), false) != NULL;
    for (size_t i = 0; i < NR_TEST_SLOTS; i++) {
        const bool is_seen = i == TEST_SLOT_EXPERIMENT ||
                             (expectation->kind == EXPECT_FINDING && !(i == TEST_SLOT_CAUTION && has_own_caution));
        bind(&context, is_seen ? variables[i][0] : "", variables[i][1]);
    }
    EACH (region, test->regions)
        bind(&context, region->text, "SmRegion");
    check_as(&context, expectation->condition, plain_type(TYPE_BOOL), "what a test demands");
    RELEASE(context.variables);
}

void check_test(Spec *spec, const File *file, Test *test)
{
    collect_regions(spec, test, test->data);
    if (!test->expectations.count)
        check_error(spec, test->title.span, "this test demands nothing; add an EXPECT or an ASSERT");
    EACH (entry, test->expectations) {
        Expectation *expectation = *entry;
        if (expectation->property_name.text)
            expectation->property = scope_property(spec, file, expectation->property_name);
        if (expectation->property && expectation->property->is_template)
            check_error(spec, expectation->property_name.span, "'%s' is a template; name one of its instances",
                        expectation->property_name.text);
        if (expectation->region.text && !has_region(test, expectation->region.text)) {
            check_error(spec, expectation->region.span, "this test has no region '%s'", expectation->region.text);
            Suggestion suggestion = {.typed = expectation->region.text};
            EACH (region, test->regions)
                suggestion_consider(&suggestion, region->text);
            diagnose_suggestion(spec->diagnostics, &suggestion);
        }
        if (expectation->condition)
            check_condition(spec, file, test, expectation);
    }
}
