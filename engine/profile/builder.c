#include "engine/profile/builder.h"

#include <assert.h>
#include <string.h>

#include "base/number.h"

enum { MOST_DEPTH = 64, MOST_OBJECTS = 200000000 };

bool builder_error(Builder *builder, const char *format, ...)
{
    if (builder->has_failed)
        return false;
    va_list arguments;
    va_start(arguments, format);
    vdiagnose_file(builder->diagnostics, LEVEL_ERROR, builder->file, builder->line, format, arguments);
    va_end(arguments);
    builder->has_failed = true;
    return true;
}

static const char *interned(const Builder *builder, const char *string)
{
    return intern(builder->store->spec->interner, string);
}

const char *setting(Settings settings, const char *name)
{
    for (size_t i = 0; i < settings.count; i++)
        if ((settings.items[i].name[0] | 0x20) == name[0] && (settings.items[i].name[1] | 0x20) == name[1] &&
            same_ignoring_case(settings.items[i].name, name))
            return settings.items[i].value;
    return NULL;
}

const Attribute *builder_attribute(const Class *class, const char *name)
{
    const Attribute *exact = class_attribute(class, name);
    for (const Class *base = class; base && !exact; base = base->base)
        EACH (attribute, base->attributes)
            if (same_ignoring_case((*attribute)->name.text, name))
                return *attribute;
    /* The members of e.profile are written <summary>, since <profile> is the root. */
    return exact || !same_ignoring_case(name, "summary") ? exact : class_attribute(class, "profile");
}

static const Attribute *attribute_named(Builder *builder, const Class *class, const char *name)
{
    /* Each name has two slots, as two that shared one would oust each other in every element. */
    const size_t slot = ((key_of(name) + class->id) * 0x9e3779b97f4a7c15U >> 32) % NR_KNOWN_NAMES;
    KnownName *known = &builder->known_names[slot];
    if (known->class && (known->name != name || known->class != class))
        known = &builder->known_names[slot ^ 1];
    if (known->name != name || known->class != class) {
        const Store *store = builder->store;
        const bool is_id = strcmp(name, "id") == 0 && class->id < store->spec->model->classes.count;
        const bool is_summary = strcmp(name, "summary") == 0 && class == store_model_class(store, CLASS_Experiment);
        *known = (KnownName){class, name, is_id ? NULL : builder_attribute(class, is_summary ? "profile" : name)};
    }
    return known->attribute;
}

/* A profile may hold what only the user's own ASL file declares, and must open without that file too. */
static void report_unknown(Builder *builder, const char *what, const char *name, const Class *owner)
{
    const char *key = interned(builder, name);
    if (map_get(&builder->warned, key_of(key), key_of(owner)))
        return;
    map_put(&builder->warned, key_of(key), key_of(owner), builder);
    const char *where = owner ? intern_format(builder->store->spec->interner, " in %s", owner->name.text) : "";
    if (builder->is_test && !builder_error(builder, "there is no %s '%s'%s", what, name, where))
        return;
    if (!builder->is_test)
        diagnose_file(builder->diagnostics, LEVEL_WARNING, builder->file, builder->line,
                      "no ASL file given declares the %s '%s'%s; it is ignored", what, name, where);
    Suggestion suggestion = {.typed = name};
    for (const Class *base = owner; base; base = base->base)
        EACH (attribute, base->attributes)
            suggestion_consider(&suggestion, (*attribute)->name.text);
    if (!owner)
        spec_suggest(builder->store->spec, NULL, SPACE_TYPE, &suggestion);
    diagnose_suggestion(builder->diagnostics, &suggestion);
}

/* The next blank-separated word, which stays where it is. */
static bool next_word(const char **rest, const char **word, size_t *length)
{
    const char *at = *rest;
    while (is_blank(*at))
        at++;
    for (*word = at; *at && !is_blank(*at);)
        at++;
    *length = (size_t)(at - *word);
    *rest = at;
    return *length > 0;
}

static size_t count_words(const char *text)
{
    size_t count = 0, length = 0;
    for (const char *word = NULL; next_word(&text, &word, &length);)
        count++;
    return count;
}

static OpenSet *open_set(Builder *builder, const Attribute *attribute)
{
    for (size_t i = LAST(builder->open).first_set; i < builder->sets.count; i++)
        if (builder->sets.items[i].attribute == attribute)
            return &builder->sets.items[i];
    PUSH(builder->sets, (OpenSet){.attribute = attribute});
    return &LAST(builder->sets);
}

