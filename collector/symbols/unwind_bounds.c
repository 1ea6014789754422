/* libdw gives the range of a rule, and not of its function. So this reads the table's index, which linkers sort. */
#include "collector/symbols/unwind_bounds.h"

#include <dwarf.h>
#include <gelf.h>
#include <string.h>

#include "base/vector.h"

typedef struct {
    uint8_t version, table_encoding, count_encoding, entry_encoding;
    int32_t table;
    uint32_t count;
} UnwindIndex;

typedef struct {
    int32_t function, description; /* from the index's address */
} UnwindIndexEntry;

static int by_function(const void *a, const void *b)
{
    return ORDER(((const UnwindIndexEntry *)a)->function, ((const UnwindIndexEntry *)b)->function);
}

FunctionBounds function_by_unwind_table(Elf *elf, uint64_t address)
{
    GElf_Phdr segment = {0};
    for (int i = 0; gelf_getphdr(elf, i, &segment) && segment.p_type != PT_GNU_EH_FRAME; i++) {
    }
    size_t size = 0;
    const char *file = elf_rawfile(elf, &size);
    if (segment.p_type != PT_GNU_EH_FRAME || !file || segment.p_offset % sizeof(int32_t) || segment.p_offset > size ||
        size - segment.p_offset < sizeof(UnwindIndex))
        return (FunctionBounds){0};
    const UnwindIndex *index = (const UnwindIndex *)(file + segment.p_offset);
    if (index->count_encoding != DW_EH_PE_udata4 || index->entry_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4) ||
        index->count > (size - segment.p_offset - sizeof *index) / sizeof(UnwindIndexEntry))
        return (FunctionBounds){0};
    const UnwindIndexEntry *entries = (const UnwindIndexEntry *)(index + 1),
                           key = {(int32_t)(address - segment.p_vaddr), 0};
    const size_t count = vector_count_up_to(entries, index->count, sizeof key, &key, by_function);
    return (FunctionBounds){count ? segment.p_vaddr + (uint64_t)(int64_t)entries[count - 1].function : 0,
                            count < index->count ? segment.p_vaddr + (uint64_t)(int64_t)entries[count].function
                                                 : UINT64_MAX};
}
