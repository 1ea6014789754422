#include "collector/convert/code/sampled_code.h"

#include <math.h>

#include "base/files.h"

enum { MOST_LOCATED_SITES = 4000, LEAST_SPIN = 4 * 1000 * 1000 };

/* Decoding is a cost of the recording, so it gets a share of the sampled time, and the heaviest sites come first. */
enum { FREE_BYTES = 8 * 1024, TIME_PER_BYTE = 50 * 1000, MOST_DECODED_BYTES = 2 << 20 };

/* The C library is read for its locks, copies and system calls, which lie in small functions. */
enum { LONGEST_LIBC_FUNCTION = 4096 };

bool is_sample(const FiguresRecord *record)
{
    const uint64_t kind = record->figures.subject.kind;
    return kind == FIGURES_SAMPLES || kind == FIGURES_HOLDING || kind == FIGURES_LATENESS;
}

static int by_time(const void *a, const void *b)
{
    const SampledCode *first = *(SampledCode *const *)a, *second = *(SampledCode *const *)b;
    return first->time != second->time ? ORDER(second->time, first->time) : ORDER(first->site, second->site);
}

static int by_site(const void *a, const void *b)
{
    return ORDER((*(SampledCode *const *)a)->site, (*(SampledCode *const *)b)->site);
}

/* Code from the system's headers goes by the user's line that it was inlined into. The callers may be NULL. */
static SourcePlace users_place(Conversion *conversion, const CodeLocation *location, Text *callers)
{
    SourcePlace own = {0};
    for (size_t i = location->places.count; i-- > 0;) {
        const SourcePlace place = location->places.items[i];
        if (is_system_header(place.file) && own.file)
            continue;
        if (own.function && callers)
            text_format(callers, "%s%s", callers->length ? ";" : "", own.function);
        own = place;
    }
    own.function = own.function ? own.function : function_label(conversion->interner, location);
    return own;
}

SourcePlace place_of_operation(Conversion *conversion, const SampledCode *code, const Operation *operation,
                               bool skips_wrapper)
{
    const CodeLocation *location = locate_sample(&conversion->placer.constructs.symbols,
                                                 module_of(code->process, code->site), operation->address + 1);
    const SourcePlace place = users_place(conversion, location, NULL), *inlined = location->places.items;
    if (skips_wrapper && location->places.count > 1 && inlined[0].file == place.file && inlined[1].file != place.file &&
        !is_system_header(inlined[1].file) && inlined[1].line)
        return inlined[1];
    return place.line ? place : code->place;
}

static void name_code(Conversion *conversion, SampledCode *code)
{
    Symbols *symbols = &conversion->placer.constructs.symbols;
    const ModuleRecord *module = module_of(code->process, code->site);
    const CodeLocation *location = code->location = locate_sample(symbols, module, code->site);
    Text callers = {0};
    code->place = users_place(conversion, location, &callers);
    code->callers = callers.length ? intern(conversion->interner, callers.bytes) : NULL;
    text_free(&callers);
    code->module = location->module ? intern(conversion->interner, path_basename(location->module)) : NULL;
    code->is_spinning = code->time >= LEAST_SPIN && is_spinning_at(symbols, module, code->site);
}

typedef struct {
    Arena *arena;
    DecodedFunction *function;
} Decoding;

static void add_operation(const Operation *operation, void *context)
{
    const Decoding *decoding = context;
    PUSH_IN(decoding->arena, decoding->function->operations, *operation);
    decoding->function->names_futex |= operation->names_futex;
}

static int by_address(const void *a, const void *b)
{
    return ORDER(((const Operation *)a)->address, ((const Operation *)b)->address);
}

static const Operation *operation_at(const DecodedFunction *function, uint64_t address)
{
    const size_t count = COUNT_UP_TO(function->operations, &(Operation){.address = address}, by_address);
    return count && function->operations.items[count - 1].address == address ? &function->operations.items[count - 1]
                                                                             : NULL;
}

