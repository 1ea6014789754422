#include "collector/symbols/symbol_table.h"

enum { MOST_SYMBOLS = 1 << 28, MOST_NESTED = 8, LOOKUPS_BEFORE_SORTING = 100 };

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
        PUSH_IN(arena, table.symbols, (SizedSymbol){start, symbol.st_size, name, strength * MOST_SYMBOLS - i});
    }
    return table;
}

static bool covers(const SizedSymbol *symbol, uint64_t address)
{
    return address - symbol->start < symbol->size;
}

static const SizedSymbol *scan(const SymbolTable *table, uint64_t address)
{
    const SizedSymbol *best = NULL;
    EACH (symbol, table->symbols)
        if (covers(symbol, address) && (!best || by_start_and_rank(symbol, best) > 0))
            best = symbol;
    return best;
}

/* Most libraries are asked for a few addresses, which take less time to scan for than sorting would. */
const SizedSymbol *symbol_around(SymbolTable *table, uint64_t address)
{
    if (++table->nr_lookups < LOOKUPS_BEFORE_SORTING)
        return scan(table, address);
    if (table->nr_lookups == LOOKUPS_BEFORE_SORTING)
        SORT(table->symbols, by_start_and_rank);
    const size_t count = COUNT_UP_TO(table->symbols, (&(SizedSymbol){address, .rank = INT32_MAX}), by_start_and_rank);
    for (size_t i = count; i-- > 0 && count - i <= MOST_NESTED;)
        if (covers(&table->symbols.items[i], address))
            return &table->symbols.items[i];
    return NULL;
}
