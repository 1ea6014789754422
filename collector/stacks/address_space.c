#include "collector/stacks/address_space.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { LEAST_PATIENCE = 1000 * 1000, MOST_PATIENCE = 1000 * LEAST_PATIENCE };

static void forget_mappings(AddressSpace *space)
{
    EACH (mapping, space->mappings)
        free(mapping->path);
    RELEASE(space->mappings);
}

void address_space_free(AddressSpace *space)
{
    forget_mappings(space);
    free(space->executable);
}

static bool parse_mapping(char *line, CodeMapping *mapping)
{
    char access[5] = "";
    int path = 0;
    // NOLINTNEXTLINE(cert-err34-c): the kernel writes these numbers
    if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %" SCNu64 " %n", &mapping->start, &mapping->end,
               access, &mapping->file_offset, &mapping->inode, &path) < 5 ||
        access[2] != 'x')
        return false;
    line[strcspn(line, "\n")] = '\0';
    mapping->path = mapping->inode                       ? duplicate(line + path)
                    : strcmp(line + path, "[vdso]") == 0 ? duplicate("linux-vdso.so.1")
                                                         : NULL;
    return true;
}

/* A process that has ended has an empty list, and its last stacks need the old one. */
void address_space_read(AddressSpace *space)
{
    char path[64], *line = NULL;
    snprintf(path, sizeof path, "/proc/%d/exe", space->pid);
    space->executable = space->executable ? space->executable : realpath(path, NULL);
    snprintf(path, sizeof path, "/proc/%d/maps", space->pid);
    FILE *file = fopen(path, "re");
    AddressSpace fresh = {0};
    for (size_t size = 0; file && getline(&line, &size, file) > 0;) {
        CodeMapping mapping = {0};
        if (parse_mapping(line, &mapping))
            PUSH(fresh.mappings, mapping);
    }
    free(line);
    if (file)
        fclose(file);
    if (fresh.mappings.count) {
        forget_mappings(space);
        space->mappings = fresh.mappings;
    }
}

static int by_start(const void *a, const void *b)
{
    return ORDER(((const CodeMapping *)a)->start, ((const CodeMapping *)b)->start);
}

static CodeMapping *find_mapping(const AddressSpace *space, uint64_t address)
{
    const size_t count = COUNT_UP_TO(space->mappings, &(CodeMapping){.start = address}, by_start);
    return count && address < space->mappings.items[count - 1].end ? &space->mappings.items[count - 1] : NULL;
}

static void open_mapping(const AddressSpace *space, CodeMapping *mapping)
{
    if (!mapping->path || mapping->is_opened)
        return;
    Image *image = image_named(space->images, mapping->path, mapping->inode);
    mapping->image = image && image_bias(image, mapping->start, mapping->file_offset, &mapping->bias) ? image : NULL;
    mapping->is_opened = true;
}

void address_space_open_images(AddressSpace *space)
{
    enum { MOST_IMAGES = 8 };
    for (size_t i = 0; i < space->mappings.count && i < MOST_IMAGES; i++)
        open_mapping(space, &space->mappings.items[i]);
}

const CodeMapping *mapping_at(AddressSpace *space, uint64_t address)
{
    CodeMapping *mapping = find_mapping(space, address);
    if (!mapping && clock_now() >= space->next_reading) {
        address_space_read(space);
        mapping = find_mapping(space, address);
        space->patience = mapping                           ? 0
                          : space->patience < MOST_PATIENCE ? 2 * space->patience + LEAST_PATIENCE
                                                            : MOST_PATIENCE;
        space->next_reading = clock_now() + space->patience;
    }
    if (mapping)
        open_mapping(space, mapping);
    return mapping && mapping->image ? mapping : NULL;
}
