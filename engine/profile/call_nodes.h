/* The tree of calling contexts in the store: what follows from it, and whose call a node's time is. */
#ifndef ENGINE_PROFILE_CALL_NODES_H
#define ENGINE_PROFILE_CALL_NODES_H

#include "engine/profile/store.h"

#define CUT_CALLS "[cut]"
#define OTHER_CALLS "[other]"

enum { DEEPEST_CALL = 250 };

/* A summary's three sets of StackTime. */
static const AttributeId STACK_SETS[] = {ATTR_work_stacks, ATTR_loss_stacks, ATTR_io_stacks};

/*
 * The nearest call in the user's code: into the library that the node is in, else into the function that it is in.
 * That is a node, whose file and line are the call's. Undefined if the stack does not reach it.
 */
Value users_call(const Store *store, Value node);
/* Fills in the derived attributes. Gives a node that is out of order or too deep, else undefined. */
Value derive_call_nodes(Store *store, Value experiment);
bool is_derived_from_calls(const Store *store, const Attribute *attribute);

#endif
