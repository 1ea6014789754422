#include "engine/profile/ids.h"

#include <string.h>

#include "base/hash.h"

typedef struct IdSlot {
    uint32_t hash;
    uint32_t number; /* of the declaration, from 1; 0 for a free slot */
} IdSlot;

static bool is_spelt(const DeclaredId *declared, const char *id, size_t length)
{
    return strncmp(declared->id, id, length) == 0 && !declared->id[length];
}

/* With a NULL id, the first free one. */
static IdSlot *slot_of(const IdTable *table, uint32_t hash, const char *id, size_t length)
{
    for (size_t i = hash;; i++) {
        IdSlot *slot = &table->slots[i & (table->nr_slots - 1)];
        if (!slot->number ||
            (id && slot->hash == hash && is_spelt(&table->declared.items[slot->number - 1], id, length)))
            return slot;
    }
}

static void grow(IdTable *table)
{
    const IdTable old = *table;
    table->nr_slots = old.nr_slots ? 4 * old.nr_slots : 128;
    table->slots = allocate_zeroed(table->nr_slots, sizeof(IdSlot));
    for (size_t i = 0; i < old.nr_slots; i++)
        if (old.slots[i].number)
            *slot_of(table, old.slots[i].hash, NULL, 0) = old.slots[i];
    free(old.slots);
}

void ids_expect(const IdTable *table, const char *id)
{
    if (table->slots)
        __builtin_prefetch(&table->slots[hash_quickly(id, strlen(id)) & (table->nr_slots - 1)], 1);
}

bool ids_declare(IdTable *table, const char *id, Object object)
{
    if (4 * table->declared.count >= 3 * table->nr_slots)
        grow(table);
    const size_t length = strlen(id);
    const uint32_t hash = (uint32_t)hash_quickly(id, length);
    IdSlot *slot = slot_of(table, hash, id, length);
    if (slot->number)
        return false;
    PUSH(table->declared, (DeclaredId){id, object});
    *slot = (IdSlot){hash, (uint32_t)table->declared.count};
    return true;
}

Value ids_find(IdTable *table, const char *id, size_t length)
{
    size_t number = table->next + 1;
    if (number > table->declared.count || !is_spelt(&table->declared.items[number - 1], id, length))
        number = table->nr_slots ? slot_of(table, (uint32_t)hash_quickly(id, length), id, length)->number : 0;
    table->next = number;
    return number ? object_value(table->declared.items[number - 1].object) : UNDEFINED;
}

void ids_free(IdTable *table)
{
    RELEASE(table->declared);
    free(table->slots);
    *table = (IdTable){0};
}
