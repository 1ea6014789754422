/* A source file in C and in Fortran, with each kind of edit at each of its first lines; and the same as a program's
 * output. */
#include "tests/fuzz/harness.h"
#include "tuning/edits/patch.h"
#include "tuning/outputs.h"

static void edit(const char *root, const char *file)
{
    static const char *const words[] = {"schedule(dynamic, 1 + $iterations / 8)", "collapse(2)", "if($iterations > 9)",
                                        "grainsize(4)", "reduction"};
    Interner interner = {0};
    Editor editor = {&interner, .root = root};
    for (int line = 1; line <= 12; line++) {
        EditList edits = {0};
        for (size_t i = 0; i < COUNT_OF(words); i++)
            plan_edit(&editor, file, line, words[i], &edits);
        Text text = {0};
        write_patch(&text, changes_of(&interner, edits));
        if (edits.count)
            write_changed_file(&text, edits.items[0].file, changes_of(&interner, edits));
        text_free(&text);
    }
    editor_free(&editor);
    interner_free(&interner);
}

static void compare_halves(const uint8_t *data, size_t size)
{
    Interner interner = {0};
    UsualOutput usual = {.tolerance = 1e-6};
    Text halves[2] = {{0}, {0}};
    for (size_t i = 0; i < 2; i++) {
        text_add_bytes(&halves[i], (const char *)data + i * (size / 2), size / 2);
        learn_output(&usual, &halves[i]);
    }
    output_difference(&usual, &halves[1], &interner);
    usual_output_free(&usual);
    text_free(&halves[0]);
    text_free(&halves[1]);
    interner_free(&interner);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const files[] = {"input.c", "input.f90", "input.f"};
    char *root = realpath(".", NULL);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        write_input(files[i], data, size);
        edit(root, files[i]);
    }
    free(root);
    compare_halves(data, size);
    return 0;
}
