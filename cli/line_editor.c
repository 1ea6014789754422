#include "cli/line_editor.h"

#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "asl/editing/completion.h"
#include "base/files.h"
#include "config.h"

#ifdef HAVE_LIBEDIT
#include <histedit.h>
#endif

struct LineEditor {
    aslcheck_analysis *analysis;
    bool is_interactive;
    const char *prompt;
#ifdef HAVE_LIBEDIT
    EditLine *line;
    History *history;
    const char *history_file; /* or NULL */
#endif
};

#ifdef HAVE_LIBEDIT

enum { HISTORY_LINES = 1000 };

static LineEditor *editor_of(EditLine *line)
{
    void *editor = NULL;
    el_get(line, EL_CLIENTDATA, &editor);
    return editor;
}

static const char *give_prompt(EditLine *line)
{
    return editor_of(line)->prompt;
}

static size_t common_length(CompletionList names)
{
    size_t length = strlen(names.items[0].name);
    EACH (name, names)
        while (strncmp(name->name, names.items[0].name, length) != 0)
            length--;
    return length;
}

/* Goes on as far as all candidates agree, and lists them where they part. */
static unsigned char complete(EditLine *line, int key)
{
    (void)key;
    aslcheck_analysis *analysis = editor_of(line)->analysis;
    const LineInfo *info = el_line(line);
    const Source *typed =
        source_from_bytes(&analysis->interner.arena, "", info->buffer, (size_t)(info->cursor - info->buffer));
    CompletionList names = {0};
    const size_t word = typed->length - complete_name(&analysis->spec, typed, typed->length, &names);
    const size_t common = names.count ? common_length(names) : 0;
    unsigned char action = names.count ? CC_REDISPLAY : CC_REFRESH_BEEP;
    if (names.count == 1 || common > word) {
        el_deletestr(line, (int)word);
        el_insertstr(line, intern_bytes(&analysis->interner, names.items[0].name, common));
        action = CC_REFRESH;
    } else if (names.count) {
        Text list = {0}, wrapped = {0};
        EACH (name, names)
            text_format(&list, "%s ", name->name);
        text_add_wrapped(&wrapped, text_string(&list), 0, analysis->presentation.width);
        printf("\n%s", text_string(&wrapped));
        text_free(&list);
        text_free(&wrapped);
    }
    RELEASE(names);
    return action;
}

static const char *history_file(Interner *interner)
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if ((!state || *state != '/') && !home)
        return NULL;
    const char *folder = state && *state == '/' ? state : path_join(interner, home, ".local/state");
    mkdir(path_folder(interner, folder), 0700);
    mkdir(folder, 0700);
    return path_join(interner, folder, "aslcheck-history");
}

static void start_editing(LineEditor *editor)
{
    setlocale(LC_CTYPE, "");
    HistEvent event;
    editor->history = history_init();
    editor->line = el_init("aslcheck", stdin, stdout, stderr);
    if (!editor->history || !editor->line)
        abort();
    history(editor->history, &event, H_SETSIZE, HISTORY_LINES);
    history(editor->history, &event, H_SETUNIQUE, 1);
    editor->history_file = history_file(&editor->analysis->interner);
    if (editor->history_file)
        history(editor->history, &event, H_LOAD, editor->history_file);
    el_set(editor->line, EL_CLIENTDATA, editor);
    el_set(editor->line, EL_EDITOR, "emacs");
    el_set(editor->line, EL_SIGNAL, 1);
    el_set(editor->line, EL_PROMPT, give_prompt);
    el_set(editor->line, EL_HIST, history, editor->history);
    el_set(editor->line, EL_ADDFN, "asl-complete", "Complete a name", complete);
    el_set(editor->line, EL_BIND, "^I", "asl-complete", NULL);
    el_source(editor->line, NULL);
}

static bool read_edited(LineEditor *editor, Text *line)
{
    int length = 0;
    const char *typed = el_gets(editor->line, &length);
    if (!typed || length <= 0) {
        putchar('\n');
        return false;
    }
    typed = intern_bytes(&editor->analysis->interner, typed, strcspn(typed, "\r\n"));
    text_add(line, typed);
    HistEvent event;
    if (*typed)
        history(editor->history, &event, H_ENTER, typed);
    if (editor->history_file)
        history(editor->history, &event, H_SAVE, editor->history_file);
    return true;
}

#endif

LineEditor *line_editor_open(aslcheck_analysis *analysis, bool is_interactive)
{
    LineEditor *editor = allocate_zeroed(1, sizeof *editor);
    *editor = (LineEditor){.analysis = analysis, .is_interactive = is_interactive};
    if (is_interactive) {
#ifdef HAVE_LIBEDIT
        start_editing(editor);
#else
        puts("This aslcheck was built without libedit, so there is no history or completion.");
#endif
    }
    return editor;
}

bool line_editor_read(LineEditor *editor, const char *prompt, Text *line)
{
    editor->prompt = prompt;
#ifdef HAVE_LIBEDIT
    if (editor->line)
        return read_edited(editor, line);
#endif
    if (editor->is_interactive) {
        fputs(editor->prompt, stdout);
        fflush(stdout);
    }
    char *typed = NULL;
    size_t capacity = 0;
    const bool has_line = getline(&typed, &capacity, stdin) >= 0;
    if (has_line)
        text_add_bytes(line, typed, strcspn(typed, "\r\n"));
    free(typed);
    return has_line;
}

void line_editor_close(LineEditor *editor)
{
#ifdef HAVE_LIBEDIT
    if (editor->line) {
        el_end(editor->line);
        history_end(editor->history);
    }
#endif
    free(editor);
}
