#include "collector/constructs/work_holders.h"

#include <math.h>
#include <string.h>

#include "collector/constructs/source_words.h"

enum { LEAST_SAMPLES = 5, LEAST_TIMED_WORK = 1000 * 1000, MOST_CLAIMS = 32 };

/* What speaks for one construct. Times are nanoseconds. */
typedef struct {
    Construct *construct; /* NULL for the code outside all others */
    double sampled, late; /* the latter: in the last thread to arrive, beyond the mean other one */
    double timed, uneven; /* by its own rows; the latter: in the busiest thread, beyond the mean other one */
} Claim;

/* The rows of one construct within a region: one for each thread. */
typedef VECTOR(size_t) RowIndices;

typedef struct {
    RowSamples *samples;
    Constructs *constructs;
    const RecordedRow *rows;
    Placement *placements;
    Map rows_by_path, rows_by_construct;
    Claim claims[MOST_CLAIMS];
    size_t nr_claims;
} Inquiry;

static Claim *claim_of(Inquiry *inquiry, Construct *construct)
{
    for (Claim *claim = inquiry->claims; claim < inquiry->claims + inquiry->nr_claims; claim++)
        if (claim->construct == construct)
            return claim;
    if (inquiry->nr_claims == MOST_CLAIMS)
        return inquiry->claims;
    inquiry->claims[inquiry->nr_claims] = (Claim){.construct = construct};
    return &inquiry->claims[inquiry->nr_claims++];
}

/* The loops with nowait that stand before a directive, or at the end of a region, with no barrier between. */
static void add_loops_before(Inquiry *inquiry, const Construct *ended)
{
    if (!ended->directive)
        return;
    const DirectiveList all = ended->source_file->directives;
    const Directive *at = ended->directive;
    const bool is_region = at->kinds & DIRECTIVE_PARALLEL;
    while (is_region && at <= &LAST(all) && governs(ended->directive, at->line))
        at++;
    const int first = start_of_function(ended->source_file->source, ended->directive->line);
    while (at-- > all.items && at->line >= first && !(at->kinds & DIRECTIVE_PARALLEL) && !has_own_barrier(at))
        if (at->kinds == DIRECTIVE_LOOP)
            claim_of(inquiry, construct_beside(inquiry->constructs, ended, at));
}

/* NULL for code that tells nothing, such as a library's that no claimant names, or that several do. */
static Claim *claim_of_sample(Inquiry *inquiry, const FiguresRecord *record, const Construct *region)
{
    const CodeLocation *code = code_of_sample(inquiry->samples, record);
    Construct *loop = code ? construct_around_sample(inquiry->constructs, code) : NULL;
    if (!code || loop)
        return code ? claim_of(inquiry, loop) : NULL;
    Claim *found = NULL;
    for (Claim *claim = inquiry->claims + 1; claim < inquiry->claims + inquiry->nr_claims; claim++) {
        if (claim->construct == region || !is_run_by(inquiry->samples, code, claim->construct))
            continue;
        if (found)
            return NULL;
        found = claim;
    }
    return found || !is_run_by(inquiry->samples, code, region) ? found : inquiry->claims;
}

static void add_samples(Inquiry *inquiry, uint64_t path, FiguresKind kind, const Construct *region)
{
    const FiguresList records = figures_of_row(inquiry->samples, path, kind);
    EACH (record, records) {
        const int64_t *values = (*record)->figures.values;
        Claim *claim = claim_of_sample(inquiry, *record, region);
        if (claim && kind == FIGURES_LATENESS)
            claim->late += (double)(values[0] - values[1]);
        else if (claim)
            claim->sampled += (double)values[0];
    }
}

