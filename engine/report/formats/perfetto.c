/* The trace in Chrome's trace event format, which Perfetto opens. Jansson would need gigabytes for so many events. */
#include <inttypes.h>

#include "base/json.h"
#include "engine/report/views/visits.h"
#include "engine/report/wording.h"

/* Perfetto takes process and thread 0 for the kernel's, and wants no thread id twice. */
enum {
    OWN_PROCESS = 1,
    PATH_TRACK = 1,
    MOST_VISITS = 1000000,
    MOST_MARKS = 50,
    FIRST_PROCESS = 100,
    FIRST_THREAD = 10000000
};

typedef struct {
    int64_t process, thread;
} Track;

typedef struct {
    Text *out;
    const Store *store;
    Value trace;
    int64_t briefest; /* that is kept */
    size_t nr_events;
    Map names; /* in JSON, by region and part */
    Arena arena;
} PerfettoWriter;

static void add_value(Text *out, json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_ENCODE_ANY);
    text_add(out, text ? text : "null");
    free(text);
    json_decref(value);
}

static Track track_of(const PerfettoWriter *writer, Value thread)
{
    return (Track){FIRST_PROCESS + get(writer->store, thread, ATTR_process).integer,
                   FIRST_THREAD + (int64_t)thread.object.row};
}

static void open_event(PerfettoWriter *writer, char phase, Track track)
{
    text_format(writer->out, "%s\n{\"ph\":\"%c\",\"pid\":%" PRId64 ",\"tid\":%" PRId64, writer->nr_events++ ? "," : "",
                phase, track.process, track.thread);
}

static void add_microseconds(Text *out, const char *key, int64_t nanoseconds)
{
    text_format(out, ",\"%s\":%" PRId64 ".%03" PRId64, key, nanoseconds / 1000, nanoseconds % 1000);
}

static void open_slice(PerfettoWriter *writer, Track track, Slice slice)
{
    open_event(writer, 'X', track);
    add_microseconds(writer->out, "ts", slice.start);
    add_microseconds(writer->out, "dur", slice.end > slice.start ? slice.end - slice.start : 0);
    text_add(writer->out, ",\"name\":");
}

static void close_event(PerfettoWriter *writer, json_t *arguments)
{
    if (arguments) {
        text_add(writer->out, ",\"args\":");
        add_value(writer->out, arguments);
    }
    text_add_char(writer->out, '}');
}

static void add_name(PerfettoWriter *writer, Track track, const char *what, json_t *name)
{
    open_event(writer, 'M', track);
    text_format(writer->out, ",\"name\":\"%s_name\"", what);
    close_event(writer, json_pack("{so}", "name", name));
}

static json_t *name_of(const PerfettoWriter *writer, Value object)
{
    return json_text(string_or(get(writer->store, object, ATTR_name), ""));
}

static void name_threads(PerfettoWriter *writer, bool has_ranks)
{
    const Value threads = get(writer->store, writer->trace, ATTR_threads);
    for (size_t i = 0; i < set_count(threads); i++) {
        const Track track = track_of(writer, set_item(threads, i));
        if (get(writer->store, set_item(threads, i), ATTR_thread).integer == 0)
            add_name(writer, track, "process",
                     json_sprintf("%s %" PRId64, has_ranks ? "rank" : "process", track.process - FIRST_PROCESS));
        add_name(writer, track, "thread", name_of(writer, set_item(threads, i)));
    }
}

/* A power of two. A visit is no briefer than those within it, so what is kept still nests. */
static int64_t briefest_to_keep(const Store *store, Value visits)
{
    enum { NR_BITS = 62 };
    size_t counts[NR_BITS] = {0}, kept = set_count(visits);
    for (size_t i = 0; kept > MOST_VISITS && i < set_count(visits); i++) {
        const Slice slice = slice_of(store, set_item(visits, i));
        counts[slice.end - slice.start > 1 ? ilogb((double)(slice.end - slice.start)) : 0]++;
    }
    int bit = 0;
    for (; kept > MOST_VISITS; bit++)
        kept -= counts[bit];
    return bit ? INT64_C(1) << bit : 0;
}

static bool is_kept(const PerfettoWriter *writer, Slice slice)
{
    return is_defined(slice.thread) && slice.end - slice.start >= writer->briefest;
}

static const char *visit_name(PerfettoWriter *writer, Value visit)
{
    const uint64_t region = get(writer->store, visit, ATTR_region).bits,
                   part = get(writer->store, visit, ATTR_part).bits;
    char *known = map_get(&writer->names, region, part);
    if (!known) {
        Text name = {0}, json = {0};
        add_visit_name(&name, writer->store, visit);
        add_value(&json, json_take_text(&name));
        map_put(&writer->names, region, part, known = arena_copy(&writer->arena, json.bytes, json.length + 1));
        text_free(&json);
    }
    return known;
}

