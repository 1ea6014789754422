#include "tuning/edits/loop_nests.h"

#include <string.h>

#include "collector/constructs/counted_loops.h"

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

/* Also as in (*count)++. */
static bool is_written(CodeTokens body, CodeTokens element)
{
    while (element.first > body.first && token_is(element.first - 1, "*"))
        element.first--;
    const bool follows_name =
                   element.first - 1 > body.first && element.first[-2].is_name && !token_is(element.first - 2, "else"),
               is_in_brackets = element.first > body.first && token_is(element.first - 1, "(") && !follows_name &&
                                begins_with((CodeTokens){element.end, body.end}, ")");
    if (is_in_brackets)
        element = (CodeTokens){element.first - 1, element.end + 1};
    if (is_in_brackets && element.end + 1 < body.end && token_is(element.end, ". ->"))
        element.end = element_at(element.end + 1, body.end).end;
    return begins_with((CodeTokens){element.end, body.end}, ASSIGNMENTS) ||
           (element.first > body.first && token_is(element.first - 1, "++ --"));
}

/* Whether the value differs for each value of the name, as far as its form shows: j + 1 does, but not j / 2 or map[j].
 */
static bool varies_with(CodeTokens value, const char *name)
{
    if (count_mentions(value, name) != 1)
        return false;
    bool is_direct = false;
    while (!is_empty(value)) {
        if (begins_with(value, "/ % >> & | ? < > <= >= == !="))
            return false;
        is_direct |= value.first->text == name;
        if (!value.first++->is_name)
            continue;
        while (begins_with(value, "[ ("))
            take_bracket(&value);
    }
    return is_direct;
}

/* With the counter, or with a variable that is computed from it, as in k = i * n + j. */
static bool follows_counter(CodeTokens subscript, const CountedLoop *loop)
{
    for (CodeTokens rest = loop->body; !is_empty(rest); rest.first++) {
        CodeTokens value = {rest.first + 1, rest.end};
        if (rest.first->is_name && take_token(&value, "=") && varies_with(subscript, rest.first->text) &&
            varies_with(take_until(&value, "; ,"), loop->counter))
            return true;
    }
    return varies_with(subscript, loop->counter);
}

static bool is_own_element(CodeTokens element, const CountedLoop *loop)
{
    while (!is_empty(element)) {
        CodeTokens subscripts = take_bracket(&element);
        element.first += is_empty(subscripts);
        while (!is_empty(subscripts))
            if (follows_counter(take_until(&subscripts, ","), loop))
                return true;
    }
    return false;
}

/* In c * s the name before is no type, as it does not begin its statement. A static variable outlasts its iteration. */
static bool is_declared(CodeTokens body, const CodeToken *name)
{
    const CodeToken *after_type = name;
    while (after_type > body.first && token_is(after_type - 1, "* & const restrict __restrict __restrict__"))
        after_type--;
    const CodeToken *type = after_type;
    while (type > body.first && (type[-1].is_name || token_is(type - 1, "::")) &&
           !token_is(type - 1, "else do return static"))
        type--;
    const bool begins_statement =
        type == body.first || token_is(type - 1, "; { }") || (type - 1 > body.first && token_is(type - 2, "for"));
    return !is_fortran_file(name->span.source->name) && type < after_type && after_type[-1].is_name && begins_statement;
}

/* What an iteration first does with a variable. */
typedef struct {
    bool is_fresh; /* it declares it, or sets it under no condition, before it uses it */
    bool is_reference;
    CodeTokens value;
} FirstUse;

static FirstUse first_use_of(CodeTokens body, const char *variable)
{
    const CodeToken *name = body.first;
    bool is_conditional = false;
    for (; name->text != variable; name++)
        is_conditional |= token_is(name, "if switch select while ? && || continue cycle goto static");
    CodeTokens rest = {name + 1, body.end};
    const bool is_new = is_declared(body, name), follows_sign = name > body.first && token_is(name - 1, "* &"),
               is_set = take_token(&rest, "=") && (is_new || !follows_sign);
    const CodeTokens value = is_set ? take_until(&rest, "; ,") : (CodeTokens){name, name};
    return (FirstUse){is_new || (is_set && !is_conditional && !count_mentions(value, variable)),
                      is_new && token_is(name - 1, "&"), value};
}

