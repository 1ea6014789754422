/*
 * Stands in for each function under its names in C, in mpif.h and "use mpi", and in "use mpi_f08". All take only words,
 * so one kind of wrapper serves, which passes on more of them than any takes: the surplus is ignored.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stddef.h>

#include "collector/probe/mpi/wrappers/requests.h"
#include "collector/probe/mpi/wrappers/tracing.h"

#define PARAMETERS \
    Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k, Word l, Word m, Word n

typedef int Real(PARAMETERS);

typedef struct {
    const MpiFunction *function;
    const char *symbol;
    bool is_fortran, has_large_counts;
    Real *_Atomic real;
} Wrapper;

static __typeof__(&aslcheck_mpi_enter) enter;
static __typeof__(&aslcheck_mpi_leave) leave;
static __typeof__(&aslcheck_mpi_send) note_send;
static __typeof__(&aslcheck_mpi_reach) reach;
static __typeof__(&aslcheck_mpi_clock) read_probes_clock;
static bool is_traced;
static _Atomic bool has_started;

/* A library's Fortran functions may call its C ones, and its file functions its collectives. */
static _Thread_local __attribute__((tls_model("initial-exec"))) bool is_in_call;
static _Thread_local __attribute__((tls_model("initial-exec"))) Polling polling;

__attribute__((constructor)) static void find_probe(void)
{
    const int saved = errno;
    enter = (__typeof__(enter))dlsym(RTLD_DEFAULT, "aslcheck_mpi_enter");
    leave = (__typeof__(leave))dlsym(RTLD_DEFAULT, "aslcheck_mpi_leave");
    read_probes_clock = (__typeof__(read_probes_clock))dlsym(RTLD_DEFAULT, "aslcheck_mpi_clock");
    note_send = (__typeof__(note_send))dlsym(RTLD_DEFAULT, "aslcheck_mpi_send");
    reach = enter && leave && note_send && read_probes_clock
                ? (__typeof__(reach))dlsym(RTLD_DEFAULT, "aslcheck_mpi_reach")
                : NULL;
    const __typeof__(&aslcheck_mpi_is_traced) asks = (__typeof__(asks))dlsym(RTLD_DEFAULT, "aslcheck_mpi_is_traced");
    is_traced = asks && asks();
    dlerror();
    errno = saved;
}

static int pass_on(Real *real, const Word *w)
{
    return real(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12], w[13]);
}

static void announce_start(const Library *library)
{
    int rank = 0, nr_ranks = 0;
    has_started = true;
    if (library->comm_rank(library->world, &rank) == 0 && library->comm_size(library->world, &nr_ranks) == 0)
        reach(STAGE_STARTED, rank, nr_ranks);
}

/* A third reading gives the cost of one. */
static int time_closely(Real *real, const Word *words, int64_t *length)
{
    const int64_t start = read_probes_clock();
    const int result = pass_on(real, words);
    const int64_t end = read_probes_clock();
    *length = most(1, end - start - (read_probes_clock() - end));
    return result;
}

/*
 * With a result, the call has been made already. Fortran's error code is optional, and what is read after a failure
 * there is at worst an old request or flag.
 */
static int record_call(const Wrapper *wrapper, const Library *library, Real *real, Word *words, const void *caller,
                       const int *made)
{
    const MpiFunction *function = wrapper->function;
    Scratch scratch;
    Arguments arguments = {
        function,  library,    wrapper->is_fortran, wrapper->has_large_counts, words, .scratch = &scratch,
        note_send, NO_RECEIVER};
    MpiCall call = {function->name, caller, .is_test = function->flag, &polling};
    Tracing tracing;
    const bool traces = is_traced;
    is_in_call = true;
    if (traces)
        trace_before_call(&tracing, &arguments);
    read_before_call(&arguments, &call);
    enter(&call);
    const int result = made                      ? *made
                       : call.is_test && !traces ? time_closely(real, words, &call.length)
                                                 : pass_on(real, words);
    const bool has_succeeded = wrapper->is_fortran || result == 0;
    if (has_succeeded)
        read_after_call(&arguments, &call);
    if (has_succeeded && traces)
        trace_after_call(&tracing, &arguments, &call);
    leave(&call);
    if (traces)
        trace_end(&tracing);
    if (has_succeeded && function->use == USE_INIT)
        announce_start(library);
    else if (!atomic_load_explicit(&has_started, memory_order_relaxed))
        reach(STAGE_NEVER_STARTED, 0, 0);
    if (function->use == USE_FINALIZE)
        reach(STAGE_FINALISED, 0, 0);
    is_in_call = false;
    return result;
}

