/* What a signal handler can learn of the instruction that it interrupted. */
#ifndef COLLECTOR_PROBE_HOST_MACHINE_CONTEXT_H
#define COLLECTOR_PROBE_HOST_MACHINE_CONTEXT_H

#include <ucontext.h>

static inline const char *interrupted_code(const ucontext_t *context)
{
#if defined __x86_64__
    return (const char *)context->uc_mcontext.gregs[REG_RIP]; // NOLINT(performance-no-int-to-ptr): a register
#elif defined __aarch64__
    return (const char *)context->uc_mcontext.pc;
#else
    return (const char *)context; /* in no module, and so unknown */
#endif
}

#endif