/* An element that is written must be this iteration's own, and the only one of its array that the loop touches. */
static bool is_shared_element(const CountedLoop *loop, CodeTokens written)
{
    const CodeTokens body = loop->body;
    for (const CodeToken *other = body.first; other < body.end; other++)
        if (other->text == written.first->text && starts_element(body, other) &&
            !same_tokens(element_at(other, body.end), written))
            return true;
    return !is_own_element(written, loop);
}

static bool is_own_target(const CountedLoop *loop, CodeTokens address)
{
    take_token(&address, "&");
    return !is_empty(address) && address.first->is_name && element_at(address.first, address.end).end == address.end &&
           !is_shared_element(loop, address);
}

/* What is written through a pointer or a reference is the element that this was set to. */
static bool is_shared_write(const CountedLoop *loop, CodeTokens written, const Directive *directive)
{
    const CodeToken *name = written.first;
    if (find_outside_brackets(written, "[ ("))
        return is_shared_element(loop, written);
    if (is_declared(loop->body, name))
        return false;
    const FirstUse first = first_use_of(loop->body, name->text);
    if (first.is_reference || find_outside_brackets(written, "->") ||
        (name > loop->body.first && token_is(name - 1, "*")))
        return !first.is_fresh || !is_own_target(loop, first.value);
    return !first.is_fresh && !clause_lists(directive, "reduction", name->text);
}

/* What the outer loop's iteration owns, such as its generator or its sum, a callee may change through a reference. */
static bool may_pass_shared(const CountedLoop *loop, const CodeToken *name, const char *outer_counter)
{
    static const char PURE[] = "if while for switch sizeof abs fabs sqrt sqrtf exp expf log logf pow powf sin cos tan "
                               "min max fmin fmax mod real dble int";
    const bool is_fortran = is_fortran_file(name->span.source->name);
    const CodeTokens callee = is_fortran ? (CodeTokens){name, name + 1} : element_at(name, loop->body.end);
    CodeTokens rest = {callee.end, loop->body.end};
    if (is_fortran && token_is(name, "call"))
        return true;
    if (!begins_with(rest, "(") || token_is(name, PURE))
        return false;
    const CodeTokens arguments = take_bracket(&rest);
    for (const CodeToken *token = arguments.first; token < arguments.end; token++) {
        const CodeTokens element = element_at(token, arguments.end);
        if (token->is_name && element.end > token + 1 && count_mentions(element, outer_counter) &&
            !is_own_element(element, loop))
            return true;
    }
    return callee.end > name + 1;
}

static const CodeToken *shared_between_iterations(const CountedLoop *loop, const char *outer_counter,
                                                  const Directive *directive)
{
    const CodeTokens body = loop->body;
    for (const CodeToken *name = body.first; name < body.end; name++) {
        if (!starts_element(body, name) || token_is(name, "if while for switch"))
            continue;
        if (may_pass_shared(loop, name, outer_counter))
            return name + (token_is(name, "call") && name + 1 < body.end);
        const CodeTokens written = element_at(name, body.end);
        if (is_written(body, written) && is_shared_write(loop, written, directive))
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
        const char *outer_counter = loop.counter;
        loop = read_loop(source, outer_body);
        const CodeToken *first_end = find_outside_brackets(loop.body, ";");
        const bool has_more = !is_fortran_file(source->name) && loop.body.end == outer_body.end && first_end &&
                              first_end + 1 < loop.body.end && !begins_with(loop.body, "for");
        if (!loop.counter || !is_empty(bare(loop.after)) || has_more)
            return "the loop's body is not just another loop";
        const CodeToken *shared = shared_between_iterations(&loop, outer_counter, directive);
        if (shared)
            return intern_format(interner, "the inner loop's iterations may depend on each other through %s",
                                 shared->text);
    }
    return NULL;
}