static void add_timed_work(Inquiry *inquiry, Claim *claim, const RowKey *interval)
{
    const RowIndices *rows = map_get(&inquiry->rows_by_construct, interval->parent_path, key_of(claim->construct));
    double most_work = 0;
    for (size_t i = 0; rows && i < rows->count; i++) {
        const Row *row = inquiry->rows[rows->items[i]].row;
        const double work = row->key.kind == ROW_LOOP ? (double)row->times[0].of[METRIC_work] : 0;
        claim->timed += work;
        most_work = fmax(most_work, work);
    }
    claim->uneven = most_work - (claim->timed - most_work) / fmax(interval->team_size - 1, 1);
}

static double total_of(const Row *row, Metric metric)
{
    double total = 0;
    for (uint32_t i = 0; i < row->nr_times; i++)
        total += (double)row->times[i].of[metric];
    return total;
}

static double work_of(const Claim *claim)
{
    return claim->timed > 0 ? claim->timed : claim->sampled;
}

/* Who made the last thread late, if that can be told; else who has most of the work. NULL if it is in doubt. */
static const Claim *strongest_claim(const Inquiry *inquiry, const Row *interval, double period)
{
    const Claim *latest = inquiry->claims, *most_uneven = latest, *busiest = latest;
    double all_late = 0, all_work = 0, all_sampled = 0;
    for (const Claim *claim = inquiry->claims; claim < inquiry->claims + inquiry->nr_claims; claim++) {
        latest = claim->late > latest->late ? claim : latest;
        most_uneven = claim->uneven > most_uneven->uneven ? claim : most_uneven;
        busiest = work_of(claim) > work_of(busiest) ? claim : busiest;
        all_late += fmax(claim->late, 0);
        all_work += work_of(claim);
        all_sampled += claim->sampled;
    }
    const double lateness = total_of(interval, METRIC_region_wait) / fmax(interval->key.team_size - 1, 1);
    if (most_uneven->uneven > fmax(lateness / 2, LEAST_TIMED_WORK))
        return most_uneven;
    /* A difference within twice its standard error may be chance. */
    if (latest->late >= fmax(LEAST_SAMPLES * period, all_late / 2) && latest->late > 2 * sqrt(work_of(latest) * period))
        return latest;
    /* Samples may fall in functions that tell nothing, so their own loop's timed work is no measure for the rest. */
    const double others =
        busiest->timed > 0 ? fmax(all_work, busiest->timed + total_of(interval, METRIC_work)) : all_work;
    const bool has_enough =
        busiest->timed > 0 ? busiest->timed > LEAST_TIMED_WORK : all_sampled >= LEAST_SAMPLES * period;
    return has_enough && work_of(busiest) > 0.6 * others ? busiest : NULL;
}

/* libgomp does not tell where a single nowait ends, so its rows have all the work up to the barrier. */
static void absorb_single(Inquiry *inquiry, const RowIndices *rows, Placement *interval)
{
    EACH (index, *rows) {
        Placement *single = &inquiry->placements[*index];
        if (single->is_absorbed)
            continue;
        interval->absorbed_wait += total_of(inquiry->rows[*index].row, METRIC_induced_wait);
        single->counted = single->path;
        single->path = interval->path;
        single->is_absorbed = true;
    }
}

/* A region that is nothing but one loop needs no samples, which nested regions or called functions may have taken. */
static Construct *only_loop_of(Inquiry *inquiry, const Construct *region)
{
    const Directive *own = region->directive,
                    *loop = own && own < &LAST(region->source_file->directives) ? own + 1 : NULL;
    if (!loop || !(own->kinds & DIRECTIVE_PARALLEL) || loop->kinds != DIRECTIVE_LOOP || !loop->ends_block ||
        !governs(own, loop->line))
        return NULL;
    SourceWords words = {0};
    for (int line = own->last_line + 1; line < loop->line && !words.count; line++)
        read_words(inquiry->constructs->interner, region->source_file->source, line, &words);
    const bool has_other_code = words.count > 0;
    RELEASE(words);
    return has_other_code || !loop->has_nowait ? NULL : construct_beside(inquiry->constructs, region, loop);
}

