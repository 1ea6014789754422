#include "tests/unit/units.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"

static Interner strings;
static const char *source_tree;
static char scratch[] = "/tmp/aslcheck-units-XXXXXX";

aslcheck_analysis *new_analysis(void)
{
    aslcheck_analysis *analysis = aslcheck_new();
    assert_true(aslcheck_set_option(analysis, "shipped-folder", path_join(&strings, source_tree, "properties")));
    return analysis;
}

const char *scratch_folder(void)
{
    return scratch;
}

const char *scratch_file(const char *name, const char *content)
{
    const char *path = path_join(&strings, scratch, name);
    for (const char *slash = path + strlen(scratch); (slash = strchr(slash + 1, '/'));)
        mkdir(intern_bytes(&strings, path, (size_t)(slash - path)), 0700);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(content, file);
    assert_int_equal(fclose(file), 0);
    return path;
}

uint32_t random_below(uint32_t bound)
{
    static uint64_t draws;
    return (uint32_t)(hash_word(2000, ++draws) % bound);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int main(int argc, char **argv)
{
    source_tree = argc > 1 ? argv[1] : ".";
    if (!mkdtemp(scratch))
        return 1;
    const int failures = test_base() + test_directives() + test_evaluation() + test_library() + test_planning() +
                         test_profile() + test_recording() + test_review() + test_tuning();
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    interner_free(&strings);
    return failures > 0;
}
