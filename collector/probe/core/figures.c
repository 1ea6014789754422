/*
 * Figures beside a row's times. Only the master knows an interval's row, and only at its end, so a strand gathers its
 * figures in its report, and the master moves them into records of its own.
 */
#include "collector/probe/core/figures.h"

#include <string.h>

#include "collector/probe/core/index.h"

enum { MOST_PENDING = 16 * 1024, NR_CHAINS = 1024 };

struct PendingTable {
    uint32_t chains[NR_CHAINS]; /* these and next count entries from 1 */
    struct {
        uint32_t next;
        Figures figures;
    } entries[MOST_PENDING];
};

static uint64_t hash_of(const Subject *subject)
{
    return mix(mix(mix(mix(subject->kind, 1), subject->words[0]), subject->words[1]), subject->words[2]);
}

Figures *figures_for_path(Thread *thread, uint64_t path, uint32_t index, Subject subject)
{
    const uint64_t hash = mix(mix(hash_of(&subject), path), index);
    FiguresRecord *record = index_find(thread, hash);
    /* Code and files come in any number, and must leave room for the rows. */
    if (!record && subject.kind >= FIGURES_SAMPLES && subject.words[0] &&
        thread->process->used > thread->process->capacity / 4)
        return figures_for_path(thread, path, index, (Subject){.kind = subject.kind});
    if (!record && (record = index_add(thread, hash, sizeof *record))) {
        *record = (FiguresRecord){path, index, .figures.subject = subject};
        process_link(thread->process, &thread->process->first_figures, &record->next, record);
    }
    return record ? &record->figures : NULL;
}

static Figures *pending_for(PendingFigures *pending, const Subject *subject)
{
    struct PendingTable *table = pending->table ? pending->table : (pending->table = allocate_private(sizeof *table));
    if (!table)
        return NULL;
    uint32_t *chain = &table->chains[hash_of(subject) % NR_CHAINS];
    for (uint32_t number = *chain; number; number = table->entries[number - 1].next)
        if (memcmp(&table->entries[number - 1].figures.subject, subject, sizeof *subject) == 0)
            return &table->entries[number - 1].figures;
    const uint32_t count = pending->count;
    if (count == MOST_PENDING)
        return NULL;
    table->entries[count].next = *chain;
    table->entries[count].figures = (Figures){.subject = *subject};
    *chain = pending->count = count + 1;
    return &table->entries[count].figures;
}

Figures *figures_for(Thread *thread, Subject subject)
{
    const Strand *strand = thread->strand;
    if (strand && thread->top->kind == FRAME_BASE)
        return pending_for(&strand->report->pending, &subject);
    if (strand)
        return thread->top->row ? figures_for_path(thread, thread->top->row->key.path, strand->index, subject) : NULL;
    const Scope *scope = active_scope(thread);
    return scope ? figures_for_path(thread, scope->row->key.path, 0, subject)
                 : pending_for(&thread->serial.pending, &subject);
}

Figures *figures_for_interval(Thread *thread, Subject subject)
{
    return thread->strand && !is_in_barrier(thread) ? pending_for(&thread->strand->report->pending, &subject) : NULL;
}

static void flush(Thread *thread, const Figures *part, const Row *row, uint32_t index, ArrivalOrder arrival)
{
    const bool is_lateness = part->subject.kind == FIGURES_LATENESS;
    const bool was_last = arrival == ARRIVED_LAST;
    if (is_lateness && arrival == ARRIVED_TOGETHER)
        return;
    Figures *sum = figures_for_path(thread, row->key.path, is_lateness ? 0 : index, part->subject);
    if (!sum)
        return;
    if (is_lateness) {
        sum->values[!was_last] += part->values[0] / (was_last ? 1 : most(row->key.team_size - 1, 1));
        return;
    }
    if (!sum->example[0])
        memcpy(sum->example, part->example, sizeof sum->example);
    for (size_t value = 0; value < MOST_VALUES; value++)
        sum->values[value] += part->values[value];
}

void figures_flush(Thread *thread, PendingFigures *pending, const Row *row, uint32_t index, ArrivalOrder arrival)
{

    for (uint32_t i = 0; i < pending->count; i++) {
        const Figures *part = &pending->table->entries[i].figures;
        pending->table->chains[hash_of(&part->subject) % NR_CHAINS] = 0;
        if (row)
            flush(thread, part, row, index, arrival);
    }
    pending->count = 0;
}
