/* Splits a source into tokens. Every word comes out as a name: keywords.c decides which are keywords. */
%option reentrant noyywrap nounput noinput nodefault never-interactive 8bit warn
%option prefix="asl_yy" outfile="lex.yy.c" extra-type="Parser *"

%{
#include <errno.h>

#include "asl/limits.h"
#include "asl/parse.h"
#include "asl/parser.h"
#include "base/number.h"

#define YY_USER_ACTION \
    span = (Span){parser->source, parser->offset, parser->offset + (uint32_t)yyleng}; \
    parser->offset = span.end;

static Token *emit(Parser *parser, int kind, Span span)
{
    if (parser->tokens.count > LIMIT_TOKENS)
        parser->tokens.count--;
    else if (parser->tokens.count == LIMIT_TOKENS)
        parse_error(parser, span, "the text has more than %d tokens", LIMIT_TOKENS);
    Token token = {.kind = kind, .span = span};
    if (parser->documentation.length) {
        token.documentation = intern(parser->interner, text_string(&parser->documentation));
        text_truncate(&parser->documentation, 0);
    }
    PUSH(parser->tokens, token);
    return &LAST(parser->tokens);
}

static void emit_text(Parser *parser, int kind, Span span, const char *text)
{
    emit(parser, kind, span)->text = intern(parser->interner, text);
}

static void emit_integer(Parser *parser, Span span, const char *digits)
{
    errno = 0;
    emit(parser, TOKEN_INTEGER, span)->integer = strtoll(digits, NULL, 10);
    if (errno)
        parse_error(parser, span, "this integer does not fit 64 bits; write it with an exponent, as in 1e20");
}

static void emit_real(Parser *parser, Span span, const char *digits)
{
    if (!parse_number(digits, &emit(parser, TOKEN_REAL, span)->real))
        parse_error(parser, span, "this number is too large");
}

static void add_documentation(Parser *parser, const char *line)
{
    if (parser->documentation.length)
        text_add_char(&parser->documentation, '\n');
    text_add(&parser->documentation, line + (*line == ' '));
}

static int report_open_string(Parser *parser, Span opening)
{
    parse_error(parser, opening, "this string has no closing quote on its line");
    diagnose_hint(parser->diagnostics, "a { in a string opens a placeholder; write \\{ for the brace itself");
    return 0;
}

/* Reports the mistake and goes on as if the right token stood there. */
static void emit_instead(Parser *parser, int kind, Span span, const char *found, const char *right)
{
    parse_slip(parser, span, "'%s' is not ASL; write %s", found, right);
    emit(parser, kind, span);
}
%}

%x STRING COMMENT

NAME      [A-Za-z_][A-Za-z0-9_]*
EXPONENT  [eE][-+]?[0-9]+
/* No-break, typographic and zero-width spaces, as they come from papers and web pages. Latin-1 has one too. */
SPACE     [ \t\f\v\n]|\xc2?\xa0|\xe2\x80[\x80-\x8b\xaf]|\xef\xbb\xbf
CURLY     \xe2\x80[\x98-\x9f]
WIDE      [\xc0-\xff][\x80-\xbf]*

%%
%{
    Parser *const parser = yyextra;
    Span span = {parser->source, 0, 0}, opening = span;
%}

{SPACE}+                    ;
"///"([^/\n].*)?            add_documentation(parser, yytext + 3);
"//".*                      ;
"/*"                        { opening = span; BEGIN(COMMENT); }
<COMMENT>"*/"               BEGIN(INITIAL);
<COMMENT>[^*]+|"*"          ;
<COMMENT><<EOF>>            { parse_error(parser, opening, "this comment has no closing */"); return 0; }

{NAME}|(\xc2\xb5|\xce\xbc)s emit_text(parser, TOKEN_NAME, span, yytext);
\xb5s                       emit_text(parser, TOKEN_NAME, span, "\u00b5s"); /* in Latin-1 */
[0-9]+                      emit_integer(parser, span, yytext);
([0-9]*"."[0-9]+|[0-9]+"."){EXPONENT}?|[0-9]+{EXPONENT} emit_real(parser, span, yytext);

