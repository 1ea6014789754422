/*
 * Decides which names are keywords. A few words are reserved. Every other keyword counts only where a name could not
 * stand, judged by the tokens around it, so "message" or "test" stay usable and a new keyword breaks no old file.
 */
#include "asl/parse.h"
#include "asl/parser.h"

typedef struct {
    const char *word;
    int kind;
} Keyword;

static const Keyword reserved[] = {
    {"AND", TOKEN_AND},     {"ELSE", TOKEN_ELSE}, {"FALSE", TOKEN_FALSE}, {"IF", TOKEN_IF},
    {"IN", TOKEN_IN},       {"LET", TOKEN_LET},   {"NOT", TOKEN_NOT},     {"OR", TOKEN_OR},
    {"SETOF", TOKEN_SETOF}, {"THEN", TOKEN_THEN}, {"TRUE", TOKEN_TRUE},   {"PROPERTY", TOKEN_PROPERTY},
    {"WHERE", TOKEN_WHERE}, {"WITH", TOKEN_WITH},
};

/* A position in the tokens. Looking past the end gives the end token. */
typedef struct {
    Token *tokens;
    size_t at, count;
    int previous; /* the kind of the last token that was kept */
} Cursor;

static const Token *peek(const Cursor *cursor, size_t ahead)
{
    return &cursor->tokens[cursor->at + ahead < cursor->count ? cursor->at + ahead : cursor->count - 1];
}

static bool is(const Cursor *cursor, size_t ahead, int kind)
{
    return peek(cursor, ahead)->kind == kind;
}

static bool is_word(const Cursor *cursor, size_t ahead, const char *word)
{
    return is(cursor, ahead, TOKEN_NAME) && same_ignoring_case(peek(cursor, ahead)->text, word);
}

static bool at_statement_start(const Cursor *cursor)
{
    const int kind = cursor->previous;
    return kind == 0 || kind == ';' || kind == '{' || kind == '}' || kind == TOKEN_HEADER || kind == TOKEN_LET ||
           kind == TOKEN_IN;
}

static bool after_operand(const Cursor *cursor)
{
    return cursor->previous == TOKEN_NAME || cursor->previous == ')';
}

/* A function that returns a class named Pattern begins in the same way, but goes on with "=". */
static bool begins_pattern(const Cursor *c)
{
    size_t ahead = 3;
    if (!is_word(c, 0, "PATTERN") || !is(c, 1, TOKEN_NAME))
        return false;
    while (is(c, 2, '(') && (is(c, ahead, TOKEN_NAME) || is(c, ahead, TOKEN_SETOF) || is(c, ahead, ',')))
        ahead++;
    return is(c, 2, '{') || (is(c, 2, '(') && is(c, ahead, ')') && is(c, ahead + 1, '{'));
}

static int statement_keyword(const Cursor *c)
{
    const bool name_follows = is(c, 1, TOKEN_NAME);
    const bool defines = is(c, 2, '=') || is(c, 2, '(');
    if (is_word(c, 0, "IMPORT") && is(c, 1, TOKEN_OPEN_QUOTE))
        return TOKEN_IMPORT;
    if (is_word(c, 0, "TEST") && is(c, 1, TOKEN_OPEN_QUOTE))
        return TOKEN_TEST;
    if (is_word(c, 0, "NOTE") && is(c, 1, TOKEN_PROPERTY))
        return TOKEN_NOTE;
    if (is_word(c, 0, "EXTEND") && is_word(c, 1, "CLASS") && is(c, 2, TOKEN_NAME))
        return TOKEN_EXTEND;
    if (begins_pattern(c))
        return TOKEN_PATTERN;
    if (is_word(c, 0, "ENUM") && name_follows && is(c, 2, '{'))
        return TOKEN_ENUM;
    if (is_word(c, 0, "CLASS") && name_follows && (is(c, 2, '{') || is(c, 2, TOKEN_NAME)))
        return TOKEN_CLASS;
    if (is_word(c, 0, "END") && (is(c, 1, TOKEN_END_OF_TEXT) || (is(c, 1, ';') && is(c, 2, TOKEN_END_OF_TEXT))))
        return TOKEN_END;
    if (is_word(c, 0, "PERFORMANCE") && (is_word(c, 1, "DATA") || is_word(c, 1, "PROPERTIES")) && !defines)
        return TOKEN_HEADER;
    return TOKEN_NAME;
}

