/*
 * The handler of SIGSEGV. The program's own is kept aside and called for every fault that is not a sample's. The kernel
 * ends a thread that faults with the signal blocked, so the program cannot block it.
 */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "collector/probe/observers/memory/memory.h"
#include "collector/probe/observers/samples/timer.h"

typedef void Handler(int);

int64_t fault_cost;

static _Atomic bool is_installed;
static struct sigaction own_action; /* the program's */
static char *trial_page;
static int64_t time_in_trial;

static int real_sigaction(int signal, const struct sigaction *action, struct sigaction *old)
{
    return sigaction_beside_timers(signal, action, old);
}

static void pass_on(int signal, siginfo_t *info, ucontext_t *context)
{
    const struct sigaction action = own_action;
    const bool was_sent = info->si_code <= 0;
    if (action.sa_handler == SIG_IGN && was_sent)
        return;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        /* On return the instruction faults again, and that ends the process as it would have. */
        real_sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        if (was_sent)
            raise(signal);
        return;
    }
    if (action.sa_flags & SA_RESETHAND)
        own_action.sa_handler = SIG_DFL;
    sigset_t mask;
    sigorset(&mask, &context->uc_sigmask, &action.sa_mask);
    if (!(action.sa_flags & SA_NODEFER))
        sigaddset(&mask, signal);
    /* Its handler may use any variable, with the signal blocked. */
    const int saved = errno;
    blocks_open();
    errno = saved;
    NEXT(pthread_sigmask)(SIG_SETMASK, &mask, NULL);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(signal, info, context);
    else
        action.sa_handler(signal);
}

/* One byte further, it is looked up like a return address. */
static const char *fault_site(const ucontext_t *context)
{
    const RegisterFile registers = interrupted_registers(context);
    return (const char *)unwinding_registers(&registers).ip + 1; // NOLINT(performance-no-int-to-ptr): a register
}

static void on_fault(int signal, siginfo_t *info, void *context)
{
    const int saved = errno;
    const int64_t start = clock_now();
    if (trial_page && info->si_addr == trial_page) {
        real_mprotect(trial_page, 1, PROT_READ | PROT_WRITE);
        time_in_trial = clock_now() - start;
        return;
    }
    /* The program's alternate stack may be too small to unwind on. */
    const stack_t *alternate = &((ucontext_t *)context)->uc_stack;
    const bool may_unwind = (uintptr_t)&saved - (uintptr_t)alternate->ss_sp >= alternate->ss_size;
    const bool is_taken = info->si_code == SEGV_ACCERR &&
                          pages_take_fault(info->si_addr, is_known_write(context), fault_site(context), may_unwind);
    if (is_taken)
        spend(clock_now() - start + fault_cost);
    errno = saved;
    if (!is_taken)
        pass_on(signal, info, context);
}

static bool install(int flags)
{
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | (flags & (SA_ONSTACK | SA_RESTART))};
    sigfillset(&action.sa_mask);
    return real_sigaction(SIGSEGV, &action, NULL) == 0;
}

static void measure_fault(void)
{
    enum { TRIALS = 4 };
    int64_t total = 0;
    for (int trial = 0; trial <= TRIALS; trial++) {
        real_mprotect(trial_page, 1, PROT_NONE);
        const int64_t start = clock_now();
        *(volatile char *)trial_page = 1;
        atomic_signal_fence(memory_order_seq_cst);
        total += trial ? least(clock_now() - start - time_in_trial, 50 * MICROSECOND) : 0;
    }
    fault_cost = total / TRIALS;
}

/* Handlers that were set before may have SIGSEGV in their masks. */
static void unblock_everywhere(void)
{
    struct sigaction action;
    for (int signal = 1; signal < NSIG; signal++)
        if (signal != SIGSEGV && real_sigaction(signal, NULL, &action) == 0 && sigismember(&action.sa_mask, SIGSEGV))
            sigaction(signal, &action, NULL);
    sigset_t faults;
    sigemptyset(&faults);
    sigaddset(&faults, SIGSEGV);
    pthread_sigmask(SIG_UNBLOCK, &faults, NULL);
}

bool faults_start(void)
{
    trial_page = allocate_private(1);
    if (!trial_page || real_sigaction(SIGSEGV, NULL, &own_action) != 0 || !install(own_action.sa_flags))
        return false;
    is_installed = true;
    unblock_everywhere();
    measure_fault();
    raw_munmap(trial_page, 1);
    trial_page = NULL;
    return true;
}

static const sigset_t *without_faults(const sigset_t *set, sigset_t *copy)
{
    if (!set || memory_method != MEMORY_SAMPLED)
        return set;
    *copy = *set;
    sigdelset(copy, SIGSEGV);
    return copy;
}

EXPORTED int sigaction(int sig, const struct sigaction *act, struct sigaction *oact)
{
    struct sigaction copy = act ? *act : own_action;
    if (sig != SIGSEGV || !is_installed) {
        without_faults(&copy.sa_mask, &copy.sa_mask);
        return real_sigaction(sig, act ? &copy : NULL, oact);
    }
    if (oact)
        *oact = own_action;
    own_action = copy;
    return install(copy.sa_flags) ? 0 : -1;
}

static Handler *set_handler(Handler *handler, int flags)
{
    struct sigaction old;
    return sigaction(SIGSEGV, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, &old) == 0 ? old.sa_handler
                                                                                                        : SIG_ERR;
}

EXPORTED Handler *signal(int sig, Handler *handler)
{
    timers_yield(sig);
    return sig == SIGSEGV ? set_handler(handler, SA_RESTART) : NEXT(signal)(sig, handler);
}

/* What signal is called in strict ISO C. */
EXPORTED Handler *__sysv_signal(int sig, Handler *handler) // NOLINT(bugprone-reserved-identifier)
{
    timers_yield(sig);
    return sig == SIGSEGV ? set_handler(handler, (int)(SA_RESETHAND | SA_NODEFER)) : NEXT(__sysv_signal)(sig, handler);
}

EXPORTED int sigprocmask(int how, const sigset_t *set, sigset_t *oset)
{
    sigset_t copy;
    return NEXT(sigprocmask)(how, how == SIG_UNBLOCK ? set : without_faults(set, &copy), oset);
}

EXPORTED int pthread_sigmask(int how, const sigset_t *newmask, sigset_t *oldmask)
{
    sigset_t copy;
    return NEXT(pthread_sigmask)(how, how == SIG_UNBLOCK ? newmask : without_faults(newmask, &copy), oldmask);
}

EXPORTED int sigsuspend(const sigset_t *set)
{
    sigset_t copy;
    return NEXT(sigsuspend)(without_faults(set, &copy));
}
