#include "collector/convert/code/slow_code.h"

#include <string.h>

#include "collector/convert/code/library_calls.h"
#include "collector/convert/user_code.h"

enum { MOST_KEPT = 4, LONGEST_LOCK_FUNCTION = 48, LONGEST_COPY_LOOP = 48 }; /* the last two count instructions */

static const char ATOMIC[] = "atomic", SCATTERED_ATOMIC[] = "scattered atomic", LIBRARY_LOCK[] = "library lock",
                  LOCKED_CALL[] = "locked call", FALSE_SHARING[] = "false sharing", TRUE_SHARING[] = "true sharing",
                  SYSTEM_CALL[] = "system call", PRIVATE_COPY[] = "private copy";

typedef struct {
    Value sums;
    const char *kind, *library_function;
    SourcePlace place;
    const SampledCode *heaviest; /* NULL in a thread's */
    double time;
    size_t order;
} SlowLine;

typedef struct {
    Conversion *conversion;
    Map lines, copy_loops;
    Map locking_calls; /* by the sums and the library's function */
    VECTOR(SlowLine *) all;
} SlowLines;

static bool is_bare_header(const Source *source, int line)
{
    const Span span = source_line(source, (size_t)line);
    const char *text = source->text + span.start;
    size_t nr_semicolons = 0;
    for (size_t i = 0; i < span.end - span.start; i++)
        nr_semicolons += text[i] == ';';
    text += strspn(text, " \t");
    return nr_semicolons == (starts_with(text, "for") ? 2 : 0) && (starts_with(text, "for") || *text == '{');
}

/* The directive's own place, if this is on its lines and it makes copies. clang puts its calls for that on the next
 * line. */
static SourcePlace copying_directive_at(Conversion *conversion, SourcePlace place, bool is_call)
{
    static const char *const clauses[] = {"reduction", "firstprivate", "lastprivate", "copyin", "copyprivate"};
    const SourceFile *file = place.file ? source_file_at(&conversion->placer.constructs, place.file) : NULL;
    const Directive *directive = file ? last_directive_up_to(file->directives, place.line) : NULL;
    if (!directive || place.line > directive->last_line + (is_call && is_bare_header(file->source, place.line)))
        return (SourcePlace){0};
    for (size_t i = 0; i < COUNT_OF(clauses); i++)
        if (has_clause(directive, clauses[i]))
            return (SourcePlace){place.file, directive->line, place.function};
    return (SourcePlace){0};
}

/* The loop that a directive governs has instructions at the directive's line too, but not only there. */
static bool is_in_copy_loop(SlowLines *lines, const SampledCode *code)
{
    static const bool answers[] = {false, true};
    Conversion *conversion = lines->conversion;
    const MachineLoop loop = code->loop;
    if (!loop.first || loop.last - loop.first > LONGEST_COPY_LOOP ||
        !copying_directive_at(conversion, code->place, false).file)
        return false;
    const bool *known = map_get(&lines->copy_loops, key_of(loop.first), key_of(loop.last));
    if (known)
        return *known;
    bool copies = true, stores = false;
    for (const Operation *operation = loop.first; copies && operation <= loop.last; operation++) {
        const CodeLocation *location = locate_sample(&conversion->placer.constructs.symbols,
                                                     module_of(code->process, code->site), operation->address + 1);
        copies = !location->places.count || !LAST(location->places).line;
        EACH (place, location->places)
            copies |= copying_directive_at(conversion, *place, false).file != NULL;
        stores |= operation->stores;
    }
    map_put(&lines->copy_loops, key_of(loop.first), key_of(loop.last), (void *)&answers[copies && stores]);
    return copies && stores;
}

static bool is_in_c_library(const SampledCode *code)
{
    return code->module && (starts_with(code->module, "libc.so") || starts_with(code->module, "libc-2") ||
                            starts_with(code->module, "libpthread"));
}

