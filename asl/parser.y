/* ASL's grammar. The actions only build nodes; meaning is the checker's business. */
%require "3.6"
%expect 0
%define api.pure full
%define api.prefix {asl_}
%define api.token.prefix {TOKEN_}
%define api.header.include {"asl/parser.h"}
%define api.value.type union
%define api.location.type {Span}
%define parse.error custom
%define parse.lac full
%locations
%param {Parser *parser}
%initial-action { (void)yynerrs; /* compilers warn of a count that is never read */ }

%code requires {
#include "asl/parse.h"

typedef struct {
    VariableList binders;
    Expr *filter;
} Domain;
}

%code {
#include "asl/limits.h"

#define YYMAXDEPTH (8 * LIMIT_EXPRESSION_DEPTH)
#define YYLLOC_DEFAULT(whole, parts, n) \
    ((whole) = (Span){parser->source, (n) ? YYRHSLOC(parts, 1).start : YYRHSLOC(parts, 0).end, YYRHSLOC(parts, n).end})
#define NEW(Type) ARENA_NEW(parser->arena, Type)
#define ADD(list, item, span) \
    do { \
        PUSH_IN(parser->arena, list, item); \
        check_length(parser, (list).count, span); \
    } while (0)
#define NAME_OF(token) ((Name){(token).text, (token).span})

static int asl_lex(ASL_STYPE *value, Span *span, Parser *parser);
static void asl_error(const Span *span, Parser *parser, const char *message);
}

%token END_OF_TEXT 0 "the end of the text"
%token START_FILE START_EXPRESSION
%token <Token> NAME "a name" INTEGER "an integer" REAL "a number" CHARACTERS "characters"
%token <Token> LABEL "a label" GUARD "a guard" FIELD "a field such as CONDITION:"
%token OPEN_QUOTE "a string" CLOSE_QUOTE "a closing quote" OPEN_PLACEHOLDER "a placeholder"
%token EQUAL "'=='" UNEQUAL "'!='" AT_MOST "'<='" AT_LEAST "'>='" ARROW "'->'"
%token AND "AND" ELSE "ELSE" FALSE "FALSE" IF "IF" IN "IN" LET "LET" NOT "NOT" OR "OR" PROPERTY "PROPERTY"
%token SETOF "SETOF" THEN "THEN" TRUE "TRUE" WHERE "WHERE" WITH "WITH"
%token ASSERT "ASSERT" AT "AT" CLASS "CLASS" END "END" ENUM "ENUM" EXISTS "EXISTS" EXPECT "EXPECT" EXTEND "EXTEND"
%token EXTENDS "EXTENDS" FORALL "FORALL" HEADER "PERFORMANCE" IMPORT "IMPORT" IS "IS" NO "NO" NOTE "NOTE" ON "ON"
%token PATTERN "PATTERN" ROOT "ROOT:" RELATED "RELATED:" CONSTRAINT "CONSTRAINT:" EXPORT "EXPORT:"
%token REFINES "REFINES" SKIPPED "SKIPPED" SUCH_THAT "SUCH THAT" TEMPLATE "TEMPLATE" TEST "TEST"

%type <Name> name base at optional_name
%type <NameList> names refines files some_files
%type <TypeName> type
%type <AttributeList> attributes
%type <Variable *> parameter binder event alias binding
%type <VariableList> parameters some_parameters binders signature events exports bindings
%type <Definition *> definition template_parameter
%type <DefinitionList> template_parameters
%type <Property *> property body
%type <Expr *> expr literal string piece with template_argument constraint
%type <ExprList> arguments some_arguments quoted pieces template_arguments
%type <Domain> where
%type <Test *> test_body
%type <Datum *> datum
%type <DatumList> data
%type <Expectation *> expectation

%precedence ELSE SUCH_THAT GUARD
%left OR
%precedence LABEL
%left AND
%precedence NOT IN
%nonassoc EQUAL UNEQUAL '<' AT_MOST '>' AT_LEAST IS
%left '+' '-'
%left '*' '/'
%precedence NEGATION
%precedence '.'

