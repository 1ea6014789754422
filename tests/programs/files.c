/* Ways to use a file: files CASE. With -fopenmp, a parallel region comes first. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

enum { COUNT = 20000, BLOCK = 1 << 20 };

static char block[BLOCK];
static int file;

static void *write_small(void *unused)
{
    for (long i = 0; i < COUNT; i++)
        if (write(file, &i, sizeof i) < 0)
            break;
    return unused;
}

static void on_alarm(int signal)
{
    if (write(file, &signal, 1) < 0)
        _exit(1);
}

static void print(int flushes)
{
    FILE *stream = fopen("lines.txt", "w");
    setvbuf(stream, block, _IOFBF, 4096);
    for (int i = 0; i < COUNT; i++) {
        fprintf(stream, "%07d\n", i);
        if (flushes)
            fflush(stream);
    }
    fclose(stream);
}

static void print_in_turn(void)
{
#pragma omp parallel for
    for (int i = 0; i < 40; i++) {
#pragma omp critical
        if (pwrite(file, block, BLOCK, 0) < 0)
            _exit(1);
    }
}

static void open_many(int are_distinct)
{
    for (int i = 0; i < 1500; i++) {
        char name[32];
        snprintf(name, sizeof name, "part%d", are_distinct ? i : 0);
        fclose(fopen(name, "a"));
    }
}

/* Each of these leaves a descriptor that next stands for something else. */
static int reuse_descriptors(void)
{
    FILE *piped = popen("head -c 100000 /dev/zero", "r"); // NOLINT(cert-env33-c)
    int pair[2];
    if (fread(block, 1, BLOCK, piped) != 100000 || pclose(piped) != 0 || socketpair(AF_UNIX, SOCK_STREAM, 0, pair) != 0)
        return 1;
    // NOLINTBEGIN(clang-analyzer-*)
    if (vfork() == 0)
        _exit(close(pair[0]) != 0 || open("child.log", O_WRONLY | O_CREAT, 0600) < 0);
    // NOLINTEND(clang-analyzer-*)
    return write(pair[1], block, 9) != 9 || read(pair[0], block, 9) != 9;
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    file = open("values.bin", O_RDWR | O_CREAT | O_TRUNC, 0600);
#pragma omp parallel
    getppid();
    if (strcmp(name, "reused") == 0)
        return reuse_descriptors();
    pthread_t thread;
    if (strcmp(name, "small") == 0)
        write_small(NULL);
    if (strcmp(name, "thread") == 0 && pthread_create(&thread, NULL, write_small, NULL) == 0)
        pthread_join(thread, NULL);
    if (strcmp(name, "flushed") == 0 || strcmp(name, "buffered") == 0)
        print(*name == 'f');
    if (strcmp(name, "critical") == 0)
        print_in_turn();
    if (strcmp(name, "reopened") == 0 || strcmp(name, "distinct") == 0)
        open_many(*name == 'd');
    for (int i = 0; strcmp(name, "large") == 0 && i < 100; i++)
        if (lseek(file, 0, SEEK_SET) < 0 || write(file, block, BLOCK) < 0 || (i == 0 && fsync(file) < 0) ||
            pread(file, block, BLOCK, 0) < 0)
            return 1;
    if (strcmp(name, "signals") == 0) {
        sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_RESTART}, NULL);
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
        for (int i = 0; i < 10; i++)
#pragma omp parallel
            write_small(NULL);
        signal(SIGALRM, SIG_IGN);
    }
    /* The descriptor now stands for another file. */
    if (dup2(open("other.bin", O_WRONLY | O_CREAT, 0600), file) < 0 || write(file, block, 3) != 3)
        return 1;
    return close(file);
}
