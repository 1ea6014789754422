/* Runs the parser, and builds the nodes that its actions ask for. */
#include "asl/parse.h"

#include "asl/limits.h"
#include "asl/parser.h"
#include "base/number.h"

static bool may_precede_declared_name(int kind)
{
    return kind == TOKEN_NAME || kind == TOKEN_PROPERTY || kind == TOKEN_TEMPLATE || kind == TOKEN_CLASS ||
           kind == TOKEN_ENUM || kind == TOKEN_PATTERN || kind == TOKEN_LET || kind == '>' || kind == '{';
}

/* The tree has lost what stood around a slip, so the tokens have to tell. A lost import might have brought anything. */
static void note_likely_names(Parser *parser)
{
    size_t nr_imports = 0;
    bool is_in_enumeration = false;
    for (size_t i = 0; i + 1 < parser->tokens.count; i++) {
        const Token *token = &parser->tokens.items[i];
        nr_imports += token->kind == TOKEN_OPEN_QUOTE && i > 0 &&
                      (token[-1].kind == TOKEN_IMPORT ||
                       (token[-1].kind == TOKEN_NAME &&
                        token[-1].span.start == source_line(parser->source, span_line(token->span)).start));
        is_in_enumeration = token->kind == TOKEN_ENUM || (is_in_enumeration && token->kind != '}');
        if (token->kind == TOKEN_LABEL ||
            (token->kind == TOKEN_NAME &&
             (is_in_enumeration || token[1].kind == '=' || (i > 0 && may_precede_declared_name(token[-1].kind)))))
            PUSH_IN(parser->arena, parser->file->likely_names, token->text);
    }
    parser->file->has_slips = true;
    parser->is_spoilt |= nr_imports > parser->file->imports.count;
}

static void run(Parser *parser)
{
    lex(parser);
    if (!parser->is_spoilt) {
        find_keywords(parser);
        asl_parse(parser);
    }
    if (parser->file && parser->has_errors && !parser->is_spoilt)
        note_likely_names(parser);
    RELEASE(parser->tokens);
}

File *parse_file(Arena *arena, Interner *interner, Diagnostics *diagnostics, const Source *source, bool drops_tests)
{
    Parser parser = {arena,
                     interner,
                     diagnostics,
                     source,
                     ARENA_NEW(arena, File),
                     .start_token = TOKEN_START_FILE,
                     .drops_tests = drops_tests};
    parser.file->source = source;
    run(&parser);
    return parser.is_spoilt ? NULL : parser.file;
}

Expr *parse_expression(Arena *arena, Interner *interner, Diagnostics *diagnostics, const Source *source)
{
    Parser parser = {arena, interner, diagnostics, source, .start_token = TOKEN_START_EXPRESSION};
    run(&parser);
    return parser.has_errors ? NULL : parser.expression;
}

TokenList tokens_of(Interner *interner, const Source *source)
{
    Diagnostics ignored = {0};
    Parser parser = {.interner = interner, .diagnostics = &ignored, .source = source};
    lex(&parser);
    diagnostics_free(&ignored);
    return parser.tokens;
}

void classify_tokens(const Source *source, TokenList *tokens)
{
    Diagnostics ignored = {0};
    Parser parser = {.diagnostics = &ignored, .source = source, .tokens = *tokens, .start_token = TOKEN_START_FILE};
    find_keywords(&parser);
    diagnostics_free(&ignored);
    *tokens = parser.tokens;
}

bool looks_like_declaration(Interner *interner, const Source *source)
{
    Arena arena = {0};
    Diagnostics ignored = {0};
    const bool is_expression = parse_expression(&arena, interner, &ignored, source) != NULL;
    diagnostics_free(&ignored);
    arena_free(&arena);
    if (is_expression)
        return false;
    TokenList tokens = tokens_of(interner, source);
    classify_tokens(source, &tokens);
    const int first = tokens.items[0].kind, second = tokens.count > 1 ? tokens.items[1].kind : 0;
    RELEASE(tokens);
    return (first == TOKEN_NAME && second == TOKEN_NAME) || first == TOKEN_LET || first == TOKEN_SETOF ||
           first == TOKEN_IMPORT || first == TOKEN_PROPERTY || first == TOKEN_NOTE || first == TOKEN_ENUM ||
           first == TOKEN_CLASS || first == TOKEN_PATTERN || first == TOKEN_EXTEND;
}

