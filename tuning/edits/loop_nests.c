#include "tuning/edits/loop_nests.h"

#include <string.h>

typedef struct {
    const char *counter;          /* NULL if the loop was not understood */
    CodeTokens first, last, step; /* the step is empty if it is 1 */
    bool counts_down;
    CodeTokens body, after;
} CountedLoop;

static CountedLoop read_c_loop(CodeTokens code)
{
    if (!take_token(&code, "for"))
        return (CountedLoop){0};
    CodeTokens header = take_bracket(&code);
    CodeTokens start = take_until(&header, ";"), test = take_until(&header, ";");
    const CodeTokens declared = take_until(&start, "=");
    if (is_empty(start) || is_empty(declared) || is_empty(test) || test.first++->text != declared.end[-1].text)
        return (CountedLoop){0};
    CountedLoop loop = {declared.end[-1].text, start, .counts_down = begins_with(test, "> >=")};
    const bool steps_by_one = find_outside_brackets(header, "++ --");
    take_until(&header, "+= -=");
    if (!take_token(&test, "< <= > >= !=") || is_empty(test) || (!steps_by_one && is_empty(header)))
        return (CountedLoop){0};
    loop.last = test;
    loop.step = header;
    loop.body = begins_with(code, "{") ? take_bracket(&code) : code;
    loop.after = loop.body.first == code.first ? (CodeTokens){code.end, code.end} : code;
    return loop;
}

/* Takes a statement, and gives it without its label and its name. */
static CodeTokens take_statement(CodeTokens *code)
{
    CodeTokens statement = take_until(code, ";");
    statement.first += !is_empty(statement) && !statement.first->is_name;
    if (statement.end - statement.first > 2 && token_is(statement.first + 1, ":"))
        statement.first += 2;
    return statement;
}

/* A loop with a label is understood only by its header: its body is all that follows. */
static CountedLoop read_fortran_loop(CodeTokens code)
{
    CodeTokens header = take_statement(&code);
    if (!take_token(&header, "do"))
        return (CountedLoop){0};
    const CodeTokens counter = take_until(&header, "=");
    if (is_empty(header) || is_empty(counter))
        return (CountedLoop){0};
    CountedLoop loop = {counter.end[-1].text, .first = take_until(&header, ","), .body = code};
    loop.last = take_until(&header, ",");
    loop.counts_down = take_token(&header, "-");
    loop.step = header;
    for (int depth = 1; depth && !is_empty(code);) {
        const CodeToken *start = code.first;
        CodeTokens statement = take_statement(&code);
        depth += begins_with(statement, "do");
        depth -= begins_with(statement, "enddo") || (take_token(&statement, "end") && begins_with(statement, "do"));
        loop.body.end = depth ? code.end : start;
    }
    loop.after = code;
    return is_empty(loop.first) || is_empty(loop.last) ? (CountedLoop){0} : loop;
}

static CountedLoop read_loop(const Source *source, CodeTokens code)
{
    return is_fortran_file(source->name) ? read_fortran_loop(code) : read_c_loop(code);
}

static void add_operand(Text *text, CodeTokens tokens)
{
    const bool is_compound = find_outside_brackets(tokens, "+ - * / % << >> & | ^ ?");
    text_add(text, is_compound ? "(" : "");
    text_add_tokens(text, tokens);
    text_add(text, is_compound ? ")" : "");
}

static bool is_just(CodeTokens tokens, const char *texts)
{
    return take_token(&tokens, texts) && is_empty(tokens);
}

const char *iterations_of(Interner *interner, const Source *source, const Directive *directive)
{
    const CountedLoop loop =
        read_loop(source, read_tokens(interner, source, directive->last_line + 1, directive->end_line));
    if (!loop.counter)
        return NULL;
    const CodeTokens low = loop.counts_down ? loop.last : loop.first, high = loop.counts_down ? loop.first : loop.last;
    const bool is_from_start = is_just(low, "0 1");
    Text text = {0};
    text_add(&text, is_from_start ? "" : "(");
    add_operand(&text, high);
    if (!is_from_start) {
        text_add(&text, " - ");
        add_operand(&text, low);
        text_add(&text, ")");
    }
    if (!is_empty(loop.step) && !is_just(loop.step, "1")) {
        text_add(&text, " / ");
        add_operand(&text, loop.step);
    }
    const char *expression = intern(interner, text_string(&text));
    text_free(&text);
    return expression;
}

/* A variable with its subscripts and members, as in rows[i].cells[j]. */
static CodeTokens element_at(const CodeToken *name, const CodeToken *end)
{
    CodeTokens rest = {name, end};
    do
        take_variable(&rest);
    while (take_token(&rest, is_fortran_file(name->span.source->name) ? "%" : ". ->"));
    return (CodeTokens){name, rest.first};
}

static bool starts_element(CodeTokens body, const CodeToken *token)
{
    return token->is_name && (token == body.first || !token_is(token - 1, ". -> %"));
}

static bool is_written(CodeTokens body, CodeTokens element)
{
    return begins_with((CodeTokens){element.end, body.end}, ASSIGNMENTS) ||
           (element.first > body.first && token_is(element.first - 1, "++ --"));
}

/* Whether it names the counter, or a variable that is computed from it, as in k = i * n + j. */
static bool follows_counter(CodeTokens element, const CountedLoop *loop)
{
    for (CodeTokens rest = loop->body; !is_empty(rest); rest.first++) {
        CodeTokens value = {rest.first + 1, rest.end};
        if (rest.first->is_name && rest.first->text != element.first->text &&
            count_mentions(element, rest.first->text) && take_token(&value, "=") &&
            count_mentions(take_until(&value, "; ,"), loop->counter))
            return true;
    }
    return count_mentions(element, loop->counter);
}

/* An element that is written must be this iteration's own, and the only one of its array that the loop touches. */
static const CodeToken *shared_between_iterations(const CountedLoop *loop)
{
    const CodeTokens body = loop->body;
    for (const CodeToken *name = body.first; name < body.end; name++) {
        const CodeTokens written = starts_element(body, name) ? element_at(name, body.end) : (CodeTokens){name, name};
        if (!find_outside_brackets(written, "[ (") || !is_written(body, written))
            continue;
        if (!follows_counter(written, loop))
            return name;
        for (const CodeToken *other = body.first; other < body.end; other++)
            if (other->text == name->text && starts_element(body, other) &&
                !same_tokens(element_at(other, body.end), written))
                return name;
    }
    return NULL;
}

const char *obstacle_to_collapse(Interner *interner, const Source *source, const Directive *directive, long depth)
{
    enum { MOST_TOKENS = 5000 };
    const CodeTokens code = read_tokens(interner, source, directive->last_line + 1, directive->end_line);
    CountedLoop loop = read_loop(source, code);
    if (!loop.counter || code.end - code.first > MOST_TOKENS)
        return "the loop is too long, or of a form that is not understood";
    while (--depth > 0) {
        const CodeTokens outer_body = loop.body;
        loop = read_loop(source, outer_body);
        const CodeToken *first_end = find_outside_brackets(loop.body, ";");
        const bool has_more = !is_fortran_file(source->name) && loop.body.end == outer_body.end && first_end &&
                              first_end + 1 < loop.body.end && !begins_with(loop.body, "for");
        if (!loop.counter || !is_empty(bare(loop.after)) || has_more)
            return "the loop's body is not just another loop";
        const CodeToken *shared = shared_between_iterations(&loop);
        if (shared)
            return intern_format(interner, "the inner loop's iterations may depend on each other through %s",
                                 shared->text);
    }
    return NULL;
}