static void push_rows(ValueList *members, Value first, size_t count)
{
    for (size_t i = 0; i < count; i++, first.object.row++)
        PUSH(*members, first);
}

static void add_members(OpenSet *set, Value first, size_t count)
{
    if (first.kind == VALUE_OBJECT && !set->members.count &&
        (!set->count ||
         (first.object.class_id == set->first.class_id && first.object.row == set->first.row + set->count))) {
        set->first = set->count ? set->first : first.object;
        set->count += count;
    } else if (is_defined(first)) {
        push_rows(&set->members, object_value(set->first), set->count);
        push_rows(&set->members, first, count);
        set->count = 0;
    }
}

static void set_from_words(Builder *builder, Value object, const Attribute *attribute, const char *text, size_t count)
{
    Reference reference = {object, attribute, .line = builder->line};
    ValueList values = {0};
    const char *word = NULL;
    for (size_t i = 0, length = 0; i < count && next_word(&text, &word, &length); i++) {
        if (attribute->type.kind != TYPE_OBJECT) {
            const Value value = parse_scalar(builder, attribute, word, length);
            if (attribute->type.set_depth && is_defined(value))
                PUSH(values, value);
            else if (!attribute->type.set_depth)
                store_set(builder->store, object, attribute, value);
        } else if (length != 1 || word[0] != '-') {
            const Value known = attribute->type.set_depth ? UNDEFINED : ids_find(&builder->ids, word, length);
            if (is_defined(known) && class_extends(store_class_of(builder->store, known), attribute->type.class))
                store_set(builder->store, object, attribute, known);
            else
                PUSH_IN(&builder->arena, reference.ids, arena_string(&builder->arena, word, length));
        }
    }
    if (reference.ids.count)
        PUSH(builder->references, reference);
    else if (attribute->type.set_depth)
        store_set(builder->store, object, attribute,
                  set_value(&builder->store->arena, values.items, values.count, true));
    RELEASE(values);
}

static bool is_words(const Attribute *attribute)
{
    return attribute->type.kind != TYPE_STRING && !attribute->type.set_depth;
}

static void report_list_length(Builder *builder, const char *name, const char *text, size_t found, size_t count)
{
    const char *last_word = strrchr(text, ' ');
    if (last_word && units_per_second(last_word + 1) > 0)
        builder_error(builder, "%s is \"%s\"; write a unit without a blank before it, as in 20ms", name, text);
    else if (strchr(text, ',') || strchr(text, ';'))
        builder_error(builder, "%s is \"%.40s\"; the values of a list have blanks between them", name, text);
    else if (found == 0)
        builder_error(builder, "%s is empty; leave it out, or write - for a value that was not measured", name);
    else if (count == 1)
        builder_error(builder, "%s has %zu values where this element takes one", name, found);
    else
        builder_error(builder, "%s has %zu value%s, but another of the element's lists has %zu", name, found,
                      found == 1 ? "" : "s", count);
}

/* Gives one setting to the count objects that begin at first, a word to each. */
static void apply_setting(Builder *builder, Value first, size_t count, Setting setting)
{
    const Class *class = store_class_of(builder->store, first);

    const Attribute *attribute = attribute_named(builder, class, setting.name);
    assert(setting.value);
    if (attribute && parse_plain_numbers(builder, first, count, attribute, setting.value))
        return;
    if (!attribute) {
        if (!same_ignoring_case(setting.name, "id") && !same_ignoring_case(setting.name, "class"))
            report_unknown(builder, "attribute", setting.name, class);
    } else if (attribute->type.set_depth) {
        set_from_words(builder, first, attribute, setting.value, SIZE_MAX);
    } else if (!is_words(attribute)) {
        store_set(builder->store, first, attribute, string_value(interned(builder, setting.value)));
    } else if (count_words(setting.value) != count) {
        report_list_length(builder, setting.name, setting.value, count_words(setting.value), count);
    } else {
        const char *rest = setting.value, *word = NULL;
        for (size_t length = 0; next_word(&rest, &word, &length) && !builder->has_failed; first.object.row++)
            set_from_words(builder, first, attribute, word, 1);
    }
}

