/* The call stacks as pprof's profile.proto. It needs only two of protobuf's encodings, so they are written here. */
#include <math.h>
#include <string.h>

#include "engine/profile/call_nodes.h"
#include "engine/report/show/show.h"

enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING,
    PROFILE_DURATION = 10,
    PROFILE_DEFAULT_TYPE = 14
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };

typedef struct {
    Text *out;
    const Store *store;
    Arena arena;
    Map strings, functions, locations;
} PprofWriter;

static void add_varint(Text *out, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        text_add_char(out, (char)(number | 0x80));
    text_add_char(out, (char)number);
}

static void add_number(Text *out, unsigned field, uint64_t number)
{
    add_varint(out, field << 3);
    add_varint(out, number);
}

/* Takes the bytes, and leaves them empty. */
static void add_nested(Text *out, unsigned field, Text *bytes)
{
    add_varint(out, field << 3 | 2);
    add_varint(out, bytes->length);
    text_add_bytes(out, text_string(bytes), bytes->length);
    text_free(bytes);
}

/* Counts from 1, in the order of first use. */
static uint64_t number_in(PprofWriter *writer, Map *map, uint64_t first, uint64_t second, bool *is_new)
{
    uint64_t *number = map_obtain(map, first, second, &writer->arena, sizeof *number);
    *is_new = !*number;
    return *is_new ? (*number = map->count) : *number;
}

static uint64_t string_number(PprofWriter *writer, const char *string)
{
    bool is_new = false;
    const uint64_t number =
        number_in(writer, &writer->strings, key_of(intern(writer->store->spec->interner, string)), 0, &is_new);
    Text bytes = {0};
    if (is_new) {
        text_add_printable(&bytes, string);
        add_nested(writer->out, PROFILE_STRING, &bytes);
    }
    return number - 1;
}

static uint64_t function_number(PprofWriter *writer, const char *name, const char *file)
{
    bool is_new = false;
    const uint64_t number = number_in(writer, &writer->functions, key_of(name), key_of(file), &is_new);
    Text function = {0};
    if (is_new) {
        add_number(&function, FUNCTION_ID, number);
        add_number(&function, FUNCTION_NAME, string_number(writer, name));
        add_number(&function, FUNCTION_FILE, string_number(writer, file ? file : ""));
        add_nested(writer->out, PROFILE_FUNCTION, &function);
    }
    return number;
}

/* A node knows where it was called, so a frame's line is that of the call that it makes. */
static uint64_t location_number(PprofWriter *writer, Value node, Value callee)
{
    const Store *store = writer->store;
    const uint64_t function = function_number(writer, get(store, node, ATTR_name).string,
                                              string_or(get(store, callee, ATTR_file), NULL)),
                   line_number = (uint64_t)fmax(number_or(get(store, callee, ATTR_line), 0), 0);
    bool is_new = false;
    const uint64_t number = number_in(writer, &writer->locations, function, line_number, &is_new);
    Text location = {0}, line = {0};
    if (is_new) {
        add_number(&line, LINE_FUNCTION, function);
        add_number(&line, LINE_NUMBER, line_number);
        add_number(&location, LOCATION_ID, number);
        add_number(&location, LOCATION_MAPPING, 1);
        add_nested(&location, LOCATION_LINE, &line);
        add_nested(writer->out, PROFILE_LOCATION, &location);
    }
    return number;
}

static uint64_t nanoseconds_in(Value seconds)
{
    return (uint64_t)llround(1e9 * fmin(fmax(number_or(seconds, 0), 0), 1e9));
}

static void add_sample(PprofWriter *writer, Value time, size_t use)
{
    Text sample = {0}, locations = {0}, values = {0};
    Value callee = UNDEFINED;
    for (Value node = get(writer->store, time, ATTR_node); is_defined(node);
         node = get(writer->store, callee = node, ATTR_parent))
        add_varint(&locations, location_number(writer, node, callee));
    for (size_t i = 0; i < COUNT_OF(STACK_SETS); i++)
        add_varint(&values, i == use ? nanoseconds_in(get(writer->store, time, ATTR_seconds)) : 0);
    add_nested(&sample, SAMPLE_LOCATIONS, &locations);
    add_nested(&sample, SAMPLE_VALUES, &values);
    add_nested(writer->out, PROFILE_SAMPLE, &sample);
}

static void add_header(PprofWriter *writer, Value experiment)
{
    static const char *const types[COUNT_OF(STACK_SETS)] = {"work", "waiting", "io"};
    string_number(writer, "");
    Text message = {0};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        add_number(&message, TYPE_NAME, string_number(writer, types[i]));
        add_number(&message, TYPE_UNIT, string_number(writer, "nanoseconds"));
        add_nested(writer->out, PROFILE_SAMPLE_TYPE, &message);
    }
    const char *command = string_or(get(writer->store, experiment, ATTR_command), "program");
    add_number(&message, MAPPING_ID, 1);
    add_number(&message, MAPPING_FILE,
               string_number(writer, intern_bytes(writer->store->spec->interner, command, strcspn(command, " "))));
    add_number(&message, MAPPING_HAS_FUNCTIONS, true);
    add_nested(writer->out, PROFILE_MAPPING, &message);
    add_number(writer->out, PROFILE_DEFAULT_TYPE, string_number(writer, types[0]));
    add_number(writer->out, PROFILE_DURATION, nanoseconds_in(get(writer->store, experiment, ATTR_wall_time)));
}

void write_pprof(Text *out, const Store *store, Value experiment)
{
    PprofWriter writer = {out, .store = store};
    add_header(&writer, experiment);
    const Value profile = get(store, experiment, ATTR_profile);
    for (size_t i = 0; i < set_count(profile); i++) {
        for (size_t use = 0; use < COUNT_OF(STACK_SETS); use++) {
            const Value times = get(store, set_item(profile, i), STACK_SETS[use]);
            for (size_t j = 0; j < set_count(times); j++)
                add_sample(&writer, set_item(times, j), use);
        }
    }
    map_free(&writer.strings);
    map_free(&writer.functions);
    map_free(&writer.locations);
    arena_free(&writer.arena);
}
