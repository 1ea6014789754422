/* The protocol's messages: JSON after a header with its length. */
#ifndef CLI_LSP_TRANSPORT_H
#define CLI_LSP_TRANSPORT_H

#include <stdio.h>

#include "base/json.h"

/* False at the end of the input. The message is NULL if it is no JSON or too long. */
bool message_read(FILE *input, json_t **message);
/* Releases the message. */
void message_write(FILE *output, json_t *message);

#endif
