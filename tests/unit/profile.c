#include <string.h>

#include "engine/profile/ids.h"
#include "engine/profile/profile_xml.h"
#include "engine/profile/source_paths.h"
#include "tests/unit/units.h"

static void add_list(Text *text, const char *name, uint32_t count)
{
    text_format(text, " %s='%u", name, random_below(1000000000));
    while (--count)
        text_format(text, random_below(5) ? " %u" : " -", random_below(1000000000));
    text_add(text, "'");
}

static void add_random_profile(Text *text)
{
    text_add(
        text,
        "<profile version='1'>\n<experiment wall_time='2.5s' nr_threads='4' command='a &lt;b&gt; &amp; \"\u00e4\"'>\n");
    for (uint32_t region = 0, nr_regions = random_below(5); region < nr_regions; region++) {
        const uint32_t count = 1 + random_below(6);
        text_format(text, "<summary nr_executions='%u'><region id='x%u' line='%u'/>\n<thread_sums", random_below(99),
                    region, random_below(99));
        add_list(text, "work", count);
        add_list(text, "region_wait", count);
        text_format(text, "/>\n<sums><counters name='c' value='%u.5'/></sums></summary>\n", random_below(99));
    }
    text_add(text, "<gaps value='one gap'/></experiment>\n</profile>\n");
}

/* NULL if the text is refused. The caller frees the result. */
static char *read_and_write(const Spec *spec, const char *text)
{
    Store store = {.spec = spec};
    Diagnostics diagnostics = {0};
    Text written = {0};
    const bool is_read = profile_read(&store, scratch_file("profile.xml", text), &diagnostics);
    assert_true(is_read == (diagnostics.nr_errors == 0));
    if (is_read)
        profile_write(&store, &written);
    store_free(&store);
    diagnostics_free(&diagnostics);
    return written.bytes;
}

static void writing_and_reading_change_nothing(void **state)
{
    (void)state;
    aslcheck_analysis *analysis = new_analysis();
    assert_true(analysis_start(analysis));
    for (int round = 0; round < 50; round++) {
        Text original = {0};
        add_random_profile(&original);
        char *once = read_and_write(&analysis->spec, original.bytes), *twice = read_and_write(&analysis->spec, once);
        assert_non_null(strstr(once, "a &lt;b&gt; &amp; &quot;\u00e4&quot;"));
        assert_string_equal(once, twice);
        free(once);
        free(twice);
        text_free(&original);
    }
    aslcheck_free(analysis);
}

static void only_a_user_s_values_are_written_below_zero(void **state)
{
    (void)state;
    aslcheck_analysis *analysis = new_analysis();
    assert_true(aslcheck_load_profile(
        analysis,
        scratch_file("signed.xml", "<profile version='1'><experiment wall_time='9' nr_threads='1'>"
                                   "<summary><region name='r'/><values name='v' sum='-2.5' minimum='-2' maximum='-1' "
                                   "last='-1'/><sums work='1'/></summary></experiment></profile>")));
    Store *store = &analysis->store;
    const Value profile = get(store, store->experiments.items[0], ATTR_profile);
    for (size_t i = 0; i < set_count(profile); i++)
        put(store, get(store, set_item(profile, i), ATTR_sums), ATTR_unmeasured, float_value(-1));
    Text written = {0};
    profile_write(store, &written);
    char *again = read_and_write(&analysis->spec, written.bytes);
    assert_non_null(strstr(again, "sum=\"-2.5\""));
    assert_non_null(strstr(again, "unmeasured=\"0\""));
    free(again);
    text_free(&written);
    aslcheck_free(analysis);
}

static void damage_is_read_or_refused(void **state)
{
    (void)state;
    aslcheck_analysis *analysis = new_analysis();
    assert_true(analysis_start(analysis));
    int nr_refused = 0;
    for (int round = 0; round < 600; round++) {
        Text text = {0};
        add_random_profile(&text);
        text.bytes[random_below((uint32_t)text.length)] = "<>/'\" -.x9&\xff"[random_below(13)];
        char *written = read_and_write(&analysis->spec, text.bytes);
        nr_refused += !written;
        free(written);
        text_free(&text);
    }
    assert_uint_in_range(nr_refused, 300, 599);
    aslcheck_free(analysis);
}

static void ids_are_found_in_any_order(void **state)
{
    (void)state;
    enum { COUNT = 3000 };
    Interner interner = {0};
    IdTable table = {0};
    assert_false(is_defined(ids_find(&table, "r", 1)));
    for (uint32_t row = 0; row < COUNT; row++)
        assert_true(ids_declare(&table, intern_format(&interner, "region-%u", row), (Object){1, row}));
    for (uint32_t i = 0, row = 0; i < COUNT; i++) {
        row = random_below(2) ? row + 1 : random_below(2 * COUNT);
        const char *words = intern_format(&interner, "region-%u rest", row);
        const Value found = ids_find(&table, words, strcspn(words, " "));
        assert_int_equal(is_defined(found) ? found.object.row : UINT32_MAX, row < COUNT ? row : UINT32_MAX);
    }
    assert_false(ids_declare(&table, "region-7", (Object){0}));
    ids_free(&table);
    interner_free(&interner);
}

static void user_names_stay_out(void **state)
{
    (void)state;
    Interner interner = {0};
    setenv("HOME", "/users/ada", 1);
    setenv("USER", "ada", 1);
    assert_string_equal(hide_user(&interner, "app --in=/users/ada/x /scratch/ada/y /home/bob/z /data/adam"),
                        "app --in=~/x /scratch/$USER/y ~/z /data/adam");
    assert_string_equal(reveal_user(&interner, "~/x/$USER/y"), "/users/ada/x/ada/y");
    interner_free(&interner);
}

/* The build reads the model with a script of its own. */
static void generated_ids_are_those_of_the_parsed_model(void **state)
{
    (void)state;
    aslcheck_analysis *analysis = new_analysis();
    assert_true(analysis_start(analysis));
    const File *model = analysis->spec.model;
    assert_int_equal(model->classes.count, NR_CLASSES);
    bool is_declared[NR_ATTRIBUTES] = {0};
    for (ClassId class = 0; class < NR_CLASSES; class ++) {
        assert_string_equal(model->classes.items[class]->name.text, class_names[class]);
        EACH (attribute, model->classes.items[class]->attributes) {
            AttributeId id = 0;
            while (id + 1 < NR_ATTRIBUTES && strcmp(attribute_names[id], (*attribute)->name.text) != 0)
                id++;
            assert_string_equal(attribute_names[id], (*attribute)->name.text);
            is_declared[id] = true;
        }
    }
    assert_null(memchr(is_declared, false, sizeof is_declared));
    aslcheck_free(analysis);
}

int test_profile(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generated_ids_are_those_of_the_parsed_model),
        cmocka_unit_test(writing_and_reading_change_nothing),
        cmocka_unit_test(only_a_user_s_values_are_written_below_zero),
        cmocka_unit_test(damage_is_read_or_refused),
        cmocka_unit_test(ids_are_found_in_any_order),
        cmocka_unit_test(user_names_stay_out),
    };
    return cmocka_run_group_tests_name("profile", tests, NULL, NULL);
}
