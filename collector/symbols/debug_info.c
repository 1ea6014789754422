#include "collector/symbols/debug_info.h"

#include <dwarf.h>
#include <string.h>

#include "base/text.h"
#include "collector/symbols/function_names.h"

static void add_hints(const Range *range, MachineCode code, const Instruction *call, CodeLocation *location)
{
    enum { MOST_JUMPS = 16, ROWS_ENTERED = 4 };
    const CompileUnit *unit = range->unit;
    /* A row that has room for another call before this one may be that call's. */
    location->has_own_line =
        call->next - row_before(unit, call->next - 1, range->start, NULL).address < 2 * (call->next - call->address);
    size_t first = first_row_from(unit, code_entered(code, call));
    /* gcc begins a block that has no line with a row that repeats the one before. */
    first +=
        first > 0 && first < unit->nr_lines && line_row(unit, first).place.line == line_row(unit, first - 1).place.line;
    for (size_t i = first; i < first + ROWS_ENTERED && i < unit->nr_lines && line_row(unit, i).address < range->end;
         i++)
        add_places(range, line_row(unit, i).address, &location->entered);
    const Instruction *jumps[MOST_JUMPS];
    const size_t count = jumps_to_call(code, call, jumps, MOST_JUMPS);
    for (size_t i = 0; i < count; i++)
        add_places(range, jumps[i]->address, &location->origins);
}

/* Walks back from the call to the last code that has a line in its procedure, other than the procedure's first. */
static void add_approach(const Range *range, MachineCode code, const Instruction *call, Approach *approach)
{
    enum { MOST_STEPS = 400 };
    const SourcePlace procedure = approach->procedure = definition_at(range, call->address);
    const Instruction *at = call;
    for (int step = 0; at && step < MOST_STEPS && !approach->last_line; step++, at = predecessor(code, at)) {
        if (row_before(range->unit, at->address, range->start, NULL).address == at->address || is_direct_jump(at)) {
            PlaceList places = {0};
            add_places(range, at->address, &places);
            EACH (place, places)
                if (place->file == procedure.file && place->line > procedure.line &&
                    (!procedure.function || place->function == procedure.function) && !approach->last_line)
                    approach->last_line = place->line;
        }
        approach->nr_like_calls += at != call && at->flow == FLOW_CALL && at->target && at->target == call->target;
    }
}

/* gcc records its options. clang does not, but describes all call sites only when it optimises. */
static Optimisation optimisation_of(CompileUnit *unit, const char *producer)
{
    if (producer && starts_with(producer, "GNU") && strstr(producer, " -")) {
        const char *level = "0";
        for (const char *option = producer; (option = strstr(option, " -O")); option = level)
            level = option + strlen(" -O");
        return *level == '0' ? OPTIMISATION_OFF : OPTIMISATION_ON;
    }
    if (!producer || !strstr(producer, "clang") || !unit->functions.count)
        return OPTIMISATION_UNKNOWN;
    bool has_frames = false;
    EACH (function, unit->functions) {
        if (dwarf_hasattr(&function->die, DW_AT_call_all_calls) ||
            dwarf_hasattr(&function->die, DW_AT_GNU_all_call_sites))
            return OPTIMISATION_ON;
        has_frames |= dwarf_hasattr(&function->die, DW_AT_frame_base);
    }
    Dwarf_Half version = 0;
    dwarf_cu_info(unit->die.cu, &version, NULL, NULL, NULL, NULL, NULL, NULL);
    return has_frames && version >= 4 ? OPTIMISATION_OFF : OPTIMISATION_UNKNOWN;
}

void debug_info_locate(DebugInfo *info, uint64_t address, AddressKind kind, const char *symbol, CodeLocation *location)
{
    const bool is_entry = kind == ADDRESS_OF_ENTRY;
    address -= info->bias;
    CompileUnit *unit = unit_at(info, address);
    if (!unit)
        return;
    location->unit = unit;
    Range range = range_at(unit, address);
    range.is_outlined = is_entry || (symbol && is_outlined_symbol(symbol));
    range.name = location->function;
    if (is_entry)
        add_place_of_entry(&range, address, &location->places);
    else
        add_places(&range, address, &location->places);
    if (kind == ADDRESS_OF_SAMPLE)
        return;
    const char *producer = string_attribute(&unit->die, DW_AT_producer);
    location->is_gnu = producer && starts_with(producer, "GNU");
    location->is_flang = unit->is_fortran && !location->is_gnu;
    if (!unit->knows_optimisation)
        unit->optimisation = optimisation_of(unit, producer);
    unit->knows_optimisation = true;
    location->optimisation = unit->optimisation;
    const MachineCode code = location->is_gnu && !is_entry && range.function ? code_of(&range) : (MachineCode){0};
    const Instruction *call = instruction_before(code, address + 1);
    if (call)
        add_hints(&range, code, call, location);
    if (call && unit->is_fortran)
        add_approach(&range, code, call, &location->approach);
}
