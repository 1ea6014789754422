/* The syntax tree. The parser builds it, and the checker fills in the fields below each "checked" mark. */
#ifndef ASL_SYNTAX_H
#define ASL_SYNTAX_H

#include "asl/builtins.h"
#include "asl/types.h"

typedef struct Expr Expr;
typedef struct Definition Definition;
typedef struct Property Property;
typedef struct File File;

typedef VECTOR(Expr *) ExprList;

/* A parameter, or the element of a set that a filter, a quantifier or an aggregate visits. */
typedef struct {
    Name name;
    TypeName type_name; /* of a parameter */
    Expr *set;          /* of a visited element; or what a LET gives the name */
    Expr *value;        /* of a pattern's member that stands for an expression */
    /* checked */
    Type type;
    double expansion; /* of that value */
    size_t slot;
    bool of_property; /* lives in the property's frame, which its local functions share */
    /* If the filter demands key == probe, where only key depends on this element, an index can replace a scan. */
    const Expr *key, *probe;
} Variable;

typedef VECTOR(Variable *) VariableList;

typedef enum {
    EXPR_UNDEFINED,
    EXPR_BOOL,
    EXPR_INT,
    EXPR_FLOAT,
    EXPR_STRING,
    EXPR_TEXT,   /* a string with {placeholders}: its operands, joined */
    EXPR_FORMAT, /* one placeholder */
    EXPR_NAME,   /* the checker turns this into one of the next three, or a call, or a string for an enum member */
    EXPR_VARIABLE,
    EXPR_LOCAL, /* a property's own constant or label, computed when first read */
    EXPR_CONSTANT,
    EXPR_ATTRIBUTE,
    EXPR_CALL, /* stays for a defined function; else the checker turns it into one of the next four */
    EXPR_BUILTIN,
    EXPR_AGGREGATE,
    EXPR_CAST,
    EXPR_META, /* CONDITION(p(...)) and its like; the operands are p's arguments */
    EXPR_NEGATE,
    EXPR_NOT,
    EXPR_BINARY,
    EXPR_AND,
    EXPR_OR,
    EXPR_IS,
    EXPR_IF,
    EXPR_SET,
    EXPR_COLLECT, /* {x IN s WITH p} without an operand, {f WHERE x IN s} with one */
    EXPR_EXISTS,
    EXPR_FORALL,
    EXPR_LET, /* with one binder */
    EXPR_LABEL,
    EXPR_GUARD,
    EXPR_MATCH, /* a new object of a pattern's class; the operands are its attributes */
} ExprKind;

typedef enum {
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_LESS,
    OP_AT_MOST,
    OP_GREATER,
    OP_AT_LEAST,
} Operator;

typedef enum {
    FIELD_CONDITION,
    FIELD_CONFIDENCE,
    FIELD_SEVERITY,
    FIELD_MESSAGE,
    FIELD_ADVICE,
    FIELD_CAUTION,
    FIELD_HOTSPOTS,
    FIELD_WORST,
    FIELD_ASIDE,
    FIELD_CALLERS,
    FIELD_PLACE,
    FIELD_NEEDS,
    FIELD_TRIALS,
    NR_FIELDS
} Field;

extern const char *const field_names[NR_FIELDS];

typedef enum { FORMAT_PLAIN, FORMAT_TIME, FORMAT_BYTES, FORMAT_PERCENT, FORMAT_COUNT, FORMAT_EXACT } Format;

static inline Format format_of_unit(Unit unit)
{
    static const Format formats[] = {FORMAT_PLAIN, FORMAT_TIME, FORMAT_BYTES, FORMAT_PERCENT};
    return formats[unit];
}

struct Expr {
    ExprKind kind;
    Span span;
    int depth;
    Name name;
    Operator op;
    int64_t integer; /* also a bool */
    double real;
    const char *string;
    ExprList operands;
    VariableList binders;
    Expr *filter;
    /* checked */
    Type type;
    const Variable *variable;
    const Definition *definition;
    const Attribute *attribute;
    const Class *class;
    const Property *property;
    Builtin builtin;
    Field field;
    Format format;
};

typedef enum { UNCHECKED, BEING_CHECKED, CHECKED } CheckState;

/* Each member is an attribute of the class. The root comes first, then the related events, then the exports. */
typedef struct {
    Class *class;
    VariableList members;
    size_t nr_events;
} Pattern;

