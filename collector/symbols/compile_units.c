#include "collector/symbols/compile_units.h"

#include <dwarf.h>
#include <gelf.h>
#include <string.h>

#include "base/files.h"
#include "collector/symbols/function_names.h"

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
    for (int status = depth < DEEPEST_SCOPE ? dwarf_child(parent, &die) : 1; status == 0;
         status = dwarf_siblingof(&die, &die)) {
        const bool is_function = dwarf_tag(&die) == DW_TAG_subprogram;
        if (is_function && !dwarf_hasattr(&die, DW_AT_declaration))
            PUSH_IN(unit->info->arena, unit->functions, (Subprogram){die, is_local});
        if (dwarf_haschildren(&die) > 0)
            collect_functions(unit, &die, is_local || is_function, depth + 1);
    }
}

const char *string_attribute(Dwarf_Die *die, unsigned name)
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

CompileUnit *unit_at(DebugInfo *info, Dwarf_Addr address)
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
    EACH (function, unit->functions)
        add_extents(info->arena, &unit->function_extents, &function->die);
    sort_extents(unit->function_extents);
    return unit;
}

static const char *full_path(const CompileUnit *unit, const char *file)
{
    const char *path = map_get(&unit->info->paths, key_of(unit), key_of(file));
    if (!path && file) {
        path = path_join(unit->info->interner, unit->folder ? unit->folder : ".", file);
        map_put(&unit->info->paths, key_of(unit), key_of(file), (void *)path);
    }
    return path;
}

static const char *file_numbered(CompileUnit *unit, Dwarf_Word number)
{
    Dwarf_Files *files = NULL;
    size_t count = 0;
    return dwarf_getsrcfiles(&unit->die, &files, &count) == 0 && number < count
               ? full_path(unit, dwarf_filesrc(files, number, NULL, NULL))
               : NULL;
}

LineRow line_row(const CompileUnit *unit, size_t index)
{
    Dwarf_Line *line = dwarf_onesrcline(unit->lines, index);
    LineRow row = {.place.file = full_path(unit, dwarf_linesrc(line, NULL, NULL))};
    bool is_end = false;
    dwarf_lineaddr(line, &row.address);
    if (dwarf_lineendsequence(line, &is_end) == 0 && !is_end && row.place.file)
        dwarf_lineno(line, &row.place.line);
    return row;
}