/* By its instructions, since the library's symbols are mostly not installed. It calls the kernel only under contention.
 */
static bool is_in_contended_lock(const SampledCode *code)
{
    return code->function->names_futex && code->function->was_in_kernel &&
           (code->function->operations.count <= LONGEST_LOCK_FUNCTION || code->slow->kind == OPERATION_SYSTEM_CALL);
}

/* NULL if the code shows no cause. */
static const char *cause_in(SlowLines *lines, const SampledCode *code, double *share)
{
    const SiteAccesses *accesses = &code->accesses;
    *share = 1;
    if (!code->slow || code->is_spinning)
        return NULL;
    if (is_in_copy_loop(lines, code))
        return PRIVATE_COPY;
    if (is_in_c_library(code) && is_in_contended_lock(code))
        return LIBRARY_LOCK;
    if (code->slow->kind == OPERATION_SYSTEM_CALL)
        return SYSTEM_CALL;
    *share = accesses->true_sharing + accesses->false_sharing;
    if ((accesses->is_atomic || code->slow->kind == OPERATION_LOCKED) && *share == 0 && !is_in_c_library(code)) {
        *share = 1;
        return SCATTERED_ATOMIC;
    }
    if (accesses->is_atomic)
        return is_in_c_library(code) ? LIBRARY_LOCK : ATOMIC;
    return accesses->false_sharing > 0 ? FALSE_SHARING : TRUE_SHARING;
}

static void add_to_line(SlowLines *lines, SlowLine part)
{
    const uint64_t key =
        hash_word(hash_word(hash_word(key_of(part.kind), key_of(part.library_function)), key_of(part.place.file)),
                  hash_word(key_of(part.place.function), (uint64_t)part.place.line));
    SlowLine *line = map_obtain(&lines->lines, part.sums.bits, key, lines->conversion->arena, sizeof *line);
    if (!line->kind) {
        *line = part;
        line->order = lines->all.count;
        PUSH_IN(lines->conversion->arena, lines->all, line);
        return;
    }
    line->time += part.time;
    if (part.heaviest && part.heaviest->time > line->heaviest->time)
        line->heaviest = part.heaviest;
}

static void add_part(SlowLines *lines, Value thread_sums, SlowLine part)
{
    if (!part.kind || part.time <= 0)
        return;
    add_to_line(lines, part);
    if (is_defined(thread_sums))
        add_to_line(lines, (SlowLine){thread_sums, part.kind, .time = part.time});
}

/* NULL for the user's own code. */
static const LibraryCalls *calls_of(const SlowLines *lines, const SampledCode *code, const CallPath *path)
{
    return code->place.file && !is_system_header(code->place.file)
               ? NULL
               : calls_that_reach(lines->conversion, path, function_label(lines->conversion->interner, code->location));
}

static void note_locking_calls(const SampledCode *code, const CallPath *path, const FiguresRecord *record,
                               void *context)
{
    SlowLines *lines = context;
    (void)record;
    const LibraryCalls *calls =
        code->slow && is_in_c_library(code) && is_in_contended_lock(code) ? calls_of(lines, code, path) : NULL;
    for (size_t i = 0; calls && i < calls->calls.count; i++)
        map_put(&lines->locking_calls, key_of(path->construct), key_of(calls->calls.items[i].function), lines);
}

