/* anchor.xml: the metrics, the regions, the call tree, and the processes and threads. */
#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <string.h>

#include "engine/import/cube/cube.h"

enum { FIELDS_PER_ATTRIBUTE = 5, DEEPEST = 10000 };

typedef struct {
    Cube *cube;
    xmlParserCtxtPtr parser;
    StringList open;
    Text text;
    Map regions; /* by interned id */
    CubeMetric *metric;
    CubeRegion *region;
    size_t node;
    uint32_t process;
    const xmlChar **attributes; /* of the element that begins */
    int nr_attributes;
} Anchor;

static void fail(Anchor *anchor, const char *why, const char *detail)
{
    import_error(anchor->cube->tree, anchor->cube->path, 0, "anchor.xml:%d: %s%.*s",
                 xmlSAX2GetLineNumber(anchor->parser), why, (int)strcspn(detail, "\n"), detail);
    xmlStopParser(anchor->parser);
}

static const char *attribute(const Anchor *anchor, const char *name)
{
    for (const xmlChar **fields = anchor->attributes;
         fields < anchor->attributes + (ptrdiff_t)FIELDS_PER_ATTRIBUTE * anchor->nr_attributes;
         fields += FIELDS_PER_ATTRIBUTE)
        if (same_ignoring_case((const char *)fields[0], name))
            return intern_bytes(anchor->cube->tree->interner, (const char *)fields[3], (size_t)(fields[4] - fields[3]));
    return "";
}

static bool is(const char *name, const char *wanted)
{
    return strcmp(name, wanted) == 0;
}

static bool is_location(const char *name)
{
    return is(name, "location") || is(name, "thread");
}

static bool is_process(const char *name)
{
    return is(name, "locationgroup") || is(name, "process");
}

static int small_number(const char *text)
{
    const long number = strtol(text, NULL, 10);
    return number > 0 && number < INT32_MAX ? (int)number : 0;
}

static void begin_node(Anchor *anchor)
{
    Cube *cube = anchor->cube;
    CubeRegion *region = map_get(&anchor->regions, key_of(attribute(anchor, "calleeId")), 0);
    if (!region) {
        fail(anchor, "no region has the id ", attribute(anchor, "calleeId"));
        return;
    }
    PUSH_IN(&cube->tree->arena, cube->nodes, (CubeNode){region, anchor->node, 0});
    anchor->node = cube->nodes.count - 1;
}

static void begin(Anchor *anchor, const char *name)
{
    Cube *cube = anchor->cube;
    Arena *arena = &cube->tree->arena;
    if (is(name, "cnode")) {
        begin_node(anchor);
    } else if (is(name, "metric")) {
        const CubeMetric metric = {attribute(anchor, "id"), "", "", "", is(attribute(anchor, "type"), "INCLUSIVE"),
                                   anchor->metric};
        PUSH_IN(arena, cube->metrics, anchor->metric = arena_copy(arena, &metric, sizeof metric));
    } else if (is(name, "region")) {
        const CubeRegion region = {"",  "", "", attribute(anchor, "mod"), small_number(attribute(anchor, "begin")),
                                   NULL};
        map_put(&anchor->regions, key_of(attribute(anchor, "id")), 0,
                anchor->region = arena_copy(arena, &region, sizeof region));
    } else if (is_location(name)) {
        PUSH_IN(arena, cube->locations,
                (CubeLocation){{anchor->process, 0, 0}, strtoull(attribute(anchor, "id"), NULL, 10), "thread", ""});
    } else if (is(name, "attr") && is(attribute(anchor, "key"), "Creator")) {
        cube->creator = attribute(anchor, "value");
    }
}

static void on_start(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri, int nr_namespaces,
                     const xmlChar **namespaces, int nr_attributes, int nr_defaulted, const xmlChar **attributes)
{
    (void)prefix, (void)uri, (void)nr_namespaces, (void)namespaces, (void)nr_defaulted;
    Anchor *anchor = context;
    anchor->attributes = attributes;
    anchor->nr_attributes = nr_attributes;
    text_truncate(&anchor->text, 0);
    PUSH(anchor->open, (const char *)name);
    if (anchor->open.count > DEEPEST)
        fail(anchor, "elements nest more than 10,000 deep", "");
    else
        begin(anchor, (const char *)name);
}

/* Where the text of this element within that one goes, or NULL. */
static const char **place_for(const Anchor *anchor, const char *outer, const char *name)
{
    CubeMetric *metric = anchor->metric;
    CubeRegion *region = anchor->region;
    if (is(outer, "metric"))
        return is(name, "uniq_name") ? &metric->name
               : is(name, "dtype")   ? &metric->type
               : is(name, "uom")     ? &metric->unit
                                     : NULL;
    if (is(outer, "region"))
        return is(name, "name")       ? &region->name
               : is(name, "paradigm") ? &region->paradigm
               : is(name, "role")     ? &region->role
                                      : NULL;
    if (is_location(outer) && is(name, "name"))
        return &LAST(anchor->cube->locations).name;
    return is_location(outer) && is(name, "type") ? &LAST(anchor->cube->locations).type : NULL;
}

