/* aslcheck query PROFILE [EXPRESSION] */
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "cli/cli.h"
#include "cli/line_editor.h"
#include "engine/report/answer.h"

static const char HELP[] =
    "Type an ASL expression; e is the experiment, and all the set of them. Tab completes names and attributes.\n"
    "  e.profile                                      a table of the regions\n"
    "  SUM(s.sums.region_wait WHERE s IN e.profile)   a value\n"
    "  LET time limit = 10 ms                         a definition, which later lines see\n"
    "  quit                                           or Ctrl-D\n";

static bool is_unfinished(const char *text)
{
    int depth = 0;
    bool in_string = false;
    for (const char *at = text; *at; at++) {
        if (in_string && at[0] == '\\' && at[1])
            at++;
        else if (*at == '"' || *at == '\n')
            in_string = *at == '"' && !in_string;
        else if (!in_string && starts_with(at, "//"))
            at += strcspn(at, "\n") - 1;
        else if (!in_string)
            depth += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
    }
    return depth > 0;
}

static bool is_word(const char *entry, const char *word)
{
    entry += strspn(entry, " \t\r\n");
    return strncasecmp(entry, word, strlen(word)) == 0 &&
           !entry[strlen(word) + strspn(entry + strlen(word), " \t\r\n;")];
}

static void answer_entry(aslcheck_analysis *analysis, const char *entry, const char *format)
{
    const bool is_comment = starts_with(entry + strspn(entry, " \t"), "//");
    const char *answer = is_word(entry, "") || is_comment ? ""
                         : is_word(entry, "help")         ? HELP
                                                          : analysis_enter(analysis, entry, format);
    print_diagnostics(&analysis->diagnostics);
    print_text(answer ? answer : "", stdout);
    fflush(stdout);
}

static Status converse(aslcheck_analysis *analysis, const char *format)
{
    const bool is_interactive = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
    if (is_interactive)
        fputs(HELP, stdout);
    LineEditor *editor = line_editor_open(analysis, is_interactive);
    Text entry = {0};
    while (line_editor_read(editor, entry.length ? "...> " : "asl> ", &entry) && !is_word(entry.bytes, "quit") &&
           !is_word(entry.bytes, "exit")) {
        if (is_unfinished(entry.bytes)) {
            text_add_char(&entry, '\n');
        } else {
            answer_entry(analysis, entry.bytes, format);
            text_truncate(&entry, 0);
        }
    }
    if (is_unfinished(text_string(&entry)))
        answer_entry(analysis, entry.bytes, format);
    text_free(&entry);
    line_editor_close(editor);
    /* A slip at the prompt is no failure, but one in a script is. */
    const Status status = close_analysis(analysis, "");
    return is_interactive ? STATUS_DONE : status;
}

int command_query(const Invocation *invocation)
{
    const size_t nr_profiles = count_profiles(invocation, 0);
    if (invocation->words.count > nr_profiles + 1)
        return usage_error(COMMAND_QUERY, "give one expression, in quotes");
    int limit = 0;
    if (invocation->limit && !parse_count(invocation->limit, strlen(invocation->limit), INT_MAX, &limit))
        return usage_error(COMMAND_QUERY, "--limit %s: expected a number of rows, from 1", invocation->limit);
    if (invocation->is_descending && !invocation->sort)
        return usage_error(COMMAND_QUERY, "--descending is the direction for --sort");
    aslcheck_analysis *analysis = open_profiles(invocation, nr_profiles);
    if (!analysis)
        return STATUS_BAD_INPUT;
    analysis->table_shape =
        (TableShape){invocation->columns, invocation->sort, invocation->is_descending, (size_t)limit};
    if (invocation->words.count > nr_profiles)
        return close_analysis(analysis, aslcheck_query(analysis, LAST(invocation->words), invocation->format));
    AnswerFormat format = ANSWER_TEXT;
    if (!answer_format(invocation->format, &format, &analysis->diagnostics) || !analysis_select(analysis))
        return close_analysis(analysis, NULL);
    print_diagnostics(&analysis->diagnostics);
    return converse(analysis, invocation->format);
}