%%

start: START_FILE items
     | START_EXPRESSION expr { parser->expression = $2; }
     | START_EXPRESSION expr ';' { parser->expression = $2; }
     ;

items: %empty | items item ;

item: HEADER | LET | IN | END | ';'
    | IMPORT string ';' { ADD(parser->file->imports, ((Import){constant_string(parser, $2), NULL}), @$); }
    | CLASS name base '{' attributes '}' {
          Class *class = NEW(Class);
          *class = (Class){.name = $2, .base_name = $3, .attributes = $5, .documentation = documentation_at(parser, @1)};
          ADD(parser->file->classes, class, @$);
      }
    | EXTEND CLASS name '{' attributes '}' {
          Class *class = NEW(Class);
          *class = (Class){.name = $3, .attributes = $5, .is_extension = true};
          ADD(parser->file->classes, class, @$);
      }
    | ENUM name '{' names '}' {
          Enumeration *enumeration = NEW(Enumeration);
          *enumeration = (Enumeration){$2, documentation_at(parser, @1), $4};
          ADD(parser->file->enumerations, enumeration, @$);
      }
    | definition { ADD(parser->file->definitions, $1, @$); }
    | property {
          $1->documentation = documentation_at(parser, @1);
          ADD(parser->file->properties, $1, @$);
      }
    | NOTE property {
          $2->documentation = documentation_at(parser, @1);
          $2->is_note = true;
          ADD(parser->file->properties, $2, @$);
      }
    | PATTERN name parameters '{' events constraint exports '}' {
          Definition *pattern = new_definition(parser, @$, (TypeName){$2, 1}, $2, &$3);
          ADD(parser->file->classes, make_pattern(parser, pattern, $5, $6, $7), @$);
          ADD(parser->file->definitions, pattern, @$);
      }
    | TEST string files '{' test_body '}' {
          $5->title = constant_string(parser, $2);
          $5->files = $3;
          ADD(parser->file->tests, $5, @$);
      }
    | PATTERN name parameters '{' error '}'
    | error ';'
    | error '{' body '}'
    | error '}'
    ;

name: NAME { $$ = NAME_OF($1); } ;
optional_name: %empty { $$ = (Name){0}; } | name ;
names: name { $$ = (NameList){0}; ADD($$, $1, @1); }
     | names ',' name { $$ = $1; ADD($$, $3, @3); }
     ;

type: name { $$ = (TypeName){$1, 0}; }
    | SETOF type { $$ = $2; $$.set_depth++; }
    ;

base: %empty { $$ = (Name){0}; } | EXTENDS name { $$ = $2; } ;

attributes: %empty { $$ = (AttributeList){0}; }
          | attributes type name ';' {
                Attribute *attribute = NEW(Attribute);
                *attribute = (Attribute){.name = $3, .type_name = $2, .documentation = documentation_at(parser, @2)};
                $$ = $1;
                ADD($$, attribute, @3);
            }
          | attributes error ';' { $$ = $1; }
          ;

definition: type name '=' expr ';' { $$ = new_definition(parser, @$, $1, $2, NULL); $$->body = $4; }
          | type name parameters '=' expr ';' { $$ = new_definition(parser, @$, $1, $2, &$3); $$->body = $5; }
          ;

parameters: '(' ')' { $$ = (VariableList){0}; } | '(' some_parameters ')' { $$ = $2; } ;
some_parameters: parameter { $$ = (VariableList){0}; ADD($$, $1, @1); }
               | some_parameters ',' parameter { $$ = $1; ADD($$, $3, @3); }
               ;
parameter: type name { $$ = new_variable(parser, $2, $1, NULL); } ;

property: PROPERTY name parameters refines '{' body '}' {
              $$ = $6;
              $$->name = $2;
              $$->parameters = $3;
              $$->parent_names = $4;
          }
        | PROPERTY TEMPLATE name '<' template_parameters '>' parameters refines '{' body '}' {
              $$ = $10;
              $$->name = $3;
              $$->is_template = true;
              $$->template_parameters = $5;
              $$->parameters = $7;
              $$->parent_names = $8;
          }
        | PROPERTY name '<' template_arguments '>' name refines ';' {
              $$ = NEW(Property);
              *$$ = (Property){.name = $6, .template_name = $2, .template_arguments = $4, .parent_names = $7};
          }
        ;

