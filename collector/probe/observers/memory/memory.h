/*
 * What --memory adds to the probe. It is a library of its own, because it stands in for malloc and for system calls.
 *
 * An unmodified program is sampled: a few pages of each large variable are made inaccessible, and the fault tells which
 * thread came (pages.c, faults.c, windows.c). Where that is unsafe, the kernel's record of page faults still gives the
 * first touches (first_touch.c). A program from "aslcheck instrument" reports every access (shadow.c, exact.c).
 */
#ifndef COLLECTOR_PROBE_OBSERVERS_MEMORY_MEMORY_H
#define COLLECTOR_PROBE_OBSERVERS_MEMORY_MEMORY_H

#include "collector/probe/core/observers.h"
#include "collector/probe/host/next.h"
#include "collector/probe/openmp/team.h"

enum {
    SMALLEST_SAMPLED_SIZE = 256 * 1024,
    SMALLEST_BLOCK = 8 * 1024, /* of many that add up to that */
    MOST_VARIABLES = 32 * 1024,
    NO_NODE = UINT16_MAX
};

typedef struct {
    const void *returns[MOST_CALLERS];
} Callers;

/* A global, or all the blocks that one chain of calls allocates. */
typedef struct {
    VariableKind kind;
    uint16_t number;
    size_t size;
    Callers origin; /* of a global: its address */
    struct {
        uint64_t bytes;
        int64_t lead; /* of this code over all other */
        Callers callers;
    } first_touches[NR_TOUCHERS];
    const Thread *team_toucher; /* the only one so far, unless there are several */
    bool has_several_touchers;
    _Atomic size_t nr_allocated, nr_watched, stride; /* of its blocks, every stride-th is watched */
    atomic_flag lock;
    _Atomic bool has_news;
    VariableRecord *record;
} WatchedVariable;

/* Who put a page where it is. The first two are Toucher's. */
typedef enum { PLACED_SERIALLY, PLACED_BY_TEAM, PLACED_UNSEEN, NOT_PLACED } PageOrigin;

/* method.c */
extern _Atomic MemoryMethod memory_method;
extern PER_THREAD bool is_in_memory_probe; /* so that its own allocations pass through */
void watch_variable(WatchedVariable *variable, const void *start, size_t size, bool may_be_placed);
void stop_protecting(const char *reason); /* for good */
void check_new_libraries(void);
bool is_system_library(const char *name);

/* variables.c */
bool variables_start(void);
WatchedVariable *variable_numbered(uint16_t number); /* the first two are VARIABLE_OTHER and VARIABLE_STACK */
WatchedVariable *variable_for(VariableKind kind, const Callers *origin, size_t size); /* NULL if there are too many */
/* The calls that led to this return address, beginning with it; or it alone. */
Callers callers_from(const void *return_address, bool may_unwind);
/* With NULL for the code, it is taken to be the same as for the other bytes. */
void variable_note_touch(WatchedVariable *variable, Toucher toucher, size_t bytes, const void *code, bool may_unwind);
/* What one member of a team has placed alone, as in a master block that gcc does not show, counts as serial. */
PageOrigin placement_in(const WatchedVariable *variable, PageOrigin placement);
void variable_publish(WatchedVariable *variable, Thread *thread);

/* globals.c: watches those of the program and its libraries. Gives a symbol that rules protection out, or NULL. */
const char *watch_globals(size_t least_size, bool may_be_placed);

/* heap.c */
void heap_start(void);

/* nodes.c */
extern uint16_t first_thread_node; /* in the latest serial code */
const Member *outermost_member(const Member *member);
Toucher present_toucher(void);
uint16_t present_node(void);
/* The kernel's answer, or under a model the node that first touched it. NO_NODE if neither is known. */
uint16_t home_of(const void *page, PageOrigin placement, uint16_t first_node);
bool is_resident(const void *page);
/* Counts transfers of cache lines in values, which AccessValue indexes. Gives whether they are remote. */
bool count_transfers(int64_t *values, int64_t count, uint16_t node, uint16_t home, PageOrigin placement,
                     bool is_common);

/* windows.c */
typedef struct {
    const Team *_Atomic team;
    _Atomic uint64_t ordinal; /* of the interval that this is about */
    uint64_t series;
    int64_t weight; /* the intervals that it stands for; 0 if it is not sampled */
} Window;

enum { WIDEST_STRIDE = 4 };

void note_spending(int64_t cost);
void spend(int64_t cost); /* the same for a cost outside any moment, which must be charged too */
bool can_afford_pages(size_t count, bool is_urgent);
size_t affordable_stride(size_t nr_pages, bool is_urgent); /* to take every so many of them; 0 if none is */
void window_enter(Thread *thread);
const Window *present_window(void); /* NULL unless this interval is sampled */

/* blocks.c */
typedef struct Block Block;

void block_watch(WatchedVariable *variable, const void *start, size_t size, bool may_be_placed);
bool block_skip(WatchedVariable *variable); /* counts its next block, if that is one of those that are not watched */
void block_free(const void *start);
bool blocks_come_and_go(void);
void blocks_forget(const void *start, size_t size);
WatchedVariable *variable_at(const void *address);
void blocks_open(void);
void blocks_after_fork(void);
/* Keeps the range accessible until each block that it adds to held is released. With no room, it forgets the block. */
void blocks_hold(const void *start, size_t size, Block **held, size_t *nr_held, size_t room);
void block_release(Block *block, const void *caller);

/* pages.c */
void pages_watch_serial_code(void);                   /* for the blocks that came before pages could be closed */
void pages_watch_new_blocks(void);                    /* before a team runs */
void pages_count(size_t *nr_open, size_t *nr_closed); /* that a window would close, and that will fault before long */
void pages_close(size_t stride);
/* False if the fault is the program's own. */
bool pages_take_fault(const void *address, bool is_write, const void *code, bool may_unwind);

/* faults.c */
extern int64_t fault_cost; /* of the way through the kernel, to the handler and back */
bool faults_start(void);

/* system_calls.c */
void system_calls_start(void);
int real_mprotect(void *start, size_t size, int protection);

/* first_touch.c, on the process's first thread */
bool first_touch_start(void);
void first_touch_collect(Thread *thread, bool was_serial);

/* exact.c */
bool exact_start(void); /* false unless the program is instrumented */
void exact_observe(Thread *thread, Moment moment);
void exact_note_filled(const void *start, size_t size, const void *caller);

#endif
