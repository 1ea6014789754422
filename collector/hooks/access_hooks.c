/* The functions that code from -fsanitize=thread calls, in place of ThreadSanitizer's. They pass each access on. */
#include <stdint.h>
#include <string.h>

#include "collector/arch/arch.h"
#include "collector/hooks/access_hook.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the compilers and the linker chose these names

AccessHook *aslcheck_access_hook;

#define REPORT(start, size, is_write)                                                                 \
    do {                                                                                              \
        if (aslcheck_access_hook)                                                                     \
            aslcheck_access_hook((const void *)(start), size, is_write, __builtin_return_address(0)); \
    } while (0)

#define ACCESS(name, size, is_write)      \
    void __tsan_##name(const void *start) \
    {                                     \
        REPORT(start, size, is_write);    \
    }

#define ACCESSES(size)                        \
    ACCESS(read##size, size, false)           \
    ACCESS(write##size, size, true)           \
    ACCESS(unaligned_read##size, size, false) \
    ACCESS(unaligned_write##size, size, true)

ACCESSES(1)
ACCESSES(2)
ACCESSES(4)
ACCESSES(8)
ACCESSES(16)
ACCESS(vptr_read, sizeof(void *), false)
ACCESS(vptr_update, sizeof(void *), true)

/* An atomic hook replaces the operation, so it must do it. The strongest order serves for all. */
#define UPDATE(bits, name, builtin)                                                                \
    uint##bits##_t __tsan_atomic##bits##_##name(volatile uint##bits##_t *at, uint##bits##_t value) \
    {                                                                                              \
        REPORT(at, sizeof value, true);                                                            \
        return builtin(at, value, __ATOMIC_SEQ_CST);                                               \
    }

#define COMPARE(bits, name)                                                                                  \
    int __tsan_atomic##bits##_compare_exchange_##name(volatile uint##bits##_t *at, uint##bits##_t *expected, \
                                                      uint##bits##_t value)                                  \
    {                                                                                                        \
        REPORT(at, sizeof value, true);                                                                      \
        return __atomic_compare_exchange_n(at, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);  \
    }

/* For an atomic update of a floating-point number gcc calls only the load's hook, and then swaps by itself. */
#define ATOMICS(bits)                                                                                               \
    uint##bits##_t __tsan_atomic##bits##_load(const volatile uint##bits##_t *at)                                    \
    {                                                                                                               \
        REPORT(at, sizeof *at, is_before_swap(__builtin_return_address(0)));                                        \
        return __atomic_load_n(at, __ATOMIC_SEQ_CST);                                                               \
    }                                                                                                               \
    uint##bits##_t __tsan_atomic##bits##_compare_exchange_val(volatile uint##bits##_t *at, uint##bits##_t expected, \
                                                              uint##bits##_t value)                                 \
    {                                                                                                               \
        REPORT(at, sizeof value, true);                                                                             \
        return __sync_val_compare_and_swap(at, expected, value);                                                    \
    }                                                                                                               \
    COMPARE(bits, strong)                                                                                           \
    COMPARE(bits, weak)                                                                                             \
    UPDATE(bits, store, __atomic_exchange_n)                                                                        \
    UPDATE(bits, exchange, __atomic_exchange_n)                                                                     \
    UPDATE(bits, fetch_add, __atomic_fetch_add)                                                                     \
    UPDATE(bits, fetch_sub, __atomic_fetch_sub)                                                                     \
    UPDATE(bits, fetch_and, __atomic_fetch_and)                                                                     \
    UPDATE(bits, fetch_or, __atomic_fetch_or)                                                                       \
    UPDATE(bits, fetch_xor, __atomic_fetch_xor)                                                                     \
    UPDATE(bits, fetch_nand, __atomic_fetch_nand)

ATOMICS(8)
ATOMICS(16)
ATOMICS(32)
ATOMICS(64)

void __tsan_atomic_thread_fence(void)
{
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

void __tsan_read_range(const void *start, size_t size)
{
    REPORT(start, size, false);
}

void __tsan_write_range(const void *start, size_t size)
{
    REPORT(start, size, true);
}

/* The compilers turn loops into these, and the linker's --wrap sends them here. */
void *__wrap_memset(void *start, int value, size_t size)
{
    REPORT(start, size, true);
    return memset(start, value, size);
}

void *__wrap_memmove(void *to, const void *from, size_t size)
{
    REPORT(from, size, false);
    REPORT(to, size, true);
    return memmove(to, from, size);
}

void __tsan_init(void)
{
}

#define SAME(name, as) __typeof__(as) name __attribute__((alias(#as)))

SAME(__wrap_memcpy, __wrap_memmove);
SAME(__tsan_memcpy, __wrap_memmove);
SAME(__tsan_memmove, __wrap_memmove);
SAME(__tsan_memset, __wrap_memset);
SAME(__tsan_func_entry, __tsan_init);
SAME(__tsan_func_exit, __tsan_init);
SAME(__tsan_atomic_signal_fence, __tsan_init);
SAME(__tsan_ignore_thread_begin, __tsan_init);
SAME(__tsan_ignore_thread_end, __tsan_init);

// NOLINTEND(bugprone-reserved-identifier)
