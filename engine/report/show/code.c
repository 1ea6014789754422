/* The sampled code: as a flat profile, by loop, and as folded stacks. */
#include <string.h>

#include "base/number.h"
#include "engine/report/show/parts.h"
#include "engine/report/views/loops.h"

enum { BRIEF_FUNCTIONS = 10, BRIEF_LINES = 3, BRIEF_LOOPS = 5, FEW_SAMPLES = 400 };

static const double COARSE_PERIOD = 0.005;

typedef struct {
    const char *file;
    double line, seconds;
} Line;

typedef VECTOR(Line) CodeLineList;

static int by_place(const void *a, const void *b)
{
    const Line *first = a, *second = b;
    return first->file != second->file ? strcmp(first->file, second->file) : ORDER(first->line, second->line);
}

static int by_seconds(const void *a, const void *b)
{
    const Line *first = a, *second = b;
    return first->seconds != second->seconds ? ORDER(second->seconds, first->seconds) : by_place(a, b);
}

static CodeLineList lines_of(const Store *store, ValueList code, const Hotspot *function)
{
    CodeLineList lines = {0};
    EACH (item, code)
        if (get(store, *item, ATTR_function).string == function->function && is_defined(get(store, *item, ATTR_file)) &&
            get(store, *item, ATTR_module).string == get(store, function->code, ATTR_module).string)
            PUSH(lines, (Line){get(store, *item, ATTR_file).string, number_or(get(store, *item, ATTR_line), 0),
                               number_or(get(store, *item, ATTR_seconds), 0)});
    SORT(lines, by_place);
    size_t count = 0;
    EACH (line, lines) {
        if (count && by_place(line, &lines.items[count - 1]) == 0)
            lines.items[count - 1].seconds += line->seconds;
        else
            lines.items[count++] = *line;
    }
    lines.count = count;
    SORT(lines, by_seconds);
    return lines;
}

static Text *add_row(Grid *grid, double seconds, double total)
{
    add_time_cell(grid, seconds);
    text_add_percent(grid_cell(grid, true), seconds / total);
    return grid_cell(grid, false);
}

static void add_function(Grid *grid, const Store *store, ValueList code, const Hotspot *function, double total,
                         bool is_brief)
{
    Text *name = add_row(grid, function->seconds, total);
    CodeLineList lines = lines_of(store, code, function);
    const char *module = string_or(get(store, function->code, ATTR_module), NULL);
    text_add_printable(name, function->function);
    if (!lines.count && module && function->function[0] != '[') {
        text_add(name, " in ");
        text_add_printable(name, module);
    }
    for (size_t i = 0; i < lines.count && (!is_brief || (i < BRIEF_LINES && lines.items[i].seconds > 0.01 * total));
         i++) {
        Text *place = add_row(grid, lines.items[i].seconds, total);
        text_add(place, "  ");
        text_add_printable(place, lines.items[i].file);
        text_format(place, ":%.0f", lines.items[i].line);
    }
    RELEASE(lines);
}

void write_code(Text *out, const Store *store, Value experiment, Presentation presentation)
{
    ValueList code = members_of_all(store, experiment, ATTR_samples);
    Arena arena = {0};
    const HotspotList functions = functions_among(&arena, store, code);
    double total = 0;
    EACH (function, functions)
        total += function->seconds;
    Grid grid = {.nr_columns = 3};
    text_add(grid_cell(&grid, true), "time");
    text_add(grid_cell(&grid, true), "share");
    text_add(grid_cell(&grid, false), "function and line");
    for (size_t i = 0; i < functions.count && (i < BRIEF_FUNCTIONS || !presentation.is_brief); i++)
        add_function(&grid, store, code, &functions.items[i], total, presentation.is_brief);
    write_section(out, "Code (sampled CPU time, without the runtime and the kernel)", &grid, presentation);
    const double period = number_or(get(store, experiment, ATTR_sample_period), 0);
    if (functions.count && period >= COARSE_PERIOD && total < FEW_SAMPLES * period)
        text_format(out,
                    "A sample stands for up to %.0f ms, and a call stack for twice that, so these shares are rough.\n",
                    1000 * period);
    RELEASE(code);
    arena_free(&arena);
}

