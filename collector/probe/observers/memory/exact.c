/*
 * Counts every access of an instrumented program. Each thread has a simulated cache, and a line is transferred when it
 * is not in there or another thread has written it since. Sharing is false when, within one interval, the bytes that a
 * thread uses are not those that the others write.
 */
#include <dlfcn.h>
#include <errno.h>
#include <sched.h>
#include <string.h>

#include "collector/hooks/access_hook.h"
#include "collector/probe/core/figures.h"
#include "collector/probe/core/observers.h"
#include "collector/probe/core/sites.h"
#include "collector/probe/observers/memory/shadow.h"

enum { CACHED_LINES = 16 * 1024, MOST_SHARED_LINES = 1 << 22, CHANGED_HANDS = 0x80, SEVERAL = UINT8_MAX };

typedef struct {
    uintptr_t number;
    uint32_t version;
} CachedLine;

typedef struct {
    uint8_t id;
    uint16_t node;
    uint32_t epoch, nr_writes;
    size_t nr_used;
    uint16_t used[MOST_VARIABLES];
    CachedLine cache[CACHED_LINES];
    int64_t counts[MOST_VARIABLES][NR_ACCESS_VALUES]; /* since the last moment */
} Tracer;

/* The part of an access that lies in one cache line. */
typedef struct {
    uintptr_t address;
    size_t size;
    bool is_write;
    const void *code;
} Access;

static StateKey tracer_key = {.size = sizeof(Tracer)};
static uint8_t (*owners)[CACHE_LINE_SIZE];
static _Atomic uint32_t nr_owner_tables;

static uint64_t bits_of(Access access)
{
    return (access.size == CACHE_LINE_SIZE ? UINT64_MAX : (UINT64_C(1) << access.size) - 1)
           << access.address % CACHE_LINE_SIZE;
}

static void place(PageShadow *page, uintptr_t address, const void *code)
{
    const int saved = errno;
    const Toucher toucher = present_toucher();
    page->placement = (uint8_t)toucher;
    page->first_node = page->home = present_node();
    page->is_placed = true;
    variable_note_touch(variable_numbered(variable_in(page, address)), toucher, SHADOW_PAGE_SIZE, code,
                        !is_in_memory_probe);
    errno = saved;
}

/* A page that is there before any access was seen is part of a huge page, or a library's serial code has filled it. */
static void look_for_unseen_touch(PageShadow *page, uintptr_t address)
{
    enum { HUGE_PAGE = 512 };
    const int saved = errno;
    page->was_absent = !is_resident((const void *)address); // NOLINT(performance-no-int-to-ptr): the program's pointer
    errno = saved;
    if (page->was_absent)
        return;
    const PageShadow *first = page - address / SHADOW_PAGE_SIZE % HUGE_PAGE, *twin = first;
    while (twin < first + HUGE_PAGE && !(twin->was_absent && twin != page))
        twin++;
    /* Then the next write decides, as the model knows no huge pages. */
    page->was_absent = twin < first + HUGE_PAGE && twin->variable == page->variable;
    if (page->was_absent)
        return;
    page->placement = PLACED_SERIALLY;
    page->first_node = page->home = first_thread_node;
    page->is_placed = true;
    variable_note_touch(variable_numbered(variable_in(page, address)), TOUCHED_SERIALLY, SHADOW_PAGE_SIZE, NULL, false);
}

static void fetch(const Tracer *tracer, PageShadow *page, uintptr_t address, int64_t *counts)
{
    const uint32_t own = UINT32_C(1) << tracer->node % 32;
    if (page->epoch != tracer->epoch) {
        const int saved = errno;
        page->epoch = tracer->epoch;
        page->nodes = 0;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the program's own pointer
        page->home = home_of((const void *)address, page->is_placed ? page->placement : NOT_PLACED, page->first_node);
        errno = saved;
    }
    page->nodes |= own;
    const PageOrigin placement = page->is_placed && page->home == page->first_node ? page->placement : PLACED_UNSEEN;
    count_transfers(counts, 1, tracer->node, page->home,
                    placement_in(variable_numbered(variable_in(page, address)), placement), page->nodes != own);
}

static uint64_t written_by_others(const LineShadow *line, uint8_t self)
{
    if (!line->is_shared)
        return line->written;
    uint64_t bits = 0;
    for (uint64_t rest = line->written; rest; rest &= rest - 1)
        bits |= (owners[line->owners][__builtin_ctzll(rest)] & ~CHANGED_HANDS) != self ? rest & -rest : 0;
    return bits;
}

