#include "asl/editing/format.h"

#include <string.h>

#include "asl/parse.h"
#include "asl/parser.h"

enum { INDENT = 4, DEEPEST_ALIGNMENT = 60 };

/* A token as it is written. A string is one piece, with its placeholders. */
typedef struct {
    int kind; /* a keyword's, also for the other tokens that belong to it */
    Span span;
    bool is_word;
} Lexeme;

/* The file, or what stands between two brackets. */
typedef struct {
    size_t outer_indent; /* of the line that has opened it */
    size_t column;       /* at which its statements or further lines begin */
    size_t continuation; /* at which a statement's further lines begin */
    size_t branch;       /* at which those of a THEN or an ELSE do, or 0 */
    bool holds_statements, holds_fields;
    bool is_in_statement;
    int nr_open_lets; /* within an expression, where a semicolon ends no statement */
} Nest;

typedef struct {
    Text *out;
    VECTOR(Nest) nests;
    size_t line_start, indent;
    Lexeme previous;
    int item;          /* the keyword of the file's present property, pattern or enumeration, or 0 */
    int template_step; /* 1 within a template's angle brackets, 2 after them */
    bool binds_next;   /* the last piece takes no blank after it */
    bool ends_line;    /* nothing but a comment may follow on this line */
    bool has_opened;   /* the last piece is a bracket, whose nest has yet to learn its column */
} Formatter;

static size_t column_of(const Formatter *formatter)
{
    return utf8_count(text_string(formatter->out) + formatter->line_start,
                      formatter->out->length - formatter->line_start);
}

static bool ends_operand(int kind)
{
    return kind == TOKEN_NAME || kind == TOKEN_INTEGER || kind == TOKEN_REAL || kind == TOKEN_OPEN_QUOTE ||
           kind == ')' || kind == '}' || kind == TOKEN_TRUE || kind == TOKEN_FALSE;
}

static bool is_field(int kind)
{
    return kind == TOKEN_FIELD || kind == TOKEN_ROOT || kind == TOKEN_RELATED || kind == TOKEN_CONSTRAINT ||
           kind == TOKEN_EXPORT;
}

static int first_character(Lexeme piece)
{
    return piece.span.source ? piece.span.source->text[piece.span.start] : '\0';
}

static void break_line(Formatter *formatter, size_t nr_breaks, size_t indent)
{
    if (formatter->out->length)
        text_repeat(formatter->out, "\n", nr_breaks > 1 ? 2 : 1);
    formatter->line_start = formatter->out->length;
    formatter->indent = indent;
    text_repeat(formatter->out, " ", indent);
    formatter->ends_line = formatter->has_opened = false;
}

static size_t next_indent(const Formatter *formatter, int kind)
{
    const Nest *nest = &LAST(formatter->nests);
    if (nest->branch && kind != TOKEN_THEN && kind != TOKEN_ELSE && kind != TOKEN_WHERE)
        return nest->branch;
    return nest->is_in_statement ? nest->continuation : nest->column;
}

static void add_comment(Formatter *formatter, const char *text, size_t length, size_t nr_breaks, size_t nr_blanks)
{
    const bool ends_line = text[1] == '/';
    if (nr_breaks || !formatter->out->length)
        break_line(formatter, nr_breaks, next_indent(formatter, 0));
    else
        text_repeat(formatter->out, " ", nr_blanks ? nr_blanks : 1);
    while (ends_line && strchr(" \t", text[length - 1]))
        length--;
    text_add_bytes(formatter->out, text, length);
    formatter->ends_line |= ends_line;
    formatter->binds_next = false;
}