static void inquire(Inquiry *inquiry, const Row *interval, Placement *placement)
{
    const RowIndices *last_rows = map_get(&inquiry->rows_by_path, interval->key.other, 0);
    const Placement *last = last_rows ? &inquiry->placements[last_rows->items[0]] : NULL;
    Construct *ended = placement->path->construct,
              *of_last = last ? (last->is_absorbed ? last->counted : last->path)->construct : NULL;
    const bool has_open_single = of_last && of_last->has_uncertain_end && strcmp(of_last->kind, "single") == 0;
    const Construct *region = placement->around->construct;
    inquiry->nr_claims = 0;
    claim_of(inquiry, NULL);
    claim_of(inquiry, ended);
    if (of_last)
        claim_of(inquiry, of_last);
    add_loops_before(inquiry, ended);
    add_samples(inquiry, interval->key.path, FIGURES_SAMPLES, region);
    if (has_open_single)
        add_samples(inquiry, interval->key.other, FIGURES_SAMPLES, region);
    add_samples(inquiry, interval->key.path, FIGURES_LATENESS, region);
    for (Claim *claim = inquiry->claims + 1; claim < inquiry->claims + inquiry->nr_claims; claim++)
        add_timed_work(inquiry, claim, &interval->key);

    const Claim *claim = strongest_claim(inquiry, interval, (double)inquiry->samples->process->sample_period);
    Construct *holder = claim ? claim->construct : NULL;
    if (!holder && only_loop_of(inquiry, ended))
        holder = (claim = claim_of(inquiry, only_loop_of(inquiry, ended)))->construct;
    if (!holder || strcmp(holder->kind, "for") != 0)
        return;
    if (holder != ended) {
        /* A loop that has a barrier and ran in this interval must have ended it, whatever the barrier's line says. */
        const bool was_misplaced =
            holder->directive && has_own_barrier(holder->directive) && !holder->directive->is_opaque;
        if (was_misplaced && (ended == of_last || interval->key.role == BARRIER_EXPLICIT || claim->timed > 0))
            return;
        placement->counted = was_misplaced || placement->path == placement->around ? NULL : placement->path;
        placement->path = place_within(inquiry->samples->placer, placement->around, holder).path;
        placement->region = interval->key.role == BARRIER_CLOSING ? placement->around : NULL;
    }
    if (has_open_single && claim_of(inquiry, of_last)->sampled < claim->sampled / 4)
        absorb_single(inquiry, last_rows, placement);
}

void move_to_work_holders(RowSamples *samples, Placement *placements)
{
    const RecordedProcess *process = samples->process;
    Inquiry inquiry = {samples, &samples->placer->constructs, process->rows.items, .placements = placements};
    Arena *arena = &inquiry.constructs->arena;
    for (size_t i = 0; i < process->rows.count; i++) {
        const RowKey *key = &inquiry.rows[i].row->key;
        if (key->kind != ROW_LOOP && key->kind != ROW_SINGLE && key->kind != ROW_SECTIONS)
            continue;
        RowIndices *lists[] = {map_obtain(&inquiry.rows_by_path, key->path, 0, arena, sizeof(RowIndices)),
                               map_obtain(&inquiry.rows_by_construct, key->parent_path,
                                          key_of(placements[i].path->construct), arena, sizeof(RowIndices))};
        for (size_t list = 0; list < COUNT_OF(lists); list++)
            PUSH_IN(arena, *lists[list], i);
    }
    for (size_t i = process->rows.count; i-- > 0;) {
        const Row *row = inquiry.rows[i].row;
        if (row->key.kind == ROW_INTERVAL && !row->nr_tasks && !placements[i].is_recursive &&
            !starts_with(placements[i].around->construct->kind, "parallel "))
            inquire(&inquiry, row, &placements[i]);
    }
    map_free(&inquiry.rows_by_path);
    map_free(&inquiry.rows_by_construct);
}
