/* The archive's definitions. Each kind is numbered from 0 and written in that order, as otf2-print wants them. */
#include <inttypes.h>
#include <string.h>

#include "collector/convert/trace/writer.h"
#include "engine/import/own_trace.h"

typedef struct {
    ArchiveWriter *writer;
    OTF2_GlobalDefWriter *out;
    Map strings;
} Definer;

uint32_t number_in(ArchiveWriter *writer, Map *numbers, uint64_t first, uint64_t second, size_t next)
{
    uint32_t *from_1 = map_obtain(numbers, first, second, writer->conversion->arena, sizeof *from_1);
    *from_1 = *from_1 ? *from_1 : (uint32_t)next + 1;
    return *from_1 - 1;
}

OTF2_RegionRef region_id(ArchiveWriter *writer, const Construct *construct, Part part)
{
    const uint32_t id = number_in(writer, &writer->region_ids, key_of(construct), part, writer->regions.count);
    if (id == writer->regions.count)
        PUSH_IN(writer->conversion->arena, writer->regions, (ArchiveRegion){construct, part});
    return id;
}

static OTF2_StringRef string_id(Definer *definer, const char *string)
{
    string = intern(definer->writer->conversion->interner, string ? string : "");
    const size_t next = definer->strings.count;
    const uint32_t id = number_in(definer->writer, &definer->strings, key_of(string), 0, next);
    if (id == next)
        OTF2_GlobalDefWriter_WriteString(definer->out, id, string);
    return id;
}

static OTF2_RegionRole role_of(const ArchiveRegion *region)
{
    static const struct {
        const char *kind;
        OTF2_RegionRole role;
    } roles[] = {{"parallel", OTF2_REGION_ROLE_PARALLEL},  {"teams", OTF2_REGION_ROLE_PARALLEL},
                 {"for", OTF2_REGION_ROLE_LOOP},           {"sections", OTF2_REGION_ROLE_SECTIONS},
                 {"single", OTF2_REGION_ROLE_SINGLE},      {"master", OTF2_REGION_ROLE_MASTER},
                 {"critical", OTF2_REGION_ROLE_CRITICAL},  {"atomic", OTF2_REGION_ROLE_ATOMIC},
                 {"ordered", OTF2_REGION_ROLE_ORDERED},    {"lock", OTF2_REGION_ROLE_WRAPPER},
                 {"taskwait", OTF2_REGION_ROLE_TASK_WAIT}, {"taskgroup", OTF2_REGION_ROLE_TASK_WAIT},
                 {"task", OTF2_REGION_ROLE_TASK},          {"mpi", OTF2_REGION_ROLE_WRAPPER},
                 {"function", OTF2_REGION_ROLE_FUNCTION}};
    const char *kind = region->construct->kind;
    if (region->part == PART_BLOCK)
        return strcmp(kind, "single") == 0 ? OTF2_REGION_ROLE_SINGLE_SBLOCK : OTF2_REGION_ROLE_CRITICAL_SBLOCK;
    if (region->part != PART_WHOLE)
        return region->part == PART_BARRIER ? OTF2_REGION_ROLE_IMPLICIT_BARRIER : OTF2_REGION_ROLE_TASK_CREATE;
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (starts_with(kind, roles[i].kind))
            return roles[i].role;
    return OTF2_REGION_ROLE_CODE;
}

static void write_region(Definer *definer, OTF2_RegionRef id)
{
    static const char *const prefixes[] = {"", "barrier of ", "block of ", "creation of "};
    const Conversion *conversion = definer->writer->conversion;
    const ArchiveRegion *region = &definer->writer->regions.items[id];
    const Construct *construct = region->construct;
    const char *function = construct->code && construct->place.function ? construct->place.function : "";
    const OTF2_StringRef name = string_id(definer, intern_format(conversion->interner, "%s%s", prefixes[region->part],
                                                                 construct->name)),
                         fingerprint = string_id(definer, construct->fingerprint),
                         description =
                             string_id(definer, intern_format(conversion->interner, "%s" TRACE_KIND_SEPARATOR "%s",
                                                              construct->kind, function)),
                         file = string_id(
                             definer, construct->place.file ? stored_path(conversion, construct->place.file) : NULL);
    const OTF2_Paradigm paradigm = construct->mpi_function ? OTF2_PARADIGM_MPI
                                   : is_scope(construct)   ? OTF2_PARADIGM_USER
                                   : construct->is_library_lock || strstr(" thread join wait ", construct->kind)
                                       ? OTF2_PARADIGM_PTHREAD
                                       : OTF2_PARADIGM_OPENMP;
    OTF2_GlobalDefWriter_WriteRegion(definer->out, id, name, fingerprint, description, role_of(region), paradigm,
                                     OTF2_REGION_FLAG_NONE, file, (uint32_t)construct->place.line,
                                     (uint32_t)construct->place.line);
}

