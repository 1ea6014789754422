/* Names the calls of each process's stacks, and merges them into the experiment's tree of calling contexts. */
#include <string.h>

#include "base/files.h"
#include "collector/convert/code/library_calls.h"
#include "engine/accounting/contexts.h"

enum { MOST_LOCATED_CALLS = 6000 };

/* One address in one module, whatever process has met it. */
typedef struct {
    const ModuleRecord *module;
    Site site;
    double time;
    size_t order;
    bool is_heavy; /* enough to be looked up */
} StackSite;

/* Where a recorded call has led. */
typedef struct {
    CallingContext *context;
    SourcePlace line; /* that it is at, and so the place of the next call */
    const CodeLocation *code;
    const Construct *construct;
    SourcePlace users_line, users_caller; /* the last two in the user's code */
    const char *library_function;         /* that the first of them has called, or NULL */
} Reached;

typedef struct {
    Conversion *conversion;
    ContextTree tree;
    Map sites;
    VECTOR(StackSite *) all_sites;
    Map stored_paths, parallel_modules;
    AllocationList allocations;
} StackMerge;

static StackSite *site_of(StackMerge *merge, const RecordedStacks *stacks, Site site)
{
    const ModuleRecord *module = stacks->modules.items[site >> SITE_MODULE_SHIFT];
    const Site within = site % SITE_IS_NAMED;
    StackSite *known =
        map_obtain(&merge->sites, key_of(intern(merge->conversion->interner, module->path)),
                   hash_word((uint64_t)module->modified, within), merge->conversion->arena, sizeof *known);
    if (!known->module) {
        *known = (StackSite){module, within, .order = merge->all_sites.count};
        PUSH_IN(merge->conversion->arena, merge->all_sites, known);
    }
    return known;
}

static void weigh_sites(StackMerge *merge, const RecordedStacks *stacks)
{
    double *times = allocate_zeroed(stacks->calls.count + 1, sizeof *times);
    EACH (time, stacks->times)
        times[time->call] += (double)time->time; /* mapping a byte takes about a nanosecond */
    for (size_t i = stacks->calls.count; i-- > 1;) {
        const RecordedCall *call = &stacks->calls.items[i];
        times[call->parent] += times[i];
        if (call->kind == CALL_CODE)
            site_of(merge, stacks, call->value)->time += times[i];
    }
    free(times);
}

static int by_time(const void *a, const void *b)
{
    const StackSite *first = *(StackSite *const *)a, *second = *(StackSite *const *)b;
    return first->time != second->time ? ORDER(second->time, first->time) : ORDER(first->order, second->order);
}

static void choose_heaviest_sites(StackMerge *merge)
{
    EACH (process, merge->conversion->run->processes)
        weigh_sites(merge, &process->stacks);
    SORT(merge->all_sites, by_time);
    for (size_t i = 0; i < merge->all_sites.count && i < MOST_LOCATED_CALLS; i++)
        merge->all_sites.items[i]->is_heavy = true;
}

/* Finding a stored path asks the file system. */
static CallStep step_at(StackMerge *merge, const char *name, SourcePlace call)
{
    const char *file = call.file ? map_get(&merge->stored_paths, key_of(call.file), 0) : NULL;
    if (call.file && !file)
        map_put(&merge->stored_paths, key_of(call.file), 0, (void *)(file = stored_path(merge->conversion, call.file)));
    return (CallStep){name, .file = file, .line = call.line};
}

/* A shared library without lines is taken to be somebody else's, unless it has the program's parallel regions. */
static bool is_library_module(const StackMerge *merge, const CodeLocation *code)
{
    return is_system_module(code->module) || (!code->places.count && strstr(path_basename(code->module), ".so") &&
                                              !map_get(&merge->parallel_modules, key_of(code->module), 0));
}

static bool is_body_of(const Construct *construct, const CodeLocation *code)
{
    return code->is_outlined || (construct && construct->code && construct->code->module == code->module &&
                                 construct->code->offset == code->function_start);
}

/* Two lambdas have one name, and so are not known to be one function. */
static bool calls_itself(Reached caller, CallStep step)
{
    return caller.context && caller.context->step.name == step.name && caller.context->step.module == step.module &&
           !strstr(step.name, "operator()");
}