events: ROOT event { $$ = (VariableList){0}; ADD($$, $2, @2); }
      | events RELATED event { $$ = $1; ADD($$, $3, @3); }
      | events RELATED alias { $$ = $1; ADD($$, $3, @3); }
      ;
event: type name IN expr ';' { $$ = new_variable(parser, $2, $1, $4); } ;
alias: type name '=' expr ';' { $$ = new_variable(parser, $2, $1, NULL); $$->value = $4; } ;
constraint: %empty { $$ = NULL; } | CONSTRAINT expr ';' { $$ = $2; } ;
exports: %empty { $$ = (VariableList){0}; } | exports EXPORT alias { $$ = $1; ADD($$, $3, @3); } ;

refines: %empty { $$ = (NameList){0}; } | REFINES names { $$ = $2; } ;

body: %empty { $$ = NEW(Property); }
    | body LET | body IN
    | body definition { $$ = $1; ADD($$->locals, $2, @2); }
    | body FIELD expr ';' { $$ = $1; set_field(parser, $$, $2, $3); }
    | body error ';' { $$ = $1; }
    ;

template_parameters: template_parameter { $$ = (DefinitionList){0}; ADD($$, $1, @1); }
                   | template_parameters ',' template_parameter { $$ = $1; ADD($$, $3, @3); }
                   ;
template_parameter: type name { $$ = new_definition(parser, @$, $1, $2, NULL); }
                  | type name '(' ')' { $$ = new_definition(parser, @$, $1, $2, &(VariableList){0}); }
                  | type name '(' signature ')' { $$ = new_definition(parser, @$, $1, $2, &$4); }
                  | PROPERTY name '(' signature ')' { $$ = new_property_parameter(parser, $2, $4); }
                  ;
signature: type optional_name { $$ = (VariableList){0}; ADD($$, new_variable(parser, $2, $1, NULL), @1); }
         | signature ',' type optional_name { $$ = $1; ADD($$, new_variable(parser, $4, $3, NULL), @3); }
         ;
template_arguments: template_argument { $$ = (ExprList){0}; ADD($$, $1, @1); }
                  | template_arguments ',' template_argument { $$ = $1; ADD($$, $3, @3); }
                  ;
template_argument: name { $$ = new_named(parser, EXPR_NAME, @$, $1, NULL); }
                 | literal
                 | '(' expr ')' { $$ = $2; }
                 ;

files: %empty { $$ = (NameList){0}; } | ON some_files { $$ = $2; } ;
some_files: string { $$ = (NameList){0}; ADD($$, constant_string(parser, $1), @1); }
          | some_files ',' string { $$ = $1; ADD($$, constant_string(parser, $3), @3); }
          ;
test_body: %empty { $$ = NEW(Test); }
         | test_body datum { $$ = $1; ADD($$->data, $2, @2); }
         | test_body expectation ';' { $$ = $1; ADD($$->expectations, $2, @2); }
         | test_body error ';' { $$ = $1; }
         ;
datum: name '=' some_arguments ';' { $$ = NEW(Datum); *$$ = (Datum){.name = $1, .values = $3}; }
     | name name '=' some_arguments ';' { $$ = NEW(Datum); *$$ = (Datum){.name = $1, .id = $2, .values = $4}; }
     | name optional_name '{' data '}' { $$ = NEW(Datum); *$$ = (Datum){.name = $1, .id = $2, .children = $4}; }
     ;
data: %empty { $$ = (DatumList){0}; }
    | data datum { $$ = $1; ADD($$, $2, @2); }
    | data error ';' { $$ = $1; }
    ;
