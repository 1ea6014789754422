/* The variables are private until a region uses one, since the process may not have attached to the tables yet. */
#include <execinfo.h>
#include <string.h>

#include "collector/probe/core/sites.h"
#include "collector/probe/observers/memory/memory.h"

enum { INDEX_SIZE = 2 * MOST_VARIABLES, MOST_OWN_FRAMES = 10 };

static WatchedVariable *variables;
static _Atomic uint16_t *numbers; /* by hash */
static uint16_t nr_variables;
static SpinLock adding;

bool variables_start(void)
{
    variables = allocate_private(MOST_VARIABLES * sizeof *variables);
    numbers = allocate_private(INDEX_SIZE * sizeof *numbers);
    if (!variables || !numbers)
        return false;
    variables[VARIABLE_STACK] = (WatchedVariable){VARIABLE_STACK, .number = VARIABLE_STACK};
    nr_variables = VARIABLE_STACK + 1;
    void *frame = NULL;
    backtrace(&frame, 1); /* the first call loads the unwinder, which a signal handler must not */
    return true;
}

WatchedVariable *variable_numbered(uint16_t number)
{
    return &variables[number];
}

static _Atomic uint16_t *find_number(const Callers *origin)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < MOST_CALLERS; i++)
        hash = mix(hash, (uintptr_t)origin->returns[i]);
    for (;; hash++) {
        const uint16_t number = numbers[hash % INDEX_SIZE];
        if (!number || memcmp(&variables[number].origin, origin, sizeof *origin) == 0)
            return &numbers[hash % INDEX_SIZE];
    }
}

WatchedVariable *variable_for(VariableKind kind, const Callers *origin, size_t size)
{
    spin_lock(&adding);
    _Atomic uint16_t *number = find_number(origin);
    if (!*number && nr_variables < MOST_VARIABLES) {
        variables[nr_variables] = (WatchedVariable){kind, nr_variables, .origin = *origin};
        *number = nr_variables++;
    }
    WatchedVariable *variable = *number ? &variables[*number] : NULL;
    if (variable && size > variable->size) {
        variable->size = size;
        variable->has_news = true;
    }
    spin_unlock(&adding);
    return variable;
}

Callers callers_from(const void *return_address, bool may_unwind)
{
    void *frames[MOST_OWN_FRAMES + MOST_CALLERS];
    const int count = may_unwind ? backtrace(frames, MOST_OWN_FRAMES + MOST_CALLERS) : 0;
    Callers callers = {{return_address}};
    /* An instruction that faulted is given as one byte further, like a call. */
    int first = 0;
    while (first < count && (uintptr_t)return_address - (uintptr_t)frames[first] > 1)
        first++;
    for (int i = 1; i < MOST_CALLERS && first + i < count; i++)
        callers.returns[i] = frames[first + i];
    return callers;
}

/* A majority vote in one pass: code that touches more than half of the bytes is the one left at the end. */
void variable_note_touch(WatchedVariable *variable, Toucher toucher, size_t bytes, const void *code, bool may_unwind)
{
    __typeof__(&variable->first_touches[0]) touches = &variable->first_touches[toucher];
    __atomic_fetch_add(&touches->bytes, bytes, __ATOMIC_RELAXED);
    variable->has_news = true;
    if (toucher == TOUCHED_BY_TEAM) {
        variable->has_several_touchers |= variable->team_toucher && variable->team_toucher != this_thread;
        variable->team_toucher = this_thread;
    }
    if (!code || atomic_flag_test_and_set(&variable->lock))
        return;
    touches->lead += touches->callers.returns[0] == code ? (int64_t)bytes : -(int64_t)bytes;
    if (touches->lead < 0) {
        touches->callers = callers_from(code, may_unwind);
        touches->lead = (int64_t)bytes;
    }
    atomic_flag_clear(&variable->lock);
}

PageOrigin placement_in(const WatchedVariable *variable, PageOrigin placement)
{
    return placement == PLACED_BY_TEAM && !variable->has_several_touchers ? PLACED_SERIALLY : placement;
}

static void publish_callers(Thread *thread, const Callers *callers, Site *sites)
{
    for (size_t i = 0; i < MOST_CALLERS; i++)
        sites[i] = callers->returns[i] ? site_of_entry(thread, callers->returns[i]) & ~SITE_IS_ENTRY : 0;
}

void variable_publish(WatchedVariable *variable, Thread *thread)
{
    if ((variable->record && !variable->has_news) || atomic_flag_test_and_set(&variable->lock))
        return;
    variable->has_news = false;
    VariableRecord *record = variable->record;
    if (!record && (record = variable->record = process_allocate(thread->process, sizeof *record))) {
        record->number = variable->number;
        record->kind = variable->kind;
        publish_callers(thread, &variable->origin, record->origin);
        process_link(thread->process, &thread->process->first_variable, &record->next, record);
    }
    for (Toucher toucher = 0; record && toucher < NR_TOUCHERS; toucher++) {
        record->size = variable->size;
        record->first_touches[toucher].bytes = variable->first_touches[toucher].bytes;
        publish_callers(thread, &variable->first_touches[toucher].callers, record->first_touches[toucher].callers);
    }
    atomic_flag_clear(&variable->lock);
}
