/* Has no OpenMP of its own. Opens each library privately, calls it, and with "close" closes it again. */
#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#ifndef BINDING
#define BINDING RTLD_LOCAL
#endif

int main(int argc, char **argv)
{
    void *library = NULL;
    for (int i = 1; i < argc; i++) {
        if (library && strcmp(argv[i], "close") == 0) {
            dlclose(library);
            continue;
        }
        library = dlopen(argv[i], RTLD_NOW | BINDING);
        if (!library)
            return puts(dlerror()) >= 0;
        printf("%d\n", ((int (*)(void))dlsym(library, "sum_of_thread_numbers"))());
    }
    return 0;
}
