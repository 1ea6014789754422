#include "collector/constructs/counted_loops.h"

#include "collector/constructs/directives.h"

static CountedLoop read_c_loop(CodeTokens code)
{
    if (!take_token(&code, "for"))
        return (CountedLoop){0};
    CodeTokens header = take_bracket(&code);
    CodeTokens start = take_until(&header, ";"), test = take_until(&header, ";");
    const CodeTokens declared = take_until(&start, "=");
    if (is_empty(start) || is_empty(declared) || is_empty(test) || test.first++->text != declared.end[-1].text)
        return (CountedLoop){0};
    CountedLoop loop = {declared.end[-1].text, start, .counts_down = begins_with(test, "> >="),
                        .includes_last = begins_with(test, "<= >=")};
    const bool steps_by_one = find_outside_brackets(header, "++ --");
    loop.counts_down |= find_outside_brackets(header, "-- -=") && !find_outside_brackets(header, "++ +=");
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
    CountedLoop loop = {counter.end[-1].text, .first = take_until(&header, ","), .includes_last = true, .body = code};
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

CountedLoop read_loop(const Source *source, CodeTokens code)
{
    return is_fortran_file(source->name) ? read_fortran_loop(code) : read_c_loop(code);
}
