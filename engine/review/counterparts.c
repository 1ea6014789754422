#include "engine/review/counterparts.h"

#include <string.h>

#include "base/files.h"
#include "engine/profile/source_paths.h"

typedef enum { BY_FINGERPRINT, BY_CODE, BY_PLACE, BY_DIRECTIVE, NR_LIKENESSES } Likeness;

typedef struct {
    ValueList sides[2];
} LikeRegions;

static const char *text_of(const Store *store, Value region, AttributeId attribute)
{
    return string_or(get(store, region, attribute), NULL);
}

/* 0 if the region does not have what that likeness needs. Serial code is known only by its neighbours. */
static uint64_t key_by(Likeness likeness, const Store *store, Value region)
{
    static const AttributeId telling[] = {ATTR_fingerprint, ATTR_code_digest, ATTR_file, ATTR_line_digest};
    const char *text = text_of(store, region, telling[likeness]), *kind = text_of(store, region, ATTR_kind);
    if (!text || (likeness != BY_FINGERPRINT && strcmp(kind, "serial") == 0))
        return 0;
    const uint64_t key = hash_string(hash_string(likeness, kind), likeness == BY_PLACE ? path_basename(text) : text);
    return hash_string(key, likeness == BY_PLACE ? text_of(store, region, ATTR_function) : NULL) | 1;
}

static ValueList regions_of(Arena *arena, Repeats repeats)
{
    ValueList regions = {0};
    Map seen = {0};
    EACH (experiment, repeats.experiments) {
        const Value profile = get(repeats.store, *experiment, ATTR_profile);
        for (size_t i = 0; i < set_count(profile); i++) {
            const Value region = get(repeats.store, set_item(profile, i), ATTR_region);
            if (!map_get(&seen, region.bits, 0))
                PUSH_IN(arena, regions, region);
            map_put(&seen, region.bits, 0, &seen);
        }
    }
    map_free(&seen);
    return regions;
}

static void add_pair(Arena *arena, Counterparts *counterparts, RegionPair pair)
{
    RegionPair *kept = arena_copy(arena, &pair, sizeof pair);
    PUSH_IN(arena, counterparts->pairs, kept);
    if (is_defined(pair.now))
        map_put(&counterparts->by_region, pair.now.bits, false, kept);
    if (is_defined(pair.before))
        map_put(&counterparts->by_region, pair.before.bits, true, kept);
}

/* Regions with the same code pair in their order, if both sides have as many. By a weaker likeness only lone ones do.
 */
static void pair_alike(Arena *arena, Counterparts *counterparts, const Repeats *sides, const ValueList *regions,
                       Likeness likeness)
{
    Map groups = {0};
    VECTOR(LikeRegions *) all = {0};
    for (int side = 0; side < 2; side++) {
        EACH (region, regions[side]) {
            const uint64_t key =
                pair_of(counterparts, *region, side) ? 0 : key_by(likeness, sides[side].store, *region);
            LikeRegions *group = key ? map_obtain(&groups, key, 0, arena, sizeof *group) : NULL;
            if (group && !group->sides[0].count && !group->sides[1].count)
                PUSH_IN(arena, all, group);
            if (group)
                PUSH_IN(arena, group->sides[side], *region);
        }
    }
    EACH (group, all) {
        const ValueList now = (*group)->sides[0], before = (*group)->sides[1];
        for (size_t i = 0; now.count == before.count && (likeness <= BY_CODE || now.count == 1) && i < now.count; i++)
            add_pair(arena, counterparts, (RegionPair){before.items[i], now.items[i]});
    }
    map_free(&groups);
}

Counterparts find_counterparts(Arena *arena, Repeats before, Repeats now)
{
    const Repeats sides[] = {now, before};
    const ValueList regions[] = {regions_of(arena, now), regions_of(arena, before)};
    Counterparts counterparts = {0};
    for (Likeness likeness = 0; likeness < NR_LIKENESSES; likeness++)
        pair_alike(arena, &counterparts, sides, regions, likeness);
    for (int side = 0; side < 2; side++)
        EACH (region, regions[side])
            if (!pair_of(&counterparts, *region, side))
                add_pair(arena, &counterparts,
                         side ? (RegionPair){*region, UNDEFINED} : (RegionPair){UNDEFINED, *region});
    return counterparts;
}

static bool follows_directive(const Source *source, int line)
{
    const char *text = "";
    while (--line > 0 &&
           strchr("\n{", *(text = source->text + source_line(source, (size_t)line).start, text += strspn(text, " \t"))))
        continue;
    /* The last line of a directive that goes on over several has no mark of its own in C. */
    const Span above = source_line(source, (size_t)(line > 1 ? line - 1 : 0));
    return (*text == '#' && memmem(text, strcspn(text, "\n"), "omp", strlen("omp"))) ||
           (*text && strncasecmp(text + 1, "$omp", strlen("$omp")) == 0) ||
           (above.end > above.start && source->text[above.end - 1] == '\\');
}

int line_without_directive(const Store *store, Value region, const Source *source)
{
    enum { LONGEST_GAP = 30 };
    const char *code = text_of(store, region, ATTR_code_digest);
    const int old_line = (int)number_or(get(store, region, ATTR_line), 0);
    int found = 0;
    for (int line = 1; code && line <= (int)source->line_starts.count; line++)
        if (starts_with(code, line_digest(store->spec->interner, source_line(source, (size_t)line))) &&
            starts_with(code_digest(store->spec->interner, source, line, line + LONGEST_GAP), code) &&
            (!found || abs(line - old_line) < abs(found - old_line)))
            found = line;
    return found && !follows_directive(source, found) ? found : 0;
}
