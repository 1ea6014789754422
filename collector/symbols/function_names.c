#include "collector/symbols/function_names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "config.h"

#ifdef HAVE_LIBIBERTY
#define HAVE_DECL_BASENAME 1 /* or its header declares another */
#include <libiberty/demangle.h>
#else
#define rust_demangle(symbol, options) ((void)(symbol), (char *)NULL)
#endif

/* From the C++ runtime, whose header is not C. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

bool is_outlined_symbol(const char *symbol)
{
    return strstr(symbol, "._omp_fn.") || strstr(symbol, ".omp_") || strstr(symbol, ".DIR.OMP.") ||
           strstr(symbol, ".extracted") || starts_with(symbol, "__omp_offloading");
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

const char *in_lower_case(Interner *interner, const char *name)
{
    char *copy = arena_string(&interner->arena, name, strlen(name));
    for (char *at = copy; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return intern(interner, copy);
}

/* flang's "_QMgridFrelaxPsweep" has a capital for the kind of each part: here a module, a host and a procedure. */
static const char *name_from_flang(Interner *interner, const char *symbol)
{
    static const char LETTERS[] = "abcdefghijklmnopqrstuvwxyz0123456789_$";
    const char *name = NULL;
    for (const char *at = symbol + strlen("_Q"); *at; at += 1 + strspn(at + 1, LETTERS)) {
        if (!strchr("MSFPE", *at))
            return strcmp(symbol, "_QQmain") == 0 ? "main" : symbol;
        const int length = (int)strspn(at + 1, LETTERS);
        if (length)
            name = intern_format(interner, "%s%s%.*s", name ? name : "", name ? "::" : "", length, at + 1);
    }
    return name ? name : symbol;
}

/* NULL unless it is a name from gfortran, flang or ifx that has its module in it. */
static const char *fortran_name(Interner *interner, const char *symbol)
{
    if (starts_with(symbol, "_Q"))
        return name_from_flang(interner, symbol);
    const char *mark = starts_with(symbol, "__") ? strstr(symbol, "_MOD_") : NULL;
    if (mark)
        return intern_format(interner, "%.*s::%s", (int)(mark - symbol - 2), symbol + 2, mark + strlen("_MOD_"));
    const size_t length = strlen(symbol);
    mark = *symbol != '_' && symbol[length - 1] == '_' ? strstr(symbol, "_mp_") : NULL;
    const char *procedure = mark ? mark + strlen("_mp_") : "";
    return strlen(procedure) > 1 ? intern_format(interner, "%.*s::%.*s", (int)(mark - symbol), symbol,
                                                 (int)strlen(procedure) - 1, procedure)
                                 : NULL;
}

/* Without its generic arguments. NULL for another language's symbol. */
static const char *rust_name(Interner *interner, const char *symbol)
{
    char *whole = rust_demangle(symbol, 0);
    Text name = {0};
    int depth = 0;
    for (const char *at = whole; at && *at; at++) {
        if (!depth && starts_with(at, "::<") && !starts_with(at, "::<impl"))
            at += strlen("::");
        else if (!depth)
            text_add_char(&name, *at);
        depth += *at == '<' && (depth || (at > whole + 1 && at[-1] == ':' && !starts_with(at, "<impl")));
        depth -= depth && *at == '>' && at[-1] != '-';
    }
    const char *result = name.length ? intern(interner, name.bytes) : NULL;
    text_free(&name);
    free(whole);
    return result;
}

const char *function_name(Interner *interner, const char *symbol)
{
    const char *of_rust = rust_name(interner, symbol);
    if (of_rust)
        return of_rust;
    const char *plain = intern_bytes(interner, symbol, strcspn(symbol, ".@"));
    if (!*plain || starts_with(plain, "__omp_offloading"))
        return NULL;
    const char *of_fortran = fortran_name(interner, plain);
    if (of_fortran)
        return intern(interner, of_fortran);
    int status = 0;
    char *signature = starts_with(plain, "_Z") ? __cxa_demangle(plain, NULL, NULL, &status) : NULL;
    Text name = {0};
    if (signature)
        add_bare_name(&name, signature);
    /* Rust ends a name with a hash. */
    enum { HASH_LENGTH = sizeof "::h" - 1 + 16 };
    if (name.length > HASH_LENGTH && starts_with(name.bytes + name.length - HASH_LENGTH, "::h") &&
        strspn(name.bytes + name.length - 16, "0123456789abcdef") == 16)
        text_truncate(&name, name.length - HASH_LENGTH);
    const char *result = name.length ? intern(interner, name.bytes) : plain;
    text_free(&name);
    free(signature);
    return result;
}
