/* An executable or a library, as far as unwinding needs it. libdw reads its unwind table. */
#ifndef COLLECTOR_STACKS_IMAGES_H
#define COLLECTOR_STACKS_IMAGES_H

#include <elfutils/libdw.h>

#include "base/hash.h"
#include "base/vector.h"
#include "collector/tables/layout.h"

typedef enum { CODE_OF_USER, CODE_OF_SYSTEM, CODE_OF_RUNTIME, CODE_OF_PROBE } CodeOwner;

typedef struct {
    ModuleRecord *record;
    uint32_t number; /* from 1, as in a site */
    CodeOwner owner;
    uint64_t inode;
    int file; /* or -1 */
    Elf *elf; /* NULL if the file is not the one that is mapped */
    Dwarf *dwarf;
    Dwarf_CFI *table;
    bool has_sought_dwarf;
} Image;

/* A zeroed one is empty and ready. All processes share it. */
typedef struct {
    Arena arena;
    VECTOR(Image *) all;
    Map rules, calls;
} Images;

typedef struct {
    const Dwarf_Op *operations;
    size_t count; /* 0 if the register is not saved */
    bool is_lost;
} Recipe;

/* How to get from a frame to its caller's. */
typedef struct {
    bool is_known, is_signal_frame;
    Recipe frame_address, return_address, frame_pointer;
} UnwindRule;

Image *image_named(Images *images, const char *path, uint64_t inode); /* NULL once sites have no number left */
/* What the loader has added to the image's addresses, by one executable mapping. False if that fits no segment. */
bool image_bias(const Image *image, uint64_t start, uint64_t file_offset, uint64_t *bias);
/* For the instruction that ends at this address, or holds the byte before it. */
const UnwindRule *unwind_rule(Images *images, Image *image, uint64_t address);
bool is_return_address(Images *images, const Image *image, uint64_t address);
void images_free(Images *images);

#endif
