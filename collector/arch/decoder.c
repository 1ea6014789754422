#include "collector/arch/decoder.h"

#include <elf.h>
#include <fnmatch.h>

/* Handles are kept, since each builds its tables anew. Gives 0 for a processor that is not known. */
static csh handle_for(unsigned machine, bool with_detail)
{
    static csh handles[2][2];
    const bool is_x86 = machine == EM_X86_64;
    csh *handle = &handles[is_x86][with_detail];
    if (!is_x86 && machine != EM_AARCH64)
        return 0;
    if (!*handle &&
        cs_open(is_x86 ? CS_ARCH_X86 : CS_ARCH_ARM64, is_x86 ? CS_MODE_64 : CS_MODE_ARM, handle) == CS_ERR_OK) {
        cs_option(*handle, CS_OPT_SKIPDATA, CS_OPT_ON); /* the processor may be newer than the library */
        cs_option(*handle, CS_OPT_DETAIL, with_detail ? CS_OPT_ON : CS_OPT_OFF);
    }
    return *handle;
}

void decode(CodeBytes code, bool with_detail, void (*visit)(Decoded decoded, void *context), void *context)
{
    const bool is_x86 = code.machine == EM_X86_64;
    const csh handle = handle_for(code.machine, with_detail);
    if (!handle)
        return;
    cs_insn *instruction = cs_malloc(handle);
    while (instruction && cs_disasm_iter(handle, &code.bytes, &code.size, &code.address, instruction))
        visit((Decoded){handle, is_x86, instruction}, context);
    if (instruction)
        cs_free(instruction, 1);
}

bool is_one_of(const char *mnemonic, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if ((**patterns == *mnemonic || **patterns == '*' || **patterns == '?') && fnmatch(*patterns, mnemonic, 0) == 0)
            return true;
    return false;
}
