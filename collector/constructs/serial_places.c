#include "collector/constructs/serial_places.h"

#include <math.h>

enum { LEAST_TIME = 2 * SAMPLE_PERIOD };

typedef struct {
    SourcePlace place;
    double time;
} PlaceTime;

/* Inlined code goes by the line that calls it, since a finding's hotspots name the innermost function already. */
static SourcePlace users_place(const CodeLocation *code)
{
    for (size_t i = code ? code->places.count : 0; i-- > 0;)
        if (!is_system_header(code->places.items[i].file))
            return code->places.items[i];
    return (SourcePlace){0};
}

typedef struct {
    Arena *arena;
    Map functions, lines;
    VECTOR(PlaceTime *) all;
} PlaceTimes;

static void add_place_time(PlaceTimes *times, SourcePlace place, int64_t time)
{
    if (!place.file)
        return;
    PlaceTime *line = map_obtain(&times->lines, key_of(place.file), (uint64_t)place.line, times->arena, sizeof *line);
    *line = (PlaceTime){place, line->time + (double)time};
    PUSH(times->all, line);
    *(double *)map_obtain(&times->functions, key_of(place.function), 0, times->arena, sizeof(double)) += (double)time;
}

/* Time in a library goes to the user's line that calls it, which only the stacks know. */
static void add_library_calls(PlaceTimes *times, RowSamples *samples, uint64_t path)
{
    const RecordedStacks *stacks = &samples->process->stacks;
    EACH (time, stacks->times) {
        const RecordedCall *innermost = &stacks->calls.items[time->call], *call = innermost;
        SourcePlace place = {0};
        for (; time->path == path && call->kind == CALL_CODE; call = &stacks->calls.items[call->parent])
            if ((place = users_place(code_of_call(samples, call))).file)
                break;
        if (call != innermost || time->use == STACK_IO)
            add_place_time(times, place, time->time);
    }
}

/* The busiest line of the busiest function. */
static SourcePlace busiest_place(RowSamples *samples, FiguresList records, uint64_t path)
{
    PlaceTimes times = {.arena = &samples->placer->constructs.arena};
    EACH (record, records)
        add_place_time(&times, users_place(code_of_sample(samples, *record)), (*record)->figures.values[0]);
    add_library_calls(&times, samples, path);
    PlaceTime best = {0};
    double in_function = 0;
    EACH (line, times.all) {
        const double time = *(const double *)map_get(&times.functions, key_of((*line)->place.function), 0);
        if (time > in_function || (time == in_function && (*line)->time > best.time)) {
            best = **line;
            in_function = time;
        }
    }
    RELEASE(times.all);
    map_free(&times.functions);
    map_free(&times.lines);
    return best.place;
}

/* With gcc the probe sees only a static loop's end, and times all before it, so other code of the user's is taken off.
 */
static double time_in_loop(RowSamples *samples, FiguresList records, const Construct *loop, double timed, double work)
{
    double inside = 0, outside = 0;
    EACH (record, records) {
        const CodeLocation *code = code_of_sample(samples, *record);
        if (code && is_run_by(samples, code, loop))
            inside += (double)(*record)->figures.values[0];
        else if (users_place(code).file)
            outside += (double)(*record)->figures.values[0];
    }
    const double by_samples = inside + outside >= LEAST_TIME ? timed * inside / (inside + outside) : timed;
    return fmin(work, fmax(inside, loop->code->is_gnu ? by_samples : timed));
}

static void settle(Constructs *constructs, Construct *serial, SourcePlace place)
{
    serial->place = place;
    serial->source_file = source_file_at(constructs, place.file);
    serial->is_placed_by_evidence = true;
}

void place_by_samples(RowSamples *samples, uint64_t path, Construct *serial)
{
    const SourcePlace place = serial->is_placed_by_evidence
                                  ? (SourcePlace){0}
                                  : busiest_place(samples, figures_of_row(samples, path, FIGURES_SAMPLES), path);
    if (place.file)
        settle(&samples->placer->constructs, serial, place);
}

static void place_serial_row(RowSamples *samples, const Row *row, Construct *serial)
{
    Constructs *constructs = &samples->placer->constructs;
    const FiguresList records = figures_of_row(samples, row->key.path, FIGURES_SAMPLES),
                      orphans = figures_of_row(samples, row->key.path, FIGURES_ORPHANED);
    const double work = (double)row->times[0].of[METRIC_work];
    const Construct *loop = NULL;
    if (orphans.count) {
        const Site site = orphans.items[0]->figures.subject.words[0];
        const CodeLocation *code = last_call_at(samples->placer, samples->process, site);
        loop = orphans.items[0]->figures.subject.words[1]
                   ? construct_of_barrier(constructs, BARRIER_UNKNOWN, code, NULL)
                   : construct_at(constructs, ROW_LOOP, code, NULL, SCHEDULE_UNKNOWN);
    }
    for (size_t i = 0; !(loop && loop->directive) && i < records.count; i++) {
        const CodeLocation *code = code_of_sample(samples, records.items[i]);
        loop = code ? construct_around_sample(constructs, code) : NULL;
    }
    const double timed = orphans.count ? (double)orphans.items[0]->figures.values[0] : 0;
    const double orphaned = loop && loop->directive && loop->directive->kinds == DIRECTIVE_LOOP
                                ? time_in_loop(samples, records, loop, timed, work)
                                : 0;
    if (loop && orphaned > work / 2 && (!serial->orphaned_time || serial->place.line == loop->place.line)) {
        settle(constructs, serial, loop->place);
        serial->orphaned_time += orphaned;
    } else {
        place_by_samples(samples, row->key.path, serial);
    }
}

void place_serial_rows(RowSamples *samples, const Placement *placements)
{
    for (size_t i = 0; i < samples->process->rows.count; i++) {
        const Row *row = samples->process->rows.items[i].row;
        if (row->key.kind == ROW_SERIAL && row->times[0].of[METRIC_work] >= LEAST_TIME)
            place_serial_row(samples, row, placements[i].path->construct);
    }
}
