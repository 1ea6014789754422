#include "collector/constructs/thread_places.h"

#include <string.h>

#include "collector/symbols/function_names.h"

static bool is_library_function(const char *name)
{
    static const char *const prefixes[] = {
        "std::", "core::", "alloc::", "<std::", "<core::", "<alloc::", "__gthread", "__gnu_cxx::", "_$LT$", "__rust"};
    for (size_t i = 0; name && i < COUNT_OF(prefixes); i++)
        if (starts_with(name, prefixes[i]))
            return true;
    return false;
}

/* Without lines, any function outside the system's libraries will do. */
static bool find_users_place(const CodeLocation *code, SourcePlace *found)
{
    EACH (place, code->places) {
        *found = *place;
        if (!is_system_header(place->file) && !is_library_function(place->function))
            return true;
    }
    *found = code->places.count ? *found : (SourcePlace){.function = code->function};
    return !code->places.count && !is_system_module(code->module) && !is_library_function(code->function);
}

static const RecordedCall *heaviest_stack(const RecordedStacks *stacks, uint64_t first_path, uint64_t last_path,
                                          StackUse use)
{
    const RecordedStackTime *heaviest = NULL;
    EACH (time, stacks->times)
        if (time->path >= first_path && time->path <= last_path && time->use == use &&
            (!heaviest || time->time > heaviest->time))
            heaviest = time;
    return heaviest ? &stacks->calls.items[heaviest->call] : NULL;
}

static const CodeLocation *code_on_stack(Symbols *symbols, const RecordedStacks *stacks, const RecordedCall *call)
{
    return locate_sample(symbols, stacks->modules.items[call->value >> SITE_MODULE_SHIFT], call->value % SITE_IS_NAMED);
}

UsersCall users_call_of(Symbols *symbols, const RecordedProcess *process, uint64_t path, Site site)
{
    UsersCall own = {.code = locate_sample(symbols, module_of(process, site), site)}, outer = {0};
    if (find_users_place(own.code, &own.place))
        return own;
    const RecordedStacks *stacks = &process->stacks;
    for (const RecordedCall *call = heaviest_stack(stacks, path, path, STACK_LOSS); call && call->kind == CALL_CODE;
         call = &stacks->calls.items[call->parent])
        if (find_users_place(outer.code = code_on_stack(symbols, stacks, call), &outer.place))
            return outer;
    return own;
}

static const char *outermost_users_function(const CodeLocation *code)
{
    const char *name = NULL;
    EACH (place, code->places)
        if (!is_system_header(place->file) && !is_library_function(place->function) && place->function &&
            !strstr(place->function, "operator()") && !strstr(place->function, "{"))
            name = place->function;
    return code->places.count || is_system_module(code->module) || is_library_function(code->function) ? name
                                                                                                       : code->function;
}

const char *function_of_role(Symbols *symbols, const RecordedProcess *process, const RowKey *role)
{
    const Site entry =
        is_function_start(symbols, module_of(process, role->scope), role->scope) ? role->scope : role->site;
    const CodeLocation *code = locate_sample(symbols, module_of(process, entry), (entry & ~SITE_IS_ENTRY) + 1);
    const char *name = is_system_module(code->module) || is_library_function(code->function)
                           ? NULL
                           : function_label(symbols->interner, code);
    const RecordedStacks *stacks = &process->stacks;
    const RecordedCall *call =
        name ? NULL : heaviest_stack(stacks, role->path, role->path + UINT64_C(2) * PERIOD_SOLO, STACK_WORK);
    for (; call && call->kind == CALL_CODE; call = &stacks->calls.items[call->parent]) {
        const char *outer = outermost_users_function(code_on_stack(symbols, stacks, call));
        name = outer ? outer : name;
    }
    return name;
}

static bool is_on_stack(Symbols *symbols, const RecordedStacks *stacks, const RecordedCall *call, const char *function)
{
    for (; call && call->kind == CALL_CODE; call = &stacks->calls.items[call->parent]) {
        const CodeLocation *code = code_on_stack(symbols, stacks, call);
        const char *label = function_label(symbols->interner, code);
        EACH (place, code->places)
            if (place->function && strcmp(place->function, function) == 0)
                return true;
        if (label && strcmp(label, function) == 0)
            return true;
    }
    return false;
}

bool role_works_in(Symbols *symbols, const RecordedProcess *process, const RowKey *role, const char *function)
{
    const RecordedStacks *stacks = &process->stacks;
    for (uint64_t path = role->path; path <= role->path + UINT64_C(2) * PERIOD_SOLO; path += 2)
        if (is_on_stack(symbols, stacks, heaviest_stack(stacks, path, path, STACK_WORK), function))
            return true;
    return false;
}

void describe_lock(Symbols *symbols, const RecordedProcess *process, uint64_t path, Construct *lock)
{
    const FiguresRecord *heaviest = NULL;
    EACH (record, process->figures)
        if (record->path == path && record->figures.subject.kind == FIGURES_LOCKS &&
            (!heaviest || record->figures.values[0] > heaviest->figures.values[0]))
            heaviest = record;
    const Site site = heaviest ? heaviest->figures.subject.words[0] : 0;
    const char *symbol = site ? global_symbol(symbols, module_of(process, site), site) : NULL;
    lock->is_library_lock |= heaviest != NULL;
    if (symbol && !lock->variable)
        lock->variable = function_name(symbols->interner, symbol);
}
