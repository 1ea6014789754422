#include "asl/builtins.h"

#include "base/text.h"

const BuiltinSignature builtin_signatures[NR_BUILTINS] = {
#define X(id, ...) {__VA_ARGS__},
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
