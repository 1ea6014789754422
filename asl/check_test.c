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
        const bool names_place = datum->id.text && datum->values.count;
        if (names_place && !test->files.count)
            check_error(spec, datum->id.span,
                        "only a test ON a profile names a region so; describe it as in: region %s { work = 1 s; }",
                        datum->id.text);
        else if (test->files.count && (!names_place || strcmp(datum->name.text, "region") != 0 ||
                                       datum->values.count > 1 || datum->values.items[0]->kind != EXPR_STRING))
            check_error(spec, datum->name.span,
                        "a test ON a profile takes no data; it names a region as in: region loop = \"solver.c:11\";");
        if (datum->id.text && strcmp(datum->name.text, "region") == 0 && !has_region(test, datum->id.text))
            PUSH_IN(&spec->arena, test->regions, datum->id);
        collect_regions(spec, test, datum->children);
    }
}

static void bind(Context *context, const char *name, const char *type, int set_depth)
{
    Spec *spec = context->spec;
    scope_bind(context,
               spec_variable(spec, name, scope_type(spec, spec->model, (TypeName){{.text = type}, set_depth})));
}

static void check_condition(Spec *spec, const File *file, const Test *test, Expectation *expectation)
{
    static const char *const variables[NR_TEST_SLOTS][2] = {
        {"e", "Experiment"}, {"all", "Experiment"}, {"severity", "float"}, {"confidence", "float"},
        {"gain", "time"},    {"message", "string"}, {"advice", "string"},  {"caution", "string"},
    };
    Context context = {spec, file, .frame_size = &expectation->frame_size};
    for (size_t i = 0; i < NR_TEST_SLOTS; i++) {
        /* Files of the first release may have constants of the names that came later. */
        const bool yields =
            (i == TEST_SLOT_ALL || i == TEST_SLOT_CAUTION) && spec_lookup(spec, file, SPACE_CONSTANT, variables[i][0]);
        const bool is_seen = !yields && (i <= TEST_SLOT_ALL || expectation->kind == EXPECT_FINDING);
        bind(&context, is_seen ? variables[i][0] : "", variables[i][1], i == TEST_SLOT_ALL);
    }
    EACH (region, test->regions)
        bind(&context, region->text, "SmRegion", 0);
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
