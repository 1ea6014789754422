/*
 * The fast evaluator, for an expression that is wanted for many values of one variable, the row. The planner (plan.c)
 * writes calls out and makes equal subexpressions one node, and batch.c runs each node over many rows at once. What has
 * no node of its own goes to the plain evaluator, row by row, or once if it does not depend on the row.
 */
#ifndef ENGINE_EVAL_PLAN_H
#define ENGINE_EVAL_PLAN_H

#include "engine/eval/evaluator.h"

enum { BATCH_SIZE = 256 };

typedef enum {
    NODE_CONSTANT,
    NODE_ROW,
    NODE_ATTRIBUTE,
    NODE_OPERATOR,
    NODE_AND,
    NODE_OR,
    NODE_NOT,
    NODE_IF,
    NODE_CONVERT,
    NODE_COALESCE,
    NODE_DEFINED,
    NODE_IF_DEFINED, /* the second operand, if the first is defined */
    NODE_EXTREME,    /* the least or the greatest of two, by the operator */
    NODE_BUILTIN,
    NODE_LOOKUP, /* UNIQUE of the elements whose key is the second operand */
    NODE_PLAIN,  /* its operands are the values of the variables */
} NodeKind;

typedef struct Node Node;
typedef VECTOR(Node *) NodeList;

/* What the variables of one frame stand for. */
typedef struct Bound {
    VariableList variables;
    Node **nodes;
    size_t frame_size;
    Activation *live;             /* if set, the frame exists, and has all other variables */
    const struct Bound *property; /* of the code's property, or NULL */
} Bound;

struct Node {
    NodeKind kind;
    const Expr *expr; /* the first that led to it */
    Operator op;
    Type type;
    NodeList operands;
    const Bound *bound;     /* of a plain node, as are the variables */
    VariableList variables; /* one for each operand */

    bool varies;     /* with the row */
    size_t row_mask; /* 0 while one value serves all rows, as it may for a batch even if the node varies */
    uint64_t batch;  /* that the following are of */
    size_t nr_known;
    bool *is_known;
    Value *values;
};

/* Set the evaluator; the rest starts as zero. */
typedef struct {
    Evaluator *evaluator;
    Arena arena;
    Map nodes, planned;
    VECTOR(const Definition *) open_calls;
    int depth;
    uint64_t batch;
    const Value *rows;
    size_t nr_rows;
} Plan;

/* Some of a batch's rows, in rising order. */
typedef struct {
    size_t count;
    uint8_t rows[BATCH_SIZE];
} Selected;

Node *plan_row(Plan *plan);
Node *plan_constant(Plan *plan, Value value);
const Bound *plan_property(Plan *plan, const Property *property, Node *const *arguments);
/* For code that is running in this frame, with the row in place of one variable. */
const Bound *plan_frame(Plan *plan, Activation *frame, Variable *variable);
Node *plan_expression(Plan *plan, const Expr *expr, const Bound *bound);
void plan_free(Plan *plan);

/* Gives all its rows. */
Selected batch_begin(Plan *plan, const Value *rows, size_t count);
/* False after a run-time error, which is forgotten: the plain evaluator knows whether it is reached, and reports it. */
bool batch_evaluate(Plan *plan, Node *node, const Selected *selected);

static inline Value node_value(const Node *node, size_t row)
{
    return node->values[row & node->row_mask];
}

#endif
