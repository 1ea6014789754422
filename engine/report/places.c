#include "engine/report/places.h"

#include <limits.h>

#include "base/files.h"
#include "engine/profile/source_paths.h"

static const char *find_file(const Places *places, const char *file)
{
    Interner *interner = places->store->spec->interner;
    for (size_t i = 0; i <= places->folders.count; i++) {
        const char *path =
            path_join(interner, i ? places->folders.items[i - 1] : places->root, reveal_user(interner, file));
        if (path_exists(path))
            return path;
    }
    return NULL;
}

Place place_of(Places *places, Value region)
{
    const Store *store = places->store;
    const double line = number_or(get(store, region, ATTR_line), 0);
    Place place = {string_or(get(store, region, ATTR_file), NULL), line < INT_MAX ? (int)line : 0,
                   string_or(get(store, region, ATTR_function), NULL),
                   string_or(get(store, region, ATTR_module), NULL)};
    const char *path = place.file ? find_file(places, place.file) : NULL;
    if (place.file)
        place.file = hide_user(store->spec->interner, path_below(places->root, path ? path : place.file));
    return place;
}

const Source *places_read(Places *places, const char *file)
{
    const Source *source = file ? map_get(&places->sources, key_of(file), 0) : NULL;
    const char *path = file && !source ? find_file(places, file) : NULL;
    if (path && (source = source_read_regular(&places->arena, path)))
        map_put(&places->sources, key_of(file), 0, (void *)source);
    return source;
}

Span place_source_line(Places *places, Value region)
{
    const Source *source = places_read(places, string_or(get(places->store, region, ATTR_file), NULL));
    if (!source)
        return NOWHERE;
    const Span line = source_line(source, (size_t)place_of(places, region).line);
    const char *digest = string_or(get(places->store, region, ATTR_line_digest), NULL);
    return line.start == line.end || (digest && digest != line_digest(places->store->spec->interner, line)) ? NOWHERE
                                                                                                            : line;
}

void places_free(Places *places)
{
    RELEASE(places->folders);
    arena_free(&places->arena);
    map_free(&places->sources);
}

Place anchor_of_place(Places *places, Place place, Value experiment)
{
    const Store *store = places->store;
    const Value profile = get(store, experiment, ATTR_profile);
    Value longest = UNDEFINED;
    double most = -1;
    for (size_t i = 0; !place.file && i < set_count(profile); i++) {
        const Value region = get(store, set_item(profile, i), ATTR_region);
        const double duration = number_or(get(store, get(store, set_item(profile, i), ATTR_sums), ATTR_duration), 0);
        if (duration > most && is_defined(get(store, region, ATTR_file))) {
            longest = region;
            most = duration;
        }
    }
    const char *file = place.file ? place.file : is_defined(longest) ? place_of(places, longest).file : "program";
    return (Place){file, .line = place.file && place.line ? place.line : 1};
}
