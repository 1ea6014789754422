/*
 * libdw's own searches miss much of OpenMP's code: clang writes no address table, and gcc nests an outlined function
 * in one whose addresses do not include it. So units and functions are searched here.
 */
#include "collector/symbols/debug_info.h"

#include <dwarf.h>
#include <gelf.h>
#include <string.h>

#include "base/files.h"
#include "collector/arch/x86_64/branches.h"
#include "collector/symbols/function_names.h"

enum { MOST_DEPTH = 128 };

typedef struct {
    Dwarf_Die die;
    bool is_local; /* within another function, as a lambda is */
} Subprogram;

typedef struct {
    DebugInfo *info;
    Dwarf_Die die;
    const char *folder;
    bool is_fortran;
    Dwarf_Lines *lines;
    size_t nr_lines;
    VECTOR(Subprogram) functions;
} CompileUnit;

static bool find_unit_die(const DebugInfo *info, Dwarf_Addr address, Dwarf_Die *die)
{
    if (dwarf_addrdie(info->dwarf, address, die))
        return true;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(info->dwarf, unit, &unit, NULL, NULL, die, NULL) == 0;)
        if (dwarf_haspc(die, address) > 0)
            return true;
    return false;
}

static void collect_functions(CompileUnit *unit, Dwarf_Die *parent, bool is_local, int depth)
{
    Dwarf_Die die;
    for (int status = depth < MOST_DEPTH ? dwarf_child(parent, &die) : 1; status == 0;
         status = dwarf_siblingof(&die, &die)) {
        const bool is_function = dwarf_tag(&die) == DW_TAG_subprogram;
        if (is_function && !dwarf_hasattr(&die, DW_AT_declaration))
            PUSH_IN(unit->info->arena, unit->functions, (Subprogram){die, is_local});
        if (dwarf_haschildren(&die) > 0)
            collect_functions(unit, &die, is_local || is_function, depth + 1);
    }
}

static const char *string_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) == 0 ? number : 0;
}

