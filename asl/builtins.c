#include "asl/builtins.h"

#include "base/text.h"

const BuiltinSignature builtin_signatures[NR_BUILTINS] = {
#define X(id, name, parameters, result, aggregate) {name, parameters, result, aggregate},
    BUILTINS(X)
#undef X
};

Builtin builtin_named(const char *name)
{
    Builtin builtin = 0;
    while (builtin < NR_BUILTINS && !same_ignoring_case(name, builtin_signatures[builtin].name))
        builtin++;
    return builtin;
}