static int test_keyword(const Cursor *c)
{
    const bool is_datum = is(c, 1, '=') || (is(c, 1, TOKEN_NAME) && is(c, 2, '{'));
    if (at_statement_start(c) && is_word(c, 0, "EXPECT") && !is_datum && !is(c, 1, '{'))
        return TOKEN_EXPECT;
    if (at_statement_start(c) && is_word(c, 0, "ASSERT") && !is_datum)
        return TOKEN_ASSERT;
    if (c->previous == TOKEN_CLOSE_QUOTE && is_word(c, 0, "ON") && is(c, 1, TOKEN_OPEN_QUOTE))
        return TOKEN_ON;
    if (c->previous == TOKEN_EXPECT && is(c, 1, TOKEN_NAME) && !is_word(c, 1, "AT"))
        return is_word(c, 0, "NO") ? TOKEN_NO : is_word(c, 0, "SKIPPED") ? TOKEN_SKIPPED : TOKEN_NAME;
    return c->previous == TOKEN_NAME && is_word(c, 0, "AT") && is(c, 1, TOKEN_NAME) ? TOKEN_AT : TOKEN_NAME;
}

static int inner_keyword(const Cursor *c)
{
    if (!is(c, 1, TOKEN_NAME))
        return TOKEN_NAME;
    if (c->previous == TOKEN_PROPERTY && is_word(c, 0, "TEMPLATE"))
        return TOKEN_TEMPLATE;
    if (c->previous == TOKEN_EXTEND)
        return TOKEN_CLASS;
    if (is(c, 2, TOKEN_IN) && (is_word(c, 0, "EXISTS") || is_word(c, 0, "FORALL")))
        return is_word(c, 0, "EXISTS") ? TOKEN_EXISTS : TOKEN_FORALL;
    if (is_word(c, 0, "SUCH") && is_word(c, 1, "THAT"))
        return TOKEN_SUCH_THAT;
    static const Keyword infix[] = {{"IS", TOKEN_IS}, {"EXTENDS", TOKEN_EXTENDS}, {"REFINES", TOKEN_REFINES}};
    for (size_t i = 0; i < COUNT_OF(infix); i++)
        if (after_operand(c) && is_word(c, 0, infix[i].word))
            return infix[i].kind;
    return TOKEN_NAME;
}

static bool starts_expression(int kind)
{
    return kind == TOKEN_NAME || kind == TOKEN_INTEGER || kind == TOKEN_REAL || kind == TOKEN_OPEN_QUOTE ||
           kind == '(' || kind == '{' || kind == TOKEN_NOT || kind == TOKEN_IF || kind == TOKEN_TRUE ||
           kind == TOKEN_FALSE || kind == TOKEN_LET;
}

/* Makes one token of "(name)" before a condition and of "(name) ->". Returns how many tokens it stands for. */
static size_t merge_label(const Cursor *c, Token *token)
{
    if (!is(c, 0, '(') || !is(c, 1, TOKEN_NAME) || !is(c, 2, ')'))
        return 1;
    const bool guard = is(c, 3, TOKEN_ARROW);
    const bool label = (c->previous == TOKEN_FIELD || c->previous == TOKEN_OR) && starts_expression(peek(c, 3)->kind) &&
                       !(is_word(c, 3, "IS") && is(c, 4, TOKEN_NAME)) && !is(c, 4, ':');
    if (!guard && !label)
        return 1;
    token->text = peek(c, 1)->text;
    token->span.end = peek(c, 2)->span.end;
    token->kind = guard ? TOKEN_GUARD : TOKEN_LABEL;
    return guard ? 4 : 3;
}

