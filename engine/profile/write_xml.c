/* Writes the store as a profile, guided by the declared classes. Regions, paths and call nodes go by id, all else in
 * place. A trace has an archive of its own. */
#include <string.h>

#include "base/number.h"
#include "base/xml_writer.h"
#include "engine/profile/builder.h"
#include "engine/profile/call_nodes.h"
#include "engine/profile/profile_xml.h"

typedef struct {
    const Store *store;
    XmlWriter xml;
    Map ids;
    Text words;
} ProfileWriter;

static void write_object(ProfileWriter *writer, const char *element, Value object, const Class *declared);

static bool goes_by_id(const ProfileWriter *writer, Type type)
{
    return class_extends(type.class, store_model_class(writer->store, CLASS_Region)) ||
           class_extends(type.class, store_model_class(writer->store, CLASS_CallPath)) ||
           (!type.set_depth && class_extends(type.class, store_model_class(writer->store, CLASS_CallNode)));
}

static bool is_element(const ProfileWriter *writer, Type type)
{
    return type.kind == TYPE_OBJECT ? !goes_by_id(writer, type) : type.kind == TYPE_STRING && type.set_depth;
}

/* A figure that has slipped below zero must not make the whole profile unreadable. */
static void add_word(ProfileWriter *writer, Value value, const Attribute *attribute)
{
    Text *words = &writer->words;
    value = number_or(value, 0) < 0 && is_amount(writer->store, attribute) ? int_value(0) : value;
    if (words->length)
        text_add_char(words, ' ');
    if (value.kind == VALUE_FLOAT && attribute->type.unit == UNIT_TIME && fabs(value.real) < 1e9)
        text_add_integer(words, llrint(value.real * 1e9));
    else if (value.kind == VALUE_FLOAT && attribute->type.unit == UNIT_TIME)
        text_format(words, value.real < 1e20 ? "%.0f" : "%.17gs", value.real < 1e20 ? value.real * 1e9 : value.real);
    else if (value.kind == VALUE_FLOAT)
        text_add_number(words, value.real);
    else if (value.kind == VALUE_INT)
        text_add_integer(words, value.integer);
    else if (value.kind == VALUE_BOOL)
        text_add(words, value.integer ? "true" : "false");
    else if (value.kind == VALUE_OBJECT)
        text_add(words, map_get(&writer->ids, value.bits, 0));
    else
        text_add(words, string_or(value, "-"));
}

/* Writes one attribute of all the objects, unless none of them has it. */
static void write_words(ProfileWriter *writer, const Attribute *attribute, const Value *objects, size_t count)
{
    bool any = false;
    text_truncate(&writer->words, 0);
    for (size_t i = 0; i < count; i++) {
        const Value value = store_get(writer->store, objects[i], attribute);
        any |= is_defined(value);
        for (size_t j = 0; j < set_count(value); j++)
            add_word(writer, set_item(value, j), attribute);
        if (value.kind != VALUE_SET)
            add_word(writer, value, attribute);
    }
    if (any)
        xml_attribute(&writer->xml, attribute->name.text, text_string(&writer->words));
}

static void open_element(ProfileWriter *writer, const char *element, const Class *class, const Class *declared)
{
    xml_open(&writer->xml, element);
    const bool is_region = declared == store_model_class(writer->store, CLASS_Region);
    if (class != (is_region ? store_model_class(writer->store, CLASS_SmRegion) : declared))
        xml_attribute(&writer->xml, "class", class->name.text);
}

static bool fits_lists(const ProfileWriter *writer, ValueList members, AttributeList attributes)
{
    EACH (member, members) {
        if (member->object.class_id != members.items[0].object.class_id)
            return false;
        EACH (attribute, attributes) {
            const Type type = (*attribute)->type;
            if ((type.set_depth || type.kind == TYPE_STRING || is_element(writer, type)) &&
                is_defined(store_get(writer->store, *member, *attribute)))
                return false;
        }
    }
    return true;
}

