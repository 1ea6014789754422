#include "collector/symbols/executables.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"

const char *find_executable(Interner *interner, const char *name)
{
    struct stat status;
    for (const char *rest = strchr(name, '/') ? NULL : getenv("PATH"); rest;
         rest = strchr(rest, ':') ? strchr(rest, ':') + 1 : NULL) {
        const size_t length = strcspn(rest, ":");
        const char *path = path_join(interner, length ? intern_bytes(interner, rest, length) : ".", name);
        if (access(path, X_OK) == 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode))
            return path;
    }
    return name;
}

/* NULL unless it is an ELF file. */
static Elf *open_elf(const char *path, struct stat *status)
{
    const int file = stat(path, status) == 0 && S_ISREG(status->st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return NULL;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    const bool is_usable = elf && elf_kind(elf) == ELF_K_ELF && elf_cntl(elf, ELF_C_FDREAD) == 0;
    close(file);
    if (!is_usable)
        elf_end(elf);
    return is_usable ? elf : NULL;
}

static void read_dynamic_section(Elf *elf, Elf_Scn *section, Executable *executable)
{
    GElf_Shdr header;
    GElf_Dyn entry;
    Elf_Data *entries =
        gelf_getshdr(section, &header) && header.sh_type == SHT_DYNAMIC ? elf_getdata(section, NULL) : NULL;
    for (int i = 0; entries && gelf_getdyn(entries, i, &entry); i++) {
        const char *name = entry.d_tag == DT_NEEDED ? elf_strptr(elf, header.sh_link, entry.d_un.d_val) : NULL;
        executable->needs_mpi |= name && starts_with(name, "libmpi");
        executable->needs_runtime |=
            name && (starts_with(name, "libgomp") || starts_with(name, "libomp.") || starts_with(name, "libiomp"));
        /* The loader has no interpreter either, but a name of its own. */
        executable->is_static &= entry.d_tag != DT_SONAME;
    }
}

Executable inspect_executable(const char *path)
{
    struct stat status = {0};
    Elf *elf = open_elf(path, &status);
    size_t count = 0;
    GElf_Phdr segment;
    Executable executable = {elf != NULL, elf && elf_getphdrnum(elf, &count) == 0,
                             .is_set_id = S_ISREG(status.st_mode) && status.st_mode & (S_ISUID | S_ISGID)};
    for (size_t i = 0; executable.is_static && i < count; i++)
        executable.is_static = !gelf_getphdr(elf, (int)i, &segment) || segment.p_type != PT_INTERP;
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));)
        read_dynamic_section(elf, section, &executable);
    elf_end(elf);
    return executable;
}

/* Each runtime has words in its messages that no program has a use for. */
bool has_runtime_linked_in(const char *path)
{
    static const char *const marks[] = {"\nlibgomp: ", "OMP: Error #%1$d"};
    struct stat status;
    Elf *elf = open_elf(path, &status);
    bool is_found = false;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        const bool is_constant = gelf_getshdr(section, &header) && header.sh_type == SHT_PROGBITS &&
                                 (header.sh_flags & (SHF_ALLOC | SHF_WRITE | SHF_EXECINSTR)) == SHF_ALLOC;
        const Elf_Data *data = is_constant ? elf_rawdata(section, NULL) : NULL;
        for (size_t i = 0; data && data->d_buf && i < COUNT_OF(marks); i++)
            is_found |= memmem(data->d_buf, data->d_size, marks[i], strlen(marks[i])) != NULL;
    }
    elf_end(elf);
    return is_found;
}
