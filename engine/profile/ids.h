/* The ids that one file has declared. A large file has one for each region, so the table is kept small. */
#ifndef ENGINE_PROFILE_IDS_H
#define ENGINE_PROFILE_IDS_H

#include "base/vector.h"
#include "engine/profile/value.h"

typedef struct {
    const char *id;
    Object object;
} DeclaredId;

/* A zeroed table is empty and ready. */
typedef struct {
    VECTOR(DeclaredId) declared;
    struct IdSlot *slots;
    size_t nr_slots;
    size_t next; /* the one after the last that was found, as references mostly keep the order of declarations */
} IdTable;

/* Starts to fetch the memory that declaring this id will need. */
void ids_expect(const IdTable *table, const char *id);
/* False if the id is taken. The table refers to its text. */
bool ids_declare(IdTable *table, const char *id, Object object);
/* Undefined if nothing has that id. */
Value ids_find(IdTable *table, const char *id, size_t length);
void ids_free(IdTable *table);

#endif