/* An element in a set stands for as many objects as its lists are long, if it has nothing but lists. */
static size_t count_objects(Builder *builder, const Class *class, Settings settings)
{
    size_t count = 1;
    for (size_t i = 0; i < settings.count; i++) {
        const Attribute *attribute = attribute_named(builder, class, settings.items[i].name);
        if (attribute ? !is_words(attribute) : same_ignoring_case(settings.items[i].name, "id"))
            return 1;
        const size_t length = attribute && count == 1 ? count_words(settings.items[i].value) : 0;
        count = length > count ? length : count;
    }
    return count;
}

static const Class *choose_class(Builder *builder, const Class *declared, Settings settings)
{
    const Store *store = builder->store;
    const char *name = setting(settings, "class");
    const Symbol *symbol = name ? spec_lookup(store->spec, NULL, SPACE_TYPE, name) : NULL;
    if (symbol && symbol->class && (!declared || class_extends(symbol->class, declared)))
        return symbol->class;
    if (symbol && declared)
        builder_error(builder, "class %s does not extend %s, which belongs here", name, declared->name.text);
    else if (name)
        report_unknown(builder, "class", name, NULL);
    else if (!declared)
        builder_error(builder, "an <object> must name its class, as in class=\"Solver\"");
    return declared == store_model_class(store, CLASS_Region) ? store_model_class(store, CLASS_SmRegion) : declared;
}

static void declare_id(Builder *builder, const char *id, Value object)
{
    id = arena_string(&builder->store->arena, id, strlen(id));
    if (!ids_declare(&builder->ids, id, object.object))
        builder_error(builder, "the id \"%s\" is used twice", id);
    else if (!*id || strpbrk(id, " \t\r\n"))
        builder_error(builder, "the id \"%s\" must be one word", id);
    store_set_id(builder->store, object, id);
}

static Value add_region(Builder *builder, const Class *class, Settings settings, const char *id)
{
    const char *fingerprint = NULL;
    const Value region = identify_region(builder, class, settings, &fingerprint);
    for (size_t i = 0; i < settings.count; i++)
        apply_setting(builder, region, 1, settings.items[i]);
    put(builder->store, region, ATTR_fingerprint, string_value(fingerprint));
    complete_region(builder, region, id);
    return region;
}

static Value add_objects(Builder *builder, const Class *class, Settings settings, size_t count)
{
    Store *store = builder->store;
    if (store->nr_objects + count > MOST_OBJECTS) {
        builder_error(builder, "the profile has more than %d objects", MOST_OBJECTS);
        return UNDEFINED;
    }
    const char *id = setting(settings, "id");
    if (id)
        ids_expect(&builder->ids, id);
    Value first = UNDEFINED;
    if (class_extends(class, store_model_class(store, CLASS_Region))) {
        first = add_region(builder, class, settings, id);
    } else {
        first = store_add_many(store, class, count);
        for (size_t i = 0; i < settings.count; i++)
            apply_setting(builder, first, count, settings.items[i]);
    }
    if (id)
        declare_id(builder, id, first);
    while (count == 1 && builder->lines.count <= class->id)
        PUSH(builder->lines, (LineList){0});
    while (count == 1 && builder->lines.items[class->id].count <= first.object.row)
        PUSH(builder->lines.items[class->id], (uint32_t)builder->line);
    return first;
}

/* These two return false for an element to skip, and else the object that further elements may go into. */
static bool open_top_level(Builder *builder, const char *name, Settings settings, Value *object)
{
    static const struct {
        const char *name;
        ClassId class; /* NR_CLASSES for any */
    } elements[] = {
        {"region", CLASS_Region}, {"path", CLASS_CallPath}, {"experiment", CLASS_Experiment}, {"object", NR_CLASSES}};
    Store *store = builder->store;
    for (size_t i = 0; i < COUNT_OF(elements); i++) {
        if (!same_ignoring_case(name, elements[i].name))
            continue;
        const Class *class = choose_class(
            builder, elements[i].class < NR_CLASSES ? store_model_class(store, elements[i].class) : NULL, settings);
        if (!class)
            return false;
        const bool is_experiment = class_extends(class, store_model_class(store, CLASS_Experiment));
        store->owner = is_experiment ? (uint32_t)store->experiments.count + 1 : 0;
        *object = add_objects(builder, class, settings, 1);
        if (is_experiment)
            PUSH(store->experiments, *object);
        return true;
    }
    builder_error(builder, "<%s> cannot stand here; a profile holds <region>, <path>, <object> and <experiment>", name);
    return false;
}

