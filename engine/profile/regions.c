/* Which region an element means. A region that an earlier file brought is the same region, if its fingerprint is. */
#include "engine/profile/builder.h"

/* What the store's map has for a fingerprint. */
typedef struct {
    Value region;
    size_t file, uses; /* the last file that named it, by its first experiment, and how often that did */
} KnownRegion;

static const char *fingerprint_of(Interner *interner, Settings settings)
{
    static const char *const traits[] = {"id", "name", "kind", "file", "function"};
    const char *given = setting(settings, "fingerprint");
    if (given)
        return intern(interner, given);
    uint64_t hash = 0;
    for (size_t i = setting(settings, "name") ? 1 : 0; i < COUNT_OF(traits); i++)
        hash = hash_string(hash, setting(settings, traits[i]));
    char digits[16];
    for (size_t i = sizeof digits; i-- > 0; hash >>= 4)
        digits[i] = "0123456789abcdef"[hash & 15];
    return intern_bytes(interner, digits, sizeof digits);
}

static KnownRegion *make_known(Store *store, Value region, const char *fingerprint, size_t file)
{
    const KnownRegion known = {region, file, 0};
    KnownRegion *copy = arena_copy(&store->arena, &known, sizeof known);
    map_put(&store->regions, key_of(fingerprint), region.object.class_id, copy);
    return copy;
}

static KnownRegion *find_known(Store *store, const char *fingerprint, const Class *class)
{
    EACH (unlisted, store->unlisted_regions) {
        const Value region = object_value(unlisted->region);
        make_known(store, region, unlisted->fingerprint, store->file_of_unlisted);
    }
    RELEASE(store->unlisted_regions);
    return map_get(&store->regions, key_of(fingerprint), class->id);
}

static Value add_shared(Store *store, const Class *class)
{
    const uint32_t owner = store->owner;
    store->owner = 0;
    const Value region = store_add_many(store, class, 1);
    store->owner = owner;
    return region;
}

Value identify_region(Builder *builder, const Class *class, Settings settings, const char **fingerprint)
{
    Store *store = builder->store;
    Interner *interner = store->spec->interner;
    const size_t nr_strings = interner->count, file = builder->first_experiment;
    *fingerprint = fingerprint_of(interner, settings);
    /* Text that is new to the interner is no other region's, so a single file mostly does without the map. */
    if (interner->count > nr_strings && (!store->unlisted_regions.count || store->file_of_unlisted == file)) {
        const Value region = add_shared(store, class);
        PUSH(store->unlisted_regions, (UnlistedRegion){region.object, *fingerprint});
        store->file_of_unlisted = file;
        return region;
    }
    KnownRegion *known = find_known(store, *fingerprint, class);
    if (known && known->file == file) {
        *fingerprint = intern_format(interner, "%s-%zu", *fingerprint, ++known->uses);
        known = find_known(store, *fingerprint, class);
    }
    known = known ? known : make_known(store, add_shared(store, class), *fingerprint, file);
    *known = (KnownRegion){known->region, file, 0};
    return known->region;
}
