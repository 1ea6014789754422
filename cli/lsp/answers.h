/* What the server says of a document that has just been checked. */
#ifndef CLI_LSP_ANSWERS_H
#define CLI_LSP_ANSWERS_H

#include "asl/spec.h"
#include "base/json.h"

/* The source is the editor's text, and the offset is its cursor. The spec watches that text, or a part of it. */
typedef json_t *LspAnswer(Spec *spec, const Source *source, uint32_t offset);

LspAnswer lsp_diagnostics, lsp_completions, lsp_hover, lsp_formatting;
LspAnswer lsp_definition; /* its uri is null for the document itself */

#endif