/* A library's time goes to the user's calls, in the shares that the stacks give. */
static void add_record(const SampledCode *code, const CallPath *path, const FiguresRecord *record, void *context)
{
    SlowLines *lines = context;
    Conversion *conversion = lines->conversion;
    const Value sums = sums_of(conversion, path->construct->index),
                thread = thread_sums_of(conversion, code->process, path, record->thread);
    const double time = (double)record->figures.values[0];
    double share = 0;
    const char *kind = cause_in(lines, code, &share);
    const LibraryCalls *calls = calls_of(lines, code, path);
    if (!calls && kind && share > 0 && !is_system_module(code->location->module)) {
        const Operation *operation =
            code->accesses.operation && kind != PRIVATE_COPY ? code->accesses.operation : code->next;
        add_part(lines, thread,
                 (SlowLine){sums, kind, NULL,
                            place_of_operation(conversion, code, operation, kind == ATOMIC || kind == SCATTERED_ATOMIC),
                            code, .time = share * time});
    }
    for (size_t i = 0; calls && i < calls->calls.count; i++) {
        const LibraryCall *call = &calls->calls.items[i];
        const SourcePlace directive = copying_directive_at(conversion, call->place, true);
        const char *of_call = directive.file ? PRIVATE_COPY
                              : (kind != LIBRARY_LOCK || share == 0) &&
                                      map_get(&lines->locking_calls, key_of(path->construct), key_of(call->function))
                                  ? LOCKED_CALL
                                  : NULL;
        add_part(lines, thread,
                 (SlowLine){sums, of_call ? of_call : kind, call->function, directive.file ? directive : call->place,
                            code, .time = (of_call ? 1 : share) * time * call->time / calls->time});
    }
}

static int by_owner(const void *a, const void *b)
{
    const SlowLine *first = *(SlowLine *const *)a, *second = *(SlowLine *const *)b;
    int order = ORDER(first->sums.bits, second->sums.bits);
    order = order ? order : strcmp(first->kind, second->kind);
    order = order ? order : ORDER(second->time, first->time);
    return order ? order : ORDER(first->order, second->order);
}

static Value add_slow_code(Conversion *conversion, const SlowLine *line, bool has_place)
{
    Store *store = conversion->store;
    const Value object =
        has_place ? add_quotable_place(conversion, CLASS_SlowCode, line->place) : store_add(store, CLASS_SlowCode);
    put_string(store, object, ATTR_kind, line->kind);
    put(store, object, ATTR_seconds, seconds_value(line->time));
    if (!has_place)
        return object;
    const SiteAccesses *accesses = &line->heaviest->accesses;
    put_string(store, object, ATTR_library_function, line->library_function);
    if (accesses->true_sharing + accesses->false_sharing > 0 &&
        (line->kind == ATOMIC || line->kind == FALSE_SHARING || line->kind == TRUE_SHARING))
        put_string(store, object, ATTR_variable, accesses->variable);
    if (accesses->false_sharing > 0 && (int64_t)accesses->other_offset >= 0) {
        put(store, object, ATTR_offset, int_value((int64_t)accesses->offset));
        put(store, object, ATTR_other_offset, int_value((int64_t)accesses->other_offset));
    }
    return object;
}

/* Of each kind, the lighter lines become one without a place. */
static void put_lines(SlowLines *lines)
{
    SORT(lines->all, by_owner);
    ValueList members = {0};
    size_t rank = 0;
    EACH (entry, lines->all) {
        SlowLine *line = *entry,
                 *next = entry < &LAST(lines->all) && values_equal(entry[1]->sums, line->sums) ? entry[1] : NULL;
        const bool ends_kind = !next || next->kind != line->kind;
        if (rank >= MOST_KEPT && !ends_kind)
            next->time += line->time;
        else
            PUSH(members, add_slow_code(lines->conversion, line, line->heaviest && rank < MOST_KEPT));
        rank = ends_kind ? 0 : rank + 1;
        if (!next) {
            put_set(lines->conversion->store, line->sums, ATTR_slow_code, members);
            members.count = 0;
        }
    }
    RELEASE(members);
}

void put_slow_code(const SampledSites *sites)
{
    SlowLines lines = {.conversion = sites->conversion};
    visit_samples(sites, note_locking_calls, &lines);
    visit_samples(sites, add_record, &lines);
    put_lines(&lines);
    map_free(&lines.lines);
    map_free(&lines.copy_loops);
    map_free(&lines.locking_calls);
}