/* NULL unless this test is one that is only counted. */
static inline struct PolledSite *counted_site(const void *caller)
{
    for (size_t i = 0; polling.nr_left && !is_in_call && i < MOST_POLLED_SITES; i++)
        if (polling.sites[i].caller == caller)
            return &polling.sites[i];
    return NULL;
}

/* Written out in each wrapper, with only as many words as a test has, since a test may take 30 ns in all. */
static inline __attribute__((always_inline)) int count_test(const Wrapper *wrapper, int flag, struct PolledSite *site,
                                                            Word a, Word b, Word c, Word d, Word e, Word f, Word g)
{
    Real *real = atomic_load_explicit(&wrapper->real, memory_order_relaxed);
    is_in_call = true;
    const int result = ((int (*)(Word, Word, Word, Word, Word, Word, Word))(void (*)(void))real)(a, b, c, d, e, f, g);
    is_in_call = false;
    if ((!wrapper->is_fortran && result != 0) || *(const int *)((Word[]){a, b, c, d, e, f, g})[flag - 1])
        return record_call(wrapper, library_of(site->caller), real, (Word[MOST_ARGUMENTS]){a, b, c, d, e, f, g},
                           site->caller, &result);
    polling.nr_left--;
    site->nr_unbooked++;
    site->row->nr_executions++;
    site->figures->values[CALLS_COUNT]++;
    return result;
}

__attribute__((noinline)) static int intercept(Wrapper *wrapper, Word *words, const void *caller)
{
    Real *real = atomic_load_explicit(&wrapper->real, memory_order_relaxed);
    if (!real)
        wrapper->real = real = (Real *)next_definition(wrapper->symbol, caller);
    if (wrapper->function->use == USE_INIT && !is_in_call)
        hide_what_library_lacks(caller);
    if (is_in_call || !reach)
        return pass_on(real, words);
    const Library *library = library_of(caller);
    if (library)
        return record_call(wrapper, library, real, words, caller, NULL);
    reach(STAGE_UNKNOWN_LIBRARY, 0, 0);
    return pass_on(real, words);
}

#define WRAPPER(symbol, Name, fortran, large)                                                        \
    __attribute__((visibility("default"))) int symbol(PARAMETERS)                                    \
    {                                                                                                \
        static Wrapper wrapper = {&function_##Name, #symbol, fortran, .has_large_counts = (large)};  \
        struct PolledSite *site =                                                                    \
            function_##Name.flag && wrapper.real ? counted_site(__builtin_return_address(0)) : NULL; \
        if (site)                                                                                    \
            return count_test(&wrapper, function_##Name.flag, site, a, b, c, d, e, f, g);            \
        return intercept(&wrapper, (Word[MOST_ARGUMENTS]){a, b, c, d, e, f, g, h, i, j, k, l, m, n}, \
                         __builtin_return_address(0));                                               \
    }

#define X(Name, fortran, ...)                                               \
    static const MpiFunction function_##Name = {"MPI_" #Name, __VA_ARGS__}; \
    WRAPPER(MPI_##Name, Name, false, false)                                 \
    WRAPPER(mpi_##fortran##_, Name, true, false)                            \
    WRAPPER(mpi_##fortran##_f08_, Name, true, false)                        \
    WRAPPER(mpi_##fortran##_f08ts_, Name, true, false)
#define LARGE_WRAPPERS(Name, fortran)                     \
    WRAPPER(MPI_##Name##_c, Name, false, true)            \
    WRAPPER(mpi_##fortran##_f08_large_, Name, true, true) \
    WRAPPER(mpi_##fortran##_f08ts_large_, Name, true, true)
#define X_EXTENDED(Name, fortran, ...)            \
    X(Name, fortran, __VA_ARGS__)                 \
    WRAPPER(MPIX_##Name, Name, false, false)      \
    WRAPPER(mpix_##fortran##_, Name, true, false) \
    WRAPPER(mpix_##fortran##_f08_, Name, true, false)
#define L(Name, fortran, ...) X(Name, fortran, __VA_ARGS__) LARGE_WRAPPERS(Name, fortran)
#define L_EXTENDED(Name, fortran, ...) X_EXTENDED(Name, fortran, __VA_ARGS__) LARGE_WRAPPERS(Name, fortran)
MPI_FUNCTIONS(X, L)