static void on_end(void *context, const xmlChar *element, const xmlChar *prefix, const xmlChar *uri)
{
    (void)prefix, (void)uri;
    Anchor *anchor = context;
    Cube *cube = anchor->cube;
    if (cube->tree->has_failed)
        return;
    const char *name = (const char *)element, *outer = --anchor->open.count ? LAST(anchor->open) : "";
    const char *text = text_string(&anchor->text), **place = place_for(anchor, outer, name);
    if (place) {
        *place = intern(cube->tree->interner, text);
    } else if (is(name, "cnode")) {
        cube->nodes.items[anchor->node].end = cube->nodes.count;
        anchor->node = cube->nodes.items[anchor->node].parent;
    } else if (is(name, "metric") && anchor->metric) {
        anchor->metric = (CubeMetric *)anchor->metric->parent;
    } else if (is(name, "rank") && is_process(outer)) {
        anchor->process = (uint32_t)small_number(text);
    } else if (is(name, "rank") && is_location(outer) && cube->locations.items) {
        LAST(cube->locations).location.thread = (uint32_t)small_number(text);
    }
}

static void on_text(void *context, const xmlChar *text, int length)
{
    text_add_bytes(&((Anchor *)context)->text, (const char *)text, (size_t)length);
}

static void on_doctype(void *context, const xmlChar *name, const xmlChar *public_id, const xmlChar *system_id)
{
    (void)name, (void)public_id, (void)system_id;
    fail(context, "it has a DOCTYPE, which CUBE never writes", "");
}

#if LIBXML_VERSION >= 21200
static void on_error(void *context, const xmlError *error)
#else
static void on_error(void *context, xmlError *error)
#endif
{
    const Cube *cube = ((Anchor *)context)->cube;
    const char *message = error->message ? error->message : "";
    if (error->level != XML_ERR_WARNING)
        import_error(cube->tree, cube->path, 0, "anchor.xml:%d: not well-formed XML at column %d: %.*s", error->line,
                     error->int2, (int)strcspn(message, "\n"), message);
}

static void parse(Cube *cube, ArchiveMember member)
{
    enum { CHUNK_SIZE = 64 * 1024 };
    xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC,
                             .startElementNs = on_start,
                             .endElementNs = on_end,
                             .characters = on_text,
                             .cdataBlock = on_text,
                             .internalSubset = on_doctype,
                             .serror = on_error};
    Anchor anchor = {.cube = cube, .node = SIZE_MAX};
    anchor.parser = xmlCreatePushParserCtxt(&handler, &anchor, NULL, 0, NULL);
    if (!anchor.parser)
        abort();
    xmlCtxtUseOptions(anchor.parser, XML_PARSE_NONET | XML_PARSE_NOENT | XML_PARSE_HUGE);
    for (size_t at = 0; at < member.size && !cube->tree->has_failed; at += CHUNK_SIZE)
        xmlParseChunk(anchor.parser, (const char *)member.bytes + at,
                      member.size - at < CHUNK_SIZE ? (int)(member.size - at) : CHUNK_SIZE, 0);
    if (!cube->tree->has_failed && (xmlParseChunk(anchor.parser, NULL, 0, 1) != 0 || anchor.open.count))
        import_error(cube->tree, cube->path, 0, "anchor.xml is cut short");
    xmlFreeDoc(anchor.parser->myDoc);
    xmlFreeParserCtxt(anchor.parser);
    RELEASE(anchor.open);
    text_free(&anchor.text);
    map_free(&anchor.regions);
}

bool cube_read_anchor(Cube *cube)
{
    ArchiveMember member = cube_member(cube, "anchor.xml");
    member = member.bytes ? member : cube_member(cube, "anchor.xml.gz");
    if (!member.bytes)
        return import_error(cube->tree, cube->path, 0,
                            "the archive has no anchor.xml; it is cut short, or no CUBE 4 file");
    Text plain = {0};
    const bool is_packed = member.size >= 2 && member.bytes[0] == 0x1f && member.bytes[1] == 0x8b;
    if (is_packed && !cube_inflate(member, &plain, most_expanded(member.size)))
        import_error(cube->tree, cube->path, 0, "the gzip data of anchor.xml is damaged, or expands past the limit");
    else
        parse(cube, is_packed ? (ArchiveMember){(const unsigned char *)text_string(&plain), plain.length} : member);
    text_free(&plain);
    return !cube->tree->has_failed;
}