expectation: EXPECT name at with { $$ = new_expectation(parser, EXPECT_FINDING, @$, $2, $3, $4); }
           | EXPECT NO name at { $$ = new_expectation(parser, EXPECT_NO_FINDING, @$, $3, $4, NULL); }
           | EXPECT SKIPPED name { $$ = new_expectation(parser, EXPECT_SKIPPED, @$, $3, (Name){0}, NULL); }
           | ASSERT expr { $$ = new_expectation(parser, EXPECT_TRUTH, @$, (Name){0}, (Name){0}, $2); }
           ;
at: %empty { $$ = (Name){0}; } | AT name { $$ = $2; } ;
with: %empty { $$ = NULL; } | WITH expr { $$ = $2; } ;

expr: literal
    | name { $$ = new_named(parser, EXPR_NAME, @$, $1, NULL); }
    | '(' expr ')' { $$ = $2; }
    | expr '.' name { $$ = new_named(parser, EXPR_ATTRIBUTE, @$, $3, $1); }
    | name '(' arguments ')' { $$ = with_operands(parser, new_named(parser, EXPR_CALL, @$, $1, NULL), $3); }
    | name '(' some_arguments where ')' {
          $$ = with_operands(parser, new_named(parser, EXPR_CALL, @$, $1, NULL), $3);
          with_binders(parser, $$, $4.binders, $4.filter);
      }
    | '{' arguments '}' { $$ = with_operands(parser, new_expr(parser, EXPR_SET, @$, NULL, NULL, NULL), $2); }
    | '{' expr where '}' {
          $$ = with_binders(parser, new_expr(parser, EXPR_COLLECT, @$, $2, NULL, NULL), $3.binders, $3.filter);
      }
    | '{' binder with '}' {
          VariableList binders = {0};
          ADD(binders, $2, @2);
          $$ = with_binders(parser, new_expr(parser, EXPR_COLLECT, @$, NULL, NULL, NULL), binders, $3);
      }
    | '-' expr %prec NEGATION { $$ = new_expr(parser, EXPR_NEGATE, @$, $2, NULL, NULL); }
    | expr '*' expr { $$ = new_binary(parser, OP_MULTIPLY, @$, $1, $3); }
    | expr '/' expr { $$ = new_binary(parser, OP_DIVIDE, @$, $1, $3); }
    | expr '+' expr { $$ = new_binary(parser, OP_ADD, @$, $1, $3); }
    | expr '-' expr { $$ = new_binary(parser, OP_SUBTRACT, @$, $1, $3); }
    | expr EQUAL expr { $$ = new_binary(parser, OP_EQUAL, @$, $1, $3); }
    | expr UNEQUAL expr { $$ = new_binary(parser, OP_UNEQUAL, @$, $1, $3); }
    | expr '<' expr { $$ = new_binary(parser, OP_LESS, @$, $1, $3); }
    | expr AT_MOST expr { $$ = new_binary(parser, OP_AT_MOST, @$, $1, $3); }
    | expr '>' expr { $$ = new_binary(parser, OP_GREATER, @$, $1, $3); }
    | expr AT_LEAST expr { $$ = new_binary(parser, OP_AT_LEAST, @$, $1, $3); }
    | expr IS name { $$ = new_named(parser, EXPR_IS, @$, $3, $1); }
    | NOT expr { $$ = new_expr(parser, EXPR_NOT, @$, $2, NULL, NULL); }
    | expr AND expr { $$ = new_expr(parser, EXPR_AND, @$, $1, $3, NULL); }
    | LABEL expr { $$ = new_named(parser, EXPR_LABEL, @$, NAME_OF($1), $2); }
    | expr OR expr { $$ = new_expr(parser, EXPR_OR, @$, $1, $3, NULL); }
    | GUARD expr { $$ = new_named(parser, EXPR_GUARD, @$, NAME_OF($1), $2); }
    | IF expr THEN expr ELSE expr { $$ = new_expr(parser, EXPR_IF, @$, $2, $4, $6); }
    | LET bindings IN expr %prec ELSE { $$ = new_let(parser, @$, $2, $4); }
    | LET bindings ';' IN expr %prec ELSE { $$ = new_let(parser, @$, $2, $5); }
    | EXISTS binders SUCH_THAT expr {
          $$ = with_binders(parser, new_expr(parser, EXPR_EXISTS, @$, $4, NULL, NULL), $2, NULL);
      }
    | FORALL binders SUCH_THAT expr {
          $$ = with_binders(parser, new_expr(parser, EXPR_FORALL, @$, $4, NULL, NULL), $2, NULL);
      }
    ;

