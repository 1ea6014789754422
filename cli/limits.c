/* The shell's limits end a process by a signal. aslcheck should say which one it was, and give status 2. */
#include <signal.h>
#include <stdint.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cli/cli.h"

enum { SMALLEST_STACK = 512 * 1024, USUAL_STACK = 8 * 1024 * 1024 };

static const char STACK_ERROR[] =
    "aslcheck: error: the limit on the stack is too small; raise it with 'ulimit -s 8192'\n";
static uintptr_t stack_top;

static void complain_of_stack(void)
{
    const ssize_t written = write(STDERR_FILENO, STACK_ERROR, sizeof STACK_ERROR - 1);
    (void)written;
}

/* Any other fault comes again, and finds the default action. */
static void on_fault(int number, siginfo_t *info, void *context)
{
    (void)number, (void)context;
    if (stack_top - (uintptr_t)info->si_addr < 2 * (uintptr_t)USUAL_STACK) {
        complain_of_stack();
        _exit(STATUS_BAD_INPUT);
    }
}

/* The write fails then. A recorded command would inherit an ignored signal, but not a handler. */
static void on_large_file(int number)
{
    (void)number;
}

bool guard_against_limits(void)
{
    static char spare_stack[64 * 1024];
    struct sigaction action;
    if (sigaction(SIGXFSZ, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
        sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = on_large_file}, NULL);
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= USUAL_STACK)
        return true;
    if (limit.rlim_cur < SMALLEST_STACK) {
        complain_of_stack();
        return false;
    }
    /* The limits on ASL's nesting are made for the usual stack. */
    stack_top = (uintptr_t)__builtin_frame_address(0);
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    sigaction(SIGSEGV,
              &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = (int)(SA_SIGINFO | SA_ONSTACK | SA_RESETHAND)},
              NULL);
    return true;
}
