/* The tokens of some lines of C, C++ or Fortran, without comments and directives. */
#ifndef COLLECTOR_CONSTRUCTS_TOKENS_H
#define COLLECTOR_CONSTRUCTS_TOKENS_H

#include "base/intern.h"
#include "base/source.h"

typedef struct {
    const char *text; /* interned; in Fortran in lower case, and ";" at the end of each statement */
    Span span;
    bool is_name;
} CodeToken;

typedef struct {
    const CodeToken *first, *end;
} CodeTokens;

/* A Fortran statement that goes on past the last line is read to its end. The tokens live in the interner's arena. */
CodeTokens read_tokens(Interner *interner, const Source *source, int first_line, int last_line);
bool is_fixed_form(const Source *source);

static inline bool is_empty(CodeTokens tokens)
{
    return tokens.first >= tokens.end;
}

/* Whether the token is one of these, which have blanks between them. */
bool token_is(const CodeToken *token, const char *texts);
bool begins_with(CodeTokens tokens, const char *texts);
/* Takes the first token away if it is one of those. */
bool take_token(CodeTokens *tokens, const char *texts);
/* Takes a bracket away with all that it holds, and gives the latter. Empty if they begin with none. */
CodeTokens take_bracket(CodeTokens *tokens);
/* Takes away all up to the first of those that stands outside brackets, and that one too. Gives what came before it. */
CodeTokens take_until(CodeTokens *tokens, const char *texts);
/* The first of those outside brackets, or NULL. */
const CodeToken *find_outside_brackets(CodeTokens tokens, const char *texts);
/* A name and its subscripts. Empty if they begin with no name. */
CodeTokens take_variable(CodeTokens *tokens);
/* Without the braces around them and the semicolon at their end. */
CodeTokens bare(CodeTokens tokens);
bool same_tokens(CodeTokens a, CodeTokens b);
size_t count_mentions(CodeTokens tokens, const char *name);
/* As they were written, but on one line. */
void text_add_tokens(Text *text, CodeTokens tokens);

#define ASSIGNMENTS "= += -= *= /= %= &= |= ^= <<= >>= ++ --"

#endif
