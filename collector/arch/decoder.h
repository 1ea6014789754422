/* Capstone, for the readers of instructions in this folder. */
#ifndef COLLECTOR_ARCH_DECODER_H
#define COLLECTOR_ARCH_DECODER_H

#include <capstone.h>
#include <stdbool.h>

#include "collector/arch/code_bytes.h"

typedef struct {
    csh handle;
    bool is_x86;
    const cs_insn *instruction; /* its id is 0 for bytes that the library does not know; those have no detail */
} Decoded;

/* Visits nothing for a processor that is not known. */
void decode(CodeBytes code, bool with_detail, void (*visit)(Decoded decoded, void *context), void *context);
/* The patterns are the shell's, and end with NULL. */
bool is_one_of(const char *mnemonic, const char *const *patterns);

#define IS_ONE_OF(mnemonic, ...) is_one_of(mnemonic, (const char *const[]){__VA_ARGS__, NULL})

#endif
