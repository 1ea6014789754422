/* A range of machine code. */
#ifndef COLLECTOR_ARCH_CODE_BYTES_H
#define COLLECTOR_ARCH_CODE_BYTES_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    unsigned machine; /* ELF's number for it */
    const uint8_t *bytes;
    size_t size;
    uint64_t address;
} CodeBytes;

/* As much of that range as the code has, if it has the start. */
static inline CodeBytes code_between(CodeBytes code, uint64_t start, uint64_t end)
{
    const uint64_t offset = start - code.address;
    if (offset >= code.size)
        return (CodeBytes){0};
    return (CodeBytes){code.machine, code.bytes + offset,
                       end - start < code.size - offset ? end - start : code.size - offset, start};
}

#endif