void parse_error(Parser *parser, Span span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vdiagnose(parser->diagnostics, LEVEL_ERROR, span, format, arguments);
    va_end(arguments);
    parser->has_errors = parser->is_spoilt = true;
}

void parse_slip(Parser *parser, Span span, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vdiagnose(parser->diagnostics, LEVEL_ERROR, span, format, arguments);
    va_end(arguments);
    parser->has_errors = true;
}

const char *documentation_at(const Parser *parser, Span span)
{
    size_t at = parser->next_token - 1;
    while (at > 0 && parser->tokens.items[at].span.start > span.start)
        at--;
    const Token *token = &parser->tokens.items[at];
    /* A comment above "LET float limit = 1;" is about the definition. */
    return !token->documentation && at > 0 && token[-1].kind == TOKEN_LET ? token[-1].documentation
                                                                          : token->documentation;
}

void check_length(Parser *parser, size_t length, Span span)
{
    if (length == LIMIT_LIST_LENGTH + 1)
        parse_error(parser, span, "this list has more than %d entries", LIMIT_LIST_LENGTH);
}

/* The passes that follow recurse over the tree, so its depth is bounded here. */
static void deepen(Parser *parser, Expr *expr, const Expr *child, int levels)
{
    if (!child || child->depth + levels <= expr->depth)
        return;
    if (child->depth + levels > LIMIT_EXPRESSION_DEPTH && child->depth <= LIMIT_EXPRESSION_DEPTH &&
        expr->depth <= LIMIT_EXPRESSION_DEPTH) {
        parse_error(parser, expr->span, "this expression is more than %d operations deep", LIMIT_EXPRESSION_DEPTH);
        diagnose_hint(parser->diagnostics, "give parts of it names with LET");
    }
    expr->depth = child->depth + levels;
}

Expr *new_expr(Parser *parser, ExprKind kind, Span span, Expr *first, Expr *second, Expr *third)
{
    Expr *expr = ARENA_NEW(parser->arena, Expr);
    *expr = (Expr){.kind = kind, .span = span};
    Expr *const given[] = {first, second, third};
    ExprList operands = {0};
    for (size_t i = 0; i < COUNT_OF(given) && given[i]; i++)
        PUSH_IN(parser->arena, operands, given[i]);
    return with_operands(parser, expr, operands);
}

Expr *new_named(Parser *parser, ExprKind kind, Span span, Name name, Expr *operand)
{
    Expr *expr = new_expr(parser, kind, span, operand, NULL, NULL);
    expr->name = name;
    return expr;
}

Expr *new_binary(Parser *parser, Operator op, Span span, Expr *left, Expr *right)
{
    Expr *expr = new_expr(parser, EXPR_BINARY, span, left, right, NULL);
    expr->op = op;
    return expr;
}

Expr *with_operands(Parser *parser, Expr *expr, ExprList operands)
{
    expr->operands = operands;
    EACH (operand, operands)
        deepen(parser, expr, *operand, 1);
    return expr;
}

Expr *with_binders(Parser *parser, Expr *expr, VariableList binders, Expr *filter)
{
    expr->binders = binders;
    expr->filter = filter;
    deepen(parser, expr, filter, 1);
    EACH (binder, binders)
        deepen(parser, expr, (*binder)->set, (int)binders.count);
    return expr;
}

Expr *new_let(Parser *parser, Span span, VariableList bindings, Expr *body)
{
    for (size_t i = bindings.count; i-- > 0;)
        body = with_binders(parser, new_expr(parser, EXPR_LET, span, body, NULL, NULL),
                            (VariableList){&bindings.items[i], 1, 0}, NULL);
    return body;
}

Expr *new_number(Parser *parser, Token number, const Token *unit)
{
    Expr *expr = new_expr(parser, number.kind == TOKEN_INTEGER ? EXPR_INT : EXPR_FLOAT, number.span, NULL, NULL, NULL);
    expr->integer = number.integer;
    expr->real = expr->kind == EXPR_INT ? (double)number.integer : number.real;
    if (!unit)
        return expr;
    const double per_second = units_per_second(unit->text);
    if (per_second == 0 && span_line(unit->span) > span_line(number.span)) {
        parse_slip(parser, (Span){parser->source, number.span.end, number.span.end}, "expected ';' here");
        parser->stumbles_until = parser->next_token + 1;
        return expr;
    }
    if (per_second == 0) {
        parse_error(parser, unit->span, "'%s' is not a time unit", unit->text);
        diagnose_hint(parser->diagnostics, "the units are ns, us, ms and s; or is a ';' or an operator missing?");
        return expr;
    }
    expr->kind = EXPR_FLOAT;
    expr->real /= per_second;
    expr->type.unit = UNIT_TIME;
    expr->span.end = unit->span.end;
    return expr;
}

