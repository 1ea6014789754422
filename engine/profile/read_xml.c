/* Streams a profile, gzipped or not, through libxml2's SAX2 parser into the builder. */
#include <errno.h>
#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

#include "engine/profile/builder.h"
#include "engine/profile/profile_xml.h"

enum { CHUNK_SIZE = 64 * 1024, MOST_GIBIBYTES = 4, FIELDS_PER_ATTRIBUTE = 5 };

typedef struct {
    Builder builder;
    xmlParserCtxtPtr parser;
    size_t depth;
    bool has_root, is_at_end;
    Arena scratch;
} XmlReader;

static void note_line(XmlReader *reader)
{
    const int line = xmlSAX2GetLineNumber(reader->parser);
    reader->builder.line = line > 0 ? (size_t)line : 1;
}

static void check_root(Builder *builder, const char *name, const Setting *settings, size_t count)
{
    if (!same_ignoring_case(name, "profile")) {
        if (builder_error(builder, "this is not an aslcheck profile: its root element is <%s>, not <profile>", name) &&
            strcmp(name, "report") == 0)
            diagnose_hint(builder->diagnostics,
                          "it looks like a report; name the profile that 'aslcheck record' wrote");
        return;
    }
    const char *version = "";
    for (size_t i = 0; i < count; i++)
        version = same_ignoring_case(settings[i].name, "version") ? settings[i].value : version;
    char *end = NULL;
    const long number = strtol(version, &end, 10);
    if (number > PROFILE_FORMAT_VERSION)
        builder_error(builder,
                      "the profile has format version %s, and this aslcheck reads up to version %d; upgrade aslcheck",
                      version, PROFILE_FORMAT_VERSION);
    else if (number < 1 || (*end && strcmp(end, ".0") != 0))
        builder_error(builder, "<profile> needs its format version, as in <profile version=\"1\">");
}

static void on_start(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri, int nr_namespaces,
                     const xmlChar **namespaces, int nr_attributes, int nr_defaulted, const xmlChar **attributes)
{
    (void)prefix, (void)uri, (void)nr_namespaces, (void)namespaces, (void)nr_defaulted;
    XmlReader *reader = context;
    note_line(reader);
    arena_reset(&reader->scratch);
    Setting *settings = arena_allocate(&reader->scratch, (size_t)nr_attributes * sizeof *settings);
    size_t count = 0;
    for (int i = 0; i < nr_attributes; i++, attributes += FIELDS_PER_ATTRIBUTE) {
        const char *value = (const char *)attributes[3], *end = (const char *)attributes[4];
        if (!attributes[1]) /* one with a prefix, such as xsi:, is not ours */
            settings[count++] =
                (Setting){(const char *)attributes[0], arena_string(&reader->scratch, value, (size_t)(end - value))};
    }
    reader->has_root = true;
    if (reader->depth++ == 0)
        check_root(&reader->builder, (const char *)name, settings, count);
    else
        builder_open(&reader->builder, (const char *)name, settings, count, reader->builder.line);
}

static void on_end(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
    (void)name, (void)prefix, (void)uri;
    XmlReader *reader = context;
    if (--reader->depth > 0)
        builder_close(&reader->builder);
}

static void on_text(void *context, const xmlChar *text, int length)
{
    XmlReader *reader = context;
    for (int i = 0; i < length && !reader->builder.skipped_depth; i++) {
        if (!is_blank((char)text[i])) {
            note_line(reader);
            builder_error(&reader->builder,
                          "text stands between the elements; a profile keeps all values in attributes");
            return;
        }
    }
}

/* Without a DOCTYPE there are no entities to expand and nothing to fetch. */
static void on_doctype(void *context, const xmlChar *name, const xmlChar *public_id, const xmlChar *system_id)
{
    (void)public_id, (void)system_id;
    XmlReader *reader = context;
    note_line(reader);
    builder_error(&reader->builder,
                  "this is not an aslcheck profile: it has a DOCTYPE (%s), and a profile never has one",
                  name ? (const char *)name : "");
    xmlStopParser(reader->parser);
}

