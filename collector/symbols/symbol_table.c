#include "collector/symbols/symbol_table.h"

enum { MOST_SYMBOLS = 1 << 28, MOST_NESTED = 8 };

static int by_start_and_rank(const void *a, const void *b)
{
    const SizedSymbol *first = a, *second = b;
    return first->start != second->start ? ORDER(first->start, second->start) : ORDER(first->rank, second->rank);
}

SymbolTable symbol_table_read(Arena *arena, Dwfl_Module *module)
{
    SymbolTable table = {0};
    const int count = dwfl_module_getsymtab(module);
    for (int i = 1; i < count && i < MOST_SYMBOLS; i++) {
        GElf_Sym symbol;
        GElf_Addr start = 0;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &start, NULL, NULL, NULL);
        if (!name || !*name || !symbol.st_size || symbol.st_shndx == SHN_UNDEF ||
            GELF_ST_TYPE(symbol.st_info) == STT_TLS)
            continue;
        const int binding = GELF_ST_BIND(symbol.st_info), strength = binding == STB_LOCAL  ? 1
                                                                     : binding == STB_WEAK ? 2
                                                                                           : 3;
        PUSH_IN(arena, table, (SizedSymbol){start, symbol.st_size, name, strength * MOST_SYMBOLS - i});
    }
    SORT(table, by_start_and_rank);
    return table;
}

const SizedSymbol *symbol_around(SymbolTable table, uint64_t address)
{
    const size_t count = COUNT_UP_TO(table, (&(SizedSymbol){address, .rank = INT32_MAX}), by_start_and_rank);
    for (size_t i = count; i-- > 0 && count - i <= MOST_NESTED;)
        if (address - table.items[i].start < table.items[i].size)
            return &table.items[i];
    return NULL;
}
