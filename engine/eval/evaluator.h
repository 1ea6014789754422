/* The plain evaluator: it walks the checked tree, and so defines what ASL means. */
#ifndef ENGINE_EVAL_EVALUATOR_H
#define ENGINE_EVAL_EVALUATOR_H

#include "engine/profile/store.h"

/* One line of an explanation: an expression and its value, below the expression that needed it. */
typedef struct {
    int depth;
    const Expr *expr;
    Value value;
    const Variable *binder; /* for one term of an aggregate: its variable, and that variable's value */
    Value element;
    size_t nr_terms;  /* for an aggregate */
    bool is_decisive; /* this element has settled a quantifier */
} TraceStep;

typedef struct {
    VECTOR(TraceStep) steps;
    int depth;
    int shipped_levels; /* how many more shipped definitions may be opened, one within the other */
    Map expanded;       /* calls and constants that were shown in full already */
} Trace;

typedef struct {
    Value value;
    bool is_known; /* for a property's constants, which are computed when first read */
} Slot;

typedef struct Activation {
    Slot *slots;
    struct Activation *property; /* the frame of the property whose code this is, or NULL */
} Activation;

/* Set the store; the rest starts as zero. No one else may change the store while the evaluator lives. */
typedef struct {
    const Store *store;
    Trace *trace;       /* if set, evaluation records its steps there */
    size_t least_batch; /* if set, a visit of so many elements goes through a plan (plan.h) */

    /* After a run-time error every evaluation gives undefined, until evaluator_reset. */
    const char *error;
    Span error_span;

    uint64_t steps; /* since evaluator_restart */
    size_t interned_at_restart;
    int depth;
    Slot *stack;
    size_t stack_used;
    Arena scratch; /* the sets that an evaluation builds */
    Arena lasting; /* constants, remembered calls and indexes */
    bool builds_lasting;
    Map constants, calls, indexes, reasons;
    const Attribute *weight;
} Evaluator;

/* From here on a plan repays its making. */
enum { USUAL_LEAST_BATCH = 128 };

/* Ends an error and frees the sets of earlier results. */
void evaluator_reset(Evaluator *evaluator);
/* The same, with a new allowance of steps. */
void evaluator_restart(Evaluator *evaluator);
void evaluator_free(Evaluator *evaluator);

/* Frames are pushed and popped in stack order. The slots begin with the arguments. */
bool frame_push(Evaluator *evaluator, Activation *frame, size_t size, const Value *arguments, size_t nr_arguments,
                Span span);
void frame_pop(Evaluator *evaluator, const Activation *frame);
bool frame_push_property(Evaluator *evaluator, Activation *frame, const Property *property, const Value *arguments);

Value evaluate(Evaluator *evaluator, const Expr *expr, Activation *frame);
Value evaluate_function(Evaluator *evaluator, const Definition *function, const Value *arguments);
/* Undefined for a field that the property lacks. */
Value evaluate_field(Evaluator *evaluator, const Property *property, Field field, const Value *arguments);
/* Makes an int a float where a float is declared, and checks a downcast: what fails it is undefined. */
Value convert(const Store *store, Value value, Type type);
/* Why an attribute that no object has is missing: the "Missing:" line of its comment, or a plain sentence. */
const char *missing_reason(Evaluator *evaluator, const Attribute *attribute);

/* Between the evaluator's files. */
Value evaluator_fail(Evaluator *evaluator, Span span, const char *format, ...) __attribute__((format(printf, 3, 4)));
bool evaluator_charge(Evaluator *evaluator, Span span, uint64_t steps);
Value evaluate_quietly(Evaluator *evaluator, const Expr *expr, Activation *frame);
/* A file's function, after a restart. Undefined if it has none of that name. */
Value call_function(Evaluator *evaluator, const File *file, const char *name, const Value *arguments);
/* For C that takes its rules from a shipped file. Undefined if that has no such constant. */
Value constant_value(Evaluator *evaluator, const File *file, const char *name);
Value make_set(Evaluator *evaluator, Span span, ValueList items, bool are_distinct);
Value make_string(Evaluator *evaluator, Span span, Text *text);                                 /* frees the text */
Value evaluate_operator(Evaluator *evaluator, Operator op, Span span, Value left, Value right); /* operators.c */
Value evaluate_visit(Evaluator *evaluator, const Expr *expr, Activation *frame);                /* visit.c */
Value evaluate_builtin(Evaluator *evaluator, const Expr *expr, Activation *frame);              /* functions.c */
Value apply_builtin(Evaluator *evaluator, const Expr *expr, Value first, Value second);         /* to defined values */
Value literal_value(const Expr *expr);

/* patterns.c. The frame has the arguments. */
Value evaluate_pattern(Evaluator *evaluator, const Definition *pattern, Activation *frame);
Value evaluate_match(Evaluator *evaluator, const Expr *match, Activation *frame);

/* index.c: the elements of a set whose key equals the probe, in their order. */
typedef struct Index Index;

typedef struct {
    size_t at; /* the set's count when there are no more */
    const Store *store;
    Value set, probe;
    const Expr *key;
    const Index *index;
} Matches;

bool is_indexed(Value set);
Matches find_matches(Evaluator *evaluator, Value set, const Expr *key, Value probe);
void next_match(Matches *matches);
uint64_t key_path_hash(const Expr *key); /* the same for the same attributes */

/* Of two undefined values, the one that knows why. */
static inline Value first_undefined(Value a, Value b)
{
    return !is_defined(a) && (a.reason || is_defined(b)) ? a : b;
}

#endif