#if LIBXML_VERSION >= 21200
static void on_error(void *context, const xmlError *error)
#else
static void on_error(void *context, xmlError *error)
#endif
{
    XmlReader *reader = context;
    if (error->level == XML_ERR_WARNING)
        return;
    reader->builder.line = error->line > 0 ? (size_t)error->line : 1;
    const char *message = error->message ? error->message : "";
    if (reader->is_at_end && (reader->depth > 0 || !reader->has_root))
        builder_error(&reader->builder, "the file ends before the profile does; it is cut short");
    else if (!strstr(message, "proper UTF-8") && error->code != XML_ERR_INVALID_ENCODING)
        builder_error(&reader->builder, "not well-formed XML: %.*s", (int)strcspn(message, "\n"), message);
    else if (builder_error(&reader->builder, "the bytes at column %d are not UTF-8", error->int2))
        diagnose_hint(reader->builder.diagnostics,
                      "save the file as UTF-8, or name its encoding in the first line, as in "
                      "<?xml version=\"1.0\" encoding=\"ISO-8859-1\"?>");
}

/* Skips a byte-order mark and blank lines, which XML forbids before its declaration and editors leave there. */
static const char *find_start(XmlReader *reader, const char *text, size_t length)
{
    if (xmlDetectCharEncoding((const unsigned char *)text, (int)length) > XML_CHAR_ENCODING_UTF8)
        return text;
    const char *start = text + (starts_with(text, "\ufeff") ? 3 : 0);
    const char *first = start + strspn(start, " \t\r\n");
    reader->builder.line = 1;
    if (first == text + length && length < CHUNK_SIZE)
        builder_error(&reader->builder, "the file is empty");
    else if (first < text + length && *first != '<' &&
             builder_error(&reader->builder, "this is not an aslcheck profile: it is not XML"))
        diagnose_hint(reader->builder.diagnostics,
                      starts_with(first, "\177ELF")
                          ? "it is a program; record it with 'aslcheck run -- PROGRAM'"
                          : "'aslcheck record' writes profiles, and the names of ASL files end in .asl");
    return starts_with(first, "<?xml") ? first : start;
}

static void report_read_error(XmlReader *reader, gzFile file)
{
    int code = Z_OK;
    gzerror(file, &code);
    reader->builder.line = 0;
    if (code == Z_ERRNO)
        builder_error(&reader->builder, "cannot read: %s", strerror(errno));
    else if (code != Z_OK)
        builder_error(&reader->builder,
                      code == Z_BUF_ERROR ? "the gzip data is cut short" : "the gzip data is damaged");
}

static void feed(XmlReader *reader, gzFile file)
{
    char *chunk = allocate_zeroed(CHUNK_SIZE + 1, 1);
    struct stat status = {0};
    stat(reader->builder.file, &status);
    for (size_t total = 0, length = CHUNK_SIZE; length == CHUNK_SIZE && !reader->builder.has_failed; total += length) {
        length = gzfread(chunk, 1, CHUNK_SIZE, file);
        if (length < CHUNK_SIZE)
            report_read_error(reader, file);
        const char *start = total ? chunk : find_start(reader, chunk, length);
        if ((total + length) >> 30 >= MOST_GIBIBYTES)
            builder_error(&reader->builder, "a profile may have %d GiB at most", MOST_GIBIBYTES);
        if (!reader->builder.has_failed)
            xmlParseChunk(reader->parser, start, (int)(chunk + length - start), 0);
        report_progress(reader->builder.diagnostics, reader->builder.file,
                        (double)gzoffset(file) / (double)(status.st_size + CHUNK_SIZE));
    }
    reader->is_at_end = true;
    if (!reader->builder.has_failed && xmlParseChunk(reader->parser, NULL, 0, 1) != 0)
        builder_error(&reader->builder, "not well-formed XML, or not in the encoding that it declares");
    free(chunk);
}

bool profile_read(Store *store, const char *path, Diagnostics *diagnostics)
{
    gzFile file = gzopen(path, "rbe");
    if (!file) {
        diagnose_file(diagnostics, LEVEL_ERROR, path, 0, "cannot read: %s", strerror(errno));
        return false;
    }
    xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC,
                             .startElementNs = on_start,
                             .endElementNs = on_end,
                             .characters = on_text,
                             .internalSubset = on_doctype,
                             .serror = on_error};
    XmlReader reader = {.builder = {store, diagnostics, path}};
    builder_start(&reader.builder);
    reader.parser = xmlCreatePushParserCtxt(&handler, &reader, NULL, 0, NULL);
    if (!reader.parser)
        abort();
    /* No entity can be declared, so NOENT only makes &amp; arrive as an ampersand. */
    xmlCtxtUseOptions(reader.parser, XML_PARSE_NONET | XML_PARSE_NOENT);
    feed(&reader, file);
    xmlFreeDoc(reader.parser->myDoc);
    xmlFreeParserCtxt(reader.parser);
    arena_free(&reader.scratch);
    gzclose(file);
    const bool is_read = builder_finish(&reader.builder);
    report_progress(diagnostics, path, 1);
    return is_read;
}