Expr *new_string(Parser *parser, Span span, ExprList pieces)
{
    Expr *expr = new_expr(parser, EXPR_STRING, span, NULL, NULL, NULL);
    Text joined = {0};
    EACH (piece, pieces) {
        if ((*piece)->kind == EXPR_STRING)
            text_add(&joined, (*piece)->string);
        else
            expr->kind = EXPR_TEXT;
    }
    expr->string = intern(parser->interner, text_string(&joined));
    text_free(&joined);
    return expr->kind == EXPR_TEXT ? with_operands(parser, expr, pieces) : expr;
}

Name constant_string(Parser *parser, const Expr *string)
{
    if (string->kind != EXPR_STRING)
        parse_error(parser, string->span, "this string takes no placeholder; write \\{ for a brace");
    return (Name){string->string, string->span};
}

Variable *new_variable(Parser *parser, Name name, TypeName type_name, Expr *set)
{
    Variable *variable = ARENA_NEW(parser->arena, Variable);
    *variable = (Variable){.name = name, .type_name = type_name, .set = set};
    return variable;
}

Definition *new_definition(Parser *parser, Span span, TypeName type_name, Name name, const VariableList *parameters)
{
    Definition *definition = ARENA_NEW(parser->arena, Definition);
    *definition = (Definition){.name = name, .type_name = type_name, .documentation = documentation_at(parser, span)};
    if (parameters) {
        definition->is_function = true;
        definition->parameters = *parameters;
    }
    return definition;
}

Definition *new_property_parameter(Parser *parser, Name name, VariableList parameters)
{
    Definition *parameter = new_definition(parser, name.span, (TypeName){0}, name, &parameters);
    parameter->property = ARENA_NEW(parser->arena, Property);
    *parameter->property = (Property){.name = name, .parameters = parameters, .state = CHECKED};
    return parameter;
}

Class *make_pattern(Parser *parser, Definition *definition, VariableList events, Expr *constraint, VariableList exports)
{
    Arena *arena = parser->arena;
    const Span span = definition->name.span;
    Pattern *pattern = arena_copy(arena, &(Pattern){ARENA_NEW(arena, Class), events, events.count}, sizeof *pattern);
    *pattern->class = (Class){.name = definition->name, .is_pattern = true};
    EACH (member, exports)
        PUSH_IN(arena, pattern->members, *member);
    if (pattern->members.count > LIMIT_PATTERN_MEMBERS)
        parse_error(parser, span, "this pattern has more than %d events and exports", LIMIT_PATTERN_MEMBERS);
    Expr *match = new_expr(parser, EXPR_MATCH, span, NULL, NULL, NULL);
    definition->pattern = pattern;
    definition->body = new_expr(parser, EXPR_COLLECT, span, match, NULL, NULL);
    definition->body->filter = constraint;
    EACH (entry, pattern->members) {
        Variable *member = *entry;
        PUSH_IN(arena, pattern->class->attributes,
                arena_copy(arena, &(Attribute){member->name, .type_name = member->type_name}, sizeof(Attribute)));
        PUSH_IN(arena, match->operands, new_named(parser, EXPR_NAME, member->name.span, member->name, NULL));
        if (member->set)
            PUSH_IN(arena, definition->body->binders, member);
    }
    return pattern->class;
}

Expectation *new_expectation(Parser *parser, ExpectationKind kind, Span span, Name property, Name region,
                             Expr *condition)
{
    Expectation *expectation = ARENA_NEW(parser->arena, Expectation);
    *expectation = (Expectation){kind, span, property, region, .condition = condition};
    return expectation;
}

void set_field(Parser *parser, Property *property, Token field, Expr *value)
{
    if (property->fields[field.integer])
        parse_error(parser, field.span, "this property has its %s already", field_names[field.integer]);
    property->fields[field.integer] = value;
}
