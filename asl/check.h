/* What the passes of the checker share. check_file, in declare.c, lists the passes in order. */
#ifndef ASL_CHECK_H
#define ASL_CHECK_H

#include "asl/spec.h"

/* Where an expression stands, and so which names it sees. */
typedef struct {
    Spec *spec;
    const File *file;
    Property *property;     /* or NULL */
    Definition *definition; /* the function or constant whose body this is, or NULL */
    VariableList variables; /* innermost last */
    size_t *frame_size;
    bool in_property_frame;
    bool sees_labels;
    int depth; /* of expressions and of the calls that led here */
    double expansion;
    bool visits_sets;
} Context;

void check_error(Spec *spec, Span span, const char *format, ...) __attribute__((format(printf, 3, 4)));
const char *spell(const Context *context, Type type);

/* scope.c */
void scope_declare(Spec *spec, const File *file, Namespace space, Symbol symbol);
void scope_set_visible(Spec *spec, File *file);
Type scope_type(Spec *spec, const File *file, TypeName name);
const Class *scope_class(Spec *spec, const File *file, Name name);
Property *scope_property(Spec *spec, const File *file, Name name);
Definition *scope_definition(const Context *context, const char *name, bool is_function);
void scope_suggest(const Context *context, Suggestion *suggestion, bool is_function);
void scope_bind(Context *context, Variable *variable);
/* The property that a template's parameter of that name stands for, or NULL. */
Property *scope_property_argument(const Context *context, const char *name);
void scope_note_use(Spec *spec, NameUse use);

/* declare.c */
void check_file(Spec *spec, File *file);
void declare_parameters(Spec *spec, const File *file, VariableList parameters);
void declare_signature(Spec *spec, const File *file, Definition *definition);
void check_definition(Spec *spec, Definition *definition, int depth);
/* Notes a use of the definition, checking it first if need be, and gives the type of the use. */
Type use_definition(Context *context, Definition *definition, Span span);
bool check_expansion(Spec *spec, Name name, double *expansion);

/* check_expr.c */
Type check_expr(Context *context, Expr *expr);
void check_as(Context *context, Expr *expr, Type wanted, const char *role);
bool require_fit(Context *context, const Expr *expr, Type wanted, const char *role);
Type require_set(Context *context, const Expr *expr, const char *role); /* gives the element type */
void require_join(Context *context, const Expr *expr, Type *joined, const char *role);
void check_binders(Context *context, Expr *expr);

/* check_call.c */
Type check_call(Context *context, Expr *expr);

/* check_property.c */
void declare_property(Spec *spec, const File *file, Property *property);
Type type_of_field(const Spec *spec, Field field);
void check_property(Spec *spec, Property *property, int depth);
void check_refinement(Spec *spec, Property *property);

/* check_values.c: warns of a text that is compared with an attribute which never has it. */
void check_compared_values(const Context *context, const Expr *attribute, const Expr *values);

/* check_pattern.c */
void check_pattern(Context *context, const Definition *definition);

/* check_test.c */
void check_test(Spec *spec, const File *file, Test *test);

/* index_keys.c */
void find_index_keys(Expr *expr);

#endif