/* Of several jumps to one head, the last closes the loop. */
static MachineLoop loop_around(const DecodedFunction *function, const Operation *inner)
{
    MachineLoop loop = {0};
    for (const Operation *jump = inner; jump <= &LAST(function->operations); jump++) {
        const Operation *head =
            jump->target && jump->target <= inner->address ? operation_at(function, jump->target) : NULL;
        if (head && (!loop.first || head == loop.first || jump - head < loop.last - loop.first))
            loop = (MachineLoop){head, jump};
    }
    return loop;
}

static void decode_code(SampledSites *sites, SampledCode *code, double *bytes_left)
{
    Conversion *conversion = sites->conversion;
    const CodeBytes bytes =
        function_around(&conversion->placer.constructs.symbols, module_of(code->process, code->site), code->site);
    DecodedFunction *function = map_get(&sites->functions, key_of(code->location->module), bytes.address);
    const bool is_wanted = bytes.size <= LONGEST_LIBC_FUNCTION || !starts_with(code->module, "libc.so");
    if (!function && bytes.size && is_wanted && (double)bytes.size <= *bytes_left) {
        *bytes_left -= (double)bytes.size;
        function = map_obtain(&sites->functions, key_of(code->location->module), bytes.address, conversion->arena,
                              sizeof *function);
        read_operations(bytes, add_operation, &(Decoding){conversion->arena, function});
    }
    if (!function || !(code->next = operation_at(function, code->location->offset - 1)))
        return;
    code->function = function;
    code->loop = loop_around(function, code->next);
    const bool follows = code->next > function->operations.items && code->next[-1].goes_on;
    code->slow = code->next == code->loop.first ? code->loop.last : code->next - follows;
    function->was_in_kernel |= code->slow->kind == OPERATION_SYSTEM_CALL;
}

SampledSites find_sampled_sites(Conversion *conversion)
{
    SampledSites sites = {.conversion = conversion};
    EACH (process, conversion->run->processes) {
        EACH (record, process->figures) {
            if (!is_sample(record))
                continue;
            const Site site = record->figures.subject.words[0];
            SampledCode *code = map_obtain(&sites.by_site, key_of(process), site, conversion->arena, sizeof *code);
            if (!code->process) {
                *code = (SampledCode){process, .site = site};
                PUSH_IN(conversion->arena, sites.heaviest, code);
            }
            code->time += (double)record->figures.values[0];
            sites.time += record->figures.subject.kind == FIGURES_SAMPLES ? (double)record->figures.values[0] : 0;
        }
    }
    SORT(sites.heaviest, by_time);
    if (sites.heaviest.count > MOST_LOCATED_SITES)
        sites.heaviest.count = MOST_LOCATED_SITES;
    SORT(sites.heaviest, by_site);
    EACH (code, sites.heaviest)
        name_code(conversion, *code);
    SORT(sites.heaviest, by_time);
    double bytes_left = fmin(FREE_BYTES + sites.time / TIME_PER_BYTE, MOST_DECODED_BYTES);
    EACH (code, sites.heaviest)
        decode_code(&sites, *code, &bytes_left);
    return sites;
}

const SampledCode *code_of_record(const SampledSites *sites, const RecordedProcess *process,
                                  const FiguresRecord *record)
{
    return map_get(&sites->by_site, key_of(process), record->figures.subject.words[0]);
}

void visit_samples(const SampledSites *sites, SampleVisitor *visit, void *context)
{
    EACH (process, sites->conversion->run->processes) {
        EACH (record, process->figures) {
            const CallPath *path = record->figures.subject.kind == FIGURES_SAMPLES
                                       ? call_path_of(sites->conversion, process, record->path)
                                       : NULL;
            if (path && record->figures.values[0] > 0 && code_of_record(sites, process, record)->location)
                visit(code_of_record(sites, process, record), path, record, context);
        }
    }
}

void sampled_sites_free(SampledSites *sites)
{
    map_free(&sites->by_site);
    map_free(&sites->functions);
}
