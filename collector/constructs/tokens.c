#include "collector/constructs/tokens.h"

#include <ctype.h>
#include <string.h>

#include "collector/constructs/directives.h"

enum { CONTINUATION_COLUMN = 5 };

typedef struct {
    Interner *interner;
    const Source *source;
    bool is_fortran;
    VECTOR(CodeToken) tokens;
} TokenReader;

bool is_fixed_form(const Source *source)
{
    static const char *const extensions[] = {".f", ".for", ".ftn", ".fpp", ".f77"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (ends_with_ignoring_case(source->name, extensions[i]))
            return true;
    return false;
}

static size_t token_length(const char *at, bool is_fortran)
{
    static const char *const operators[] = {"<<=", ">>=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "++",
                                            "--",  "<<",  ">>", "<=", ">=", "==", "!=", "&&", "||", "->", "::"};
    const size_t nr_letters = strspn(at + 1, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
    size_t length = name_length_at(at);
    if (length)
        return length;
    if (*at == '"' || *at == '\'') {
        for (length = 1; at[length] && at[length] != *at && at[length] != '\n'; length++)
            length += !is_fortran && at[length] == '\\' && at[length + 1];
        return length + (at[length] == *at);
    }
    if (is_fortran && *at == '.' && nr_letters && at[1 + nr_letters] == '.')
        return nr_letters + 2;
    for (size_t i = 0; i < COUNT_OF(operators); i++)
        if (starts_with(at, operators[i]))
            return strlen(operators[i]);
    return 1;
}

static const char *add_token(TokenReader *reader, const char *at)
{
    const size_t length = token_length(at, reader->is_fortran);
    const uint32_t start = (uint32_t)(at - reader->source->text);
    const char *text = intern_bytes(reader->interner, at, length);
    PUSH_IN(&reader->interner->arena, reader->tokens,
            (CodeToken){reader->is_fortran ? intern_lowercase(reader->interner, text) : text,
                        {reader->source, start, start + (uint32_t)length},
                        isalpha((unsigned char)*at) || *at == '_'});
    return at + length;
}

static void read_c(TokenReader *reader, const char *at, const char *end)
{
    while ((at += strspn(at, " \t\n\f\\")) < end) {
        if (starts_with(at, "/*"))
            at = strstr(at + 2, "*/") ? strstr(at + 2, "*/") + 2 : end;
        else if (*at != '#' && !starts_with(at, "//"))
            at = add_token(reader, at);
        else
            while (*at && (*at != '\n' || at[-1] == '\\'))
                at++;
    }
}

/* Where the line's code begins, or NULL if it has none. After "!$" there is code, since OpenMP is on. */
static const char *fortran_code(const Source *source, const char *line)
{
    const char *at = line + strspn(line, " \t");
    const bool is_comment = *at == '!' || (is_fixed_form(source) && *line && strchr("cC*", *line));
    if (is_comment && at[1] == '$' && !isalpha((unsigned char)at[2]))
        return at + 2;
    return is_comment || strchr("#\n", *at) ? NULL : at;
}

static void end_statement(TokenReader *reader)
{
    if (reader->tokens.count)
        PUSH_IN(&reader->interner->arena, reader->tokens,
                (CodeToken){intern(reader->interner, ";"), LAST(reader->tokens).span, false});
}

static void read_fortran(TokenReader *reader, int line, int last_line)
{
    const Source *source = reader->source;
    for (bool goes_on = false; line <= (int)source->line_starts.count; line++) {
        const char *start = source->text + source_line(source, (size_t)line).start, *at = fortran_code(source, start);
        if (!at)
            continue;
        at += strspn(at, " \t");
        const bool has_mark = is_fixed_form(source) && at == start + CONTINUATION_COLUMN && !strchr("0\n", *at);
        if (!goes_on && !has_mark && line > last_line)
            break;
        if (!goes_on && !has_mark)
            end_statement(reader);
        at += has_mark;
        for (goes_on = false; !strchr("!\n", *(at += strspn(at, " \t")));) {
            goes_on = *at == '&';
            at = goes_on ? at + 1 : add_token(reader, at);
        }
    }
    end_statement(reader);
}

CodeTokens read_tokens(Interner *interner, const Source *source, int first_line, int last_line)
{
    TokenReader reader = {interner, source, .is_fortran = is_fortran_file(source->name)};
    if (reader.is_fortran)
        read_fortran(&reader, first_line, last_line);
    else
        read_c(&reader, source->text + source_line(source, (size_t)first_line).start,
               source->text + source_line(source, (size_t)last_line).end);
    static const CodeToken none;
    return reader.tokens.count ? (CodeTokens){reader.tokens.items, &LAST(reader.tokens) + 1}
                               : (CodeTokens){&none, &none};
}

bool token_is(const CodeToken *token, const char *texts)
{
    for (size_t length = 0; *texts; texts += length + (texts[length] != '\0')) {
        length = strcspn(texts, " ");
        if (strncmp(token->text, texts, length) == 0 && !token->text[length])
            return true;
    }
    return false;
}

bool begins_with(CodeTokens tokens, const char *texts)
{
    return !is_empty(tokens) && token_is(tokens.first, texts);
}

bool take_token(CodeTokens *tokens, const char *texts)
{
    const bool is_there = begins_with(*tokens, texts);
    tokens->first += is_there;
    return is_there;
}

const CodeToken *find_outside_brackets(CodeTokens tokens, const char *texts)
{
    for (int depth = 0; !is_empty(tokens); tokens.first++) {
        if (depth == 0 && begins_with(tokens, texts))
            return tokens.first;
        depth += begins_with(tokens, "( [ {") - begins_with(tokens, ") ] }");
    }
    return NULL;
}

CodeTokens take_until(CodeTokens *tokens, const char *texts)
{
    const CodeToken *found = find_outside_brackets(*tokens, texts);
    const CodeTokens before = {tokens->first, found ? found : tokens->end};
    tokens->first = found ? found + 1 : tokens->end;
    return before;
}

CodeTokens take_bracket(CodeTokens *tokens)
{
    return take_token(tokens, "( [ {") ? take_until(tokens, ") ] }") : (CodeTokens){tokens->first, tokens->first};
}

CodeTokens take_variable(CodeTokens *tokens)
{
    const CodeToken *first = tokens->first;
    if (!is_empty(*tokens) && first->is_name)
        for (tokens->first++; begins_with(*tokens, is_fortran_file(first->span.source->name) ? "(" : "[");)
            take_bracket(tokens);
    return (CodeTokens){first, tokens->first};
}

CodeTokens bare(CodeTokens tokens)
{
    for (;;) {
        while (!is_empty(tokens) && token_is(tokens.end - 1, ";"))
            tokens.end--;
        CodeTokens rest = tokens;
        const CodeTokens inner = take_bracket(&rest);
        if (!begins_with(tokens, "{") || !is_empty(rest))
            return tokens;
        tokens = inner;
    }
}

bool same_tokens(CodeTokens a, CodeTokens b)
{
    while (!is_empty(a) && !is_empty(b) && a.first->text == b.first->text)
        a.first++, b.first++;
    return is_empty(a) && is_empty(b);
}

size_t count_mentions(CodeTokens tokens, const char *name)
{
    size_t count = 0;
    for (const CodeToken *token = tokens.first; token < tokens.end; token++)
        count += token->text == name;
    return count;
}

void text_add_tokens(Text *text, CodeTokens tokens)
{
    for (const CodeToken *token = tokens.first; token < tokens.end; token++) {
        text_add(text, token > tokens.first && token[-1].span.end != token->span.start ? " " : "");
        text_add_bytes(text, token->span.source->text + token->span.start, token->span.end - token->span.start);
    }
}