static void write_members(ProfileWriter *writer, const char *element, Value set, const Class *declared)
{
    ValueList members = {0};
    for (size_t i = 0; i < set_count(set); i++)
        PUSH(members, set_item(set, i));
    if (!members.count)
        return;
    const Class *class = store_class_of(writer->store, members.items[0]);
    AttributeList attributes = {0};
    class_list_attributes(class, &attributes);
    if (fits_lists(writer, members, attributes)) {
        open_element(writer, element, class, declared);
        EACH (attribute, attributes)
            write_words(writer, *attribute, members.items, members.count);
        xml_close(&writer->xml);
    } else {
        EACH (member, members)
            write_object(writer, element, *member, declared);
    }
    RELEASE(attributes);
    RELEASE(members);
}

static void write_children(ProfileWriter *writer, const Attribute *attribute, Value value)
{
    const char *element =
        strcmp(attribute->name.text, attribute_names[ATTR_profile]) == 0 ? "summary" : attribute->name.text;
    if (value.kind == VALUE_OBJECT) {
        write_object(writer, element, value, attribute->type.class);
    } else if (attribute->type.kind == TYPE_OBJECT) {
        write_members(writer, element, value, attribute->type.class);
    } else {
        for (size_t i = 0; i < set_count(value); i++) {
            xml_open(&writer->xml, element);
            xml_attribute(&writer->xml, "value", set_item(value, i).string);
            xml_close(&writer->xml);
        }
    }
}

/* What is worked out on loading is left out, such as an experiment's related runs, of which it is one itself. */
static void list_written_attributes(const ProfileWriter *writer, Value object, AttributeList *attributes)
{
    const Class *class = store_class_of(writer->store, object);
    class_list_attributes(class, attributes);
    const bool is_node = class_extends(class, store_model_class(writer->store, CLASS_CallNode));
    size_t count = 0;
    EACH (attribute, *attributes)
        if (is_defined(store_get(writer->store, object, *attribute)) &&
            (*attribute)->type.class != store_model_class(writer->store, CLASS_Experiment) &&
            (!(is_node || (*attribute)->type.kind == TYPE_OBJECT) || !is_derived_from_calls(writer->store, *attribute)))
            attributes->items[count++] = *attribute;
    attributes->count = count;
}

static void write_object(ProfileWriter *writer, const char *element, Value object, const Class *declared)
{
    const Class *class = store_class_of(writer->store, object);
    open_element(writer, element, class, declared);
    xml_attribute(&writer->xml, "id", map_get(&writer->ids, object.bits, 0));
    AttributeList attributes = {0};
    list_written_attributes(writer, object, &attributes);
    EACH (attribute, attributes) {
        const Value value = store_get(writer->store, object, *attribute);
        /* An empty set has no element to stand for it, and differs from one that was not measured. */
        if (!is_element(writer, (*attribute)->type) || (value.kind == VALUE_SET && !set_count(value)))
            write_words(writer, *attribute, &object, 1);
    }
    EACH (attribute, attributes)
        if (is_element(writer, (*attribute)->type) &&
            (*attribute)->type.class != store_model_class(writer->store, CLASS_Trace))
            write_children(writer, *attribute, store_get(writer->store, object, *attribute));
    RELEASE(attributes);
    xml_close(&writer->xml);
}

void profile_write(const Store *store, Text *out)
{
    static const struct {
        char letter;
        const char *element; /* NULL for what stands in its experiment */
        ClassId class;
    } shared[] = {{'r', "region", CLASS_Region}, {'p', "path", CLASS_CallPath}, {'n', NULL, CLASS_CallNode}};
    ProfileWriter writer = {.store = store, .xml = xml_begin(out)};
    xml_open(&writer.xml, "profile");
    xml_number(&writer.xml, "version", PROFILE_FORMAT_VERSION);
    for (size_t kind = 0; kind < COUNT_OF(shared); kind++) {
        const Class *class = store_model_class(store, shared[kind].class);
        ValueList objects = {0};
        store_list(store, class, UNDEFINED, &objects);
        for (size_t i = 0; i < objects.count; i++)
            map_put(&writer.ids, objects.items[i].bits, 0,
                    (void *)intern_format(store->spec->interner, "%c%zu", shared[kind].letter, i));
        EACH (object, objects)
            if (shared[kind].element)
                write_object(&writer, shared[kind].element, *object, class);
        RELEASE(objects);
    }
    EACH (experiment, store->experiments)
        write_object(&writer, "experiment", *experiment, store_model_class(store, CLASS_Experiment));
    xml_end(&writer.xml);
    map_free(&writer.ids);
    text_free(&writer.words);
}
