/* Where a running process has its code, by the kernel's list of its mappings. */
#ifndef COLLECTOR_STACKS_ADDRESS_SPACE_H
#define COLLECTOR_STACKS_ADDRESS_SPACE_H

#include "collector/stacks/images.h"

typedef struct {
    uint64_t start, end, file_offset, inode;
    char *path; /* NULL for generated code */
    bool is_opened;
    Image *image; /* or NULL */
    uint64_t bias;
} CodeMapping;

/* Set the first two; the rest starts as zero. */
typedef struct {
    Images *images;
    int pid;
    VECTOR(CodeMapping) mappings;
    char *executable; /* its path, or NULL */
    int64_t next_reading, patience;
} AddressSpace;

void address_space_read(AddressSpace *space);
void address_space_open_images(AddressSpace *space); /* the first few, ahead of their use */
/* NULL unless an image lies there. An address that is in no mapping has the list read again, now and then. */
const CodeMapping *mapping_at(AddressSpace *space, uint64_t address);
void address_space_free(AddressSpace *space);

#endif