static void note_false_sharing(Thread *thread, const LineShadow *line, Access access, uint64_t others, bool is_transfer)
{
    const int saved = errno;
    const uintptr_t other = access.address / CACHE_LINE_SIZE * CACHE_LINE_SIZE + (uintptr_t)__builtin_ctzll(others);
    const uint16_t neighbour = shadow_variable_at(other);
    const Subject subject = {FIGURES_SHARING,
                             {(uint64_t)neighbour << 32 | shadow_variable_at(access.address),
                              site_of_call(thread, access.code), site_of_call(thread, line->code)}};
    Figures *figures = figures_for(thread, subject);
    if (figures && !figures->example[0]) {
        figures->example[0] = shadow_offset_of(access.address) + 1;
        figures->example[1] = shadow_offset_of(other);
        variable_publish(variable_numbered(neighbour), thread);
    }
    if (figures)
        figures->values[0] += is_transfer;
    errno = saved;
}

/* A line that was taken from this thread's cache is a transfer by sharing; one that it never had is not. */
static void judge_sharing(Thread *thread, const Tracer *tracer, const LineShadow *line, Access access, bool was_taken,
                          int64_t *counts)
{
    const uint64_t others = written_by_others(line, tracer->id);
    if (!others || others & bits_of(access)) {
        counts[ACCESS_TRUE_TRANSFERS] += was_taken && others;
        return;
    }
    counts[ACCESS_FALSE_TRANSFERS] += was_taken;
    if (++counts[ACCESS_FALSELY_SHARED] == 1 || was_taken)
        note_false_sharing(thread, line, access, others, was_taken);
}

static void share(LineShadow *line)
{
    if (!line->owners && nr_owner_tables < MOST_SHARED_LINES / 2)
        line->owners = ++nr_owner_tables;
    for (size_t i = 0; line->owners && i < CACHE_LINE_SIZE; i++)
        owners[line->owners][i] = line->written >> i & 1 ? line->writer : 0;
    line->is_shared = line->owners != 0;
}

static bool has_written_before(const LineShadow *line, Access access, uint8_t self)
{
    bool has_written = line->is_shared;
    for (size_t i = 0; has_written && i < access.size; i++) {
        const uint8_t owner = owners[line->owners][access.address % CACHE_LINE_SIZE + i];
        has_written = (owner & ~CHANGED_HANDS) == self || owner == SEVERAL;
    }
    return has_written;
}

/* The lock is given up on, since its holder may be the code that this thread's signal handler interrupted. */
static void change_writer(const Tracer *tracer, LineShadow *line, Access access)
{
    enum { SPINS = 200, TRIES = SPINS + 50 };
    int tries = 0;
    for (; tries < TRIES && atomic_flag_test_and_set(&line->lock); tries++)
        if (tries >= SPINS)
            sched_yield();
    if (tries == TRIES)
        return;
    if (line->epoch != tracer->epoch) {
        line->written = 0;
        line->is_shared = false;
        line->writer = tracer->id;
        line->epoch = tracer->epoch;
    } else if (line->writer != tracer->id && !line->is_shared) {
        share(line);
    }
    for (size_t i = 0; line->is_shared && i < access.size; i++) {
        uint8_t *owner = &owners[line->owners][access.address % CACHE_LINE_SIZE + i];
        /* A byte that one thread initialises for another is still that other's own. */
        if ((*owner & ~CHANGED_HANDS) != tracer->id)
            *owner = !*owner ? tracer->id : *owner & CHANGED_HANDS ? SEVERAL : tracer->id | CHANGED_HANDS;
    }
    line->writer = tracer->id;
    line->written |= bits_of(access);
    atomic_flag_clear(&line->lock);
}

