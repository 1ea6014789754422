#include "asl/types.h"

#include <string.h>

const char *const builtin_type_names[] = {"bool", "int", "float", "string", "time", "bytes", "share", "boolean", NULL};

static const Type builtin_types[] = {
    {.kind = TYPE_BOOL},
    {.kind = TYPE_INT},
    {.kind = TYPE_FLOAT},
    {.kind = TYPE_STRING},
    {.kind = TYPE_FLOAT, .unit = UNIT_TIME},
    {.kind = TYPE_INT, .unit = UNIT_BYTES},
    {.kind = TYPE_FLOAT, .unit = UNIT_SHARE},
    {.kind = TYPE_BOOL},
};

Type set_type(Type element)
{
    element.set_depth++;
    return element;
}

Type element_type(Type set)
{
    set.set_depth -= set.set_depth > 0;
    return set;
}

bool builtin_type(const char *name, Type *type)
{
    for (size_t i = 0; i < COUNT_OF(builtin_types); i++) {
        if (same_ignoring_case(name, builtin_type_names[i])) {
            *type = builtin_types[i];
            return true;
        }
    }
    return false;
}

static const char *scalar_spelling(Type type)
{
    if (type.kind == TYPE_OBJECT)
        return type.class->name.text;
    if (type.kind == TYPE_ENUM)
        return type.enumeration->name.text;
    const char *spelling = "anything";
    for (size_t i = COUNT_OF(builtin_types); i-- > 0;)
        if (builtin_types[i].kind == type.kind && builtin_types[i].unit == type.unit)
            spelling = builtin_type_names[i];
    return type.kind == TYPE_FLOAT && type.unit == UNIT_BYTES ? "float" : spelling;
}

const char *type_spelling(Interner *interner, Type type)
{
    Text text = {0};
    text_repeat(&text, "setof ", (size_t)type.set_depth);
    text_add(&text, scalar_spelling(type));
    const char *spelling = intern(interner, text_string(&text));
    text_free(&text);
    return spelling;
}

bool type_fits(Type given, Type wanted)
{
    if (given.kind == TYPE_UNKNOWN || wanted.kind == TYPE_UNKNOWN)
        return type_join(given, wanted, &given);
    if (given.set_depth != wanted.set_depth)
        return false;
    if (given.kind == TYPE_OBJECT && wanted.kind == TYPE_OBJECT)
        return class_extends(given.class, wanted.class) ||
               (given.set_depth == 0 && class_extends(wanted.class, given.class));
    return (given.kind == wanted.kind && given.enumeration == wanted.enumeration) ||
           (given.kind == TYPE_INT && wanted.kind == TYPE_FLOAT);
}

bool type_join(Type a, Type b, Type *joined)
{
    if (a.kind == TYPE_UNKNOWN && a.set_depth <= b.set_depth) {
        *joined = b;
        return true;
    }
    *joined = a;
    if (b.kind == TYPE_UNKNOWN && b.set_depth <= a.set_depth)
        return true;
    if (a.set_depth != b.set_depth)
        return false;
    a.set_depth = b.set_depth = 0;
    if (type_is_number(a) && type_is_number(b)) {
        joined->kind = a.kind == b.kind ? a.kind : TYPE_FLOAT;
        joined->unit = a.unit ? a.unit : b.unit;
        return true;
    }
    if (a.kind == TYPE_OBJECT && b.kind == TYPE_OBJECT) {
        while (a.class && !class_extends(b.class, a.class))
            a.class = a.class->base;
        joined->class = a.class ? a.class : b.class;
        return a.class != NULL;
    }
    return a.kind == b.kind && a.enumeration == b.enumeration;
}

bool class_extends(const Class *class, const Class *ancestor)
{
    while (class && class != ancestor)
        class = class->base;
    return class != NULL;
}

const Attribute *class_attribute(const Class *class, const char *name)
{
    for (; class; class = class->base)
        EACH (attribute, class->attributes)
            if (strcmp((*attribute)->name.text, name) == 0)
                return *attribute;
    return NULL;
}

void class_list_attributes(const Class *class, AttributeList *attributes)
{
    if (class->base)
        class_list_attributes(class->base, attributes);
    EACH (attribute, class->attributes)
        if (!class_attribute(class->base, (*attribute)->name.text))
            PUSH(*attributes, *attribute);
}
