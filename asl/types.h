/* ASL's types, with the classes and enumerations that files declare. */
#ifndef ASL_TYPES_H
#define ASL_TYPES_H

#include "base/intern.h"
#include "base/source.h"

typedef enum {
    TYPE_UNKNOWN, /* fits everything: after an error, and for "undefined" and the elements of {} */
    TYPE_BOOL,
    TYPE_INT,
    TYPE_FLOAT,
    TYPE_STRING,
    TYPE_ENUM,
    TYPE_OBJECT,
} TypeKind;

/* A unit decides how a number is written, never what it may be combined with. */
typedef enum { UNIT_NONE, UNIT_TIME, UNIT_BYTES, UNIT_SHARE } Unit;

typedef struct Class Class;
typedef struct Enumeration Enumeration;

typedef struct {
    TypeKind kind;
    Unit unit;
    int set_depth; /* 1 for "setof T" */
    const Class *class;
    const Enumeration *enumeration;
} Type;

typedef struct {
    const char *text; /* interned; NULL where an optional name is absent */
    Span span;
} Name;

typedef VECTOR(Name) NameList;

/* A type as written, before its name is looked up. */
typedef struct {
    Name name;
    int set_depth;
} TypeName;

typedef struct {
    Name name;
    TypeName type_name;
    const char *documentation;
    Type type;
    const Class *owner;
    size_t id; /* counts the attributes of all classes */
} Attribute;

typedef VECTOR(Attribute *) AttributeList;

struct Class {
    Name name;
    Name base_name;
    bool is_extension; /* EXTEND CLASS: only carries attributes to the class of that name */
    bool is_pattern;   /* its objects are made by evaluation */
    const char *documentation;
    AttributeList attributes; /* without the inherited ones */
    const Class *base;
    uint32_t id;
};

struct Enumeration {
    Name name;
    const char *documentation;
    NameList members;
};

static inline Type plain_type(TypeKind kind)
{
    return (Type){.kind = kind};
}

static inline Type object_type(const Class *class)
{
    return (Type){.kind = TYPE_OBJECT, .class = class};
}

static inline bool type_is(Type type, TypeKind kind)
{
    return type.kind == kind && type.set_depth == 0;
}

static inline bool type_is_number(Type type)
{
    return type_is(type, TYPE_INT) || type_is(type, TYPE_FLOAT);
}

Type set_type(Type element);
Type element_type(Type set);
bool builtin_type(const char *name, Type *type);
extern const char *const builtin_type_names[]; /* ends with NULL */
const char *type_spelling(Interner *interner, Type type);

/* Whether a value of one type may stand where the other is wanted. A downcast may: it is checked when it runs. */
bool type_fits(Type given, Type wanted);
/* The narrowest type that holds both, if there is one. */
bool type_join(Type a, Type b, Type *joined);

bool class_extends(const Class *class, const Class *ancestor); /* or is it */
const Attribute *class_attribute(const Class *class, const char *name);
/* Appends the inherited attributes, then the class's own. */
void class_list_attributes(const Class *class, AttributeList *attributes);

#endif
