/* Turns "the parser cannot go on" into what was expected, and names the usual slips. */
#include <string.h>

#include "asl/parse.h"
#include "asl/parser.h"

typedef struct {
    const char *const *names;
    size_t count;
} Expected;

static bool expects(Expected expected, const char *name)
{
    for (size_t i = 0; i < expected.count; i++)
        if (strcmp(expected.names[i], name) == 0)
            return true;
    return false;
}

/* Tokens that could continue almost any expression: listing them would bury the one that is missing. */
static bool is_continuation(const char *name)
{
    static const char *const continuations[] = {"'+'",  "'-'",  "'*'", "'/'", "'.'", "'<'", "'>'",    "'=='",    "'!='",
                                                "'<='", "'>='", "AND", "OR",  "IS",  "'('", "a name", "a string"};
    return expects((Expected){continuations, COUNT_OF(continuations)}, name);
}

static void describe_expected(Text *text, Expected expected)
{
    if (expects(expected, "IF")) {
        text_add(text, "an expression");
    } else if (expects(expected, "IMPORT")) {
        text_add(text, "a property, a pattern, a definition, a class or a test");
    } else if (expects(expected, "a field such as CONDITION:")) {
        text_add(
            text,
            "CONDITION:, CONFIDENCE:, SEVERITY:, MESSAGE:, ADVICE:, CAUTION:, HOTSPOTS:, CALLERS:, WORST:, ASIDE:, a "
            "definition or '}'");
    } else {
        StringList kept = {0};
        for (size_t i = 0; i < expected.count; i++)
            if (!expects(expected, "'*'") || !is_continuation(expected.names[i]))
                PUSH(kept, expected.names[i]);
        for (size_t i = 0; i < kept.count; i++)
            text_format(text, "%s%s", i == 0 ? "" : i + 1 < kept.count ? ", " : " or ", kept.items[i]);
        RELEASE(kept);
    }
}

static bool is_decimal_comma(const Token *token, size_t index)
{
    return index > 0 && token->kind == ',' && token[-1].kind == TOKEN_INTEGER && token[1].kind == TOKEN_INTEGER &&
           token[-1].span.end == token->span.start && token->span.end == token[1].span.start;
}

static bool is_comparison(int kind)
{
    return kind == '<' || kind == '>' || kind == TOKEN_AT_MOST || kind == TOKEN_AT_LEAST || kind == TOKEN_EQUAL ||
           kind == TOKEN_UNEQUAL;
}

/* A misspelt keyword is a name, and the parser stumbles over it or over one of the next two tokens. */
static void suggest_keyword(Parser *parser, const Token *token, size_t index)
{
    static const char *const keywords[] = {"PROPERTY",   "CONDITION", "CONFIDENCE", "SEVERITY", "MESSAGE", "ADVICE",
                                           "REFINES",    "EXTENDS",   "IMPORT",     "TEMPLATE", "WHERE",   "EXPECT",
                                           "EXISTS",     "FORALL",    "CLASS",      "HOTSPOTS", "PATTERN", "RELATED",
                                           "CONSTRAINT", "EXPORT",    "CAUTION",    "CALLERS"};
    for (size_t back = 0; back <= 2 && back <= index; back++) {
        if ((token - back)->kind != TOKEN_NAME)
            continue;
        Suggestion suggestion = {.typed = (token - back)->text};
        for (size_t i = 0; i < COUNT_OF(keywords); i++)
            suggestion_consider(&suggestion, keywords[i]);
        if (suggestion.distance > 0 && suggestion.distance <= 2 &&
            diagnose_suggestion(parser->diagnostics, &suggestion))
            return;
    }
}

static void add_hint(Parser *parser, const Token *token, size_t index, Expected expected)
{
    const bool in_expression = expects(expected, "'*'");
    if (token->kind == '=' && in_expression)
        diagnose_hint(parser->diagnostics, "a comparison is written ==");
    else if (token->kind == TOKEN_IN && in_expression)
        diagnose_hint(parser->diagnostics,
                      "IN only binds a name, as in {x IN set WITH p}; to test membership, write member(x, set)");
    else if (index >= 4 && token[-1].kind == ')' && token[-3].kind == '(' && token[-4].kind == TOKEN_AND)
        diagnose_hint(parser->diagnostics, "labelled conditions are joined by OR");
    else if (token->text && same_ignoring_case(token->text, "AT") && expects(expected, "AT"))
        diagnose_hint(parser->diagnostics,
                      "AT takes a region's name, which a line such as region loop = \"app.c:6\"; gives it");
    else if (is_comparison(token->kind) && in_expression)
        diagnose_hint(parser->diagnostics, "comparisons do not chain; join them with AND");
    else if (token->kind == TOKEN_WITH && expects(expected, "AND") && expects(expected, "')'"))
        diagnose_hint(parser->diagnostics, "in an aggregate the filter follows AND: SUM(f WHERE x IN set AND filter)");
    else if (token->kind != TOKEN_NAME && token->text && !in_expression && expects(expected, "a name") &&
             token->kind != TOKEN_FIELD)
        diagnose_hint(parser->diagnostics, "'%s' is a keyword here and cannot be a name", token->text);
    else if (token->kind == '=' && index > 0 && expects(expected, "a name"))
        diagnose_hint(parser->diagnostics, "a definition begins with its type, as in: float limit = 1;");
    else
        suggest_keyword(parser, token, index);
}

void report_unexpected(Parser *parser, const char *const *expected_names, size_t nr_expected)
{
    const Expected expected = {expected_names, nr_expected};
    const size_t index = parser->next_token - 1;
    const Token *token = &parser->tokens.items[index];
    if ((token->kind == TOKEN_END_OF_TEXT && parser->has_errors) || index < parser->stumbles_until)
        return; /* most likely the recovery from the earlier error went astray */
    if (is_decimal_comma(token, index)) {
        parse_slip(parser, (Span){parser->source, token[-1].span.start, token[1].span.end},
                   "a decimal comma; ASL writes numbers with a point, as in 0.5, and without separators");
        return;
    }
    if (index > 0 && expects(expected, "';'") && expects(expected, "'*'") &&
        (token->kind == '}' || token->kind == TOKEN_FIELD || span_line(token->span) > span_line(token[-1].span))) {
        parse_slip(parser, (Span){parser->source, token[-1].span.end, token[-1].span.end}, "expected ';' here");
        return;
    }
    Text message = {0};
    text_add(&message, "expected ");
    describe_expected(&message, expected);
    if (token->kind == TOKEN_END_OF_TEXT) {
        text_add(&message, ", but the text ends");
    } else {
        text_add(&message, ", found '");
        text_add_span(&message, token->span, 40);
        text_add(&message, "'");
    }
    parse_slip(parser, token->span, "%s", text_string(&message));
    text_free(&message);
    add_hint(parser, token, index, expected);
}
