#include "engine/profile/source_paths.h"

#include <limits.h>
#include <pthread.h>
#include <pwd.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"

const char *source_root_around(Interner *interner, const char *start)
{
    for (const char *folder = start; strlen(folder) > 1; folder = path_folder(interner, folder))
        if (path_exists(path_join(interner, folder, ".git")))
            return folder;
    return start;
}

const char *source_root(Interner *interner, const char *given)
{
    const char *real = path_resolved(interner, given ? given : ".");
    const char *start = real ? real : intern(interner, given ? given : ".");
    return given ? start : source_root_around(interner, start);
}

static char account_name[LOGIN_NAME_MAX];

static void find_account_name(void)
{
    const struct passwd *entry = getpwuid(getuid());
    snprintf(account_name, sizeof account_name, "%s", entry ? entry->pw_name : "$USER");
}

/* The account is looked up once, since that may ask a server. */
static const char *user_name(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const char *name = getenv("USER");
    if (name && *name)
        return name;
    pthread_once(&once, find_account_name);
    return account_name;
}

static bool ends_part(char character)
{
    return character == '\0' || strchr("/ '\"", character);
}

/* The length of the home folder's name at the start of text, or 0. */
static size_t home_length(const char *text)
{
    const char *home = getenv("HOME");
    if (home && strlen(home) > 1 && starts_with(text, home) && ends_part(text[strlen(home)]))
        return strlen(home);
    return starts_with(text, "/home/") ? strlen("/home/") + strcspn(text + strlen("/home/"), "/ '\"") : 0;
}

const char *hide_user(Interner *interner, const char *text)
{
    const char *user = user_name();
    Text hidden = {0};
    bool is_absolute = false;
    for (const char *at = text; *at;) {
        const bool starts_path = at == text || strchr(" ='\"", at[-1]);
        /* A path may hold blanks, so it is never taken to have ended. One may also follow an option, as in -I/usr. */
        is_absolute |= strchr("/~", *at) && (starts_path || strchr(":,", at[-1]) || (at - text >= 2 && at[-2] == '-'));
        if (starts_path && home_length(at)) {
            text_add_char(&hidden, '~');
            at += home_length(at);
        } else if (is_absolute && *at == '/' && starts_with(at + 1, user) && ends_part(at[1 + strlen(user)])) {
            text_add(&hidden, "/$USER");
            at += 1 + strlen(user);
        } else {
            text_add_char(&hidden, *at++);
        }
    }
    const char *result = intern(interner, text_string(&hidden));
    text_free(&hidden);
    return result;
}

const char *reveal_user(Interner *interner, const char *path)
{
    if (starts_with(path, "~/") && getenv("HOME"))
        path = intern_format(interner, "%s%s", getenv("HOME"), path + 1);
    const char *mark = strstr(path, "/$USER/");
    return mark ? intern_format(interner, "%.*s/%s%s", (int)(mark - path), path, user_name(), mark + strlen("/$USER"))
                : path;
}

const char *line_digest(Interner *interner, Span line)
{
    Text text = {0};
    text_add_span(&text, line, SIZE_MAX);
    const uint64_t hash = hash_string(0, text_string(&text));
    text_free(&text);
    return intern_format(interner, "%08x", (unsigned)(hash >> 32));
}

/* Lines without a letter, comments and directives tell little apart. */
const char *code_digest(Interner *interner, const Source *source, int first_line, int last_line)
{
    const char *digest = "";
    for (int line = first_line, taken = 0; line <= last_line && taken < 3; line++) {
        const Span span = source_line(source, (size_t)line);
        const char *text = source->text + span.start + strspn(source->text + span.start, " \t");
        bool has_letter = false;
        for (uint32_t i = span.start; i < span.end; i++)
            has_letter |= ascii_lower(source->text[i]) >= 'a' && ascii_lower(source->text[i]) <= 'z';
        if (has_letter && !strchr("#!/", *text) && strncasecmp(text + 1, "$omp", strlen("$omp")) != 0)
            digest = intern_format(interner, "%s%s%s", digest, taken++ ? " " : "", line_digest(interner, span));
    }
    return digest;
}
