/* From a copy of a stack to its calls. Only the unwind tables are trusted: where they end, the stack is cut. */
#ifndef COLLECTOR_STACKS_UNWIND_H
#define COLLECTOR_STACKS_UNWIND_H

#include "collector/stacks/address_space.h"

enum { MOST_UNWOUND_FRAMES = 4096 };

typedef struct {
    Registers registers;
    bool is_interrupted; /* else the instruction pointer is a return address */
    const char *bytes;   /* from the stack pointer up */
    size_t size;
    bool is_near_unload; /* then another library may have lain where one of the user's lies now */
} StackCopy;

typedef enum {
    END_OUTERMOST,
    END_RUNTIME, /* which has called the user's code: a team's or a task's */
    END_CUT,
    END_NOT_THE_PROGRAM, /* the sample is of the runtime or the probe */
} StackEnd;

/* The innermost first, without the runtime's and the probe's. Each site is looked up like a return address. */
typedef struct {
    Site sites[MOST_UNWOUND_FRAMES];
    size_t count;
    bool has_users_code;
    StackEnd end;
} UnwoundStack;

void unwind(AddressSpace *space, StackCopy copy, UnwoundStack *stack);

#endif
