/* One metric's values: an index of row numbers, and a row for each with a value for every location. */
#include <math.h>
#include <string.h>

#include "engine/import/cube/cube.h"

static const char INDEX_MARK[] = "CUBEX.INDEX", DATA_MARK[] = "CUBEX.DATA", PACKED_MARK[] = "ZCUBEX.DATA";
enum { ORDER_AT = sizeof INDEX_MARK - 1, KIND_AT = ORDER_AT + 6, COUNT_AT = KIND_AT + 1, NUMBERS_AT = COUNT_AT + 4 };

typedef struct {
    const char *name;
    size_t size;
    enum { SIGNED, UNSIGNED, REAL } kind;
} ValueType;

static const ValueType *type_of(const CubeMetric *metric)
{
    static const ValueType types[] = {{"DOUBLE", 8, REAL},     {"FLOAT", 8, REAL},      {"INTEGER", 8, SIGNED},
                                      {"INT64", 8, SIGNED},    {"UINT64", 8, UNSIGNED}, {"INT32", 4, SIGNED},
                                      {"UINT32", 4, UNSIGNED}, {"INT16", 2, SIGNED},    {"UINT16", 2, UNSIGNED},
                                      {"INT8", 1, SIGNED},     {"UINT8", 1, UNSIGNED}};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (same_ignoring_case(metric->type, types[i].name))
            return &types[i];
    return NULL;
}

static ArchiveMember part_of(const Cube *cube, const CubeMetric *metric, const char *ending)
{
    return cube_member(cube, intern_format(cube->tree->interner, "%s.%s", metric->id, ending));
}

bool cube_has_values(const Cube *cube, const CubeMetric *metric)
{
    return type_of(metric) && (part_of(cube, metric, "data").bytes || part_of(cube, metric, "index").bytes);
}

static uint64_t number_at(const unsigned char *bytes, size_t size, bool is_big_endian)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | bytes[is_big_endian ? i : size - 1 - i];
    return number;
}

static double value_at(const unsigned char *bytes, const ValueType *type, bool is_big_endian)
{
    const uint64_t bits = number_at(bytes, type->size, is_big_endian), sign = UINT64_C(1) << (8 * type->size - 1);
    double real = 0;
    memcpy(&real, &bits, sizeof real);
    return type->kind == REAL ? real : type->kind == SIGNED ? (double)(int64_t)((bits ^ sign) - sign) : (double)bits;
}

static bool starts_as(ArchiveMember member, const char *mark)
{
    return member.size >= strlen(mark) && memcmp(member.bytes, mark, strlen(mark)) == 0;
}

/* An inclusive metric numbers all children of a node before it descends; an exclusive one is in the file's order. */
static size_t *nodes_by_number(const Cube *cube, bool is_inclusive, Arena *arena)
{
    const CubeNode *nodes = cube->nodes.items;
    size_t *order = arena_allocate(arena, cube->nodes.count * sizeof *order), count = 0;
    for (size_t node = 0; node < cube->nodes.count; node++) {
        if (!is_inclusive || nodes[node].parent == SIZE_MAX)
            order[count++] = node;
        for (size_t child = node + 1; is_inclusive && child < nodes[node].end; child = nodes[child].end)
            order[count++] = child;
    }
    return order;
}

typedef struct {
    size_t count_size, field_size;
    bool is_big_endian;
} Layout;

/* A count, that many triples of plain offset, packed offset and packed size, and then the streams. */
static bool unpack_as(ArchiveMember data, Layout layout, size_t plain_size, Text *plain)
{
    const size_t table_at = strlen(PACKED_MARK) + layout.count_size, entry_size = 3 * layout.field_size;
    const uint64_t count = data.size < table_at
                               ? UINT64_MAX
                               : number_at(data.bytes + strlen(PACKED_MARK), layout.count_size, layout.is_big_endian);
    if (data.size < table_at || count > (data.size - table_at) / entry_size)
        return false;
    size_t at = table_at + count * entry_size;
    text_truncate(plain, 0);
    for (const unsigned char *entry = data.bytes + table_at; entry < data.bytes + table_at + count * entry_size;
         entry += entry_size) {
        const uint64_t size = number_at(entry + 2 * layout.field_size, layout.field_size, layout.is_big_endian);
        if (size > data.size - at || (size && !cube_inflate((ArchiveMember){data.bytes + at, size}, plain, plain_size)))
            return false;
        at += size;
    }
    return plain->length == plain_size;
}