/* Writes the comments between two tokens, and gives the number of line breaks after the last. */
static size_t pass_gap(Formatter *formatter, const char *at, const char *end)
{
    size_t nr_breaks = 0, nr_blanks = 0;
    while (at < end) {
        if (*at != '/') {
            nr_breaks += *at == '\n';
            nr_blanks += *at++ == ' ';
            continue;
        }
        const char *close =
            at[1] == '/' ? memchr(at, '\n', (size_t)(end - at)) : memmem(at + 2, (size_t)(end - at - 2), "*/", 2);
        const char *after = !close ? end : at[1] == '/' ? close : close + 2;
        add_comment(formatter, at, (size_t)(after - at), nr_breaks, nr_blanks);
        at = after;
        nr_breaks = nr_blanks = 0;
    }
    return nr_breaks;
}

static bool takes_blank(const Formatter *formatter, Lexeme piece)
{
    const int character = first_character(piece);
    const int before = formatter->previous.kind;
    if (character == '.' && piece.kind == '.')
        return before == TOKEN_INTEGER;
    if (formatter->binds_next || (strchr(",;):", character) && !piece.is_word))
        return false;
    if (piece.kind == '}')
        return LAST(formatter->nests).holds_statements;
    if (piece.kind == '(')
        return before != TOKEN_NAME && !(before == '>' && formatter->template_step == 2);
    return !((piece.kind == '<' || piece.kind == '>') && formatter->item == TOKEN_PROPERTY &&
             formatter->nests.count == 1);
}

static void place(Formatter *formatter, Lexeme piece, size_t nr_breaks)
{
    Nest *nest = &LAST(formatter->nests);
    const bool closes = formatter->nests.count > 1 && (piece.kind == '}' || first_character(piece) == ')');
    const bool begins_statement = nest->holds_statements && !nest->is_in_statement && piece.kind != ';';
    const bool follows_let = formatter->previous.kind == TOKEN_LET || formatter->previous.kind == TOKEN_HEADER;
    const bool wants_line = (begins_statement && nest->holds_fields &&
                             !(follows_let && piece.kind != TOKEN_LET && !is_field(piece.kind) && !closes));
    if (nr_breaks || wants_line || formatter->ends_line || !formatter->out->length) {
        break_line(formatter, closes || formatter->has_opened ? 1 : nr_breaks,
                   closes ? nest->outer_indent : next_indent(formatter, piece.kind));
        return;
    }
    text_repeat(formatter->out, " ", takes_blank(formatter, piece));
    if (formatter->has_opened && column_of(formatter) <= DEEPEST_ALIGNMENT)
        nest->column = column_of(formatter);
    formatter->has_opened = false;
}

static void add_piece(Formatter *formatter, Lexeme piece, bool is_keyword)
{
    for (uint32_t at = piece.span.start; at < piece.span.end; at++) {
        const char character = piece.span.source->text[at], lower = ascii_lower(character);
        const bool is_letter = is_keyword && lower >= 'a' && lower <= 'z';
        text_add_char(formatter->out, (char)(!is_letter                  ? character
                                             : piece.kind == TOKEN_SETOF ? lower
                                                                         : lower - ('a' - 'A')));
    }
}

static void follow_statement(Formatter *formatter, Lexeme piece, size_t column)
{
    Nest *nest = &LAST(formatter->nests);
    const bool stands_alone =
        piece.kind == TOKEN_LET || piece.kind == TOKEN_IN || piece.kind == TOKEN_HEADER || piece.kind == TOKEN_END;
    if (piece.kind == TOKEN_THEN || piece.kind == TOKEN_ELSE || piece.kind == TOKEN_WHERE || piece.kind == ';' ||
        piece.kind == ',')
        nest->branch = (piece.kind == TOKEN_THEN || piece.kind == TOKEN_ELSE) && column == formatter->indent
                           ? column_of(formatter) + 1
                           : 0;
    if (!nest->holds_statements || (!nest->is_in_statement && stands_alone))
        return;
    if (!nest->is_in_statement)
        nest->continuation = column + INDENT;
    if (is_field(piece.kind))
        nest->continuation = column_of(formatter) + 1;
    nest->nr_open_lets += (piece.kind == TOKEN_LET) - (piece.kind == TOKEN_IN && nest->nr_open_lets > 0);
    /* An enumeration's members stand below each other. */
    nest->is_in_statement =
        (piece.kind != ';' || nest->nr_open_lets > 0) && !(formatter->item == TOKEN_ENUM && formatter->nests.count > 1);
}

