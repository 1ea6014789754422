/* aslcheck lsp. Checking is quick, so each message is answered from a fresh analysis of the editor's texts. */
#include <string.h>

#include "cli/cli.h"
#include "cli/lsp/answers.h"
#include "cli/lsp/places.h"
#include "cli/lsp/transport.h"

enum { PARSE_ERROR = -32700, INVALID_REQUEST = -32600, METHOD_NOT_FOUND = -32601, WHOLE_TEXTS = 1 };

typedef struct {
    const Invocation *invocation;
    json_t *texts; /* by URI */
    bool is_shut_down;
} Server;

/* Offsets stay as they are. */
static void blank_line_at(Arena *arena, Source *source, uint32_t offset)
{
    const Span line = source_line(source, span_line((Span){source, offset, offset}));
    char *text = arena_string(arena, source->text, source->length);
    memset(text + line.start, ' ', line.end - line.start);
    source->text = text;
}

/* Gives the editor's text. With a position, that line is left out of the check. */
static const Source *check_document(const Server *server, aslcheck_analysis *analysis, const char *uri,
                                    const json_t *blanked)
{
    Spec *spec = &analysis->spec;
    const Source *whole = NULL;
    for (void *entry = json_object_iter(server->texts); entry; entry = json_object_iter_next(server->texts, entry)) {
        const json_t *text = json_object_iter_value(entry);
        Source *source = source_from_bytes(&spec->arena, path_of_uri(spec->interner, json_object_iter_key(entry)),
                                           json_string_value(text), json_string_length(text));
        PUSH(spec->unsaved, source);
        if (strcmp(json_object_iter_key(entry), uri) != 0)
            continue;
        spec->watched = source;
        whole = blanked ? arena_copy(&spec->arena, source, sizeof *source) : source;
        if (blanked)
            blank_line_at(&spec->arena, source, offset_of(source, blanked));
    }
    if (whole && whole->length > SOURCE_SIZE_LIMIT)
        diagnose(&analysis->diagnostics, LEVEL_ERROR, NOWHERE, "an ASL file may have %d MiB at most",
                 SOURCE_SIZE_LIMIT >> 20);
    else if (whole && aslcheck_load_properties(analysis, whole->name))
        analysis_finish_properties(analysis);
    return whole;
}

static json_t *answer_for(const Server *server, const char *uri, const json_t *position, LspAnswer *answer)
{
    json_t *result = NULL;
    /* A string that is still open spoils the whole file, but the other lines can tell what the names mean. */
    for (int without_line = 0; !result && without_line <= 1; without_line++) {
        aslcheck_analysis *analysis = open_analysis(server->invocation, (StringList){0});
        const Source *source = analysis ? check_document(server, analysis, uri, without_line ? position : NULL) : NULL;
        if (source && (analysis->spec.watched_file || answer != lsp_completions || without_line))
            result = answer(&analysis->spec, source, offset_of(source, position));
        aslcheck_free(analysis);
    }
    if (json_is_null(json_object_get(result, "uri")))
        json_object_set_new(result, "uri", json_string(uri));
    return result ? result : json_null();
}

static void publish_diagnostics(const Server *server, const char *uri)
{
    json_t *diagnostics = answer_for(server, uri, NULL, lsp_diagnostics);
    message_write(stdout, json_pack("{ss s{ss so}}", "method", "textDocument/publishDiagnostics", "params", "uri", uri,
                                    "diagnostics", json_is_array(diagnostics) ? diagnostics : json_array()));
}

static const char *uri_in(const json_t *parameters)
{
    const char *uri = json_string_value(json_object_get(json_object_get(parameters, "textDocument"), "uri"));
    return uri ? uri : "";
}

static void take_notification(const Server *server, const char *method, const json_t *parameters)
{
    const json_t *changes = json_object_get(parameters, "contentChanges");
    json_t *text = json_object_get(changes ? json_array_get(changes, json_array_size(changes) - 1)
                                           : json_object_get(parameters, "textDocument"),
                                   "text");
    const char *uri = uri_in(parameters);
    if (strcmp(method, "textDocument/didSave") == 0) {
        for (void *entry = json_object_iter(server->texts); entry; entry = json_object_iter_next(server->texts, entry))
            publish_diagnostics(server, json_object_iter_key(entry));
    } else if (strcmp(method, "textDocument/didClose") == 0 && json_object_del(server->texts, uri) == 0) {
        publish_diagnostics(server, uri);
    } else if ((strcmp(method, "textDocument/didOpen") == 0 || strcmp(method, "textDocument/didChange") == 0) && *uri &&
               json_is_string(text)) {
        json_object_set(server->texts, uri, text);
        publish_diagnostics(server, uri);
    }
}

/* NULL for a method that is not known. */
static json_t *result_of(Server *server, const char *method, const json_t *parameters)
{
    static const struct {
        const char *method;
        LspAnswer *answer;
    } answers[] = {{"textDocument/completion", lsp_completions},
                   {"textDocument/hover", lsp_hover},
                   {"textDocument/definition", lsp_definition},
                   {"textDocument/formatting", lsp_formatting}};
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        if (strcmp(method, answers[i].method) == 0)
            return answer_for(server, uri_in(parameters), json_object_get(parameters, "position"), answers[i].answer);
    if (strcmp(method, "initialize") == 0)
        return json_pack("{s{s{sb si sb} s{s[s]} sb sb sb} s{ss ss}}", "capabilities", "textDocumentSync", "openClose",
                         true, "change", WHOLE_TEXTS, "save", true, "completionProvider", "triggerCharacters", ".",
                         "hoverProvider", true, "definitionProvider", true, "documentFormattingProvider", true,
                         "serverInfo", "name", "aslcheck", "version", aslcheck_version());
    server->is_shut_down = strcmp(method, "shutdown") == 0;
    return server->is_shut_down ? json_null() : NULL;
}

static void refuse(json_t *id, int code, const char *why)
{
    message_write(stdout, json_pack("{sO? s{si ss}}", "id", id, "error", "code", code, "message", why));
}

/* False when the client says so. */
static bool serve(Server *server, const json_t *message)
{
    json_t *id = json_object_get(message, "id"), *parameters = json_object_get(message, "params"), *result = NULL;
    const char *method = json_string_value(json_object_get(message, "method"));
    if (!message)
        refuse(NULL, PARSE_ERROR, "The message is no JSON, or too long.");
    else if (!method || (id && server->is_shut_down))
        refuse(id, INVALID_REQUEST, method ? "The server has been shut down." : "The message has no method.");
    else if (!id)
        take_notification(server, method, parameters);
    else if ((result = result_of(server, method, parameters)))
        message_write(stdout, json_pack("{sO so}", "id", id, "result", result));
    else
        refuse(id, METHOD_NOT_FOUND, "The server has no such method.");
    return !method || strcmp(method, "exit") != 0;
}

int command_lsp(const Invocation *invocation)
{
    if (invocation->words.count || invocation->asl_files.count)
        return usage_error(COMMAND_LSP, "an editor starts this, and names the files itself");
    aslcheck_analysis *trial = open_analysis(invocation, (StringList){0});
    if (!trial)
        return STATUS_BAD_INPUT;
    aslcheck_free(trial);
    Server server = {invocation, .texts = json_object()};
    json_t *message = NULL;
    for (bool goes_on = true; goes_on && message_read(stdin, &message); json_decref(message))
        goes_on = serve(&server, message);
    json_decref(server.texts);
    return server.is_shut_down ? STATUS_DONE : STATUS_FAILED;
}
