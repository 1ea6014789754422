/* What the parts of the archive's writer share. */
#ifndef COLLECTOR_CONVERT_TRACE_WRITER_H
#define COLLECTOR_CONVERT_TRACE_WRITER_H

#include <otf2/otf2.h>

#include "collector/convert/conversion.h"

enum { COMMAND_STRING }; /* the first that is defined */

typedef enum { PART_WHOLE, PART_BARRIER, PART_BLOCK, PART_CREATION } Part;

typedef struct {
    const Construct *construct;
    Part part;
} ArchiveRegion;

typedef VECTOR(uint64_t) MemberList;

/* Of MPI, with world ranks; or an OpenMP team, with locations. */
typedef struct {
    MemberList members;
    bool is_team;
} ArchiveGroup;

typedef struct {
    uint32_t process;
    const RecordedThread *thread; /* NULL for a first thread without events */
    uint64_t nr_events;
} ArchiveLocation;

/* One execution of a parallel region. */
typedef struct {
    const CallPath *call_path;
    int64_t join;
    MemberList members;
    VECTOR(const CallPath *) intervals;
    uint32_t group;
} TracedTeam;

typedef struct {
    uint32_t id;
    VECTOR(const Event *) acquisitions; /* in order of time */
} TracedLock;

typedef struct {
    Conversion *conversion;
    bool has_mpi; /* the processes are all ranks of one job, in order */
    int64_t end;  /* of what all processes have recorded */
    VECTOR(ArchiveLocation) locations;
    VECTOR(ArchiveRegion) regions;
    VECTOR(ArchiveGroup) groups; /* MPI_COMM_WORLD first */
    Map region_ids, group_ids;
    Map teams;         /* by process and serial number */
    Map communicators; /* their groups, by process and number */
    Map locks;         /* by process and address */
} ArchiveWriter;

/* One thread's events are being written. */
typedef struct {
    ArchiveWriter *writer;
    OTF2_EvtWriter *out;
    uint32_t process;
    int64_t now;
    const char *function; /* of the MPI call that it is in */
    Map requests;
    uint64_t nr_requests;
} EventWriter;

static inline OTF2_TimeStamp tick_of(const EventWriter *events)
{
    return (OTF2_TimeStamp)(events->now - events->writer->conversion->timeline.start);
}

/* survey.c: finds the locations, and the members of teams and communicators. */
void survey_events(ArchiveWriter *writer);
/* The place of an acquisition among all of its lock, from 0. */
uint32_t acquisition_order(const TracedLock *lock, const Event *acquisition);
/* visits.c */
void write_events(ArchiveWriter *writer, const ArchiveLocation *location, OTF2_EvtWriter *out);
/* messages.c */
void write_mpi_event(EventWriter *events, const Event *event);
/* definitions.c */
/* The number that the map has for the key. A new key gets the next one, which is then the count before the call. */
uint32_t number_in(ArchiveWriter *writer, Map *numbers, uint64_t first, uint64_t second, size_t next);
OTF2_RegionRef region_id(ArchiveWriter *writer, const Construct *construct, Part part);
void write_definitions(ArchiveWriter *writer, OTF2_GlobalDefWriter *out);

#endif
