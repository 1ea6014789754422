/* Writes the threads' events as an OTF2 archive, in the shape that Score-P gives its own. */

#include <inttypes.h>
#include <string.h>

#include "base/number.h"
#include "collector/convert/trace/folder.h"
#include "collector/convert/trace/writer.h"
#include "config.h"
#include "engine/import/own_trace.h"

static OTF2_ErrorCode note_failure(void *context, const char *file, uint64_t line, const char *function,
                                   OTF2_ErrorCode code, const char *format, va_list arguments)
{
    (void)file, (void)line, (void)function, (void)format, (void)arguments;
    const char **failure = context;
    if (!*failure && code != OTF2_WARNING && code != OTF2_DEPRECATED)
        *failure = OTF2_Error_GetDescription(code);
    return code;
}

static OTF2_FlushType always_flush(void *context, OTF2_FileType type, OTF2_LocationRef location, void *caller,
                                   bool is_final)
{
    (void)context, (void)type, (void)location, (void)caller, (void)is_final;
    return OTF2_FLUSH;
}

static bool is_one_job(const RecordedRun *run)
{
    bool is_whole = true;
    for (size_t i = 0; i < run->processes.count; i++)
        is_whole &= (size_t)run->processes.items[i].nr_ranks == run->processes.count &&
                    (size_t)run->processes.items[i].rank == i;
    return is_whole;
}

/* An event takes some tens of nanoseconds to record, and the probe cannot sample them. */
static const char *remark_on_density(Conversion *conversion, int64_t end)
{
    enum { FEWEST_EVENTS = 10000, DENSE_SPACING = 2000 };
    size_t most = 0;
    EACH (process, conversion->run->processes)
        EACH (thread, process->threads)
            most = thread->events.count > most ? thread->events.count : most;
    if (most < FEWEST_EVENTS || (end - conversion->timeline.start) / (int64_t)most > DENSE_SPACING)
        return NULL;
    const char *remark = intern_format(conversion->interner,
                                       "A thread has an event every %" PRId64
                                       " ns, so tracing makes brief constructs look dearer than they are. "
                                       "To judge those, record without --trace.",
                                       (end - conversion->timeline.start) / (int64_t)most);
    add_remark(conversion, remark);
    return remark;
}

/* Gives why the archive alone is no true picture of the run, or NULL. */
static const char *find_end(ArchiveWriter *writer, bool *is_cut)
{
    Conversion *conversion = writer->conversion;
    const Value gaps = get(conversion->store, conversion->experiment, ATTR_gaps);
    int64_t paused = 0, cut = INT64_MAX;
    EACH (process, conversion->run->processes) {
        paused = process->paused_time > paused ? process->paused_time : paused;
        cut = process->trace_end && process->trace_end < cut ? process->trace_end : cut;
    }
    *is_cut = cut < INT64_MAX || set_count(gaps) > 0;
    writer->end = cut < INT64_MAX ? cut : conversion->timeline.end + paused;
    if (cut < INT64_MAX) {
        Text length = {0};
        text_add_seconds(&length, (double)(cut - conversion->timeline.start) / 1e9);
        const char *remark =
            flags_of_any(conversion->run) & PROCESS_LACKS_TRACE_SPACE
                ? intern_format(conversion->interner,
                                "The trace has only the first %s of the run, since the limit on address space (ulimit "
                                "-v) leaves no more room for it.",
                                length.bytes)
                : intern_format(conversion->interner,
                                "The trace has only the first %s of the run, when a process had filled its %" PRIu32
                                " MiB. --trace-limit gives it more.",
                                length.bytes, conversion->recording->settings.trace_limit);
        text_free(&length);
        add_remark(conversion, remark);
        return remark;
    }
    return set_count(gaps) ? set_item(gaps, 0).string
           : paused ? "The recording was paused, which the trace counts as serial code. Rank the profile beside it."
           : conversion->run->processes.count > 1 && !writer->has_mpi
               ? "The processes are not the ranks of one job. Rank the profile beside the trace."
               : NULL;
}

static void write_locations(ArchiveWriter *writer, OTF2_Archive *archive)
{
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_Archive_OpenDefFiles(archive);
    for (uint64_t i = 0; i < writer->locations.count; i++) {
        OTF2_EvtWriter *events = OTF2_Archive_GetEvtWriter(archive, i);
        OTF2_DefWriter *definitions = OTF2_Archive_GetDefWriter(archive, i);
        if (!events || !definitions)
            break;
        write_events(writer, &writer->locations.items[i], events);
        OTF2_EvtWriter_GetNumberOfEvents(events, &writer->locations.items[i].nr_events);
        OTF2_Archive_CloseEvtWriter(archive, events);
        OTF2_Archive_CloseDefWriter(archive, definitions);
    }
    OTF2_Archive_CloseEvtFiles(archive);
    OTF2_Archive_CloseDefFiles(archive);
}

static void fill(ArchiveWriter *writer, OTF2_Archive *archive, const char *id)
{
    bool is_cut = false;
    const char *gap = find_end(writer, &is_cut), *remark = remark_on_density(writer->conversion, writer->end);
    OTF2_Archive_SetCreator(archive, TRACE_CREATOR " " PACKAGE_VERSION);
    OTF2_Archive_SetProperty(archive, TRACE_ID_PROPERTY, id, false);
    if (gap || remark)
        OTF2_Archive_SetProperty(archive, TRACE_GAP_PROPERTY, gap ? gap : remark, false);
    if (is_cut)
        OTF2_Archive_SetProperty(archive, TRACE_CUT_PROPERTY, "true", false);
    survey_events(writer);
    write_locations(writer, archive);
    OTF2_GlobalDefWriter *definitions = OTF2_Archive_GetGlobalDefWriter(archive);
    if (definitions)
        write_definitions(writer, definitions);
}

/* Each thread costs a chunk of each kind, when it is written and whenever it is read. A group of all threads must fit
 * one. */
static uint64_t definition_chunk_size(const RecordedRun *run)
{
    enum { BYTES_PER_MEMBER = 10 };
    uint64_t size = OTF2_CHUNK_SIZE_MIN;
    EACH (process, run->processes)
        size += BYTES_PER_MEMBER * (process->threads.count + 1);
    return size < OTF2_CHUNK_SIZE_MAX ? size : OTF2_CHUNK_SIZE_MAX;
}

const char *write_archive(Conversion *conversion, const char *folder, const char *id)
{
    static const OTF2_FlushCallbacks flushing = {always_flush, NULL};
    const char *failure = NULL;
    ArchiveWriter writer = {conversion, .has_mpi = is_one_job(conversion->run)};
    const OTF2_ErrorCallback earlier_handler = OTF2_Error_RegisterCallback(note_failure, &failure);
    OTF2_Archive *archive =
        OTF2_Archive_Open(folder, TRACE_ARCHIVE_NAME, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                          definition_chunk_size(conversion->run), OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    if (archive && OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL) == OTF2_SUCCESS &&
        OTF2_Archive_SetSerialCollectiveCallbacks(archive) == OTF2_SUCCESS)
        fill(&writer, archive, id);
    if (archive)
        OTF2_Archive_Close(archive);
    OTF2_Error_RegisterCallback(earlier_handler, NULL);
    Map *const maps[] = {&writer.region_ids, &writer.group_ids, &writer.teams, &writer.communicators, &writer.locks};
    for (size_t i = 0; i < COUNT_OF(maps); i++)
        map_free(maps[i]);
    return failure;
}
