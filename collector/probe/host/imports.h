/* The functions that the program's modules take from other modules, and where the loader has bound them. */
#ifndef COLLECTOR_PROBE_HOST_IMPORTS_H
#define COLLECTOR_PROBE_HOST_IMPORTS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *module; /* the loader's name; empty for the executable */
    const char *name;
    void **slot;  /* through which the module calls it */
    void *target; /* NULL unless it is bound; the loader may wait for the first call with that */
    bool is_weak, is_read_only;
} ImportedSymbol;

/* The loader's list is locked meanwhile, so visit must not call dlsym, dladdr or dlopen. */
void imports_visit(void (*visit)(const ImportedSymbol *import, void *context), void *context);
void import_unbind(const ImportedSymbol *import);
/* The address that an entry of a module's dynamic section gives, or NULL. */
const void *dynamic_table(const void *dynamic_section, uintptr_t base, long tag);

#endif
