#include "engine/import/call_tree.h"

#include <string.h>

bool import_error(CallTree *tree, const char *file, size_t line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!tree->has_failed)
        vdiagnose_file(tree->diagnostics, LEVEL_ERROR, file, line, format, arguments);
    va_end(arguments);
    tree->has_failed = true;
    return false;
}

void import_doubt(CallTree *tree, const char *file, const char *format, ...)
{
    enum { MOST_NAMED = 3 };
    if (tree->gaps.count >= MOST_NAMED)
        return;
    Text words = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(&words, format, arguments);
    va_end(arguments);
    diagnose_file(tree->diagnostics, LEVEL_WARNING, file, 0, "%s", text_string(&words));
    PUSH_IN(&tree->arena, tree->gaps,
            intern_format(tree->interner, "The figures are implausible: %s.", text_string(&words)));
    text_free(&words);
}

Timer *add_timer(CallTree *tree, Timer timer)
{
    timer.kind = timer.kind ? intern(tree->interner, timer.kind) : NULL;
    return arena_copy(&tree->arena, &timer, sizeof timer);
}

TreeNode *add_node(CallTree *tree, TreeNodeList *list, const Timer *timer, const TreeNode *parent)
{
    TreeNode *node = arena_copy(&tree->arena, &(TreeNode){timer, parent, .index = list->count}, sizeof *node);
    PUSH_IN(&tree->arena, *list, node);
    return node;
}

void add_count(CallTree *tree, CountList *counts, const char *name, double value)
{
    EACH (count, *counts) {
        if (count->name == name) {
            count->value += value;
            return;
        }
    }
    PUSH_IN(&tree->arena, *counts, (Count){name, value});
}

/* From "int ns::solve<a, b>(double *) const" to "ns::solve<a, b>". A name such as "phase (1)" stays. */
static const char *without_signature(Interner *interner, const char *name)
{
    size_t end = strlen(name) - (ends_with_ignoring_case(name, ") const") ? strlen(" const") : 0);
    if (end == 0 || name[end - 1] != ')')
        return intern(interner, name);
    for (int depth = 0; end > 0 && (depth += (name[end - 1] == ')') - (name[end - 1] == '(')) > 0;)
        end--;
    if (end <= 1 || name[--end - 1] == ' ')
        return intern(interner, name);
    const char *operator_word = memmem(name, end, "operator", strlen("operator"));
    size_t start = operator_word ? (size_t)(operator_word - name) : end;
    for (int depth = 0; start > 0 && (depth > 0 || !strchr(" *&", name[start - 1])); start--)
        depth += (strchr(">)", name[start - 1]) != NULL) - (strchr("<(", name[start - 1]) != NULL);
    return start < end ? intern_bytes(interner, name + start, end - start) : intern(interner, name);
}

Timer function_timer(CallTree *tree, const char *name, const char *file, int line)
{
    Timer timer = {"function", without_signature(tree->interner, name), intern(tree->interner, name), file,
                   .line = line};
    if (starts_with(timer.name, "MPI_") && !strchr(timer.name, ' '))
        return (Timer){"mpi", timer.name, timer.name, .bucket = BUCKET_mpi};
    if (strcmp(timer.name, "omp_set_lock") == 0 || strcmp(timer.name, "omp_set_nest_lock") == 0)
        return (Timer){"lock", timer.name, timer.name, .bucket = BUCKET_cross_thread_dep_wait};
    timer.function = timer.name;
    return timer;
}

bool timer_is(const Timer *timer, const char *kind)
{
    return timer->kind && strcmp(timer->kind, kind) == 0;
}

void call_tree_free(CallTree *tree)
{
    arena_free(&tree->arena);
}

MetricSet measured_metrics(const CallTree *tree)
{
    MetricSet measured = METRIC_BIT(METRIC_duration);
    for (Bucket bucket = 0; bucket < NR_BUCKETS; bucket++)
        measured |= tree->is_measured[bucket] ? METRIC_BIT(METRIC_OF_BUCKET[bucket]) : 0;
    return measured;
}
