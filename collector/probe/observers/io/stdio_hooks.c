/*
 * stdio reaches the kernel past any wrapper, but through a table of functions that glibc exports. With the entries for
 * its system calls replaced, every function of stdio is counted, and one that only buffers costs nothing.
 */
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "collector/probe/observers/io/io.h"

enum { NR_ENTRIES = 21 };

static ssize_t (*real_read)(FILE *, void *, ssize_t);
static ssize_t (*real_write)(FILE *, const void *, ssize_t);
static off64_t (*real_seek)(FILE *, off64_t, int);
static int (*real_close)(FILE *);

static ssize_t timed_read(FILE *stream, void *buffer, ssize_t size)
{
    const int64_t start = io_begin(stream->_fileno);
    const ssize_t result = real_read(stream, buffer, size);
    io_end(stream->_fileno, FILE_READS, start, result);
    return result;
}

static ssize_t timed_write(FILE *stream, const void *buffer, ssize_t size)
{
    const int64_t start = io_begin(stream->_fileno);
    const ssize_t result = real_write(stream, buffer, size);
    io_end(stream->_fileno, FILE_WRITES, start, result);
    return result;
}

static off64_t timed_seek(FILE *stream, off64_t offset, int whence)
{
    const int64_t start = io_begin(stream->_fileno);
    const off64_t result = real_seek(stream, offset, whence);
    io_end(stream->_fileno, FILE_SEEKS, start, 0);
    return result;
}

static int timed_close(FILE *stream)
{
    const int64_t start = io_begin(stream->_fileno);
    const int result = real_close(stream);
    io_closed(stream->_fileno, start);
    return result;
}

static int is_read_only(struct dl_phdr_info *module, size_t size, void *table)
{
    (void)size;
    for (const ElfW(Phdr) *segment = module->dlpi_phdr; segment < module->dlpi_phdr + module->dlpi_phnum; segment++)
        if (segment->p_type == PT_GNU_RELRO &&
            (uintptr_t)table - module->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return 1;
    return 0;
}

/* Only an entry that holds the expected function is replaced, so another layout or libc is left alone. */
static void replace_entries(void **table)
{
    const void *const real[] = {real_read, real_write, real_seek, real_close};
    void *const timed[] = {timed_read, timed_write, timed_seek, timed_close};
    if (!table)
        return;
    const size_t offset = (uintptr_t)table % (size_t)getpagesize(), size = offset + NR_ENTRIES * sizeof *table;
    if (syscall(SYS_mprotect, (char *)table - offset, size, PROT_READ | PROT_WRITE) != 0)
        return;
    for (size_t entry = 0; entry < NR_ENTRIES; entry++)
        for (size_t i = 0; i < sizeof real / sizeof *real; i++)
            if (real[i] && table[entry] == real[i])
                table[entry] = timed[i];
    if (dl_iterate_phdr(is_read_only, table) && dl_iterate_phdr(is_read_only, table + NR_ENTRIES - 1))
        syscall(SYS_mprotect, (char *)table - offset, size, PROT_READ);
}

void stdio_hooks_start(void)
{
    real_read = (__typeof__(real_read))dlsym(RTLD_NEXT, "_IO_file_read");
    real_write = (__typeof__(real_write))dlsym(RTLD_NEXT, "_IO_file_write");
    real_seek = (__typeof__(real_seek))dlsym(RTLD_NEXT, "_IO_file_seek");
    real_close = (__typeof__(real_close))dlsym(RTLD_NEXT, "_IO_file_close");
    replace_entries(dlsym(RTLD_NEXT, "_IO_file_jumps"));
    replace_entries(dlsym(RTLD_NEXT, "_IO_wfile_jumps"));
    dlerror();
}

void stdio_hook_pipes(FILE *piped)
{
    static atomic_flag is_done = ATOMIC_FLAG_INIT;
    if (real_read && !atomic_flag_test_and_set(&is_done))
        replace_entries(*(void ***)(piped + 1));
}
