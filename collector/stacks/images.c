#include "collector/stacks/images.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "collector/arch/instructions.h"
#include "collector/symbols/symbols.h"

static CodeOwner owner_of(const char *path)
{
    const char *name = path_basename(path);
    if (starts_with(name, "libaslcheck-"))
        return CODE_OF_PROBE;
    if (starts_with(name, "libgomp") || starts_with(name, "libomp.") || starts_with(name, "libomp-") ||
        starts_with(name, "libiomp"))
        return CODE_OF_RUNTIME;
    return is_system_module(path) ? CODE_OF_SYSTEM : CODE_OF_USER;
}

/* The kernel gives every process the same one. */
static Elf *open_vdso(Arena *arena)
{
    const Elf64_Ehdr *header =
        (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR); // NOLINT(performance-no-int-to-ptr): it is one
    const size_t size = header ? header->e_shoff + (size_t)header->e_shnum * header->e_shentsize : 0;
    return size ? elf_memory(arena_copy(arena, header, size), size) : NULL;
}

/* The file is read and not mapped, since somebody may copy another over it. */
static Elf *open_file(Image *image)
{
    image->file = open(image->record->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    const bool is_same = image->file >= 0 && fstat(image->file, &status) == 0 && status.st_ino == image->inode;
    return is_same ? elf_begin(image->file, ELF_C_READ, NULL) : NULL;
}

static void open_image(Images *images, Image *image)
{
    elf_version(EV_CURRENT);
    image->elf = image->inode ? open_file(image) : open_vdso(&images->arena);
    const void *build_id = NULL;
    const ssize_t size = image->elf ? dwelf_elf_gnu_build_id(image->elf, &build_id) : 0;
    if (size > 0 && size <= MOST_BUILD_ID_BYTES)
        memcpy(image->record->build_id, build_id, image->record->build_id_size = (uint32_t)size);
    image->table = image->elf ? dwarf_getcfi_elf(image->elf) : NULL;
}

Image *image_named(Images *images, const char *path, uint64_t inode)
{
    struct stat status;
    const int64_t modified = inode && stat(path, &status) == 0 ? nanoseconds_of(status.st_mtim) : 0;
    EACH (known, images->all)
        if ((*known)->inode == inode && (*known)->record->modified == modified &&
            strcmp((*known)->record->path, path) == 0)
            return *known;
    if (images->all.count == MOST_MODULES || strlen(path) >= PATH_SIZE)
        return NULL;
    Image *image = ARENA_NEW(&images->arena, Image);
    *image = (Image){arena_allocate(&images->arena, sizeof(ModuleRecord) + PATH_SIZE), (uint32_t)images->all.count + 1,
                     owner_of(path), .inode = inode, .file = -1};
    image->record->modified = modified;
    memcpy(image->record->path, path, strlen(path) + 1);
    open_image(images, image);
    PUSH_IN(&images->arena, images->all, image);
    return image;
}

/* Steps through the executable segments. */
static bool next_code_segment(const Image *image, int *index, GElf_Phdr *segment)
{
    while (image->elf && gelf_getphdr(image->elf, (*index)++, segment))
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            return true;
    return false;
}

bool image_bias(const Image *image, uint64_t start, uint64_t file_offset, uint64_t *bias)
{
    GElf_Phdr segment;
    for (int index = 0; next_code_segment(image, &index, &segment);) {
        *bias = start - file_offset + segment.p_offset - segment.p_vaddr;
        if (file_offset + (uint64_t)getpagesize() > segment.p_offset &&
            file_offset < segment.p_offset + segment.p_filesz)
            return true;
    }
    return false;
}

typedef struct {
    uint64_t end;
    bool is_found;
} CallSearch;

static void look_for_call(const Instruction *instruction, void *context)
{
    CallSearch *search = context;
    search->is_found |= instruction->flow == FLOW_CALL && instruction->next == search->end;
}

/* What a smashed stack holds may point into code, but hardly just after a call. */
static bool follows_call(const Image *image, uint64_t address)
{
    enum { LONGEST_CALL = 7 };
    static const size_t lengths[] = {5, 4, 6, 2, 3, LONGEST_CALL};
    CallSearch search = {address, false};
    GElf_Phdr segment;
    for (int index = 0; next_code_segment(image, &index, &segment);) {
        const uint64_t within = address - segment.p_vaddr;
        const Elf_Data *code =
            within >= LONGEST_CALL && within <= segment.p_filesz
                ? elf_getdata_rawchunk(image->elf, (int64_t)(segment.p_offset + within - LONGEST_CALL), LONGEST_CALL,
                                       ELF_T_BYTE)
                : NULL;
        for (size_t i = 0; code && i < COUNT_OF(lengths) && !search.is_found; i++)
            disassemble((CodeBytes){ELF_MACHINE, (const uint8_t *)code->d_buf + LONGEST_CALL - lengths[i], lengths[i],
                                    address - lengths[i]},
                        look_for_call, &search);
    }
    return search.is_found;
}

/* Without unwind tables, a build with -g still has them among its debug information. */
static Dwarf_Frame *find_frame(Image *image, uint64_t address)
{
    Dwarf_Frame *frame = NULL;
    if (image->table && dwarf_cfi_addrframe(image->table, address, &frame) == 0)
        return frame;
    if (image->elf && image->owner == CODE_OF_USER && !image->has_sought_dwarf)
        image->dwarf = dwarf_begin_elf(image->elf, DWARF_C_READ, NULL);
    image->has_sought_dwarf = true;
    return image->dwarf && dwarf_cfi_addrframe(dwarf_getcfi(image->dwarf), address, &frame) == 0 ? frame : NULL;
}

static Recipe copy_recipe(Arena *arena, const Dwarf_Op *operations, size_t count)
{
    return (Recipe){count ? arena_copy(arena, operations, count * sizeof *operations) : NULL, count,
                    !count && operations};
}

static Recipe recipe_for(Arena *arena, Dwarf_Frame *frame, int number)
{
    Dwarf_Op room[3], *operations = NULL;
    size_t count = 0;
    return dwarf_frame_register(frame, number, room, &operations, &count) == 0 ? copy_recipe(arena, operations, count)
                                                                               : (Recipe){.is_lost = true};
}

/* libdw works a rule out anew at each request, which would take longer than all the rest. */
const UnwindRule *unwind_rule(Images *images, Image *image, uint64_t address)
{
    UnwindRule *rule = map_get(&images->rules, key_of(image), address);
    if (rule)
        return rule;
    rule = map_obtain(&images->rules, key_of(image), address, &images->arena, sizeof *rule);
    Dwarf_Frame *frame = find_frame(image, address - 1);
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    rule->is_known = frame && dwarf_frame_cfa(frame, &operations, &count) == 0 && count;
    if (rule->is_known) {
        rule->frame_address = copy_recipe(&images->arena, operations, count);
        rule->return_address =
            recipe_for(&images->arena, frame, dwarf_frame_info(frame, NULL, NULL, &rule->is_signal_frame));
        rule->frame_pointer = recipe_for(&images->arena, frame, DWARF_FP);
    }
    free(frame);
    return rule;
}

bool is_return_address(Images *images, const Image *image, uint64_t address)
{
    const bool *known = map_get(&images->calls, key_of(image), address);
    if (!known)
        map_put(&images->calls, key_of(image), address,
                (void *)(known = arena_copy(&images->arena, &(bool){follows_call(image, address)}, sizeof(bool))));
    return *known;
}

void images_free(Images *images)
{
    EACH (image, images->all) {
        if ((*image)->table)
            dwarf_cfi_end((*image)->table);
        dwarf_end((*image)->dwarf);
        elf_end((*image)->elf);
        if ((*image)->file >= 0)
            close((*image)->file);
    }
    map_free(&images->rules);
    map_free(&images->calls);
    arena_free(&images->arena);
}
