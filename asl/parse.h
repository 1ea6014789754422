/* Text to syntax tree: lexer.l makes tokens, keywords.c finds the keywords among the names, parser.y builds nodes. */
#ifndef ASL_PARSE_H
#define ASL_PARSE_H

#include "asl/syntax.h"
#include "base/diagnostics.h"

typedef struct {
    int kind; /* a token of parser.y */
    Span span;
    const char *text; /* of a name or a piece of a string */
    const char *documentation;
    int64_t integer;
    double real;
} Token;

typedef VECTOR(Token) TokenList;

typedef struct {
    Arena *arena;
    Interner *interner;
    Diagnostics *diagnostics;
    const Source *source;
    /* results */
    File *file;
    Expr *expression;
    /* working state */
    TokenList tokens;
    size_t next_token;
    bool has_sent_start;
    int start_token;
    bool drops_tests;
    bool has_errors;
    bool is_spoilt;        /* by an error after which the tree cannot be checked */
    size_t stumbles_until; /* the token up to which syntax errors only follow from one that was reported */
    uint32_t offset;
    VECTOR(int) open_braces; /* for each open placeholder, the braces open within it */
    Text documentation;
} Parser;

/* These report errors, and then return NULL; but a file with mere slips is given, and says so. */
File *parse_file(Arena *arena, Interner *interner, Diagnostics *diagnostics, const Source *source, bool drops_tests);
Expr *parse_expression(Arena *arena, Interner *interner, Diagnostics *diagnostics, const Source *source);
/* Whether the text begins like a declaration, as opposed to an expression. */
bool looks_like_declaration(Interner *interner, const Source *source);

/* For editors: as far as the text can be read, with the end token. All words are names until they are classified. */
TokenList tokens_of(Interner *interner, const Source *source);
void classify_tokens(const Source *source, TokenList *tokens);

/* Between the parts of the parser. */
void lex(Parser *parser);
void find_keywords(Parser *parser);
void parse_error(Parser *parser, Span span, const char *format, ...) __attribute__((format(printf, 3, 4)));
/* The same for an error from which the parser recovers. */
void parse_slip(Parser *parser, Span span, const char *format, ...) __attribute__((format(printf, 3, 4)));
void report_unexpected(Parser *parser, const char *const *expected, size_t nr_expected);
const char *documentation_at(const Parser *parser, Span span);

Expr *new_expr(Parser *parser, ExprKind kind, Span span, Expr *first, Expr *second, Expr *third);
Expr *new_named(Parser *parser, ExprKind kind, Span span, Name name, Expr *operand);
Expr *new_binary(Parser *parser, Operator op, Span span, Expr *left, Expr *right);
Expr *with_operands(Parser *parser, Expr *expr, ExprList operands);
Expr *with_binders(Parser *parser, Expr *expr, VariableList binders, Expr *filter);
Expr *new_let(Parser *parser, Span span, VariableList bindings, Expr *body);
Expr *new_number(Parser *parser, Token number, const Token *unit);
Expr *new_string(Parser *parser, Span span, ExprList pieces);
Name constant_string(Parser *parser, const Expr *string);
Variable *new_variable(Parser *parser, Name name, TypeName type_name, Expr *set);
Definition *new_definition(Parser *parser, Span span, TypeName type_name, Name name, const VariableList *parameters);
Definition *new_property_parameter(Parser *parser, Name name, VariableList parameters);
/* Completes the definition, and gives the class of its matches. */
Class *make_pattern(Parser *parser, Definition *definition, VariableList events, Expr *constraint,
                    VariableList exports);
Expectation *new_expectation(Parser *parser, ExpectationKind kind, Span span, Name property, Name region,
                             Expr *condition);
void set_field(Parser *parser, Property *property, Token field, Expr *value);
void check_length(Parser *parser, size_t length, Span span);

#endif
