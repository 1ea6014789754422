/* DWARF's call sites name the callee where they exist. The machine code gives the jumps, and the direct callees. */
#include "collector/symbols/tail_calls.h"

#include <dwarf.h>
#include <gelf.h>
#include <string.h>

#include "base/text.h"

enum { MOST_TAIL_CALLS = 4 };

static Range function_at(DebugInfo *info, Dwarf_Addr address)
{
    CompileUnit *unit = unit_at(info, address);
    return unit ? range_at(unit, address) : (Range){0};
}

/* The symbol that the instruction calls or jumps to, or NULL. */
static const char *callee_named(const Range *range, const Instruction *call)
{
    Dwarf_Die *site = call_site_of(range, call), callee;
    Dwarf_Attribute attribute;
    if (!site || !dwarf_formref_die(
                     dwarf_attr(site, dwarf_tag(site) == DW_TAG_call_site ? DW_AT_call_origin : DW_AT_abstract_origin,
                                &attribute),
                     &callee))
        return NULL;
    const char *name = string_attribute(&callee, DW_AT_linkage_name);
    return name ? name : string_attribute(&callee, DW_AT_name);
}

/* A shared library calls even its own functions through stubs or slots. Gives 0 for another module's. */
static Dwarf_Addr entry_of_symbol(const DebugInfo *info, const char *name)
{
    GElf_Shdr header;
    GElf_Sym symbol;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(info->elf, section));) {
        const bool has_symbols =
            gelf_getshdr(section, &header) && (header.sh_type == SHT_DYNSYM || header.sh_type == SHT_SYMTAB);
        Elf_Data *data = has_symbols ? elf_getdata(section, NULL) : NULL;
        for (int i = 1; data && gelf_getsym(data, i, &symbol); i++) {
            const char *own =
                symbol.st_shndx != SHN_UNDEF ? elf_strptr(info->elf, header.sh_link, symbol.st_name) : NULL;
            if (own && strcmp(own, name) == 0)
                return symbol.st_value - info->bias;
        }
    }
    return 0;
}

static bool is_of_a_runtime(const char *symbol)
{
    return strstr(symbol, "GOMP_") || starts_with(symbol, "__kmpc_") || starts_with(symbol, "omp_") ||
           starts_with(symbol, "MPI_") || starts_with(symbol, "mpi_");
}

static Dwarf_Addr tail_call_of(DebugInfo *info, Dwarf_Addr entry, int depth);

/* Where the callee of a call or a jump ends in the runtime. If it is the runtime itself, gives the given address. */
static Dwarf_Addr follow(const Range *range, const Instruction *call, Dwarf_Addr if_runtime, int depth)
{
    DebugInfo *info = range->unit->info;
    const char *name = callee_named(range, call);
    if (name && is_of_a_runtime(name))
        return if_runtime;
    if (call->target && function_at(info, call->target).function)
        return tail_call_of(info, call->target, depth);
    /* clang describes none of the calls that it makes up itself. */
    return name ? tail_call_of(info, entry_of_symbol(info, name), depth) : if_runtime;
}

static Dwarf_Addr tail_call_of(DebugInfo *info, Dwarf_Addr entry, int depth)
{
    const Range range = entry && depth <= MOST_TAIL_CALLS ? function_at(info, entry) : (Range){0};
    if (!range.function || range.start != entry)
        return 0;
    const MachineCode code = code_of(&range);
    Dwarf_Addr found = 0;
    EACH (jump, code) {
        const bool leaves = jump->flow == FLOW_JUMP_THROUGH_SLOT ||
                            (is_direct_jump(jump) && (jump->target < range.start || jump->target >= range.end));
        const Dwarf_Addr call = leaves ? follow(&range, jump, jump->next, depth + 1) : 0;
        found = call ? call : found;
    }
    return found;
}

uint64_t find_tail_call(DebugInfo *info, uint64_t address, bool is_entry)
{
    address -= info->bias;
    const Range range = is_entry ? (Range){0} : function_at(info, address - 1);
    const Instruction *call = range.function ? instruction_before(code_of(&range), address) : NULL;
    const Dwarf_Addr found = is_entry ? tail_call_of(info, address, 0) : call ? follow(&range, call, 0, 0) : 0;
    return found ? found + info->bias : 0;
}