size_t first_row_from(const CompileUnit *unit, Dwarf_Addr address)
{
    size_t low = 0, high = unit->nr_lines;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        Dwarf_Addr start = 0;
        dwarf_lineaddr(dwarf_onesrcline(unit->lines, middle), &start);
        if (start < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The first row at an outlined function's entry is its directive's line, or with flang a line within its block. */
static SourcePlace place_at_entry(const CompileUnit *unit, Dwarf_Addr address)
{
    const Extent *function = unit->is_fortran ? extent_at(unit->function_extents, address) : NULL;
    const Dwarf_Addr end = function ? function->end : address + 1;
    for (size_t i = first_row_from(unit, address); i < unit->nr_lines && line_row(unit, i).address < end; i++)
        if (line_row(unit, i).place.line)
            return line_row(unit, i).place;
    return (SourcePlace){0};
}

LineRow row_before(const CompileUnit *unit, Dwarf_Addr address, Dwarf_Addr lowest, const char *file)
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
    if (!symbol || is_outlined_symbol(symbol))
        return NULL;
    const char *name = function_name(unit->info->interner, symbol);
    return unit->is_fortran && name ? in_lower_case(unit->info->interner, name) : name;
}

static int by_file_and_line(const void *a, const void *b)
{
    const SourcePlace *first = a, *second = b;
    return first->file != second->file ? ORDER(key_of(first->file), key_of(second->file))
                                       : ORDER(first->line, second->line);
}

static int by_line_and_name(const void *a, const void *b)
{
    const int order = by_file_and_line(a, b);
    return order ? order : strcmp(((const SourcePlace *)b)->function, ((const SourcePlace *)a)->function);
}

static SourcePlace definition_of(CompileUnit *unit, Dwarf_Die *function)
{
    return (SourcePlace){file_numbered(unit, number_attribute(function, DW_AT_decl_file)),
                         (int)number_attribute(function, DW_AT_decl_line), name_of(unit, function)};
}

static void list_definitions(CompileUnit *unit)
{
    EACH (function, unit->functions) {
        const SourcePlace place =
            function->is_local && !unit->is_fortran ? (SourcePlace){0} : definition_of(unit, &function->die);
        /* gfortran adds a main that only calls the program. */
        if (place.function && place.line > 0 &&
            (unit->is_fortran || !dwarf_hasattr_integrate(&function->die, DW_AT_artificial)) &&
            (unit->is_fortran ? strcmp(place.function, "main") != 0 : !strstr(place.function, "::operator()")))
            PUSH_IN(unit->info->arena, unit->definitions, place);
    }
    SORT(unit->definitions, by_line_and_name);
    unit->knows_definitions = true;
}

/* The function whose definition begins last before the place. It names what clang's symbols and gfortran's do not. */
static const char *function_around(CompileUnit *unit, SourcePlace place)
{
    if (!unit->knows_definitions)
        list_definitions(unit);
    const size_t count = COUNT_UP_TO(unit->definitions, &place, by_file_and_line);
    return count && unit->definitions.items[count - 1].file == place.file ? unit->definitions.items[count - 1].function
                                                                          : NULL;
}

static Dwarf_Die *entry_within(Arena *arena, Map *lists, void (*add)(Arena *, ExtentList *, Dwarf_Die *),
                               Dwarf_Die *scope, Dwarf_Addr address)
{
    ExtentList *list = map_get(lists, key_of(scope->addr), 0);
    if (!list) {
        list = map_obtain(lists, key_of(scope->addr), 0, arena, sizeof *list);
        add(arena, list, scope);
        sort_extents(*list);
    }
    Extent *extent = extent_at(*list, address);
    return extent ? &extent->die : NULL;
}

static Dwarf_Die *inlined_at(const CompileUnit *unit, Dwarf_Die *scope, Dwarf_Addr address)
{
    return entry_within(unit->info->arena, &unit->info->inlined, add_inlined_extents, scope, address);
}

Dwarf_Die *call_site_of(const Range *range, const Instruction *call)
{
    DebugInfo *info = range->unit->info;
    Dwarf_Die *site = entry_within(info->arena, &info->calls, add_call_extents, range->function, call->next - 1);
    return site ? site : entry_within(info->arena, &info->calls, add_call_extents, range->function, call->address);
}

/* Adds the innermost place first. Gives the place of the call that leads from this scope towards the address. */
static SourcePlace add_inlined(CompileUnit *unit, Dwarf_Die *scope, Dwarf_Addr address, SourcePlace innermost,
                               PlaceList *places, int depth)
{
    Dwarf_Die *inlined = depth < DEEPEST_SCOPE ? inlined_at(unit, scope, address) : NULL;
    if (!inlined)
        return innermost;
    SourcePlace place = add_inlined(unit, inlined, address, innermost, places, depth + 1);
    /* clang inlines an outlined function into a wrapper of its own; that is no call in the source. */
    place.function = name_of(unit, inlined);
    if (!place.function)
        return place;
    if (place.line && place.file)
        PUSH_IN(unit->info->arena, *places, place);
    return (SourcePlace){file_numbered(unit, number_attribute(inlined, DW_AT_call_file)),
                         (int)number_attribute(inlined, DW_AT_call_line), NULL};
}

Range range_at(CompileUnit *unit, Dwarf_Addr address)
{
    Extent *extent = extent_at(unit->function_extents, address);
    return extent ? (Range){unit, &extent->die, extent->start, extent->end, false, NULL} : (Range){.unit = unit};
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
void add_places(const Range *range, Dwarf_Addr address, PlaceList *places)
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

void add_place_of_entry(const Range *range, Dwarf_Addr address, PlaceList *places)
{
    add_outermost(range, place_at_entry(range->unit, address), places);
}

SourcePlace definition_at(const Range *range, Dwarf_Addr address)
{
    Dwarf_Die *function = range->function;
    for (Dwarf_Die *inner = NULL; (inner = inlined_at(range->unit, function, address));)
        function = inner;
    const SourcePlace place = definition_of(range->unit, function);
    return place.function ? place : place_at_entry(range->unit, range->start);
}

CodeBytes code_section_at(Elf *elf, uint64_t address)
{
    GElf_Ehdr file;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; gelf_getehdr(elf, &file) && (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_EXECINSTR) ||
            address - header.sh_addr >= header.sh_size)
            continue;
        const Elf_Data *data = elf_getdata(section, NULL);
        if (data && data->d_buf)
            return (CodeBytes){file.e_machine, data->d_buf, data->d_size, header.sh_addr};
    }
    return (CodeBytes){0};
}

static MachineCode read_range(const Range *range)
{
    const DebugInfo *info = range->unit->info;
    CodeBytes section = code_section_at(info->elf, range->start + info->bias);
    section.address -= info->bias;
    return read_machine_code(info->arena, code_between(section, range->start, range->end));
}

MachineCode code_of(const Range *range)
{
    DebugInfo *info = range->unit->info;
    MachineCode *code = map_obtain(&info->machine_code, range->start, 0, info->arena, sizeof *code);
    if (!code->count)
        *code = read_range(range);
    return *code;
}

bool has_code_in_lines(const CodeLocation *location, const char *file, int first, int last)
{
    typedef VECTOR(int) Lines;
    const CompileUnit *unit = location->unit;
    Lines *lines = unit ? map_get(&unit->info->lines_with_code, key_of(unit), key_of(file)) : NULL;
    if (unit && !lines) {
        lines = map_obtain(&unit->info->lines_with_code, key_of(unit), key_of(file), unit->info->arena, sizeof *lines);
        for (size_t i = 0; i < unit->nr_lines; i++) {
            const SourcePlace place = line_row(unit, i).place;
            if (place.file == file && (!lines->count || LAST(*lines) != place.line))
                PUSH_IN(unit->info->arena, *lines, place.line);
        }
    }
    for (size_t i = 0; lines && i < lines->count; i++)
        if (lines->items[i] >= first && lines->items[i] <= last)
            return true;
    return false;
}

void debug_info_free(DebugInfo *info)
{
    map_free(&info->units);
    map_free(&info->paths);
    map_free(&info->machine_code);
    map_free(&info->lines_with_code);
    map_free(&info->inlined);
    map_free(&info->calls);
}