static bool open_nested(Builder *builder, const char *name, Settings settings, Value *object)
{
    OpenElement *parent = &LAST(builder->open);
    if (!is_defined(parent->object)) {
        builder_error(builder, "<%s> cannot stand in this <%s>, which is a value or a list of objects", name,
                      parent->name);
        return false;
    }
    const Class *owner = store_class_of(builder->store, parent->object);
    const Attribute *attribute = attribute_named(builder, owner, name);
    if (!attribute) {
        report_unknown(builder, "attribute", name, owner);
        return false;
    }
    Value first = UNDEFINED;
    size_t count = 1;
    if (attribute->type.kind == TYPE_OBJECT) {
        const Class *class = choose_class(builder, attribute->type.class, settings);
        const bool may_be_list =
            attribute->type.set_depth && !class_extends(class, store_model_class(builder->store, CLASS_Region));
        count = may_be_list ? count_objects(builder, class, settings) : 1;
        first = add_objects(builder, class, settings, count);
        *object = count == 1 ? first : UNDEFINED;
    } else if (setting(settings, "value")) {
        first = parse_scalar(builder, attribute, setting(settings, "value"), strlen(setting(settings, "value")));
    } else {
        builder_error(builder, "<%s> needs a value, as in <%s value=\"...\"/>", name, name);
    }
    if (!attribute->type.set_depth && is_defined(store_get(builder->store, parent->object, attribute)) &&
        !store_is(builder->store, parent->object, CLASS_Region))
        builder_error(builder, "this <%s> has its %s already", parent->name, name);
    if (!attribute->type.set_depth)
        store_set(builder->store, parent->object, attribute, first);
    else
        add_members(open_set(builder, attribute), first, count);
    return true;
}

void builder_start(Builder *builder)
{
    builder->first_experiment = builder->store->experiments.count;
}

void builder_open(Builder *builder, const char *name, const Setting *settings, size_t count, size_t line)
{
    builder->line = line;
    if (builder->open.count + builder->skipped_depth >= MOST_DEPTH)
        builder_error(builder, "elements nest more than %d deep", MOST_DEPTH);
    Value object = UNDEFINED;
    if (builder->skipped_depth || builder->has_failed ||
        !(builder->open.count ? open_nested : open_top_level)(builder, name, (Settings){settings, count}, &object))
        builder->skipped_depth++;
    else
        PUSH(builder->open, (OpenElement){name, object, builder->sets.count});
}

void builder_close(Builder *builder)
{
    if (builder->skipped_depth) {
        builder->skipped_depth--;
        return;
    }
    const OpenElement *element = &LAST(builder->open);
    Arena *arena = &builder->store->arena;
    for (; builder->sets.count > element->first_set; builder->sets.count--) {
        OpenSet *set = &LAST(builder->sets);
        store_set(builder->store, element->object, set->attribute,
                  set->count ? set_of_rows(arena, set->first, set->count)
                             : set_value(arena, set->members.items, set->members.count, true));
        RELEASE(set->members);
    }
    builder->open.count--;
}

static void resolve(Builder *builder, const Reference *reference)
{
    const Attribute *attribute = reference->attribute;
    builder->line = reference->line;
    ValueList targets = {0};
    EACH (id, reference->ids) {
        const Value target = ids_find(&builder->ids, *id, strlen(*id));
        if (!is_defined(target))
            builder_error(builder, "%s refers to \"%s\", but nothing has that id", attribute->name.text, *id);
        else if (!class_extends(store_class_of(builder->store, target), attribute->type.class))
            builder_error(builder, "%s refers to \"%s\", whose class is %s and not %s", attribute->name.text, *id,
                          store_class_of(builder->store, target)->name.text, attribute->type.class->name.text);
        else
            PUSH(targets, target);
    }
    if (targets.count)
        store_set(builder->store, reference->object, attribute,
                  attribute->type.set_depth ? set_value(&builder->store->arena, targets.items, targets.count, true)
                                            : targets.items[0]);
    RELEASE(targets);
}

bool builder_finish(Builder *builder)
{
    while (builder->open.count)
        builder_close(builder);
    EACH (reference, builder->references)
        resolve(builder, reference);
    RELEASE(builder->references);
    ids_free(&builder->ids);
    if (!builder->has_failed)
        complete_experiments(builder);
    RELEASE(builder->open);
    RELEASE(builder->sets);
    EACH (lines, builder->lines)
        RELEASE(*lines);
    RELEASE(builder->lines);
    map_free(&builder->warned);
    text_free(&builder->scratch);
    arena_free(&builder->arena);
    return !builder->has_failed;
}