\"                          { opening = span; emit(parser, TOKEN_OPEN_QUOTE, span); BEGIN(STRING); }
<STRING>\"                  { emit(parser, TOKEN_CLOSE_QUOTE, span); BEGIN(INITIAL); }
<STRING>[^\\\"{\n\0]+       emit_text(parser, TOKEN_CHARACTERS, span, yytext);
<STRING>\\[\\\"{}]          emit_text(parser, TOKEN_CHARACTERS, span, yytext + 1);
<STRING>\\n                 emit_text(parser, TOKEN_CHARACTERS, span, "\n");
<STRING>\\|\0               parse_error(parser, span, "a string knows only the escapes \\\\, \\\", \\{, \\} and \\n");
<STRING>"{"                 { PUSH(parser->open_braces, 0); emit(parser, TOKEN_OPEN_PLACEHOLDER, span); BEGIN(INITIAL); }
<STRING>\n                  return report_open_string(parser, opening);
<STRING><<EOF>>             return report_open_string(parser, opening);

"{"                         {
                                if (parser->open_braces.count)
                                    LAST(parser->open_braces)++;
                                emit(parser, '{', span);
                            }
"}"                         {
                                if (parser->open_braces.count && LAST(parser->open_braces)-- == 0) {
                                    parser->open_braces.count--;
                                    BEGIN(STRING);
                                }
                                emit(parser, '}', span);
                            }
"=="                        emit(parser, TOKEN_EQUAL, span);
"!="                        emit(parser, TOKEN_UNEQUAL, span);
"<="                        emit(parser, TOKEN_AT_MOST, span);
">="                        emit(parser, TOKEN_AT_LEAST, span);
"->"                        emit(parser, TOKEN_ARROW, span);
[-+*/<>=(),.:;]             emit(parser, yytext[0], span);

"&&"                        emit_instead(parser, TOKEN_AND, span, yytext, "AND");
"||"                        emit_instead(parser, TOKEN_OR, span, yytext, "OR");
"!"                         emit_instead(parser, TOKEN_NOT, span, yytext, "NOT");
"<>"|\xe2\x89\xa0           emit_instead(parser, TOKEN_UNEQUAL, span, yytext, "!=");
\xe2\x89\xa4                emit_instead(parser, TOKEN_AT_MOST, span, yytext, "<=");
\xe2\x89\xa5                emit_instead(parser, TOKEN_AT_LEAST, span, yytext, ">=");
\xe2\x80[\x93\x94]|\xe2\x88\x92 emit_instead(parser, '-', span, yytext, "a plain minus sign, -");
"%"                         parse_error(parser, span, "ASL has no %%; write a share as 0.05, and a remainder as mod(a, b)");
"^"|"**"                    parse_error(parser, span, "ASL writes a power as pow(a, b)");
"#".*                       parse_error(parser, span, "a comment begins with // or /*, not with #");
'[^'\n]*'                   parse_error(parser, span, "a string takes double quotes (\"), not single ones");
{CURLY}([^\n\xe2]*{CURLY})? parse_error(parser, span, "curly quotes, as word processors type them; a string takes straight quotes (\")");
\0                          { parse_error(parser, span, "a zero byte; this is no text file, or UTF-16 without its byte-order mark"); return 0; }
{WIDE}|.                    parse_error(parser, span, "the character '%s' may only stand in a string or a comment", yytext);

%%

void lex(Parser *parser)
{
    yyscan_t scanner = NULL;
    if (yylex_init_extra(parser, &scanner) != 0)
        abort();
    yy_scan_bytes(parser->source->text, (int)parser->source->length, scanner);
    yylex(scanner);
    yylex_destroy(scanner);
    const uint32_t end = parser->tokens.count ? LAST(parser->tokens).span.end : 0;
    emit(parser, TOKEN_END_OF_TEXT, (Span){parser->source, end, end});
    text_free(&parser->documentation);
    RELEASE(parser->open_braces);
}
