#include "collector/symbols/function_names.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

/* From the C++ runtime, whose header is not C. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

bool is_outlined_symbol(const char *symbol)
{
    return strstr(symbol, "._omp_fn.") || strstr(symbol, ".omp_") || starts_with(symbol, "__omp_offloading");
}

/* A conversion's type, or new or delete, up to the parameters and without template arguments. Gives what follows. */
static const char *add_operator_words(Text *name, const char *at)
{
    for (int depth = 0; *at && (depth || *at != '('); at++) {
        depth += *at == '<';
        if (!depth)
            text_add_char(name, *at);
        depth -= depth && *at == '>';
    }
    return at;
}

/* Drops all in brackets, and the return type, which is whatever stands before a blank. */
static void add_bare_name(Text *name, const char *signature)
{
    static const char ANONYMOUS[] = "(anonymous namespace)::", OPERATOR[] = "operator";
    int depth = 0;
    for (const char *at = signature; *at; at++) {
        if (depth == 0 && starts_with(at, ANONYMOUS)) {
            at += strlen(ANONYMOUS) - 1;
        } else if (depth == 0 && starts_with(at, OPERATOR) && (at == signature || strchr(": ", at[-1]))) {
            const char *sign = at + strlen(OPERATOR);
            const size_t length = starts_with(sign, "()") ? 2 : strspn(sign, "+-*/%^&|~!=<>,[]");
            text_add_bytes(name, at, strlen(OPERATOR) + length);
            at = (*sign == ' ' ? add_operator_words(name, sign) : sign + length) - 1;
        } else if (strchr("(<[", *at)) {
            depth++;
        } else if (strchr(")>]", *at)) {
            depth -= depth > 0;
        } else if (depth == 0 && *at == ' ') {
            const size_t qualifier = starts_with(at, " const") ? strlen("const") : strspn(at + 1, "&");
            if (!qualifier && at[1] != '<')
                text_truncate(name, 0);
            at += qualifier;
        } else if (depth == 0) {
            text_add_char(name, *at);
        }
    }
}

const char *function_name(Interner *interner, const char *symbol)
{
    const char *plain = intern_bytes(interner, symbol, strcspn(symbol, ".@"));
    if (!*plain || starts_with(plain, "__omp_offloading"))
        return NULL;
    const char *of_module = starts_with(plain, "__") ? strstr(plain, "_MOD_") : NULL;
    if (of_module)
        return intern_format(interner, "%.*s::%s", (int)(of_module - plain - 2), plain + 2,
                             of_module + strlen("_MOD_"));
    int status = 0;
    char *signature = starts_with(plain, "_Z") ? __cxa_demangle(plain, NULL, NULL, &status) : NULL;
    Text name = {0};
    if (signature)
        add_bare_name(&name, signature);
    const char *result = name.length ? intern(interner, name.bytes) : plain;
    text_free(&name);
    free(signature);
    return result;
}
