/* The call stacks: as trees from main down and from the hot functions up, and folded. */
#include "base/number.h"
#include "engine/report/show/parts.h"
#include "engine/report/views/call_trees.h"

enum { DEEPEST_INDENT = 30 };

typedef struct {
    Grid grid;
    double whole, least; /* of the work */
    double least_with_waiting;
} CallRows;

static CallRows start_rows(const char *const *headings, size_t count, double whole, double least)
{
    CallRows rows = {{.nr_columns = count}, .whole = whole, .least = least};
    for (size_t i = 0; i < count; i++)
        text_add(grid_cell(&rows.grid, i + 1 < count), headings[i]);
    return rows;
}

static void add_share(CallRows *rows, double seconds)
{
    add_time_cell(&rows->grid, seconds);
    text_add_percent(grid_cell(&rows->grid, true), rows->whole > 0 ? seconds / rows->whole : 0);
}

static void add_name(CallRows *rows, const NamedCall *call, size_t depth)
{
    Text *name = grid_cell(&rows->grid, false);
    text_repeat(name, " ", depth < DEEPEST_INDENT ? 2 * depth : DEEPEST_INDENT + depth);
    text_add_printable(name, call->name);
}

static void add_callees(CallRows *rows, const NamedCall *caller, size_t depth)
{
    EACH (entry, caller->children) {
        const NamedCall *call = *entry;
        if (call->inclusive + call->waiting < rows->least_with_waiting &&
            (call->inclusive < rows->least || call->inclusive <= 0))
            continue;
        add_share(rows, call->inclusive);
        add_time_cell(&rows->grid, call->exclusive);
        add_time_cell(&rows->grid, call->waiting);
        add_name(rows, call, depth);
        add_callees(rows, call, depth + 1);
    }
}

static void add_callers_of(CallRows *rows, const NamedCall *callee, size_t depth)
{
    EACH (entry, callee->children) {
        const NamedCall *call = *entry;
        if (call->exclusive < rows->least || call->exclusive <= 0)
            break;
        add_share(rows, call->exclusive);
        add_name(rows, call, depth);
        add_callers_of(rows, call, depth + 1);
    }
}

void write_top_down(Text *out, const Store *store, Value experiment, double least_share, Presentation presentation)
{
    static const char *const headings[] = {"work", "share", "own work", "waiting", "call"};
    Arena arena = {0};
    const NamedCall *root = top_down_tree(&arena, store, experiment);
    CallRows rows = start_rows(headings, COUNT_OF(headings), root->inclusive, least_share * root->inclusive);
    rows.least_with_waiting = least_share * (root->inclusive + root->waiting);
    add_callees(&rows, root, 0);
    write_section(out, "Calls, top-down (times add over threads; waiting has MPI and I/O)", &rows.grid, presentation);
    arena_free(&arena);
}

void write_bottom_up(Text *out, const Store *store, Value experiment, double least_share, Presentation presentation)
{
    static const char *const headings[] = {"own work", "share", "function, and below it its callers"};
    Arena arena = {0};
    const NamedCall *root = bottom_up_tree(&arena, store, experiment);
    CallRows rows = start_rows(headings, COUNT_OF(headings), root->exclusive, least_share * root->exclusive);
    add_callers_of(&rows, root, 0);
    write_section(out, "Calls, bottom-up", &rows.grid, presentation);
    arena_free(&arena);
}

static void fold(Text *out, Text *stack, const NamedCall *caller)
{
    const size_t length = stack->length;
    EACH (call, caller->children) {
        text_add(stack, length ? ";" : "");
        add_folded_frame(stack, (*call)->name);
        if ((*call)->exclusive >= 0.0005)
            text_format(out, "%s %.0f\n", text_string(stack), 1000 * (*call)->exclusive);
        fold(out, stack, *call);
        text_truncate(stack, length);
    }
}

bool write_folded_calls(Text *out, const Store *store, Value experiment)
{
    Arena arena = {0};
    Text stack = {0};
    const size_t length = out->length;
    fold(out, &stack, top_down_tree(&arena, store, experiment));
    text_free(&stack);
    arena_free(&arena);
    return out->length > length;
}
