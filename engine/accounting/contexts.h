/* Builds an experiment's tree of calling contexts, for recordings and imports alike. */
#ifndef ENGINE_ACCOUNTING_CONTEXTS_H
#define ENGINE_ACCOUNTING_CONTEXTS_H

#include "engine/profile/call_nodes.h"

/* The attributes of a CallNode. Strings are interned. */
typedef struct {
    const char *name, *module, *file;
    int line;
    Value region;
    bool is_inlined, is_library;
} CallStep;

typedef struct CallingContext {
    CallStep step;
    struct CallingContext *parent;
    size_t depth;
    double seconds; /* with all below it */
    Value stored;
} CallingContext;

typedef struct {
    CallingContext *context;
    Value summary;
    AttributeId attribute;
    double seconds;
} ContextTime;

/* Set the store; the rest starts as zero. */
typedef struct {
    Store *store;
    Arena arena;
    Map children;
    VECTOR(CallingContext *) all;
    VECTOR(ContextTime) times;
} ContextTree;

CallingContext *context_below(ContextTree *tree, CallingContext *parent, CallStep step); /* NULL for no parent */
CallingContext *context_named(ContextTree *tree, CallingContext *parent, const char *name);
void add_context_time(ContextTree *tree, ContextTime time);
/* Keeps the heaviest contexts, and frees the tree. */
void store_contexts(ContextTree *tree, Value experiment);

#endif