static void write_locations(Definer *definer, MemberList *first_threads, MemberList *all)
{
    const ArchiveWriter *writer = definer->writer;
    Interner *interner = writer->conversion->interner;
    const OTF2_StringRef machine = string_id(definer, "machine");
    OTF2_GlobalDefWriter_WriteSystemTreeNode(definer->out, 0, machine, machine, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (uint64_t i = 0; i < writer->locations.count; i++) {
        const ArchiveLocation *location = &writer->locations.items[i];
        if (location->process == first_threads->count) {
            const char *name =
                intern_format(interner, "%s %" PRIu32, writer->has_mpi ? "rank" : "process", location->process);
            OTF2_GlobalDefWriter_WriteLocationGroup(definer->out, location->process, string_id(definer, name),
                                                    OTF2_LOCATION_GROUP_TYPE_PROCESS, 0, OTF2_UNDEFINED_LOCATION_GROUP);
            PUSH(*first_threads, i);
        }
        const char *name =
            intern_format(interner, "thread %" PRIu64, i - (first_threads->items ? LAST(*first_threads) : 0));
        OTF2_GlobalDefWriter_WriteLocation(definer->out, i, string_id(definer, name), OTF2_LOCATION_TYPE_CPU_THREAD,
                                           location->nr_events, location->process);
        PUSH(*all, i);
    }
}

static void write_group(Definer *definer, OTF2_GroupRef id, OTF2_GroupType type, ArchiveGroup group)
{
    OTF2_GlobalDefWriter_WriteGroup(definer->out, id, string_id(definer, ""), type,
                                    group.is_team ? OTF2_PARADIGM_OPENMP : OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE,
                                    (uint32_t)group.members.count, group.members.items);
}

void write_definitions(ArchiveWriter *writer, OTF2_GlobalDefWriter *out)
{
    enum { NR_LISTS_OF_LOCATIONS = 2 };
    const Conversion *conversion = writer->conversion;
    Definer definer = {writer, out, {0}};
    MemberList first_threads = {0}, all = {0};
    OTF2_GlobalDefWriter_WriteClockProperties(out, 1000000000, 0, (uint64_t)(writer->end - conversion->timeline.start),
                                              OTF2_UNDEFINED_TIMESTAMP);
    string_id(&definer, string_or(get(conversion->store, conversion->experiment, ATTR_command), "program"));
    write_locations(&definer, &first_threads, &all);
    for (uint32_t i = 0; i < writer->regions.count; i++)
        write_region(&definer, i);
    OTF2_GlobalDefWriter_WriteParameter(out, 0, string_id(&definer, "failed tests"), OTF2_PARAMETER_TYPE_UINT64);
    write_group(&definer, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS,
                (ArchiveGroup){writer->has_mpi ? first_threads : (MemberList){0}, false});
    write_group(&definer, 1, OTF2_GROUP_TYPE_COMM_LOCATIONS, (ArchiveGroup){all, true});
    for (uint32_t i = 0; i < writer->groups.count; i++) {
        write_group(&definer, NR_LISTS_OF_LOCATIONS + i, OTF2_GROUP_TYPE_COMM_GROUP, writer->groups.items[i]);
        OTF2_GlobalDefWriter_WriteComm(out, i, string_id(&definer, i ? "" : "MPI_COMM_WORLD"),
                                       NR_LISTS_OF_LOCATIONS + i, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
    }
    RELEASE(first_threads);
    RELEASE(all);
    map_free(&definer.strings);
}