/* A function or a constant. As a template's parameter it has no body. */
struct Definition {
    Name name;
    TypeName type_name;
    bool is_function;
    VariableList parameters;
    Expr *body;
    const Pattern *pattern; /* if it is one: its body then collects the matches */
    Property *property;     /* if it is a template's parameter for one, or the argument for that */
    const char *documentation;
    /* checked */
    const File *file;
    Property *owner; /* NULL at the top level of a file */
    Type type;
    CheckState state;
    bool is_used;
    bool visits_sets;  /* which makes its results worth remembering */
    double expansion;  /* its nodes, with all calls written out */
    size_t frame_size; /* of a function or a file's constant */
    size_t slot;       /* of a property's constant */
};

typedef VECTOR(Definition *) DefinitionList;
typedef VECTOR(Property *) PropertyList;

struct Property {
    Name name;
    const char *documentation;
    bool is_note;
    bool is_template;
    DefinitionList template_parameters;
    Name template_name; /* of an instance */
    ExprList template_arguments;
    VariableList parameters;
    NameList parent_names;
    DefinitionList locals;
    Expr *fields[NR_FIELDS];
    /* checked */
    const File *file;
    const Property *template;
    Property *specimen;             /* of a template: the copy that is checked without an instance */
    DefinitionList bound_arguments; /* of an instance: what each of the template's parameters stands for */
    DefinitionList labels;
    PropertyList parents;
    CheckState state;
    bool has_errors;
    bool is_replaced; /* by a later file's property of the same name */
    double expansion;
    size_t frame_size;
};

/* A test's data: "name = values;" or "name id { children }"; on recorded profiles, "region id = place;". */
typedef struct Datum Datum;
typedef VECTOR(Datum *) DatumList;

struct Datum {
    Name name;
    Name id;
    ExprList values;
    DatumList children;
};

typedef enum { EXPECT_FINDING, EXPECT_NO_FINDING, EXPECT_SKIPPED, EXPECT_TRUTH } ExpectationKind;

/* The variables that an expectation's condition sees, in slot order. The test's named regions follow. */
typedef enum {
    TEST_SLOT_EXPERIMENT,
    TEST_SLOT_ALL,
    TEST_SLOT_SEVERITY,
    TEST_SLOT_CONFIDENCE,
    TEST_SLOT_GAIN,
    TEST_SLOT_MESSAGE,
    TEST_SLOT_ADVICE,
    TEST_SLOT_CAUTION,
    NR_TEST_SLOTS
} TestSlot;

typedef struct {
    ExpectationKind kind;
    Span span;
    Name property_name;
    Name region;
    Expr *condition;
    /* checked */
    const Property *property;
    size_t frame_size;
} Expectation;

typedef struct {
    Name title;
    NameList files; /* after ON: profiles and figures, in place of made-up data */
    DatumList data;
    VECTOR(Expectation *) expectations;
    /* checked */
    NameList regions;
} Test;

typedef struct {
    Name path;
    const File *file; /* NULL if it could not be loaded */
} Import;

struct File {
    const Source *source;
    VECTOR(Import) imports;
    VECTOR(Class *) classes;
    VECTOR(Enumeration *) enumerations;
    DefinitionList definitions;
    PropertyList properties;
    VECTOR(Test *) tests;
    bool has_slips;          /* syntax errors, around which parts of it were dropped */
    StringList likely_names; /* of such a file: all that it seems to declare */
    /* checked */
    VECTOR(const File *) visible; /* itself, then its imports, then the prelude and the model */
    CheckState state;
    bool is_named; /* given by the user, not merely imported */
    bool is_shipped;
    bool has_errors;
};

/* A property's parameters, constants and fields again, unchecked, for one instance of a template. */
void syntax_copy_body(Arena *arena, Property *instance, const Property *template);

/* Calls visit for the expression and all below it, until a call returns true. Returns whether one did. */
bool syntax_search(const Expr *expr, bool (*visit)(const Expr *expr, void *context), void *context);

/* Names that begin with an underscore are left out of listings and promises. */
static inline bool name_is_internal(Name name)
{
    return name.text[0] == '_';
}

enum { MOST_REMEMBERED_ARGUMENTS = 4 };

/* Functions are pure, so a result that took a visit of a set is kept for the same arguments. */
static inline bool is_remembered(const Definition *function)
{
    return function->visits_sets && !function->owner && !function->type.set_depth &&
           function->parameters.count <= MOST_REMEMBERED_ARGUMENTS;
}

#endif
