#include "collector/probe/observers/samples/timer.h"

#include <errno.h>
#include <string.h>
#include <sys/queue.h>

#include "collector/probe/host/imports.h"
#include "collector/probe/host/next.h"
#include "collector/probe/host/process.h"
#include "collector/probe/observers/samples/stacks.h"

enum {
    TIMER_SIGNAL = SIGURG, /* one that is still pending after an exec does no harm */
    RING_SIZE = 16 * 1024 * 1024,
    FRUGAL_RING_SIZE = 512 * 1024,
    STACK_FOR_SIGNALS = 48 * 1024, /* a frame with all of a processor's registers takes up to a quarter of that */
};

typedef struct ThreadTimer {
    timer_t id;
    PerfRing *volatile ring; /* NULL unless it runs */
    LIST_ENTRY(ThreadTimer) links;
} ThreadTimer;

static PER_THREAD ThreadTimer own;
static LIST_HEAD(, ThreadTimer) running;
static SpinLock changing;
static bool has_handler, has_yielded;

#ifdef LINKED_IN
#define REAL_SIGACTION sigaction
#else
#define REAL_SIGACTION NEXT(sigaction)
#endif

static void on_timer(int number, siginfo_t *info, void *context)
{
    (void)number;
    PerfRing *ring = own.ring;
    if (!ring || info->si_code != SI_TIMER)
        return;
    const RegisterFile registers = interrupted_registers(context);
    for (int i = 0; i <= info->si_overrun; i++)
        perf_ring_add(ring, unwinding_registers(&registers).ip);
    stacks_add_sample(&registers, (int64_t)SAMPLE_PERIOD * (info->si_overrun + 1));
}

/* The signal comes only while the thread computes. But one that it has blocked stays, and these would get it later. */
static void look_for_signal_wait(const ImportedSymbol *import, void *has_one)
{
    static const char *const waits[] = {"sigwait",    "sigwaitinfo", "sigtimedwait", "signalfd",   "sigpending",
                                        "sigsuspend", "pselect",     "ppoll",        "epoll_pwait"};
    for (size_t i = 0; i < sizeof waits / sizeof *waits; i++) {
        if (strcmp(import->name, waits[i]) == 0) {
            process_note_obstacle(OBSTACLE_SIGNAL_WAIT, waits[i]);
            *(bool *)has_one = true;
        }
    }
}

static bool is_harmless(void)
{
#ifdef LINKED_IN
    (void)look_for_signal_wait;
    return false; /* a static executable has no imports to tell by, and its handlers pass no wrapper */
#else
    static _Atomic enum { UNKNOWN, HARMLESS, HARMFUL } verdict;
    bool waits_for_signals = false;
    if (verdict == UNKNOWN) {
        imports_visit(look_for_signal_wait, &waits_for_signals);
        verdict = waits_for_signals ? HARMFUL : HARMLESS;
    }
    return verdict == HARMLESS && has_stack_room(STACK_FOR_SIGNALS);
#endif
}

/* A program that has its own use for the signal keeps it. */
static bool take_signal(__typeof__(&sigaction) set_action)
{
    struct sigaction action;
    if (has_yielded || set_action(TIMER_SIGNAL, NULL, &action) != 0)
        return false;
    if (action.sa_handler != SIG_DFL)
        return action.sa_sigaction == on_timer;
    action = (struct sigaction){.sa_sigaction = on_timer, .sa_flags = SA_SIGINFO | SA_RESTART};
    return has_handler = set_action(TIMER_SIGNAL, &action, NULL) == 0;
}

PerfRing *timer_start(void)
{
    if (process_settings()->is_timer_unasked && !is_harmless())
        return NULL;
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = TIMER_SIGNAL, ._sigev_un._tid = own_thread_id()};
    PerfRing *ring = perf_ring_make(address_space_limit() ? FRUGAL_RING_SIZE : RING_SIZE);
    __typeof__(&sigaction) const set_action = REAL_SIGACTION;
    spin_lock(&changing);
    const bool runs = ring && take_signal(set_action) && timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &own.id) == 0;
    if (runs) {
        own.ring = ring;
        LIST_INSERT_HEAD(&running, &own, links);
        timer_settime(own.id, 0, &(struct itimerspec){{0, SAMPLE_PERIOD}, {0, SAMPLE_PERIOD}}, NULL);
    }
    spin_unlock(&changing);
    if (!runs)
        perf_ring_close(ring);
    return runs ? ring : NULL;
}

static void stop(ThreadTimer *timer)
{
    timer_delete(timer->id);
    timer->ring = NULL;
    LIST_REMOVE(timer, links);
}

void timer_stop(void)
{
    spin_lock(&changing);
    if (own.ring)
        stop(&own);
    spin_unlock(&changing);
}

/* The child has no timers. */
void timers_after_fork(void)
{
    own.ring = NULL;
    LIST_INIT(&running);
    spin_reset(&changing);
}

#ifndef LINKED_IN

/* Setting the default action drops the signals that are pending. */
void timers_yield(int number)
{
    if (number != TIMER_SIGNAL)
        return;
    const int saved = errno;
    __typeof__(&sigaction) const set_action = REAL_SIGACTION;
    spin_lock(&changing);
    has_yielded = true;
    if (!LIST_EMPTY(&running))
        process_flag(process_if_attached(), PROCESS_CLAIMED_TIMER_SIGNAL);
    while (!LIST_EMPTY(&running))
        stop(LIST_FIRST(&running));
    if (has_handler)
        set_action(TIMER_SIGNAL, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    has_handler = false;
    spin_unlock(&changing);
    errno = saved;
}

int sigaction_beside_timers(int number, const struct sigaction *action, struct sigaction *old)
{
    if (action)
        timers_yield(number);
    const int result = REAL_SIGACTION(number, action, old);
    if (result == 0 && old && old->sa_sigaction == on_timer)
        *old = (struct sigaction){.sa_handler = SIG_DFL};
    return result;
}

/* These are weak, since --memory has wrappers of its own. */
EXPORTED __typeof__(sigaction) sigaction __attribute__((weak, alias("sigaction_beside_timers")));

#define SETS_HANDLER(name)                                                          \
    EXPORTED __attribute__((weak)) sighandler_t name(int sig, sighandler_t handler) \
    {                                                                               \
        timers_yield(sig);                                                          \
        return NEXT(name)(sig, handler);                                            \
    }

SETS_HANDLER(signal)
SETS_HANDLER(__sysv_signal) /* what signal is called in strict ISO C */

#endif