static inline void follow_access(Thread *thread, Tracer *tracer, Chunk *chunk, Access access)
{
    PageShadow *page = page_in(chunk, access.address);
    LineShadow *line = &chunk->lines[access.address % CHUNK_SIZE / CACHE_LINE_SIZE];
    const uintptr_t number = access.address / CACHE_LINE_SIZE;
    CachedLine *cached = &tracer->cache[(number ^ number / CACHED_LINES * 40503) % CACHED_LINES];
    const uint16_t variable = variable_in(page, access.address);
    int64_t *counts = tracer->counts[variable];
    if (counts[ACCESS_ALL]++ == 0)
        tracer->used[tracer->nr_used++] = variable;
    const LineShadow seen = *line; /* once, since it may be going back and forth too */
    const uint32_t version = seen.version;
    const bool was_taken = cached->number == number && cached->version != version;
    const bool is_current = seen.epoch == tracer->epoch;
    /* A line that another thread has just written comes from that one's cache, wherever its page is. */
    if (was_taken && is_current)
        counts[ACCESS_TRANSFERS]++;
    else if (cached->number != number || was_taken)
        fetch(tracer, page, access.address, counts);
    /* Two threads that write at the same moment must not arrive at the same version. */
    *cached = (CachedLine){number, access.is_write ? ++tracer->nr_writes << 8 | tracer->id : version};
    counts[ACCESS_REMOTE] += page->home != tracer->node && page->home != NO_NODE;

    const bool is_own = is_current && seen.writer == tracer->id && !seen.is_shared;
    if (is_current && !is_own)
        judge_sharing(thread, tracer, &seen, access, was_taken, counts);
    if (!access.is_write)
        return;
    if (is_own)
        line->written |= bits_of(access);
    else if (!is_current || !has_written_before(&seen, access, tracer->id))
        change_writer(tracer, line, access);
    line->code = access.code;
    line->version = cached->version;
}

static void on_access(const void *start, size_t size, bool is_write, const void *code)
{
    HOLD(thread, this_thread);
    Tracer *tracer = thread && thread->strand ? thread_state_if_any(thread, &tracer_key) : NULL;
    for (uintptr_t address = (uintptr_t)start, end = address + size; address < end && (tracer || is_write);) {
        const size_t length =
            (size_t)least((int64_t)(end - address), (int64_t)(CACHE_LINE_SIZE - address % CACHE_LINE_SIZE));
        Chunk *chunk = shadow_chunk(address);
        if (!chunk)
            return;
        if (tracer && !page_in(chunk, address)->is_placed && !page_in(chunk, address)->was_absent)
            look_for_unseen_touch(page_in(chunk, address), address);
        if (is_write && !page_in(chunk, address)->is_placed)
            place(page_in(chunk, address), address, code);
        if (tracer)
            follow_access(thread, tracer, chunk, (Access){address, length, is_write, code});
        else
            chunk->lines[address % CHUNK_SIZE / CACHE_LINE_SIZE].version += 1 << 8;
        address += length;
    }
}

void exact_note_filled(const void *start, size_t size, const void *caller)
{
    for (const char *at = start; (size_t)(at - (const char *)start) < size;
         at += SHADOW_PAGE_SIZE - (uintptr_t)at % SHADOW_PAGE_SIZE) {
        Chunk *chunk = shadow_chunk((uintptr_t)at);
        PageShadow *page = chunk ? page_in(chunk, (uintptr_t)at) : NULL;
        if (!page || (!page->is_placed && !is_resident(at)))
            return;
        if (!page->is_placed)
            place(page, (uintptr_t)at, caller);
    }
}

static void hand_over_counts(Thread *thread, Tracer *tracer)
{
    for (size_t i = 0; i < tracer->nr_used; i++) {
        int64_t *counts = tracer->counts[tracer->used[i]];
        Figures *figures = figures_for(thread, (Subject){FIGURES_ACCESSES, {tracer->used[i]}});
        for (AccessValue value = 0; figures && value < NR_ACCESS_VALUES; value++)
            figures->values[value] += counts[value];
        memset(counts, 0, sizeof tracer->counts[0]);
        variable_publish(variable_numbered(tracer->used[i]), thread);
    }
    tracer->nr_used = 0;
}

void exact_observe(Thread *thread, Moment moment)
{
    static _Atomic uint32_t nr_tracers;
    (void)moment;
    if (!thread->strand)
        return;
    Tracer *tracer = thread_state(thread, &tracer_key);
    if (!tracer)
        return;
    if (!tracer->id)
        tracer->id = (uint8_t)(1 + nr_tracers++ % (CHANGED_HANDS - 2));
    hand_over_counts(thread, tracer);
    const Member *outermost = outermost_member(member_of(thread));
    tracer->epoch = (uint32_t)mix((uintptr_t)outermost->team, outermost->ordinal) | 1;
    tracer->node = present_node();
}

bool exact_start(void)
{
    AccessHook **hook = dlsym(RTLD_DEFAULT, ACCESS_HOOK_NAME);
    dlerror();
    owners = hook ? allocate_private(MOST_SHARED_LINES * sizeof *owners) : NULL;
    if (!owners || !shadow_start())
        return false;
    *hook = on_access;
    return true;
}
