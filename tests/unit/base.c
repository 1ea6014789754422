#include <string.h>

#include "base/files.h"
#include "base/number.h"
#include "tests/unit/units.h"

static void assert_text(Text *text, const char *expected)
{
    assert_string_equal(text_string(text), expected);
    text_free(text);
}

static void numbers_read_well(void **state)
{
    (void)state;
    static const struct {
        void (*add)(Text *, double);
        double value;
        const char *text;
    } cases[] = {
        {text_add_seconds, 0, "0 s"},
        {text_add_seconds, 0.99996, "1 s"},
        {text_add_seconds, 0.0123456, "12.3 ms"},
        {text_add_seconds, 4000, "4,000 s"},
        {text_add_percent, 0.333, "33%"},
        {text_add_percent, 0.0151, "1.5%"},
        {text_add_byte_count, 1536, "1.5 KiB"},
        {text_add_count, -1234567, "-1,234,567"},
        {text_add_number, -0.0, "0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Text text = {0};
        cases[i].add(&text, cases[i].value);
        assert_text(&text, cases[i].text);
    }
    Text integers = {0};
    text_add_integer(&integers, 0);
    text_add_integer(&integers, INT64_MIN);
    assert_text(&integers, "0-9223372036854775808");
}

static void only_decimal_numbers_parse(void **state)
{
    (void)state;
    double number = 0;
    assert_true(parse_number("-1.5e3", &number) && number == -1500);
    static const char *const refused[] = {"", " 1", "0x10", "inf", "nan", "1,5", "1e999", "1 "};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(parse_number(refused[i], &number));
}

static void controls_become_visible(void **state)
{
    (void)state;
    Text text = {0};
    text_add_printable(&text, "a\033[31m\xff\u00e4\xe2\x80\xae\n");
    assert_text(&text, "a\\x1b[31m\\xff\u00e4\\u202e ");
}

static void wrapping_keeps_units(void **state)
{
    (void)state;
    Text text = {0};
    text_add_wrapped(&text, "it waits 20 ms here", 2, 14);
    assert_text(&text, "it waits\n  20 ms here\n");
}

static void paths_are_tidied(void **state)
{
    (void)state;
    Interner interner = {0};
    assert_string_equal(path_join(&interner, "/a/b", "../c/./d.c"), "/a/c/d.c");
    assert_string_equal(path_join(&interner, ".", "../../x"), "../../x");
    assert_string_equal(path_join(&interner, "a", "/x//y"), "/x/y");
    assert_string_equal(path_below("/a/b", "/a/bc/d"), "/a/bc/d");
    assert_string_equal(path_below("/a/b", "/a/b/d"), "d");
    interner_free(&interner);
}

static void assert_decoded(const char *bytes, size_t length, const char *expected)
{
    Text text = {0};
    text_add_bytes(&text, bytes, length);
    text_decode(&text);
    assert_int_equal(text.length, strlen(expected));
    assert_text(&text, expected);
}

static void only_marked_text_is_decoded(void **state)
{
    (void)state;
    assert_decoded("\xef\xbb\xbfx", 4, "x");
    assert_decoded("\xff\xfex\0\xe4\0\x3d\xd8\0\xde", 10, "x\u00e4\U0001f600");
    assert_decoded("\xfe\xff\0x\xdc\0\0y\0", 9, "xy");
    assert_decoded("gr\xf6\xdf", 4, "gr\xf6\xdf");
    assert_decoded("", 0, "");
}

static void hashes_never_change(void **state)
{
    (void)state;
    assert_int_equal(hash_string(7, "load_imbalance"), 0x94f0b792841ce036U);
}

int test_base(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_read_well),       cmocka_unit_test(only_decimal_numbers_parse),
        cmocka_unit_test(controls_become_visible), cmocka_unit_test(wrapping_keeps_units),
        cmocka_unit_test(paths_are_tidied),        cmocka_unit_test(only_marked_text_is_decoded),
        cmocka_unit_test(hashes_never_change),
    };
    return cmocka_run_group_tests_name("base", tests, NULL, NULL);
}
