/* Opens an archive. Definitions come in any order, and EZTrace gives two groups one id, so they are resolved last. */
#include <string.h>

#include "engine/import/own_trace.h"
#include "engine/import/readers.h"
#include "engine/trace/otf2.h"

typedef struct {
    OTF2_RegionRef id;
    OTF2_StringRef name, canonical_name, description, file;
    RegionDefinition definition;
} RawRegion;

typedef struct {
    OTF2_Paradigm paradigm;
    bool is_self, has_world_ranks;
    uint32_t count;
    const uint64_t *members;
} MemberGroup;

typedef struct {
    OTF2_CommRef id;
    OTF2_GroupRef group;
} RawCommunicator;

typedef struct {
    Archive *archive;
    Arena arena;
    Map strings, groups, locations_by_paradigm, threads_by_id;
    VECTOR(RawRegion) regions;
    VECTOR(RawCommunicator) communicators;
    bool has_devices;
} Definitions;

static OTF2_ErrorCode on_library_error(void *context, const char *file UNUSED, uint64_t line UNUSED,
                                       const char *function UNUSED, OTF2_ErrorCode code, const char *format,
                                       va_list arguments)
{
    Archive *archive = context;
    if (archive->library_error || code == OTF2_WARNING || code == OTF2_DEPRECATED)
        return code;
    Text words = {0};
    text_format(&words, "%s: ", OTF2_Error_GetDescription(code));
    text_vformat(&words, format ? format : "", arguments);
    archive->library_error = intern_bytes(archive->events->tree->interner, words.bytes, strcspn(words.bytes, "\n"));
    text_free(&words);
    return code;
}

bool check_otf2(Archive *archive, bool has_succeeded, const char *what)
{
    if (!has_succeeded)
        import_error(archive->events->tree, archive->anchor, 0,
                     "cannot read %s; the archive is damaged or incomplete (%s)", what,
                     archive->library_error ? archive->library_error : "libotf2 gives no reason");
    archive->library_error = NULL;
    return !archive->events->tree->has_failed;
}

