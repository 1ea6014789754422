#include "cli/lsp/transport.h"

#include <string.h>

#include "base/source.h"

enum { LONGEST_MESSAGE = 4 * SOURCE_SIZE_LIMIT };

/* Negative at the end of the input. Whatever stands before a length is passed over, which finds the next message. */
static long long read_header(FILE *input)
{
    static const char NAME[] = "Content-Length:";
    long long length = -1;
    for (char line[1024]; fgets(line, sizeof line, input);) {
        const char *field = strcasestr(line, NAME);
        if (field)
            length = strtoll(field + strlen(NAME), NULL, 10);
        else if (length >= 0 && !line[strspn(line, "\r\n")])
            return length;
    }
    return -1;
}

bool message_read(FILE *input, json_t **message)
{
    const long long length = read_header(input);
    *message = NULL;
    if (length < 0 || length > LONGEST_MESSAGE)
        return length >= 0;
    char *body = reallocate(NULL, (size_t)length + 1, 1);
    const bool is_whole = fread(body, 1, (size_t)length, input) == (size_t)length;
    *message = is_whole ? json_loadb(body, (size_t)length, JSON_ALLOW_NUL, NULL) : NULL;
    free(body);
    return is_whole;
}

void message_write(FILE *output, json_t *message)
{
    json_object_set_new(message, "jsonrpc", json_string("2.0"));
    char *body = json_dumps(message, JSON_COMPACT);
    if (body)
        fprintf(output, "Content-Length: %zu\r\n\r\n%s", strlen(body), body);
    fflush(output);
    free(body);
    json_decref(message);
}