static void follow_item(Formatter *formatter, Lexeme piece)
{
    if (formatter->nests.count > 1)
        return;
    if (!formatter->nests.items->is_in_statement)
        formatter->item = formatter->template_step = 0;
    if (piece.kind == TOKEN_PROPERTY || piece.kind == TOKEN_PATTERN || piece.kind == TOKEN_ENUM)
        formatter->item = piece.kind;
    if (piece.kind == '<' || piece.kind == '>')
        formatter->template_step = formatter->item != TOKEN_PROPERTY ? 0 : piece.kind == '<' ? 1 : 2;
}

static void follow_brackets(Formatter *formatter, Lexeme piece)
{
    const int character = first_character(piece);
    const Nest outer = LAST(formatter->nests);
    if (character == '(' || character == '{') {
        const bool is_block = character == '{' && ends_operand(formatter->previous.kind);
        const size_t indent = is_block ? outer.column : formatter->indent;
        PUSH(formatter->nests, (Nest){indent, indent + INDENT, .holds_statements = is_block,
                                      .holds_fields = is_block && formatter->item && formatter->item != TOKEN_ENUM &&
                                                      formatter->nests.count == 1});
        formatter->has_opened = true;
        formatter->binds_next = !is_block;
    } else if ((character == ')' || character == '}') && formatter->nests.count > 1) {
        formatter->nests.count--;
        LAST(formatter->nests).is_in_statement &= !outer.holds_statements;
    }
}

static void write_piece(Formatter *formatter, Lexeme piece, size_t nr_breaks)
{
    const bool is_label = piece.kind == TOKEN_LABEL || piece.kind == TOKEN_GUARD;
    follow_item(formatter, piece);
    place(formatter, piece, nr_breaks);
    const size_t column = column_of(formatter);
    add_piece(formatter, piece, piece.is_word && piece.kind != TOKEN_NAME && !is_label);
    formatter->binds_next = piece.kind == '.' || (piece.kind == '-' && !ends_operand(formatter->previous.kind)) ||
                            (piece.kind == '<' && formatter->template_step == 1 && formatter->nests.count == 1);
    follow_statement(formatter, piece, column);
    follow_brackets(formatter, piece);
    formatter->previous = piece;
}

/* The index of the token that closes the string. */
static size_t end_of_string(TokenList tokens, size_t at)
{
    for (int depth = 0; at + 2 < tokens.count; at++) {
        depth += (tokens.items[at].kind == TOKEN_OPEN_QUOTE) - (tokens.items[at].kind == TOKEN_CLOSE_QUOTE);
        if (!depth)
            break;
    }
    return at;
}

void format_source(Text *out, Interner *interner, const Source *source)
{
    TokenList written = tokens_of(interner, source), classified = tokens_of(interner, source);
    classify_tokens(source, &classified);
    Formatter formatter = {.out = out};
    PUSH(formatter.nests, (Nest){.holds_statements = true, .holds_fields = true});
    const Token *whole = classified.items;
    uint32_t done = 0;
    for (size_t i = 0; i + 1 < written.count; i++) {
        const Token *token = &written.items[i];
        while (whole[1].kind != TOKEN_END_OF_TEXT && whole[1].span.start <= token->span.start)
            whole++;
        Lexeme piece = {whole->kind, token->span, token->kind == TOKEN_NAME};
        if (token->kind == TOKEN_OPEN_QUOTE) {
            i = end_of_string(written, i);
            piece.span.end = written.items[i].span.end;
        }
        write_piece(&formatter, piece, pass_gap(&formatter, source->text + done, source->text + piece.span.start));
        done = piece.span.end;
    }
    pass_gap(&formatter, source->text + done, source->text + source->length);
    text_repeat(out, "\n", out->length > 0);
    RELEASE(formatter.nests);
    RELEASE(written);
    RELEASE(classified);
}
