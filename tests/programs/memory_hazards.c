/* Uses of a large array that protected pages could break: memory_hazards CASE. Prints what must not change. */
#define _GNU_SOURCE 1
#include <aio.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIZE = 1 << 20, PAGE = 4096 };

static _Alignas(PAGE) char array[SIZE];
static int file;
static sigjmp_buf escape;
static char *volatile nowhere;

/* Leaves the sampled pages closed: a first region is always sampled, and this one touches nothing. */
#define CLOSE_PAGES() _Pragma("omp parallel") getppid()

static long sum(const volatile char *bytes)
{
    long total = 0;
    for (int i = 0; i < SIZE; i += 64)
        total += (unsigned char)bytes[i]; /* never negative, or say would print a stale errno */
    return total;
}

static void say(const char *what, long result)
{
    printf("%s %ld %s\n", what, result, result < 0 ? strerror(errno) : "");
}

static void system_calls(void)
{
    const struct iovec halves[] = {{array, SIZE / 2}, {array + SIZE / 2, SIZE / 2}};
    say("pread", pread(file, array, SIZE, 0));
    CLOSE_PAGES();
    say("write", write(file, array, SIZE));
    CLOSE_PAGES();
    say("preadv", preadv(file, halves, 2, 0));
    CLOSE_PAGES();
    say("syscall", syscall(SYS_pwrite64, file, array, SIZE, 0));
}

static void streams(void)
{
    FILE *stream = fdopen(file, "r+"), *buffered = tmpfile();
    rewind(stream);
    say("fread", (long)fread(array, 1, SIZE, stream));
    CLOSE_PAGES();
    say("fwrite", (long)fwrite(array, 64, SIZE / 64, stream));
    setvbuf(buffered, array, _IOFBF, SIZE);
    for (int i = 0; i < SIZE - 1; i++)
        fputc(i, buffered);
    CLOSE_PAGES();
    say("fclose", fclose(buffered));
}

/* Freed memory comes back as small blocks, which are not watched. */
static void reuse(void)
{
    for (int round = 0; round < 4; round++) {
        char *block = malloc(SIZE), *larger = realloc(calloc(1, SIZE), 2 * (size_t)SIZE), *small[16];
        CLOSE_PAGES();
        say("sum", sum(larger));
        free(larger);
        free(block);
        for (int i = 0; i < 16; i++)
            say("read", pread(file, small[i] = malloc(SIZE / 8), SIZE / 8, 0));
        for (int i = 0; i < 16; i++)
            free(small[i]);
    }
}

static void on_fault(int signal, siginfo_t *info, void *context)
{
    (void)context;
    siglongjmp(escape, signal + !info->si_addr + (int)sum(array));
}

static void on_signal(int signal)
{
    array[0] = (char)(signal + sum(array));
}

static void own_handler(void)
{
    struct sigaction old;
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, &old);
    say("was default", old.sa_handler == SIG_DFL);
    CLOSE_PAGES();
    say("sum", sum(array));
    CLOSE_PAGES();
    int caught = sigsetjmp(escape, 1);
    if (!caught)
        *nowhere = 1;
    say("caught", caught);
    mprotect(array, SIZE, PROT_READ);
    CLOSE_PAGES();
    volatile int nr_caught = 0;
    for (volatile int i = 0; i < SIZE; i += PAGE)
        if (sigsetjmp(escape, 1))
            nr_caught++;
        else
            array[i] = 1;
    say("caught", nr_caught);
}

static void blocked_signals(void)
{
    struct sigaction action = {.sa_handler = on_signal};
    sigfillset(&action.sa_mask);
    sigaction(SIGUSR1, &action, NULL);
    raise(SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &action.sa_mask, NULL);
    CLOSE_PAGES();
}

static void *go_deep(void *result)
{
    volatile char frame[SIZE / 2];
    CLOSE_PAGES();
    for (int i = SIZE / 2; i-- > 0;)
        frame[i] = 1;
    return frame[0] ? result : NULL;
}

static void own_stack(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, array, SIZE);
    say("create", pthread_create(&thread, &attributes, go_deep, NULL));
    pthread_join(thread, NULL);
    memset(array, 0, SIZE);
}

static void child(void)
{
    int status = 0;
    CLOSE_PAGES();
    if (fork() == 0)
        _exit(pread(file, array, SIZE, 0) == SIZE && sum(array) ? 7 : 1);
    wait(&status);
    say("child", status);
}

static void asynchronous(void)
{
    struct aiocb request = {.aio_fildes = file, .aio_buf = array, .aio_nbytes = SIZE};
    CLOSE_PAGES();
    aio_read(&request);
    aio_suspend(&(const struct aiocb *){&request}, 1, NULL);
    say("aio_read", aio_return(&request));
}

/* The library reads by a system call that no wrapper sees. */
static void late_library(void)
{
    CLOSE_PAGES();
    long (*receive)(int, char *, long) =
        (long (*)(int, char *, long))dlsym(dlopen("./libmpi.so.40", RTLD_NOW), "receive");
    CLOSE_PAGES();
    say("receive", receive(file, array, SIZE));
}

static void take_descriptors(int first)
{
    CLOSE_PAGES();
    const int kept = fcntl(file, F_DUPFD, 200);
    for (int descriptor = first; descriptor < 100; descriptor++)
        dup2(kept, descriptor);
    lseek(kept, 0, SEEK_SET);
    CLOSE_PAGES();
    say("position", lseek(kept, 0, SEEK_CUR));
}

static void closed_descriptors(void)
{
    take_descriptors(3);
}

static void closed_later_descriptors(void)
{
    take_descriptors(4);
}

static void crash(void)
{
    CLOSE_PAGES();
    say("sum", sum(array));
    fflush(stdout);
    *nowhere = 1;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {{"system_calls", system_calls},
                 {"streams", streams},
                 {"reuse", reuse},
                 {"own_handler", own_handler},
                 {"blocked_signals", blocked_signals},
                 {"own_stack", own_stack},
                 {"child", child},
                 {"asynchronous", asynchronous},
                 {"late_library", late_library},
                 {"closed_descriptors", closed_descriptors},
                 {"closed_later_descriptors", closed_later_descriptors},
                 {"crash", crash}};
    char page[PAGE];
    memset(page, 3, PAGE);
    file = fileno(tmpfile());
    for (int i = 0; i < SIZE; i += PAGE)
        if (write(file, page, PAGE) != PAGE)
            return 1;
    for (size_t i = 0; argc > 1 && i < sizeof cases / sizeof *cases; i++)
        if (strcmp(argv[1], cases[i].name) == 0)
            cases[i].run();
    say("sum", sum(array));
    return 0;
}