/* Writers differ in the width of those numbers, and only the right one leads to streams. */
static bool unpack(ArchiveMember data, bool is_big_endian, size_t plain_size, Text *plain)
{
    for (size_t count_size = 8; count_size >= 4 && plain_size <= most_expanded(data.size); count_size /= 2)
        for (size_t field_size = 8; field_size >= 4; field_size /= 2)
            if (unpack_as(data, (Layout){count_size, field_size, is_big_endian}, plain_size, plain))
                return true;
    return false;
}

static MetricRows refuse(Cube *cube, const CubeMetric *metric, const char *ending, const char *why)
{
    import_error(cube->tree, cube->path, 0, "%s.%s, of the metric %s, %s", metric->id, ending, metric->name, why);
    return NULL;
}

static MetricRows read_rows(Cube *cube, const CubeMetric *metric, ArchiveMember index, size_t count,
                            const unsigned char *values, Arena *arena)
{
    const ValueType *type = type_of(metric);
    const bool is_big_endian = !index.bytes[ORDER_AT], is_sparse = index.bytes[KIND_AT];
    const size_t *order = nodes_by_number(cube, metric->is_inclusive, arena), width = cube->locations.count;
    MetricRows rows = arena_allocate(arena, cube->nodes.count * sizeof *rows);
    for (size_t i = 0; i < count; i++) {
        const uint64_t number = is_sparse ? number_at(index.bytes + NUMBERS_AT + 4 * i, 4, is_big_endian) : i;
        if (number >= cube->nodes.count || rows[order[number]])
            return refuse(cube, metric, "index", "names a call path twice, or one that anchor.xml does not have");
        double *row = rows[order[number]] = arena_allocate(arena, width * sizeof *row);
        for (size_t column = 0; column < width; column++, values += type->size)
            if (!(fabs(row[column] = value_at(values, type, is_big_endian)) < 1e30))
                return refuse(cube, metric, "data", "has a value that is no number, or absurdly large");
    }
    return rows;
}

MetricRows cube_read_values(Cube *cube, const CubeMetric *metric, Arena *arena)
{
    const ArchiveMember index = part_of(cube, metric, "index"), data = part_of(cube, metric, "data");
    if (!starts_as(index, INDEX_MARK) || index.size < COUNT_AT || (index.bytes[KIND_AT] && index.size < NUMBERS_AT))
        return refuse(cube, metric, "index", "is missing or damaged");
    const bool is_big_endian = !index.bytes[ORDER_AT];
    const size_t count = index.bytes[KIND_AT] ? number_at(index.bytes + COUNT_AT, 4, is_big_endian) : cube->nodes.count;
    if (number_at(index.bytes + ORDER_AT, 4, is_big_endian) != 1 || count > cube->nodes.count ||
        (index.bytes[KIND_AT] && count > (index.size - NUMBERS_AT) / 4))
        return refuse(cube, metric, "index", "is damaged: its byte order or its number of rows cannot be right");
    const size_t size = count * cube->locations.count * type_of(metric)->size;
    if (!starts_as(data, PACKED_MARK))
        return starts_as(data, DATA_MARK) && data.size - strlen(DATA_MARK) == size
                   ? read_rows(cube, metric, index, count, data.bytes + strlen(DATA_MARK), arena)
                   : refuse(cube, metric, "data",
                            "is missing, or has not as many values as its index and anchor.xml say");
    Text plain = {0};
    MetricRows rows =
        unpack(data, is_big_endian, size, &plain)
            ? read_rows(cube, metric, index, count, (const unsigned char *)text_string(&plain), arena)
            : refuse(cube, metric, "data", "has compressed values that are damaged, or expand past the limit");
    text_free(&plain);
    return rows;
}
