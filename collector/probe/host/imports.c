#include "collector/probe/host/imports.h"

#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

// NOLINTBEGIN(performance-no-int-to-ptr): the loader gives addresses as numbers

typedef struct {
    void (*visit)(const ImportedSymbol *import, void *context);
    void *context;
    const struct dl_phdr_info *module;
    const void *dynamic_section;
    uintptr_t end, read_only_start, read_only_end;
} ImportWalk;

static uintptr_t dynamic_value(const void *dynamic_section, long tag)
{
    for (const ElfW(Dyn) *entry = dynamic_section; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader relocates some entries in place, and on some architectures none. */
const void *dynamic_table(const void *dynamic_section, uintptr_t base, long tag)
{
    const uintptr_t address = dynamic_value(dynamic_section, tag);
    return (const void *)(!address || address >= base ? address : base + address);
}

static void visit_relocations(const ImportWalk *walk, long tag, long size_tag, size_t first)
{
    const uintptr_t base = walk->module->dlpi_addr;
    const ElfW(Rela) *relocations = dynamic_table(walk->dynamic_section, base, tag);
    const ElfW(Sym) *symbols = dynamic_table(walk->dynamic_section, base, DT_SYMTAB);
    const char *names = dynamic_table(walk->dynamic_section, base, DT_STRTAB);
    const size_t count =
        relocations && symbols && names ? dynamic_value(walk->dynamic_section, size_tag) / sizeof *relocations : 0;
    for (size_t i = first; i < count; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        const uintptr_t slot = base + relocations[i].r_offset;
        const bool is_weak = ELF64_ST_BIND(symbol->st_info) == STB_WEAK;
        const int type = ELF64_ST_TYPE(symbol->st_info);
        const bool is_function = type == STT_FUNC || (type == STT_NOTYPE && (is_weak || tag == DT_JMPREL));
        if (symbol->st_shndx != SHN_UNDEF || !is_function || slot % sizeof(void *))
            continue;
        const uintptr_t target = *(const uintptr_t *)slot;
        walk->visit(&(ImportedSymbol){walk->module->dlpi_name, names + symbol->st_name, (void **)slot,
                                      target >= base && target < walk->end ? NULL : (void *)target, is_weak,
                                      slot >= walk->read_only_start && slot < walk->read_only_end},
                    walk->context);
    }
}

static int visit_module(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    ImportWalk walk = *(const ImportWalk *)context;
    const uintptr_t page_size = (uintptr_t)getpagesize();
    walk.module = module;
    for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < module->dlpi_phdr + module->dlpi_phnum; segment++) {
        const uintptr_t start = module->dlpi_addr + segment->p_vaddr, end = start + segment->p_memsz;
        if (segment->p_type == PT_LOAD)
            walk.end = end;
        if (segment->p_type == PT_DYNAMIC)
            walk.dynamic_section = (const void *)start;
        if (segment->p_type == PT_GNU_RELRO) {
            walk.read_only_start = start / page_size * page_size;
            walk.read_only_end = end / page_size * page_size;
        }
    }
    visit_relocations(&walk, DT_JMPREL, DT_PLTRELSZ, 0);
    visit_relocations(&walk, DT_RELA, DT_RELASZ, dynamic_value(walk.dynamic_section, DT_RELACOUNT));
    return 0;
}

// NOLINTEND(performance-no-int-to-ptr)

void imports_visit(void (*visit)(const ImportedSymbol *import, void *context), void *context)
{
    dl_iterate_phdr(visit_module, &(ImportWalk){visit, .context = context});
}

void import_unbind(const ImportedSymbol *import)
{
    char *page = (char *)import->slot - (uintptr_t)import->slot % (uintptr_t)getpagesize();
    if (import->is_read_only && mprotect(page, 1, PROT_READ | PROT_WRITE) != 0)
        return;
    *import->slot = NULL;
    if (import->is_read_only)
        mprotect(page, 1, PROT_READ);
}