static CompileUnit *unit_at(DebugInfo *info, Dwarf_Addr address)
{
    Dwarf_Die die;
    if (!find_unit_die(info, address, &die))
        return NULL;
    CompileUnit *unit = map_get(&info->units, dwarf_dieoffset(&die), 0);
    if (unit)
        return unit;
    unit = ARENA_NEW(info->arena, CompileUnit);
    map_put(&info->units, dwarf_dieoffset(&die), 0, unit);
    *unit = (CompileUnit){info, die, .folder = string_attribute(&die, DW_AT_comp_dir)};
    if (dwarf_getsrclines(&die, &unit->lines, &unit->nr_lines) != 0)
        unit->nr_lines = 0;
    /* With -gsplit-dwarf this unit is a skeleton, and the functions are in a .dwo file. */
    Dwarf_Die split = {0};
    uint8_t type = 0;
    if (dwarf_cu_info(die.cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 && type == DW_UT_skeleton && split.addr)
        unit->die = split;
    const int language = dwarf_srclang(&unit->die);
    unit->is_fortran = language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 ||
                       language == DW_LANG_Fortran95 || language == DW_LANG_Fortran03 || language == DW_LANG_Fortran08;
    collect_functions(unit, &unit->die, false, 0);
    return unit;
}

static const char *full_path(const CompileUnit *unit, const char *file)
{
    return file ? path_join(unit->info->interner, unit->folder ? unit->folder : ".", file) : NULL;
}

static const char *file_numbered(CompileUnit *unit, Dwarf_Word number)
{
    Dwarf_Files *files = NULL;
    size_t count = 0;
    return dwarf_getsrcfiles(&unit->die, &files, &count) == 0 && number < count
               ? full_path(unit, dwarf_filesrc(files, number, NULL, NULL))
               : NULL;
}

typedef struct {
    Dwarf_Addr address;
    SourcePlace place; /* with line 0 for the end of a sequence, and for code that no line accounts for */
} LineRow;

static LineRow line_row(const CompileUnit *unit, size_t index)
{
    Dwarf_Line *line = dwarf_onesrcline(unit->lines, index);
    LineRow row = {.place.file = full_path(unit, dwarf_linesrc(line, NULL, NULL))};
    bool is_end = false;
    dwarf_lineaddr(line, &row.address);
    if (dwarf_lineendsequence(line, &is_end) == 0 && !is_end && row.place.file)
        dwarf_lineno(line, &row.place.line);
    return row;
}

static size_t first_row_from(const CompileUnit *unit, Dwarf_Addr address)
{
    size_t low = 0, high = unit->nr_lines;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (line_row(unit, middle).address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The first row at an outlined function's entry is its directive's line, with all three compilers. */
static SourcePlace place_at_entry(const CompileUnit *unit, Dwarf_Addr address)
{
    for (size_t i = first_row_from(unit, address); i < unit->nr_lines && line_row(unit, i).address == address; i++)
        if (line_row(unit, i).place.line)
            return line_row(unit, i).place;
    return (SourcePlace){0};
}

/* The last row at or before the address that has a line, and is in the given file if there is one. */
static LineRow row_before(const CompileUnit *unit, Dwarf_Addr address, Dwarf_Addr lowest, const char *file)
{
    for (size_t i = first_row_from(unit, address + 1); i-- > 0 && line_row(unit, i).address >= lowest;) {
        const LineRow row = line_row(unit, i);
        if (row.place.line && (!file || row.place.file == file))
            return row;
    }
    return (LineRow){.address = address};
}

static const char *name_of(const CompileUnit *unit, Dwarf_Die *function)
{
    const char *symbol = unit->is_fortran ? NULL : string_attribute(function, DW_AT_linkage_name);
    symbol = symbol ? symbol : string_attribute(function, DW_AT_name);
    return symbol && !is_outlined_symbol(symbol) ? function_name(unit->info->interner, symbol) : NULL;
}

/* The function whose definition begins last before the place. It names what clang's symbols and gfortran's do not. */
static const char *function_around(CompileUnit *unit, SourcePlace place)
{
    const char *name = NULL;
    Dwarf_Word best = 0;
    EACH (function, unit->functions) {
        const Dwarf_Word line = number_attribute(&function->die, DW_AT_decl_line);
        if (line <= best || line > (Dwarf_Word)place.line || (function->is_local && !unit->is_fortran))
            continue;
        const char *candidate = name_of(unit, &function->die);
        /* gfortran adds a main that only calls the program. */
        const bool is_generated = candidate && (unit->is_fortran ? strcmp(candidate, "main") == 0
                                                                 : strstr(candidate, "::operator()") != NULL);
        if (candidate && !is_generated &&
            file_numbered(unit, number_attribute(&function->die, DW_AT_decl_file)) == place.file) {
            name = candidate;
            best = line;
        }
    }
    return name;
}

/* Adds the innermost place first. Gives the place of the call that leads from this scope towards the address. */
static SourcePlace add_inlined(CompileUnit *unit, Dwarf_Die *scope, Dwarf_Addr address, SourcePlace innermost,
                               PlaceList *places, int depth)
{
    Dwarf_Die die;
    for (int status = depth < MOST_DEPTH ? dwarf_child(scope, &die) : 1; status == 0;
         status = dwarf_siblingof(&die, &die)) {
        const int tag = dwarf_tag(&die);
        if ((tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) || dwarf_haspc(&die, address) <= 0)
            continue;
        SourcePlace place = add_inlined(unit, &die, address, innermost, places, depth + 1);
        /* clang inlines an outlined function into a wrapper of its own; that is no call in the source. */
        place.function = tag == DW_TAG_inlined_subroutine ? name_of(unit, &die) : NULL;
        if (!place.function)
            return place;
        if (place.line && place.file)
            PUSH_IN(unit->info->arena, *places, place);
        return (SourcePlace){file_numbered(unit, number_attribute(&die, DW_AT_call_file)),
                             (int)number_attribute(&die, DW_AT_call_line), NULL};
    }
    return innermost;
}

/* The stretch of one function's code around an address. */
typedef struct {
    CompileUnit *unit;
    Dwarf_Die *function;
    Dwarf_Addr start, end;
    bool is_outlined;
    const char *name; /* by the symbol table, or NULL */
} Range;

static Range range_at(CompileUnit *unit, Dwarf_Addr address)
{
    Range range = {.unit = unit};
    EACH (candidate, unit->functions) {
        Dwarf_Addr base = 0, start = 0, end = 0;
        for (ptrdiff_t offset = 0; (offset = dwarf_ranges(&candidate->die, offset, &base, &start, &end)) > 0;)
            if (start <= address && address < end)
                range = (Range){unit, &candidate->die, start, end, false, NULL};
    }
    return range;
}

static void add_outermost(const Range *range, SourcePlace place, PlaceList *places)
{
    CompileUnit *unit = range->unit;
    if (!place.line || !place.file)
        return;
    place.function = unit->is_fortran ? NULL : range->name;
    if (!place.function)
        place.function =
            range->function && !range->is_outlined ? name_of(unit, range->function) : function_around(unit, place);
    if (!place.function)
        place.function = range->name;
    PUSH_IN(unit->info->arena, *places, place);
}

/* A row may begin in inlined code and run on past it, so the inlining is taken where the row begins. */
static void add_places(const Range *range, Dwarf_Addr address, PlaceList *places)
{
    CompileUnit *unit = range->unit;
    const LineRow row = row_before(unit, address, range->start, NULL);
    if (!range->function) {
        add_outermost(range, row.place, places);
        return;
    }
    SourcePlace place = add_inlined(unit, range->function, row.address, row.place, places, 0);
    /* Code that was inlined and then merged may keep its line, but have no inlined frame. */
    const char *own_file = range->is_outlined ? place_at_entry(unit, range->start).file
                                              : file_numbered(unit, number_attribute(range->function, DW_AT_decl_file));
    const LineRow own = row_before(unit, address, range->start, own_file);
    add_outermost(range, (place.file != own_file || !place.line) && own.place.line ? own.place : place, places);
}

static MachineCode code_of(const Range *range)
{
    const DebugInfo *info = range->unit->info;
    GElf_Ehdr file;
    GElf_Shdr header;
    const bool is_readable = gelf_getehdr(info->elf, &file) && can_read_code_of(file.e_machine);
    for (Elf_Scn *section = NULL; is_readable && (section = elf_nextscn(info->elf, section));) {
        const Dwarf_Addr start = range->start + info->bias, size = range->end - range->start;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR) ||
            start - header.sh_addr >= header.sh_size)
            continue;
        const Elf_Data *data = elf_getdata(section, NULL);
        if (data && data->d_buf && start - header.sh_addr + size <= data->d_size)
            return (MachineCode){(const uint8_t *)data->d_buf + (start - header.sh_addr), size};
    }
    return (MachineCode){0};
}

static void add_hints(const Range *range, Dwarf_Addr return_address, CodeLocation *location)
{
    enum { MOST_JUMPS = 16, ROWS_ENTERED = 4 };
    const CompileUnit *unit = range->unit;
    const MachineCode code = code_of(range);
    const size_t offset = return_address - range->start;
    /* A row that has room for another call before this one may be that call's. */
    location->has_own_line =
        return_address - row_before(unit, return_address - 1, range->start, NULL).address < 2 * CALL_SIZE;
    if (!code.bytes)
        return;
    size_t first = first_row_from(unit, range->start + code_entered(code, offset));
    /* gcc begins a block that has no line with a row that repeats the one before. */
    first +=
        first > 0 && first < unit->nr_lines && line_row(unit, first).place.line == line_row(unit, first - 1).place.line;
    for (size_t i = first; i < first + ROWS_ENTERED && i < unit->nr_lines && line_row(unit, i).address < range->end;
         i++)
        add_places(range, line_row(unit, i).address, &location->entered);
    size_t jumps[MOST_JUMPS];
    const size_t count = jumps_to_call(code, offset, jumps, MOST_JUMPS);
    for (size_t i = 0; i < count; i++)
        add_places(range, range->start + jumps[i], &location->origins);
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

static Range function_at(DebugInfo *info, Dwarf_Addr address)
{
    CompileUnit *unit = unit_at(info, address);
    return unit ? range_at(unit, address) : (Range){0};
}

/* The jump by which a function ends in the runtime, directly or through other functions; or 0. */
static Dwarf_Addr tail_call_of(DebugInfo *info, Dwarf_Addr entry, int depth)
{
    enum { MOST_TAIL_CALLS = 4 };
    const Range range = function_at(info, entry);
    if (!range.function || range.start != entry || depth > MOST_TAIL_CALLS)
        return 0;
    const MachineCode code = code_of(&range);
    Dwarf_Addr found = 0;
    int64_t target = 0;
    for (size_t offset = 0; code.bytes && next_tail_call(code, &offset, &target);) {
        const Dwarf_Addr address = range.start + (Dwarf_Addr)target;
        /* Stubs of other libraries' functions have no debug information. */
        const bool is_stub =
            may_jump_to_stub(code, offset, address + info->bias) && !function_at(info, address).function;
        const Dwarf_Addr call = is_stub ? range.start + offset : tail_call_of(info, address, depth + 1);
        found = call ? call : found;
    }
    return found;
}

uint64_t debug_info_real_call(DebugInfo *info, uint64_t address, bool is_entry)
{
    Dwarf_Addr callee = address - info->bias;
    if (!is_entry) {
        const Range range = function_at(info, callee - 1);
        int64_t target = 0;
        if (!range.function || !target_of_call(code_of(&range), callee - range.start, &target))
            return 0;
        callee = range.start + (Dwarf_Addr)target;
    }
    const Dwarf_Addr call = tail_call_of(info, callee, 0);
    return call ? call + info->bias : 0;
}

void debug_info_locate(DebugInfo *info, uint64_t address, AddressKind kind, const char *symbol, CodeLocation *location)
{
    const bool is_entry = kind == ADDRESS_OF_ENTRY;
    address -= info->bias;
    CompileUnit *unit = unit_at(info, address);
    if (!unit)
        return;
    Range range = range_at(unit, address);
    range.is_outlined = is_entry || (symbol && is_outlined_symbol(symbol));
    range.name = location->function;
    if (is_entry)
        add_outermost(&range, place_at_entry(unit, address), &location->places);
    else
        add_places(&range, address, &location->places);
    if (kind == ADDRESS_OF_SAMPLE)
        return;
    const char *producer = string_attribute(&unit->die, DW_AT_producer);
    location->is_gnu = producer && starts_with(producer, "GNU");
    location->optimisation = optimisation_of(unit, producer);
    if (location->is_gnu && !is_entry && range.function)
        add_hints(&range, address + 1, location);
}