static json_t *wait_of(const PerfettoWriter *writer, Value visit)
{
    const Store *store = writer->store;
    const Value wait = get(store, visit, ATTR_wait);
    return !is_defined(wait)
               ? NULL
               : json_pack("{sI so so}", "waited_ns", (json_int_t)llround(1e9 * number_or(wait, 0)), "for",
                           name_of(writer, get(store, get(store, visit, ATTR_awaited), ATTR_thread)), "which_was_in",
                           name_of(writer, get(store, visit, ATTR_cause)));
}

static void add_visits(PerfettoWriter *writer)
{
    const Value visits = get(writer->store, writer->trace, ATTR_visits);
    for (size_t i = 0; i < set_count(visits); i++) {
        const Value visit = set_item(visits, i);
        const Slice slice = slice_of(writer->store, visit);
        if (!is_kept(writer, slice))
            continue;
        open_slice(writer, track_of(writer, slice.thread), slice);
        text_format(writer->out, "%s,\"cat\":\"%s\"", visit_name(writer, visit),
                    time_group_names[visit_group(writer->store, visit)]);
        close_event(writer, wait_of(writer, visit));
    }
}

/* An arrow's end is tied to the slice around it, so it lies just within the receive. */
static void add_messages(PerfettoWriter *writer)
{
    const Value messages = get(writer->store, writer->trace, ATTR_messages);
    for (size_t i = 0; i < set_count(messages); i++) {
        const Slice send = slice_of(writer->store, get(writer->store, set_item(messages, i), ATTR_send)),
                    receive = slice_of(writer->store, get(writer->store, set_item(messages, i), ATTR_receive));
        for (int is_end = 0; is_end <= 1 && is_kept(writer, send) && is_kept(writer, receive); is_end++) {
            open_event(writer, is_end ? 'f' : 's', track_of(writer, is_end ? receive.thread : send.thread));
            add_microseconds(writer->out, "ts", is_end && receive.end > send.start ? receive.end - 1 : send.start);
            text_format(writer->out, ",\"name\":\"message\",\"cat\":\"MPI\",\"id\":%zu,\"bp\":\"e\"}", i + 1);
        }
    }
}

static void add_critical_path(PerfettoWriter *writer)
{
    const Track track = {OWN_PROCESS, PATH_TRACK};
    const Value path = get(writer->store, writer->trace, ATTR_critical_path);
    add_name(writer, track, "thread", json_string("critical path"));
    for (size_t i = 0; i < set_count(path); i++) {
        const Slice slice = slice_of(writer->store, set_item(path, i));
        if (!is_kept(writer, slice))
            continue;
        open_slice(writer, track, slice);
        add_value(writer->out, name_of(writer, slice.thread));
        close_event(writer, NULL);
    }
}

/* Each has a track of its own, since the instances may overlap. */
static void mark_finding(PerfettoWriter *writer, const Report *report, size_t rank)
{
    const Finding *finding = report->ranking->findings.items[rank - 1];
    const Slice worst = worst_instance(writer->store, finding).slice;
    if (!is_defined(worst.thread) || !values_equal(finding->experiment, report->ranking->selection->typical))
        return;
    const Track track = {OWN_PROCESS, PATH_TRACK + (int64_t)rank};
    Text words = {0};
    add_whole_finding(&words, report, finding);
    add_name(writer, track, "thread", json_sprintf("finding %zu", rank));
    open_slice(writer, track, worst);
    add_value(writer->out, json_sprintf("worst %s", finding->property->name.text));
    text_add(writer->out, ",\"cat\":\"finding\"");
    close_event(writer, json_pack("{ss so so so}", "id", finding->id, "thread", name_of(writer, worst.thread), "region",
                                  name_of(writer, finding->location), "finding", json_take_text(&words)));
}

void write_perfetto_report(Text *out, const Report *report)
{
    const Store *store = report->ranking->store;
    const Value experiment = report->ranking->selection->typical;
    PerfettoWriter writer = {out, store, .trace = get(store, experiment, ATTR_trace)};
    writer.briefest = briefest_to_keep(store, get(store, writer.trace, ATTR_visits));
    text_add(out, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[");
    add_name(&writer, (Track){OWN_PROCESS, PATH_TRACK}, "process",
             writer.briefest ? json_sprintf("aslcheck (visits below %" PRId64 " ns are left out)", writer.briefest)
                             : json_string("aslcheck"));
    name_threads(&writer, is_defined(get(store, experiment, ATTR_ranks)));
    for (size_t rank = 1; rank <= report->ranking->findings.count && rank <= MOST_MARKS; rank++)
        mark_finding(&writer, report, rank);
    add_critical_path(&writer);
    add_visits(&writer);
    add_messages(&writer);
    text_add(out, "\n]}\n");
    map_free(&writer.names);
    arena_free(&writer.arena);
}
