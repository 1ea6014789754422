#include "collector/symbols/symbols.h"

#include <elfutils/libdwfl.h>
#include <gelf.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "collector/arch/spin_loops.h"
#include "collector/symbols/debug_info.h"
#include "collector/symbols/function_names.h"
#include "collector/symbols/symbol_table.h"
#include "collector/symbols/tail_calls.h"
#include "collector/symbols/unwind_bounds.h"

struct Binary {
    const char *path;
    uint64_t identity;
    Dwfl *session;
    Dwfl_Module *module; /* NULL if the file is gone or has changed */
    DebugInfo debug_info;
    bool has_sought_dwarf, is_missed;
    bool has_read_symbols;
    SymbolTable symbols;
    uint64_t last_start; /* of the symbol that was last found */
};

static bool is_same_build(const ModuleRecord *record, Dwfl_Module *module, const char *path)
{
    const unsigned char *id = NULL;
    GElf_Addr address = 0;
    const int size = dwfl_module_build_id(module, &id, &address);
    if (record->build_id_size)
        return size == (int)record->build_id_size && memcmp(id, record->build_id, record->build_id_size) == 0;
    struct stat status;
    return stat(path, &status) == 0 && nanoseconds_of(status.st_mtim) == record->modified;
}

/* Where libdw's usual search finds nothing, it loads the client of debuginfod, which takes 10 ms and is not wanted. */
static int find_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base, const char *path,
                           const char *link, GElf_Word checksum, char **found)
{
    Interner *interner = *data;
    const char *folder = path_folder(interner, path ? path : name);
    const char *const places[] = {folder, intern_format(interner, "%s/.debug", folder),
                                  intern_format(interner, "/usr/lib/debug%s", folder)};
    const char *file = link ? link : intern_format(interner, "%s.debug", path_basename(name));
    bool is_linked = false;
    for (size_t i = 0; i < COUNT_OF(places); i++)
        is_linked |= path_exists(path_join(interner, places[i], file));
    return (is_linked ? dwfl_standard_find_debuginfo : dwfl_build_id_find_debuginfo)(module, data, name, base, path,
                                                                                     link, checksum, found);
}

static void open_binary(Binary *binary, const ModuleRecord *record)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = find_debug_file,
                                             .section_address = dwfl_offline_section_address};
    /* Asking a debuginfod server would tell it what the user runs, and could take minutes. */
    unsetenv("DEBUGINFOD_URLS");
    struct stat status;
    if (stat(binary->path, &status) != 0 || !S_ISREG(status.st_mode) || !(binary->session = dwfl_begin(&callbacks)))
        return;
    Dwfl_Module *module = dwfl_report_elf(binary->session, binary->path, binary->path, -1, 0, true);
    dwfl_report_end(binary->session, NULL, NULL);
    GElf_Addr bias = 0;
    if (!module || !dwfl_module_getelf(module, &bias) || !is_same_build(record, module, binary->path))
        return;
    void **data = NULL;
    dwfl_module_info(module, &data, NULL, NULL, NULL, NULL, NULL, NULL);
    *data = binary->debug_info.interner;
    binary->module = module;
    binary->debug_info.elf = dwfl_module_getelf(module, &bias);
}

/* Only when a line is wanted, since it may have to be decompressed. */
static bool has_dwarf(Binary *binary)
{
    if (binary && binary->module && !binary->has_sought_dwarf) {
        binary->has_sought_dwarf = true;
        binary->debug_info.dwarf = dwfl_module_getdwarf(binary->module, &binary->debug_info.bias);
    }
    return binary && binary->debug_info.dwarf;
}

static Binary *binary_of(Symbols *symbols, const ModuleRecord *record)
{
    static const char DELETED[] = " (deleted)";
    const size_t length = strlen(record->path) - (ends_with_ignoring_case(record->path, DELETED) ? strlen(DELETED) : 0);
    const char *path = intern_bytes(symbols->interner, record->path, length);
    const uint64_t identity =
        record->build_id_size ? hash_bytes(0, record->build_id, record->build_id_size) : (uint64_t)record->modified;
    EACH (known, symbols->binaries)
        if ((*known)->path == path && (*known)->identity == identity)
            return *known;
    Binary *binary = ARENA_NEW(&symbols->arena, Binary);
    *binary = (Binary){path, identity, .debug_info = {.interner = symbols->interner, .arena = &symbols->arena}};
    open_binary(binary, record);
    PUSH_IN(&symbols->arena, symbols->binaries, binary);
    return binary;
}