void write_loops(Text *out, const Store *store, Value experiment, Presentation presentation)
{
    Grid grid = {.nr_columns = 4 + COUNT_OF(INSTRUCTION_MIX)};
    text_add(grid_cell(&grid, true), "time");
    for (size_t i = 0; i < COUNT_OF(INSTRUCTION_MIX); i++)
        text_add(grid_cell(&grid, true), INSTRUCTION_MIX[i].name);
    text_add(grid_cell(&grid, true), "vector bits");
    text_add(grid_cell(&grid, true), "footprint");
    text_add(grid_cell(&grid, false), "loop");
    ValueList loops = hot_loops_by_time(store, experiment);
    for (size_t i = 0; i < loops.count && (i < BRIEF_LOOPS || !presentation.is_brief); i++) {
        const Value loop = loops.items[i];
        add_value_cell(&grid, store, get(store, loop, ATTR_seconds), FORMAT_TIME);
        for (size_t j = 0; j < COUNT_OF(INSTRUCTION_MIX); j++) {
            const Value share = get(store, loop, INSTRUCTION_MIX[j].share);
            add_value_cell(&grid, store, number_or(share, 0) > 0 ? share : UNDEFINED, FORMAT_PERCENT);
        }
        add_value_cell(&grid, store, get(store, loop, ATTR_vector_bits), FORMAT_COUNT);
        add_value_cell(&grid, store, get(store, loop, ATTR_footprint), FORMAT_BYTES);
        add_loop_name(grid_cell(&grid, false), store, loop);
    }
    write_section(out, "Hot loops (shares of the samples, by the instruction that held them up)", &grid, presentation);
    RELEASE(loops);
}

void add_folded_frame(Text *stack, const char *name)
{
    const size_t start = stack->length;
    text_add_printable(stack, name);
    for (size_t i = start; i < stack->length; i++)
        stack->bytes[i] = (char)(stack->bytes[i] == ';' ? ',' : stack->bytes[i]);
}

static void add_path(Text *stack, const Store *store, Value path)
{
    if (!is_defined(path))
        return;
    add_path(stack, store, get(store, path, ATTR_parent));
    add_folded_frame(stack, get(store, get(store, path, ATTR_region), ATTR_name).string);
    text_add_char(stack, ';');
}

typedef struct {
    const char *frames;
    double seconds;
} Stack;

typedef VECTOR(Stack) StackList;

static void add_stacks(StackList *stacks, const Store *store, Value region, Value path, Value samples)
{
    for (size_t i = 0; i < set_count(samples); i++) {
        const Value code = set_item(samples, i);
        Text stack = {0};
        add_path(&stack, store, path);
        if (!is_defined(path)) {
            add_folded_frame(&stack, get(store, region, ATTR_name).string);
            text_add_char(&stack, ';');
        }
        if (is_defined(get(store, code, ATTR_inlined_into))) {
            text_add_printable(&stack, get(store, code, ATTR_inlined_into).string);
            text_add_char(&stack, ';');
        }
        add_folded_frame(&stack, string_or(get(store, code, ATTR_function), "[other]"));
        PUSH(*stacks,
             (Stack){intern(store->spec->interner, text_string(&stack)), number_or(get(store, code, ATTR_seconds), 0)});
        text_free(&stack);
    }
}

static int by_frames(const void *a, const void *b)
{
    return strcmp(((const Stack *)a)->frames, ((const Stack *)b)->frames);
}

/* Without call stacks, the regions stand in for the callers. */
bool write_folded_stacks(Text *out, const Store *store, Value experiment)
{
    if (write_folded_calls(out, store, experiment))
        return true;
    const Value profile = get(store, experiment, ATTR_profile);
    StackList stacks = {0};
    for (size_t i = 0; i < set_count(profile); i++) {
        const Value summary = set_item(profile, i), paths = get(store, summary, ATTR_path_sums),
                    region = get(store, summary, ATTR_region);
        for (size_t j = 0; set_count(paths) > 1 && j < set_count(paths); j++)
            add_stacks(&stacks, store, region, get(store, set_item(paths, j), ATTR_path),
                       get(store, set_item(paths, j), ATTR_samples));
        if (set_count(paths) <= 1)
            add_stacks(&stacks, store, region, set_count(paths) ? get(store, set_item(paths, 0), ATTR_path) : UNDEFINED,
                       get(store, get(store, summary, ATTR_sums), ATTR_samples));
    }
    SORT(stacks, by_frames);
    double seconds = 0;
    EACH (stack, stacks) {
        seconds += stack->seconds;
        if (stack == &LAST(stacks) || stack[1].frames != stack->frames) {
            text_format(out, "%s %.0f\n", stack->frames, 1000 * seconds);
            seconds = 0;
        }
    }
    const bool has_stacks = stacks.count > 0;
    RELEASE(stacks);
    return has_stacks;
}
