/* Interned strings: equal text has one address, so comparing and hashing take a word. */
#ifndef BASE_INTERN_H
#define BASE_INTERN_H

#include "base/hash.h"
#include "base/memory.h"

/* A zeroed Interner is empty and ready. */
typedef struct {
    Arena arena;
    /* An open table. The hashes lie apart, so that a search reads little besides the string that it finds. */
    uint32_t *hashes; /* 0 for a free slot */
    const char **strings;
    size_t count, capacity;
} Interner;

const char *intern_bytes(Interner *interner, const char *bytes, size_t length);
const char *intern(Interner *interner, const char *string);
/* For names that match in any letter case. */
const char *intern_lowercase(Interner *interner, const char *string);
const char *intern_format(Interner *interner, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));
void interner_free(Interner *interner);

#endif