static const char *symbol_at(Binary *binary, uint64_t address)
{
    if (!binary->has_read_symbols)
        binary->symbols = symbol_table_read(binary->debug_info.arena, binary->module);
    binary->has_read_symbols = true;
    const SizedSymbol *symbol = symbol_around(&binary->symbols, address);
    binary->last_start = symbol ? symbol->start : 0;
    return symbol ? symbol->name : NULL;
}

bool is_system_module(const char *path)
{
    static const char *const names[] = {"libc.so",    "libc-2",    "libm.so",     "libmvec",    "ld-",
                                        "linux-vdso", "libstdc++", "libc++",      "libgcc",     "libgomp",
                                        "libomp",     "libiomp",   "libgfortran", "libaslcheck"};
    for (size_t i = 0; path && i < COUNT_OF(names); i++)
        if (starts_with(path_basename(path), names[i]))
            return true;
    return false;
}

bool is_system_header(const char *file)
{
    return starts_with(file, "/usr/include/") || starts_with(file, "/usr/lib/") || strstr(file, "/include/c++/") ||
           strstr(file, "aslcheck/regions.") || starts_with(file, "/rustc/") || starts_with(file, "/usr/src/rustc") ||
           strstr(file, "/.cargo/registry/");
}

static const CodeLocation *find_location(Symbols *symbols, const ModuleRecord *module, Site site, bool is_sample)
{
    Binary *binary = module ? binary_of(symbols, module) : NULL;
    const uint64_t within = site & ((UINT64_C(1) << SITE_MODULE_SHIFT) - 1);
    CodeLocation *location = map_get(&symbols->locations, key_of(binary) + is_sample, within);
    if (location)
        return location;
    location = ARENA_NEW(&symbols->arena, CodeLocation);
    map_put(&symbols->locations, key_of(binary) + is_sample, within, location);
    location->offset = site & (SITE_IS_ENTRY - 1);
    if (!binary)
        return location;
    location->module = binary->path;
    location->module_time = module->modified;
    if (!binary->module && !is_sample && !binary->is_missed) {
        binary->is_missed = true;
        PUSH_IN(&symbols->arena, symbols->replaced, binary->path);
    }
    if (!binary->module)
        return location;
    /* A return address may already belong to the next line, or the next function. */
    const bool is_entry = site & SITE_IS_ENTRY;
    const uint64_t address = location->offset - !is_entry;
    const char *symbol = symbol_at(binary, address);
    location->function = symbol ? function_name(symbols->interner, symbol) : NULL;
    location->is_outlined = symbol && is_outlined_symbol(symbol);
    if (is_sample && !symbol)
        location->function_start = function_by_unwind_table(binary->debug_info.elf, address).start;
    if (!(is_sample && is_system_module(binary->path)) && has_dwarf(binary))
        debug_info_locate(&binary->debug_info, address,
                          is_entry    ? ADDRESS_OF_ENTRY
                          : is_sample ? ADDRESS_OF_SAMPLE
                                      : ADDRESS_OF_CALL,
                          symbol, location);
    return location;
}

const CodeLocation *locate(Symbols *symbols, const ModuleRecord *module, Site site)
{
    return find_location(symbols, module, site, false);
}

const CodeLocation *locate_sample(Symbols *symbols, const ModuleRecord *module, Site site)
{
    return find_location(symbols, module, site, true);
}

const char *address_in_words(Interner *interner, const char *module, uint64_t offset)
{
    const char *name = module ? path_basename(module) : "", *version = strstr(name, ".so.");
    const int length = (int)(version ? (size_t)(version - name) + strlen(".so") : strlen(name));
    return intern_format(interner, "%.*s+0x%" PRIx64, length, name, offset);
}

const char *function_label(Interner *interner, const CodeLocation *code)
{
    static const char ALIAS[] = "__libc_"; /* the C library's own name for malloc and its kin */
    if (code->function && starts_with(code->function, ALIAS))
        return intern(interner, code->function + strlen(ALIAS));
    if (code->function || !code->module)
        return code->function;
    const char *module = starts_with(code->module, "linux-vdso") ? "vdso" : path_basename(code->module);
    return code->function_start
               ? intern_format(interner, "[%s]", address_in_words(interner, module, code->function_start))
               : intern_format(interner, "[%s]", module);
}

