/* Finds the globals in the symbol tables of the modules that the program started with. The launcher names them. */
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collector/probe/observers/memory/memory.h"

typedef struct {
    size_t least_size;
    bool may_be_placed;
    const char *unsafe_symbol;
    const struct dl_phdr_info *module;
    const char *file;
    size_t file_size;
} Scan;

static bool is_in_file(const Scan *scan, size_t offset, size_t size)
{
    return offset <= scan->file_size && size <= scan->file_size - offset;
}

/* By the loader's account, which holds even if the file has been replaced since. */
static bool is_plain_data(const struct dl_phdr_info *module, uintptr_t start, size_t size)
{
    bool is_data = false;
    for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < module->dlpi_phdr + module->dlpi_phnum; segment++) {
        const uintptr_t end = segment->p_vaddr + segment->p_memsz;
        if (segment->p_type == PT_GNU_RELRO && start < end && segment->p_vaddr < start + size)
            return false;
        is_data |= segment->p_type == PT_LOAD && segment->p_flags == (PF_R | PF_W) && segment->p_vaddr <= start &&
                   start < end && size <= end - start;
    }
    return is_data;
}

static bool watch_global(const Scan *scan, uintptr_t start, size_t size)
{
    if (size < scan->least_size || !is_plain_data(scan->module, start, size))
        return false;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
    const Callers address = {{(const void *)(scan->module->dlpi_addr + start)}};
    watch_variable(variable_for(VARIABLE_GLOBAL, &address, size), address.returns[0], size, scan->may_be_placed);
    return true;
}

/* These may be linked in statically, and then no library's name gives them away. */
static void check_symbol(Scan *scan, const char *name, size_t room)
{
    static const char *const unsafe[] = {"PMPI_Init",
                                         "io_uring_queue_init",
                                         "io_uring_queue_init_params",
                                         "__asan_init",
                                         "__msan_init",
                                         "__lsan_init",
                                         "make_fcontext",
                                         "GC_init",
                                         "runtime.rt0_go"};
    for (size_t i = 0; i < sizeof unsafe / sizeof *unsafe; i++)
        if (*name == *unsafe[i] && room > strlen(unsafe[i]) && strncmp(name, unsafe[i], room) == 0)
            scan->unsafe_symbol = unsafe[i];
}

static bool scan_symbols(Scan *scan, const ElfW(Shdr) * table, const ElfW(Shdr) * names)
{
    if (!is_in_file(scan, table->sh_offset, table->sh_size) || !is_in_file(scan, names->sh_offset, names->sh_size))
        return false;
    bool has_global = false;
    const ElfW(Sym) *symbols = (const ElfW(Sym) *)(scan->file + table->sh_offset);
    for (const ElfW(Sym) *symbol = symbols; symbol < symbols + table->sh_size / sizeof *symbol; symbol++) {
        if (symbol->st_shndx == SHN_UNDEF || symbol->st_name >= names->sh_size)
            continue;
        if (ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT)
            has_global |= watch_global(scan, symbol->st_value, symbol->st_size);
        else
            check_symbol(scan, scan->file + names->sh_offset + symbol->st_name, names->sh_size - symbol->st_name);
    }
    return has_global;
}

static void scan_file(Scan *scan)
{
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)scan->file;
    if (scan->file_size < sizeof *header || !is_in_file(scan, header->e_shoff, header->e_shnum * sizeof(ElfW(Shdr))))
        return;
    const ElfW(Shdr) *sections = (const ElfW(Shdr) *)(scan->file + header->e_shoff), *table = NULL, *zeroes = NULL;
    for (const ElfW(Shdr) *section = sections; section < sections + header->e_shnum; section++) {
        if ((section->sh_type == SHT_SYMTAB || (section->sh_type == SHT_DYNSYM && !table)) &&
            section->sh_link < header->e_shnum)
            table = section;
        if (section->sh_type == SHT_NOBITS && (!zeroes || section->sh_size > zeroes->sh_size))
            zeroes = section;
    }
    const bool has_global = table && scan_symbols(scan, table, &sections[table->sh_link]);
    /* In a stripped module all uninitialised globals are one. */
    if (!has_global && zeroes && !(table && table->sh_type == SHT_SYMTAB) && zeroes->sh_size >= SMALLEST_SAMPLED_SIZE)
        watch_global(scan, zeroes->sh_addr, zeroes->sh_size);
}

static int scan_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    Scan *scan = context;
    const char *path = module->dlpi_name[0] ? module->dlpi_name : "/proc/self/exe";
    const int file = is_system_library(path) ? -1 : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (file < 0)
        return 0;
    void *bytes = fstat(file, &status) == 0 ? raw_mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                                            : MAP_FAILED;
    close(file);
    if (bytes == MAP_FAILED)
        return 0;
    scan->module = module;
    scan->file = bytes;
    scan->file_size = (size_t)status.st_size;
    scan_file(scan);
    raw_munmap(bytes, scan->file_size);
    return 0;
}

const char *watch_globals(size_t least_size, bool may_be_placed)
{
    Scan scan = {.least_size = least_size, .may_be_placed = may_be_placed};
    dl_iterate_phdr(scan_module, &scan);
    return scan.unsafe_symbol;
}
