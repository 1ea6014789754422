/*
 * The OpenMP directives of a source file. Debug information often gives a line near a construct; these give the
 * construct itself, what kind it is where the runtime cannot tell, and a text that survives when lines move.
 */
#ifndef COLLECTOR_CONSTRUCTS_DIRECTIVES_H
#define COLLECTOR_CONSTRUCTS_DIRECTIVES_H

#include "base/source.h"

typedef enum {
    DIRECTIVE_PARALLEL = 1 << 0,
    DIRECTIVE_TEAMS = 1 << 1,
    DIRECTIVE_LOOP = 1 << 2, /* for, do, loop and workshare */
    DIRECTIVE_SECTIONS = 1 << 3,
    DIRECTIVE_SINGLE = 1 << 4,
    DIRECTIVE_MASTER = 1 << 5,
    DIRECTIVE_BARRIER = 1 << 6,
    DIRECTIVE_CRITICAL = 1 << 7,
    DIRECTIVE_ATOMIC = 1 << 8,
    DIRECTIVE_ORDERED = 1 << 9,
    DIRECTIVE_TASK = 1 << 10,
    DIRECTIVE_TASKLOOP = 1 << 11,
    DIRECTIVE_TASKWAIT = 1 << 12,
    DIRECTIVE_TASKGROUP = 1 << 13,
    DIRECTIVES_OF_WORKSHARING = DIRECTIVE_LOOP | DIRECTIVE_SECTIONS | DIRECTIVE_SINGLE,
} DirectiveKind;

/* One branch of a preprocessor conditional, by its lines. */
typedef struct Branch {
    const struct Branch *outer;             /* or NULL */
    struct Branch *first;                   /* of its conditional */
    int line, end_line, end_of_conditional; /* the last is set only in the first branch */
    bool is_never_taken;
    bool is_usual; /* it is taken if no macro is defined from outside */
} Branch;

typedef struct Directive {
    const struct Directive *outer; /* the nearest that governs it, or NULL */
    unsigned kinds;                /* several for a combined one */
    int line;
    int last_line; /* of the directive, with its continuations */
    int end_line;  /* of the code that it governs */
    bool has_nowait;
    bool has_end_directive; /* in Fortran; it is the end line */
    bool is_dispatched;     /* a loop whose chunks gcc gets from the runtime */
    bool ends_block;        /* nothing follows it in the parallel region around it */
    bool is_opaque;         /* a macro, whose clauses are not known */
    const char *text;       /* after "omp", in lower case and without blanks */
    StringList clauses;     /* their names */
    const char *schedule;   /* as in "static" or "runtime", with whatever follows it in the text */
    const Branch *branch;   /* the innermost around it, or NULL */
    const char *name;       /* of a critical section, or NULL */
    uint64_t digest; /* of its kind and the first lines that it governs, but not of its clauses, which fixes change */
} Directive;

typedef VECTOR(Directive) DirectiveList;

/* In order of line. The file's extension decides between Fortran and C or C++. */
DirectiveList find_directives(Arena *arena, const Source *source);
/* The last that begins on or before the line, or NULL. Any other that governs the line is among its outer ones. */
const Directive *last_directive_up_to(DirectiveList directives, int line);
bool is_fortran_file(const char *name);
bool has_clause(const Directive *directive, const char *name);
bool clause_lists(const Directive *directive, const char *clause, const char *variable); /* false for NULL */
bool has_own_barrier(const Directive *directive);

static inline bool governs(const Directive *directive, int line)
{
    return directive->line <= line && line <= directive->end_line;
}

/* Between directives.c and the scanner of each language. The text follows "omp". */
Directive parse_directive(Arena *arena, const char *text);
bool is_standalone(const Directive *directive, const char *text);
DirectiveList find_c_directives(Arena *arena, const Source *source);
DirectiveList find_fortran_directives(Arena *arena, const Source *source);
void find_branches(Arena *arena, const Source *source, DirectiveList directives); /* in conditionals.c */

#endif
