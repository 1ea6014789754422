#include "collector/symbols/extents.h"

#include <dwarf.h>
#include <stdbool.h>

void add_extents(Arena *arena, ExtentList *list, Dwarf_Die *die)
{
    Dwarf_Addr base = 0, start = 0, end = 0;
    for (ptrdiff_t offset = 0; (offset = dwarf_ranges(die, offset, &base, &start, &end)) > 0;)
        if (start < end)
            PUSH_IN(arena, *list, (Extent){start, end, *die});
}

static Dwarf_Addr address_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Addr address = 0;
    return dwarf_formaddr(dwarf_attr(die, name, &attribute), &address) == 0 ? address : 0;
}

static void add_call(Arena *arena, ExtentList *list, Dwarf_Die *site)
{
    const Dwarf_Addr next =
        address_attribute(site, dwarf_tag(site) == DW_TAG_call_site ? DW_AT_call_return_pc : DW_AT_low_pc);
    const Dwarf_Addr address = next ? next - 1 : address_attribute(site, DW_AT_call_pc);
    PUSH_IN(arena, *list, (Extent){address, address + 1, *site});
}

static void add_children(Arena *arena, ExtentList *list, Dwarf_Die *scope, bool wants_calls, int depth)
{
    Dwarf_Die die;
    for (int status = depth < DEEPEST_SCOPE ? dwarf_child(scope, &die) : 1; status == 0;
         status = dwarf_siblingof(&die, &die)) {
        const int tag = dwarf_tag(&die);
        if (tag == DW_TAG_lexical_block || (tag == DW_TAG_inlined_subroutine && wants_calls))
            add_children(arena, list, &die, wants_calls, depth + 1);
        else if (tag == DW_TAG_inlined_subroutine)
            add_extents(arena, list, &die);
        else if (wants_calls && (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site))
            add_call(arena, list, &die);
    }
}

void add_inlined_extents(Arena *arena, ExtentList *list, Dwarf_Die *scope)
{
    add_children(arena, list, scope, false, 0);
}

void add_call_extents(Arena *arena, ExtentList *list, Dwarf_Die *scope)
{
    add_children(arena, list, scope, true, 0);
}

static int by_start(const void *a, const void *b)
{
    return ORDER(((const Extent *)a)->start, ((const Extent *)b)->start);
}

static int by_start_and_entry(const void *a, const void *b)
{
    const int order = by_start(a, b);
    return order ? order : ORDER((uintptr_t)((const Extent *)a)->die.addr, (uintptr_t)((const Extent *)b)->die.addr);
}

void sort_extents(ExtentList list)
{
    SORT(list, by_start_and_entry);
}

Extent *extent_at(ExtentList sorted, Dwarf_Addr address)
{
    const size_t count = COUNT_UP_TO(sorted, &(Extent){.start = address}, by_start);
    return count && address < sorted.items[count - 1].end ? &sorted.items[count - 1] : NULL;
}
