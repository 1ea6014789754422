/* Each thread touches 4,096 fresh pages in a loop, and 1,024 in a critical section; serial code touches 2,048. */
#include <stddef.h>
#include <sys/mman.h>

static void touch(size_t nr_pages)
{
    enum { PAGE = 4096 };
    volatile char *pages = mmap(NULL, nr_pages * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise((char *)pages, nr_pages * PAGE, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < nr_pages; i++)
        pages[i * PAGE] = 1;
}

int main(void)
{
#pragma omp parallel
    {
#pragma omp for schedule(static)
        for (int i = 0; i < 2; i++)
            touch(4096);
#pragma omp critical
        touch(1024);
    }
    touch(2048);
    return 0;
}