/* The program's entry point is left out, and so is an outlined function's own frame. */
static Reached enter_code(StackMerge *merge, Reached from, const CodeLocation *code)
{
    Interner *interner = merge->conversion->interner;
    const char *label = function_label(interner, code);
    const bool is_library = is_library_module(merge, code);
    if (!from.context && !from.code)
        return (Reached){.code = code};
    Reached reached = {from.context, from.line, code, NULL, from.users_line, from.users_caller, from.library_function};
    const PlaceList places = code->places.count ? code->places : (PlaceList){&(SourcePlace){.function = label}, 1, 1};
    for (size_t i = places.count; i-- > 0;) {
        const SourcePlace place = places.items[i];
        CallStep step = step_at(merge, place.function ? place.function : label, reached.line);
        step.module = intern(interner, path_basename(code->module));
        step.is_inlined = i + 1 < places.count;
        step.is_library = is_library || (place.file && is_system_header(place.file)) || starts_with(step.name, "std::");
        const bool is_body =
            from.context && place.function == LAST(places).function && is_body_of(from.construct, code);
        if (!is_body && !calls_itself(reached, step))
            reached.context = context_below(&merge->tree, reached.context, step);
        reached.line = place;
        reached.library_function = !step.is_library           ? NULL
                                   : reached.library_function ? reached.library_function
                                                              : step.name;
        if (!step.is_library) {
            reached.users_caller = reached.users_line;
            reached.users_line = place;
        }
    }
    return reached;
}

static bool is_in_function_of(const CodeLocation *code, const Construct *construct)
{
    bool is_found =
        !code->function || code->function == construct->place.function || code->function == construct->code->function;
    EACH (place, code->places)
        is_found |= place->function == construct->place.function || place->function == construct->code->function ||
                    (place->file == construct->place.file && construct->directive &&
                     governs(construct->directive, place->line));
    return is_found;
}

/* A function that ends with its parallel region may jump to the runtime, and so have no frame. */
static Reached enter_construct(StackMerge *merge, Reached from, const Construct *construct, bool is_fork)
{
    if (from.construct == construct)
        return from;
    if (is_fork && from.code && construct->code && construct->place.function &&
        !is_in_function_of(from.code, construct))
        from.context = context_below(&merge->tree, from.context, step_at(merge, construct->place.function, from.line));
    CallStep step = step_at(merge, construct->name, construct->place);
    step.region = merge->conversion->accounts[construct->index].region;
    return (Reached){context_below(&merge->tree, from.context, step), .construct = construct};
}

static Reached follow_call(StackMerge *merge, const RecordedProcess *process, Reached from, const RecordedCall *call)
{
    static const CodeLocation STARTING_CODE = {.function = "start"};
    const CallPath *path = call->kind == CALL_CONSTRUCT ? call_path_of(merge->conversion, process, call->value) : NULL;
    const StackSite *site = call->kind == CALL_CODE ? site_of(merge, &process->stacks, call->value) : NULL;
    if (call->kind == CALL_CONSTRUCT)
        return path ? enter_construct(merge, from, path->construct, true) : from;
    /* The C library's code that starts the program or a thread is left out, and needs none of its symbols read. */
    if (site && !from.context && is_system_module(site->module->path))
        return (Reached){.code = &STARTING_CODE};
    if (site && site->is_heavy)
        return enter_code(merge, from,
                          locate_sample(&merge->conversion->placer.constructs.symbols, site->module, site->site));
    return (Reached){.context =
                         context_named(&merge->tree, from.context, call->kind == CALL_CUT ? CUT_CALLS : OTHER_CALLS)};
}

/* A wait ends in its construct or call, which stands for the library's frames on the way there. */
static CallingContext *context_of_loss(StackMerge *merge, Reached reached, const Construct *construct)
{
    CallingContext *own = reached.context;
    while (own && own->step.is_library)
        own = own->parent;
    reached.context = own ? own : reached.context;
    return enter_construct(merge, reached, construct, false).context;
}

static void note_call_of_library(StackMerge *merge, const Reached *reached, const Construct *construct,
                                 const RecordedStackTime *time)
{
    Conversion *conversion = merge->conversion;
    if (!reached->users_line.function)
        return;
    if (time->use == STACK_ALLOCATION)
        PUSH_IN(conversion->arena, merge->allocations,
                (Allocation){reached->users_line, reached->users_caller, (double)time->time});
    else if (time->use == STACK_WORK && reached->library_function)
        note_library_call(conversion, construct, function_label(conversion->interner, reached->code),
                          (LibraryCall){reached->library_function, reached->users_line, (double)time->time});
}

