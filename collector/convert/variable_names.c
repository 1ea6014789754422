/* Names the variables that the processes recorded. Those of one name are one variable. */
#include "collector/convert/user_code.h"

#include <ctype.h>
#include <string.h>

#include "base/files.h"
#include "collector/symbols/function_names.h"

/* The full name is used only where the short one would stand for several variables. */
typedef struct {
    const char *brief, *full;
} Names;

static Names names_of_global(Conversion *conversion, const ModuleRecord *module, Site address)
{
    Interner *interner = conversion->interner;
    Symbols *symbols = &conversion->placer.constructs.symbols;
    const char *symbol = global_symbol(symbols, module, address);
    if (!symbol) {
        const char *name = intern_format(interner, "the globals of %s", module ? path_basename(module->path) : "?");
        return (Names){name, name};
    }
    if (strcmp(symbol, "__BLNK__") == 0)
        symbol = "the blank common";
    /* For a static local, gcc writes name.1 and clang function.name. */
    const char *dot = strchr(symbol, '.');
    if (dot && (isalpha((unsigned char)dot[1]) || dot[1] == '_'))
        return (Names){intern_bytes(interner, dot + 1, strcspn(dot + 1, ".")), intern(interner, symbol)};
    const char *name = function_name(interner, symbol);
    name = name ? name : intern(interner, symbol);
    const size_t length = strlen(name);
    if (length > 1 && name[length - 1] == '_' && !dot && is_fortran_module(symbols, module))
        return (Names){intern_bytes(interner, name, length - 1),
                       intern_format(interner, "/%.*s/", (int)length - 1, name)};
    return (Names){strrchr(name, ':') ? intern(interner, strrchr(name, ':') + 1) : name,
                   dot ? intern(interner, symbol) : name};
}

const char *name_of_global(Conversion *conversion, const ModuleRecord *module, Site address)
{
    return names_of_global(conversion, module, address).brief;
}

/* Where one function allocates for all, its callers tell the blocks apart. */
static Names names_of_blocks(Conversion *conversion, const RecordedProcess *process, const Site *origin)
{
    const UserCode allocation = find_user_code(conversion, process, origin, MOST_CALLERS, 0),
                   caller = find_user_code(conversion, process, origin, MOST_CALLERS, 1);
    const char *name =
        intern_format(conversion->interner, "the block from %s", user_code_in_words(conversion, allocation));
    return (Names){name, caller.code ? intern_format(conversion->interner, "%s for %s", name,
                                                     user_code_in_words(conversion, caller))
                                     : name};
}

static Names names_of(Conversion *conversion, const RecordedProcess *process, const VariableRecord *variable)
{
    if (variable->kind == VARIABLE_GLOBAL)
        return names_of_global(conversion, module_of(process, variable->origin[0]), variable->origin[0]);
    if (variable->kind == VARIABLE_HEAP)
        return names_of_blocks(conversion, process, variable->origin);
    const char *name =
        intern(conversion->interner, variable->kind == VARIABLE_STACK ? "the initial thread's stack" : "other memory");
    return (Names){name, name};
}

void name_variables(Conversion *conversion, Map *names)
{
    static const char SEVERAL[] = "";
    Map meanings = {0};
    for (int pass = 0; pass < 2; pass++) {
        EACH (process, conversion->run->processes) {
            EACH (variable, process->variables) {
                const Names both = names_of(conversion, process, variable);
                const char *meaning = map_get(&meanings, key_of(both.brief), 0);
                map_put(&meanings, key_of(both.brief), 0,
                        (void *)(!meaning || meaning == both.full ? both.full : SEVERAL));
                map_put(names, key_of(process), variable->number,
                        (void *)(meaning == SEVERAL ? both.full : both.brief));
            }
        }
    }
    map_free(&meanings);
}