static OTF2_CallbackCode on_clock(void *context, uint64_t resolution, uint64_t offset, uint64_t length UNUSED,
                                  uint64_t date UNUSED)
{
    Archive *archive = ((Definitions *)context)->archive;
    archive->ticks_per_second = resolution;
    archive->first_tick = offset;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *context, OTF2_StringRef id, const char *string)
{
    Definitions *definitions = context;
    map_put(&definitions->strings, id, 0, (void *)intern(definitions->archive->events->tree->interner, string));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_location(void *context, OTF2_LocationRef id, OTF2_StringRef name UNUSED,
                                     OTF2_LocationType type, uint64_t nr_events, OTF2_LocationGroupRef group)
{
    Definitions *definitions = context;
    if (type == OTF2_LOCATION_TYPE_CPU_THREAD && !map_get(&definitions->threads_by_id, id, 0)) {
        PUSH(definitions->archive->events->threads, (TraceThread){id, nr_events, .process = group});
        map_put(&definitions->threads_by_id, id, 0, definitions);
    }
    definitions->has_devices |= type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_region(void *context, OTF2_RegionRef id, OTF2_StringRef name, OTF2_StringRef canonical_name,
                                   OTF2_StringRef description, OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags UNUSED, OTF2_StringRef file, uint32_t line,
                                   uint32_t last_line UNUSED)
{
    Definitions *definitions = context;
    PUSH_IN(
        &definitions->arena, definitions->regions,
        (RawRegion){
            id, name, canonical_name, description, file, {.line = line < INT32_MAX ? (int)line : 0, role, paradigm}});
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_group(void *context, OTF2_GroupRef id, OTF2_StringRef name UNUSED, OTF2_GroupType type,
                                  OTF2_Paradigm paradigm, OTF2_GroupFlag flags, uint32_t count, const uint64_t *members)
{
    Definitions *definitions = context;
    const MemberGroup group = {paradigm, type == OTF2_GROUP_TYPE_COMM_SELF, flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS,
                               count, count ? arena_copy(&definitions->arena, members, count * sizeof *members) : NULL};
    const bool lists_locations = type == OTF2_GROUP_TYPE_COMM_LOCATIONS;
    map_put(lists_locations ? &definitions->locations_by_paradigm : &definitions->groups,
            lists_locations ? paradigm : id, 0, arena_copy(&definitions->arena, &group, sizeof group));
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_communicator(void *context, OTF2_CommRef id, OTF2_StringRef name UNUSED,
                                         OTF2_GroupRef group, OTF2_CommRef parent UNUSED, OTF2_CommFlag flags UNUSED)
{
    Definitions *definitions = context;
    PUSH_IN(&definitions->arena, definitions->communicators, (RawCommunicator){id, group});
    return OTF2_CALLBACK_SUCCESS;
}

static bool read_definitions(Definitions *definitions)
{
    Archive *archive = definitions->archive;
    OTF2_GlobalDefReader *reader = OTF2_Reader_GetGlobalDefReader(archive->reader);
    OTF2_GlobalDefReaderCallbacks *callbacks = OTF2_GlobalDefReaderCallbacks_New();
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks, on_string);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks, on_region);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(callbacks, on_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(callbacks, on_communicator);
    uint64_t count = 0;
    const bool is_read =
        reader &&
        OTF2_Reader_RegisterGlobalDefCallbacks(archive->reader, reader, callbacks, definitions) == OTF2_SUCCESS &&
        OTF2_Reader_ReadAllGlobalDefinitions(archive->reader, reader, &count) == OTF2_SUCCESS;
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    return check_otf2(archive, is_read, "the definitions") &&
           ((archive->ticks_per_second && archive->events->threads.count) ||
            import_error(archive->events->tree, archive->anchor, 0,
                         "the definitions have no clock or no threads; the archive is damaged"));
}

static const char *string_with(const Definitions *definitions, OTF2_StringRef id)
{
    const char *string = map_get(&definitions->strings, id, 0);
    return string ? string : intern(definitions->archive->events->tree->interner, "");
}

static int by_process(const void *a, const void *b)
{
    const TraceThread *first = a, *second = b;
    return first->process != second->process ? ORDER(first->process, second->process) : ORDER(first->id, second->id);
}

static void sort_threads(Definitions *definitions)
{
    Events *events = definitions->archive->events;
    SORT(events->threads, by_process);
    EACH (thread, events->threads)
        map_put(&definitions->threads_by_id, thread->id, 0, thread);
}

/* Processes are numbered by their ranks, and then in the order of their groups. */
static void number_threads(Definitions *definitions)
{
    Events *events = definitions->archive->events;
    const MemberGroup *ranks = map_get(&definitions->locations_by_paradigm, OTF2_PARADIGM_MPI, 0);
    const uint32_t nr_ranks = ranks ? ranks->count : 0;
    Map numbers = {0};
    sort_threads(definitions);
    for (size_t i = 0; i < nr_ranks + events->threads.count; i++) {
        const TraceThread *thread = i < nr_ranks ? map_get(&definitions->threads_by_id, ranks->members[i], 0)
                                                 : &events->threads.items[i - nr_ranks];
        if (!thread || map_get(&numbers, thread->process, 0))
            continue;
        map_put(&numbers, thread->process, 0, arena_copy(&definitions->arena, &events->nr_processes, sizeof(uint32_t)));
        events->nr_processes++;
    }
    EACH (thread, events->threads)
        thread->process = *(const uint32_t *)map_get(&numbers, thread->process, 0);
    sort_threads(definitions);
    EACH (thread, events->threads)
        thread->number =
            thread > events->threads.items && thread[-1].process == thread->process ? thread[-1].number + 1 : 0;
    map_free(&numbers);
}

static void resolve_communicator(Definitions *definitions, RawCommunicator raw)
{
    Archive *archive = definitions->archive;
    Arena *arena = &archive->events->tree->arena;
    const MemberGroup *group = map_get(&definitions->groups, raw.group, 0);
    const MemberGroup *world = group ? map_get(&definitions->locations_by_paradigm, group->paradigm, 0) : NULL;
    if (!group || (!world && !group->is_self))
        return;
    Communicator communicator = {raw.id, .size = group->is_self ? 1 : group->count};
    for (uint32_t i = 0; !group->is_self && i < (group->has_world_ranks ? world : group)->count; i++) {
        const uint64_t rank = group->has_world_ranks ? i : group->members[i];
        const TraceThread *thread =
            rank < world->count ? map_get(&definitions->threads_by_id, world->members[rank], 0) : NULL;
        PUSH_IN(arena, communicator.threads, thread ? (uint32_t)(thread - archive->events->threads.items) : NONE);
    }
    map_put(&archive->communicators, raw.id, 0, arena_copy(arena, &communicator, sizeof communicator));
}

static void resolve_regions(Definitions *definitions, TraceWriter writer)
{
    Archive *archive = definitions->archive;
    Events *events = archive->events;
    PUSH(events->regions, (TraceRegion){add_timer(events->tree, (Timer){"serial", "serial code", .is_uncounted = true,
                                                                        .is_thread = true}),
                                        USAGE_OTHER});
    EACH (raw, definitions->regions) {
        raw->definition.name = string_with(definitions, raw->name);
        raw->definition.canonical_name = string_with(definitions, raw->canonical_name);
        raw->definition.description = string_with(definitions, raw->description);
        raw->definition.file = string_with(definitions, raw->file);
        const uint32_t index = (uint32_t)events->regions.count;
        map_put(&archive->regions, raw->id, 0, arena_copy(&events->tree->arena, &index, sizeof index));
        PUSH(events->regions, interpret_region(events->tree, &raw->definition, writer));
    }
}

/* Takes what the library has allocated. NULL if there is none. */
static const char *take_words(const Archive *archive, OTF2_ErrorCode code, char **words)
{
    const char *interned =
        code == OTF2_SUCCESS && *words && **words ? intern(archive->events->tree->interner, *words) : NULL;
    free(*words);
    *words = NULL;
    return interned;
}

static const char *property_of(Archive *archive, const char *name)
{
    char *words = NULL;
    const char *value = take_words(archive, OTF2_Reader_GetProperty(archive->reader, name, &words), &words);
    archive->library_error = NULL;
    return value;
}

/* EZTrace does not name itself. */
static TraceWriter identify_writer(Definitions *definitions)
{
    Archive *archive = definitions->archive;
    Events *events = archive->events;
    CallTree *tree = events->tree;
    char *words = NULL;
    tree->tool = take_words(archive, OTF2_Reader_GetCreator(archive->reader, &words), &words);
    if (tree->tool && starts_with(tree->tool, TRACE_CREATOR)) {
        const char *gap = property_of(archive, TRACE_GAP_PROPERTY);
        if (gap)
            PUSH_IN(&tree->arena, tree->gaps, gap);
        events->id = property_of(archive, TRACE_ID_PROPERTY);
        events->is_cut = property_of(archive, TRACE_CUT_PROPERTY) != NULL;
        return WRITER_ASLCHECK;
    }
    EACH (raw, definitions->regions)
        events->has_own_clocks |= starts_with(string_with(definitions, raw->name), "EZTrace ");
    tree->tool = events->has_own_clocks ? "EZTrace" : tree->tool ? tree->tool : "OTF2";
    return events->has_own_clocks ? WRITER_EZTRACE : WRITER_SCOREP;
}

static void resolve(Definitions *definitions)
{
    CallTree *tree = definitions->archive->events->tree;
    number_threads(definitions);
    EACH (raw, definitions->communicators)
        resolve_communicator(definitions, *raw);
    resolve_regions(definitions, identify_writer(definitions));
    if (definitions->has_devices)
        PUSH_IN(&tree->arena, tree->remarks, "What ran on accelerators is left out.");
}

/*
 * libotf2 believes the anchor's count of properties, and takes up to a minute over a wild one. In version 3 of that
 * file the count follows fixed fields and three strings.
 */
static bool has_room_for_properties(const Text *anchor)
{
    enum { AT_BYTE_ORDER = 1, LITTLE_ENDIAN_MARK = 0x42, AT_VERSION = 7, AT_STRINGS = 46 };
    if (anchor->length < AT_STRINGS || anchor->bytes[AT_VERSION] != 3)
        return true;
    size_t at = AT_STRINGS, count = 0;
    for (int i = 0; i < 3 && at < anchor->length; i++)
        at += strnlen(anchor->bytes + at, anchor->length - at) + 1;
    for (size_t i = 0; i < 4 && at + 4 <= anchor->length; i++)
        count = count << 8 |
                (unsigned char)anchor->bytes[at + (anchor->bytes[AT_BYTE_ORDER] == LITTLE_ENDIAN_MARK ? 3 - i : i)];
    return count <= anchor->length;
}

static bool check_anchor(CallTree *tree, const char *path)
{
    Text anchor = {0};
    const bool is_sound =
        read_bytes(tree, path, &anchor) &&
        (has_room_for_properties(&anchor) ||
         import_error(tree, path, 0,
                      "the anchor file announces more properties than it can hold; the archive is damaged"));
    text_free(&anchor);
    return is_sound;
}

bool read_otf2(Events *events, const char *anchor)
{
    if (!check_anchor(events->tree, anchor))
        return false;
    Archive archive = {events, anchor, .reader = NULL};
    Definitions definitions = {.archive = &archive};
    const OTF2_ErrorCallback earlier_handler = OTF2_Error_RegisterCallback(on_library_error, &archive);
    archive.reader = OTF2_Reader_Open(anchor);
    if (check_otf2(&archive, archive.reader && OTF2_Reader_SetSerialCollectiveCallbacks(archive.reader) == OTF2_SUCCESS,
                   "the anchor file") &&
        read_definitions(&definitions)) {
        resolve(&definitions);
        archive.strings = &definitions.strings;
        read_otf2_events(&archive);
    }
    if (archive.reader)
        OTF2_Reader_Close(archive.reader);
    OTF2_Error_RegisterCallback(earlier_handler, NULL);
    Map *const maps[] = {&archive.regions,
                         &archive.communicators,
                         &definitions.strings,
                         &definitions.groups,
                         &definitions.locations_by_paradigm,
                         &definitions.threads_by_id};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    arena_free(&definitions.arena);
    return !events->tree->has_failed;
}
