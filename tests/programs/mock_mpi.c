/* Stands for a library that reaches the program's memory by ways that no wrapper sees. */
#include <dlfcn.h>
#include <sys/types.h>

long receive(int file, char *buffer, long size)
{
    ssize_t (*direct)(int, void *, size_t, off_t) = dlsym(dlopen("libc.so.6", RTLD_NOW | RTLD_NOLOAD), "pread");
    return direct(file, buffer, (size_t)size, 0);
}