/* Returns how many tokens the keyword, or the name that it leaves alone, stands for. */
static size_t classify_name(const Cursor *c, Token *token, bool in_test)
{
    if (c->previous == '.' || c->previous == TOKEN_OPEN_PLACEHOLDER) {
        token->kind = c->previous == '.' ? TOKEN_NAME : inner_keyword(c);
        return 1;
    }
    for (Field field = 0; field < NR_FIELDS; field++) {
        /* In "{severity:percent}" the colon introduces a format. */
        if (is_word(c, 0, field_names[field]) && is(c, 1, ':') && !(is(c, 2, TOKEN_NAME) && is(c, 3, '}'))) {
            token->kind = TOKEN_FIELD;
            token->integer = field;
            return 2;
        }
    }
    static const Keyword parts[] = {
        {"ROOT", TOKEN_ROOT}, {"RELATED", TOKEN_RELATED}, {"CONSTRAINT", TOKEN_CONSTRAINT}, {"EXPORT", TOKEN_EXPORT}};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (is_word(c, 0, parts[i].word) && is(c, 1, ':') && !(is(c, 2, TOKEN_NAME) && is(c, 3, '}'))) {
            token->kind = parts[i].kind;
            return 2;
        }
    }
    if (in_test)
        token->kind = test_keyword(c);
    else if (at_statement_start(c))
        token->kind = statement_keyword(c);
    if (token->kind == TOKEN_NAME)
        token->kind = inner_keyword(c);
    return token->kind == TOKEN_HEADER || token->kind == TOKEN_SUCH_THAT ? 2 : 1;
}

static void find_reserved_words(Parser *parser)
{
    int previous = 0;
    EACH (token, parser->tokens) {
        for (size_t i = 0; token->kind == TOKEN_NAME && previous != '.' && i < COUNT_OF(reserved); i++)
            if (same_ignoring_case(token->text, reserved[i].word))
                token->kind = reserved[i].kind;
        previous = token->kind;
    }
}

/* "MIN(1, 0,5)" parses, so the slip shows only in the spacing: tight between digits, where the line's other commas are
 * not. */
static void warn_of_decimal_commas(Parser *parser)
{
    const Token *tokens = parser->tokens.items;
    const char *text = parser->source->text;
    for (size_t i = 1; i + 3 < parser->tokens.count; i++) {
        const Token *comma = &tokens[i + 1];
        if (tokens[i].kind != TOKEN_INTEGER || comma->kind != ',' || comma[1].kind != TOKEN_INTEGER ||
            tokens[i].span.end + 1 != comma[1].span.start || (comma[2].kind == ',' && text[comma[2].span.end] != ' '))
            continue;
        const bool ends_tight_list = tokens[i - 1].kind == ',' && text[tokens[i - 1].span.end] != ' ';
        const bool has_loose_neighbour = tokens[i - 1].kind == ',' || comma[2].kind == ',';
        if (!ends_tight_list && (has_loose_neighbour || (comma[2].kind == TOKEN_NAME && tokens[i].integer != 0)))
            diagnose(
                parser->diagnostics, LEVEL_WARNING, (Span){parser->source, tokens[i].span.start, comma[1].span.end},
                "these are two numbers; if a decimal comma was meant, write a point, and else a blank after the comma");
    }
}

void find_keywords(Parser *parser)
{
    warn_of_decimal_commas(parser);
    find_reserved_words(parser);
    Cursor cursor = {parser->tokens.items, 0, parser->tokens.count,
                     parser->start_token == TOKEN_START_EXPRESSION ? '(' : 0};
    size_t kept = 0;
    int depth = 0;
    bool in_test = false;
    while (cursor.at < cursor.count) {
        Token token = *peek(&cursor, 0);
        const size_t taken =
            token.kind == TOKEN_NAME ? classify_name(&cursor, &token, in_test) : merge_label(&cursor, &token);
        depth += (token.kind == '{' || token.kind == TOKEN_OPEN_PLACEHOLDER) - (token.kind == '}');
        const bool is_dropped = parser->drops_tests && (in_test || token.kind == TOKEN_TEST);
        in_test = token.kind == TOKEN_TEST || (in_test && (depth > 0 || token.kind != '}'));
        /* A field is two tokens merged, which leaves room to put in the semicolon that is so often forgotten. */
        if (token.kind == TOKEN_FIELD && depth > 0 && !is_dropped && !at_statement_start(&cursor)) {
            const Span place = {token.span.source, cursor.tokens[kept - 1].span.end, cursor.tokens[kept - 1].span.end};
            parse_slip(parser, place, "expected ';' here");
            cursor.tokens[kept++] = (Token){.kind = ';', .span = place};
        }
        cursor.at += taken;
        cursor.previous = token.kind;
        if (!is_dropped || token.kind == TOKEN_END_OF_TEXT)
            cursor.tokens[kept++] = token;
    }
    parser->tokens.count = kept;
}