static void add_process(StackMerge *merge, const RecordedProcess *process)
{
    const RecordedStacks *stacks = &process->stacks;
    Reached *reached = allocate_zeroed(stacks->calls.count + 1, sizeof *reached);
    for (size_t i = 1; i < stacks->calls.count; i++)
        reached[i] = follow_call(merge, process, reached[stacks->calls.items[i].parent], &stacks->calls.items[i]);
    EACH (time, stacks->times) {
        const CallPath *path = call_path_of(merge->conversion, process, time->path);
        if (path)
            note_call_of_library(merge, &reached[time->call], path->construct, time);
        if (!path || !reached[time->call].context || time->use == STACK_ALLOCATION ||
            (time->use == STACK_LOSS && strcmp(path->construct->kind, "thread") == 0))
            continue;
        add_context_time(&merge->tree, (ContextTime){time->use == STACK_LOSS
                                                         ? context_of_loss(merge, reached[time->call], path->construct)
                                                         : reached[time->call].context,
                                                     merge->conversion->accounts[path->construct->index].summary,
                                                     STACK_SETS[time->use], (double)time->time / 1e9});
    }
    free(reached);
}

static double awake_time(const Account *account)
{
    return account->sums.of[METRIC_work] / 1e9;
}

/*
 * A thread's serial samples go to the next stretch that it ends itself, which is the wrong one if another thread has
 * opened a region meanwhile. They then exceed that stretch by far, and move to the one that lacks most. Sleeping has no
 * samples at all, and must not be put down to the callers of the rest.
 */
static void settle_serial_stacks(StackMerge *merge)
{
    static const double LEAST_SECONDS = 0.02;
    const Conversion *conversion = merge->conversion;
    Map sampled_times = {0}, overfull = {0};
    EACH (time, merge->tree.times)
        *(double *)map_obtain(&sampled_times, time->summary.bits, time->attribute, conversion->arena, sizeof(double)) +=
            time->seconds;
    Value neediest = UNDEFINED;
    double most_lacking = LEAST_SECONDS;
    EACH (construct, conversion->placer.constructs.all) {
        const Account *account = &conversion->accounts[(*construct)->index];
        if (strcmp((*construct)->kind, "serial") != 0 || !is_defined(account->summary))
            continue;
        const double *work = map_get(&sampled_times, account->summary.bits, ATTR_work_stacks),
                     sampled = work ? *work : 0, asleep = account->sums.of[METRIC_blocked] / 1e9;
        if (sampled > 2 * awake_time(account) + LEAST_SECONDS)
            map_put(&overfull, account->summary.bits, ATTR_work_stacks, merge);
        if (awake_time(account) - sampled > most_lacking) {
            most_lacking = awake_time(account) - sampled;
            neediest = account->summary;
        }
        if (asleep > LEAST_SECONDS / 4)
            add_context_time(&merge->tree, (ContextTime){context_named(&merge->tree, NULL, CUT_CALLS), account->summary,
                                                         ATTR_loss_stacks, asleep});
    }
    EACH (time, merge->tree.times)
        if (is_defined(neediest) && map_get(&overfull, time->summary.bits, time->attribute))
            time->summary = neediest;
    map_free(&sampled_times);
    map_free(&overfull);
}

/* The kernel drops samples when the launcher gets no CPU to take them. A few missing ones change no share. */
static void remark_on_stacks(Conversion *conversion, bool has_stacks)
{
    double lost = 0, kept = 0;
    EACH (process, conversion->run->processes) {
        lost += (double)process->stacks.lost_time;
        EACH (time, process->stacks.times)
            kept += time->use == STACK_WORK ? (double)time->time : 0;
    }
    const bool lacks_channel = flags_of_any(conversion->run) & PROCESS_LACKS_CHANNEL;
    if (lacks_channel && !has_stacks)
        add_remark(conversion,
                   "Findings name no callers, since the program could not pass its stacks to aslcheck. It may "
                   "run as another user, in a network namespace or under a tight limit.");
    else if (lost > kept / 10 && lost > 100 * SAMPLE_PERIOD)
        add_remark(conversion,
                   "aslcheck could not keep up with the samples of stacks, so the callers are of a part of the run.");
    else if (lacks_channel)
        add_remark(conversion,
                   "Some threads have no call stacks, as there were more of them than CPUs or locked memory ran out.");
}

void put_stacks(Conversion *conversion)
{
    StackMerge merge = {conversion, .tree.store = conversion->store};
    bool has_stacks = false;
    EACH (process, conversion->run->processes)
        has_stacks |= process->stacks.calls.count > 0;
    remark_on_stacks(conversion, has_stacks);
    if (!has_stacks)
        return;
    EACH (construct, conversion->placer.constructs.all)
        if ((*construct)->code && starts_with((*construct)->kind, "parallel"))
            map_put(&merge.parallel_modules, key_of((*construct)->code->module), 0, *construct);
    choose_heaviest_sites(&merge);
    EACH (process, conversion->run->processes)
        add_process(&merge, process);
    settle_serial_stacks(&merge);
    put_allocations(conversion, merge.allocations);
    store_contexts(&merge.tree, conversion->experiment);
    map_free(&merge.sites);
    map_free(&merge.parallel_modules);
    map_free(&merge.stored_paths);
}