const CodeLocation *locate_told(Symbols *symbols, const char *place, const CodeLocation *call)
{
    place = intern(symbols->interner, place);
    CodeLocation *location = map_get(&symbols->locations, key_of(place), UINT64_MAX);
    if (location)
        return location;
    location = ARENA_NEW(&symbols->arena, CodeLocation);
    map_put(&symbols->locations, key_of(place), UINT64_MAX, location);
    *location = (CodeLocation){
        call->module,        call->module_time, call->offset, call->function, .optimisation = call->optimisation,
        .has_own_line = true};
    char *file = NULL;
    const long line = strtol(place, &file, 10);
    if (*file == ':' && line > 0 && line < INT32_MAX)
        PUSH_IN(&symbols->arena, location->places,
                (SourcePlace){path_join(symbols->interner, ".", file + 1), (int)line,
                              call->places.count ? call->places.items[0].function : call->function});
    return location;
}

const CodeLocation *locate_last_call(Symbols *symbols, const ModuleRecord *module, Site site)
{
    Binary *binary = module ? binary_of(symbols, module) : NULL;
    const bool has_lines = has_dwarf(binary);
    const uint64_t call =
        has_lines ? find_tail_call(&binary->debug_info, site & (SITE_IS_ENTRY - 1), site & SITE_IS_ENTRY) : 0;
    return locate(symbols, module, call ? call : site);
}

const char *global_symbol(Symbols *symbols, const ModuleRecord *module, Site site)
{
    Binary *binary = module ? binary_of(symbols, module) : NULL;
    return binary && binary->module ? symbol_at(binary, site & (SITE_IS_ENTRY - 1)) : NULL;
}

bool is_function_start(Symbols *symbols, const ModuleRecord *module, Site site)
{
    const Binary *binary = module ? binary_of(symbols, module) : NULL;
    const uint64_t address = site & (SITE_IS_ENTRY - 1);
    return binary && binary->module && function_by_unwind_table(binary->debug_info.elf, address).start == address;
}

bool is_spinning_at(Symbols *symbols, const ModuleRecord *module, Site sample)
{
    const Binary *binary = module ? binary_of(symbols, module) : NULL;
    const uint64_t address = (sample & (SITE_IS_ENTRY - 1)) - 1;
    return binary && binary->module && is_in_spin_loop(code_section_at(binary->debug_info.elf, address), address);
}

CodeBytes function_around(Symbols *symbols, const ModuleRecord *module, Site sample)
{
    const Binary *binary = module ? binary_of(symbols, module) : NULL;
    if (!binary || !binary->module)
        return (CodeBytes){0};
    const uint64_t address = (sample & (SITE_IS_ENTRY - 1)) - 1;
    const FunctionBounds bounds = function_by_unwind_table(binary->debug_info.elf, address);
    return code_between(code_section_at(binary->debug_info.elf, address), bounds.start, bounds.end);
}

uint64_t offset_in_global(Symbols *symbols, const ModuleRecord *module, Site site)
{
    return global_symbol(symbols, module, site) ? (site & (SITE_IS_ENTRY - 1)) - binary_of(symbols, module)->last_start
                                                : 0;
}

bool is_fortran_module(Symbols *symbols, const ModuleRecord *module)
{
    const Binary *binary = module ? binary_of(symbols, module) : NULL;
    const int count = binary && binary->module ? dwfl_module_getsymtab(binary->module) : 0;
    GElf_Sym symbol;
    for (int i = 1; i < count; i++) {
        const char *name = dwfl_module_getsym(binary->module, i, &symbol, NULL);
        if (name && (starts_with(name, "_gfortran_") || starts_with(name, "_FortranA") || strcmp(name, "MAIN__") == 0))
            return true;
    }
    return false;
}

void symbols_free(Symbols *symbols)
{
    EACH (binary, symbols->binaries) {
        debug_info_free(&(*binary)->debug_info);
        dwfl_end((*binary)->session);
    }
    map_free(&symbols->locations);
    arena_free(&symbols->arena);
}