arguments: %empty { $$ = (ExprList){0}; } | some_arguments ;
some_arguments: expr { $$ = (ExprList){0}; ADD($$, $1, @1); }
              | some_arguments ',' expr { $$ = $1; ADD($$, $3, @3); }
              ;

where: WHERE binders { $$ = (Domain){$2, NULL}; }
     | WHERE binders AND expr { $$ = (Domain){$2, $4}; }
     ;
binders: binder { $$ = (VariableList){0}; ADD($$, $1, @1); }
       | binders ',' binder { $$ = $1; ADD($$, $3, @3); }
       ;
binder: name IN expr { $$ = new_variable(parser, $1, (TypeName){0}, $3); } ;

bindings: binding { $$ = (VariableList){0}; ADD($$, $1, @1); }
        | bindings ',' binding { $$ = $1; ADD($$, $3, @3); }
        | bindings ';' binding { $$ = $1; ADD($$, $3, @3); }
        ;
binding: name '=' expr { $$ = new_variable(parser, $1, (TypeName){0}, $3); }
       | type name '=' expr { $$ = new_variable(parser, $2, $1, $4); }
       ;

literal: TRUE { $$ = new_expr(parser, EXPR_BOOL, @$, NULL, NULL, NULL); $$->integer = 1; }
       | FALSE { $$ = new_expr(parser, EXPR_BOOL, @$, NULL, NULL, NULL); }
       | INTEGER { $$ = new_number(parser, $1, NULL); }
       | REAL { $$ = new_number(parser, $1, NULL); }
       | INTEGER NAME { $$ = new_number(parser, $1, &$2); }
       | REAL NAME { $$ = new_number(parser, $1, &$2); }
       | string
       ;

/* Strings that stand side by side are one. */
string: quoted { $$ = new_string(parser, @$, $1); } ;
quoted: pieces CLOSE_QUOTE ;
pieces: OPEN_QUOTE { $$ = (ExprList){0}; }
      | quoted OPEN_QUOTE
      | pieces piece { $$ = $1; ADD($$, $2, @2); }
      ;
piece: CHARACTERS { $$ = new_expr(parser, EXPR_STRING, @$, NULL, NULL, NULL); $$->string = $1.text; }
     | OPEN_PLACEHOLDER expr '}' { $$ = new_named(parser, EXPR_FORMAT, @$, (Name){0}, $2); }
     | OPEN_PLACEHOLDER expr ':' name '}' { $$ = new_named(parser, EXPR_FORMAT, @$, $4, $2); }
     ;

%%

static int asl_lex(ASL_STYPE *value, Span *span, Parser *parser)
{
    if (!parser->has_sent_start) {
        parser->has_sent_start = true;
        *span = (Span){parser->source, 0, 0};
        return parser->start_token;
    }
    const Token token = parser->tokens.items[parser->next_token++];
    value->TOKEN_NAME = token;
    *span = token.span;
    return token.kind;
}

/* Bison calls this only when its stack is full. */
static void asl_error(const Span *span, Parser *parser, const char *message)
{
    (void)message;
    parse_error(parser, *span, "this nests more than %d levels deep", LIMIT_EXPRESSION_DEPTH);
}

static int yyreport_syntax_error(const yypcontext_t *context, Parser *parser)
{
    yysymbol_kind_t kinds[YYNTOKENS];
    const char *names[YYNTOKENS];
    const int count = yypcontext_expected_tokens(context, kinds, YYNTOKENS);
    for (int i = 0; i < count; i++)
        names[i] = yysymbol_name(kinds[i]);
    report_unexpected(parser, names, count > 0 ? (size_t)count : 0);
    return 0;
}
