/*
 * Turns a test's data into the elements of a profile. The data has the profile's shape, with two shorthands:
 * what stands outside any experiment makes up one, and "region NAME { ... }" is a region, its summary and its sums.
 */
#include <inttypes.h>
#include <string.h>

#include "engine/eval/run_test.h"
#include "engine/profile/builder.h"

typedef struct {
    Builder builder;
    Arena arena;
    Map declared_regions;
} Translator;

typedef VECTOR(Setting) SettingList;

static void add_literal(Translator *translator, Text *text, const Expr *value)
{
    if (value->kind == EXPR_NEGATE) {
        text_add_char(text, '-');
        add_literal(translator, text, value->operands.items[0]);
    } else if (value->kind == EXPR_INT) {
        text_format(text, "%" PRId64, value->integer);
    } else if (value->kind == EXPR_FLOAT) {
        text_format(text, "%.17g", value->real);
    } else if (value->kind == EXPR_BOOL) {
        text_add(text, value->integer ? "true" : "false");
    } else if (value->kind == EXPR_STRING) {
        text_add(text, value->string);
    } else if (value->kind == EXPR_NAME) {
        text_add(text, same_ignoring_case(value->name.text, "undefined") ? "-" : value->name.text);
    } else if (value->kind != EXPR_SET || value->operands.count) {
        translator->builder.line = span_line(value->span);
        builder_error(&translator->builder, "a test's data takes plain values and names, not expressions");
    }
}

static Setting setting_of(Translator *translator, const Datum *datum)
{
    Text text = {0};
    EACH (value, datum->values) {
        text_add(&text, value == datum->values.items ? "" : " ");
        add_literal(translator, &text, *value);
    }
    const Setting setting = {datum->name.text, arena_string(&translator->arena, text_string(&text), text.length)};
    text_free(&text);
    return setting;
}

static bool is(const Datum *datum, const char *name)
{
    return strcmp(datum->name.text, name) == 0;
}

static void emit_region(Translator *translator, const Datum *region);

static void emit(Translator *translator, const char *name, SettingList settings, DatumList data, Span place)
{
    EACH (datum, data) {
        if (!(*datum)->values.count)
            continue;
        PUSH_IN(&translator->arena, settings, setting_of(translator, *datum));
        translator->builder.line = span_line((*datum)->name.span);
        for (Datum *const *earlier = data.items; earlier < datum; earlier++)
            if ((*earlier)->name.text == (*datum)->name.text)
                builder_error(&translator->builder, "%s is given twice", (*datum)->name.text);
    }
    builder_open(&translator->builder, name, settings.items, settings.count, span_line(place));
    EACH (entry, data) {
        const Datum *child = *entry;
        SettingList id = {0};
        if (child->id.text)
            PUSH_IN(&translator->arena, id, (Setting){"id", child->id.text});
        if (is(child, "region") && child->id.text && strcmp(name, "experiment") == 0)
            emit_region(translator, child);
        else if (!child->values.count)
            emit(translator, child->name.text, id, child->children, child->name.span);
    }
    builder_close(&translator->builder);
}

static const Class *region_class(const Translator *translator, const Datum *region)
{
    const Store *store = translator->builder.store;
    EACH (datum, region->children) {
        const Expr *value = is(*datum, "class") && (*datum)->values.count ? (*datum)->values.items[0] : NULL;
        const char *name = !value ? NULL : value->kind == EXPR_NAME ? value->name.text : value->string;
        const Symbol *symbol = name ? spec_lookup(store->spec, NULL, SPACE_TYPE, name) : NULL;
        if (symbol && symbol->class)
            return symbol->class;
    }
    return store_model_class(store, CLASS_SmRegion);
}

static Datum *new_block(Translator *translator, const char *name, Span place)
{
    Datum *block = ARENA_NEW(&translator->arena, Datum);
    block->name = (Name){name, place};
    return block;
}

static void emit_region(Translator *translator, const Datum *region)
{
    const Store *store = translator->builder.store;
    Datum *own = new_block(translator, "region", region->name.span),
          *sums = new_block(translator, "sums", region->name.span);
    own->id = region->id;
    DatumList summary = {0};
    EACH (datum, region->children) {
        const char *name = (*datum)->name.text;
        DatumList *list = &sums->children;
        if (builder_attribute(store_model_class(store, CLASS_SmRegionSummary), name))
            list = &summary;
        else if (is(*datum, "class") || builder_attribute(region_class(translator, region), name))
            list = &own->children;
        PUSH_IN(&translator->arena, *list, *datum);
    }
    SettingList settings = {0};
    if (map_get(&translator->declared_regions, key_of(region->id.text), 0))
        PUSH_IN(&translator->arena, settings, (Setting){attribute_names[ATTR_region], region->id.text});
    else
        PUSH_IN(&translator->arena, summary, own);
    map_put(&translator->declared_regions, key_of(region->id.text), 0, translator);
    if (sums->children.count)
        PUSH_IN(&translator->arena, summary, sums);
    emit(translator, "summary", settings, summary, region->name.span);
}

/* Settings are applied in order, so the test's own replace these. */
static void emit_experiment(Translator *translator, DatumList data, Name id, Span place)
{
    SettingList defaults = {0};
    PUSH_IN(&translator->arena, defaults, (Setting){attribute_names[ATTR_wall_time], "1"});
    PUSH_IN(&translator->arena, defaults, (Setting){attribute_names[ATTR_nr_threads], "2"});
    if (id.text)
        PUSH_IN(&translator->arena, defaults, (Setting){attribute_names[ATTR_name], id.text});
    emit(translator, "experiment", defaults, data, place);
}

bool build_test_data(Store *store, const Test *test, Diagnostics *diagnostics)
{
    Translator translator = {.builder = {store, diagnostics, test->title.span.source->name, .is_test = true}};
    builder_start(&translator.builder);
    DatumList loose = {0};
    EACH (entry, test->data) {
        const Datum *datum = *entry;
        SettingList id = {0};
        if (datum->id.text)
            PUSH_IN(&translator.arena, id, (Setting){"id", datum->id.text});
        if (is(datum, "experiment"))
            emit_experiment(&translator, datum->children, datum->id, datum->name.span);
        else if (is(datum, "object") || is(datum, "path"))
            emit(&translator, datum->name.text, id, datum->children, datum->name.span);
        else
            PUSH_IN(&translator.arena, loose, *entry);
    }
    if (loose.count || !store->experiments.count)
        emit_experiment(&translator, loose, (Name){0}, test->title.span);
    const bool built = builder_finish(&translator.builder);
    map_free(&translator.declared_regions);
    arena_free(&translator.arena);
    return built;
}
