/* Gives constructs their names, for people, and their fingerprints, which rest on no line number or address. */
#include <inttypes.h>
#include <string.h>

#include "base/files.h"
#include "collector/constructs/constructs.h"
#include "engine/profile/source_paths.h"

static const char *place_in_words(Interner *interner, const Construct *construct)
{
    if (construct->place.file)
        return intern_format(interner, "%s:%d", path_basename(construct->place.file), construct->place.line);
    const char *address = address_in_words(interner, construct->code->module, construct->code->offset);
    return construct->place.function ? intern_format(interner, "%s (%s)", construct->place.function, address) : address;
}

static const char *name_of(Interner *interner, const Construct *construct)
{
    const char *before = construct->before ? place_in_words(interner, construct->before) : NULL;
    const char *after = construct->after ? place_in_words(interner, construct->after) : NULL;
    if (before && before == after)
        return intern_format(interner, "serial code between rounds of %s", before);
    if (before && after)
        return intern_format(interner, "serial code between %s and %s", before, after);
    if (before || after)
        return intern_format(interner, "serial code %s %s", before ? "after" : "before", before ? before : after);
    if (!construct->code)
        return "serial code";
    const char *label = construct->directive && construct->directive->name
                            ? intern_format(interner, "(%s)", construct->directive->name)
                            : "";
    return intern_format(interner, "%s%s %s %s", construct->mpi_function ? construct->mpi_function : construct->kind,
                         label, construct->place.file || !construct->place.function ? "at" : "in",
                         place_in_words(interner, construct));
}

static uint64_t traits_of(Interner *interner, const Construct *construct)
{
    uint64_t hash = hash_string(0, construct->mpi_function ? construct->mpi_function : construct->kind);
    if (!construct->code)
        return hash_string(hash_string(hash, construct->before ? construct->before->fingerprint : NULL),
                           construct->after ? construct->after->fingerprint : NULL);
    if (is_scope(construct))
        return hash_string(hash, construct->name);
    const char *file = construct->place.file ? construct->place.file : construct->code->module;
    hash = hash_string(hash_string(hash, file ? path_basename(file) : NULL), construct->place.function);
    if (construct->directive)
        return hash_word(hash, construct->directive->digest);
    const Source *source = construct->source_file ? construct->source_file->source : NULL;
    return source ? hash_string(hash, line_digest(interner, source_line(source, (size_t)construct->place.line))) : hash;
}

/* Serial code comes last, since it is known by its neighbours. */
static int by_place(const void *a, const void *b)
{
    const Construct *first = *(Construct *const *)a, *second = *(Construct *const *)b;
    if (!first->code || !second->code)
        return first->code || second->code ? ORDER(!first->code, !second->code) : ORDER(first->index, second->index);
    int order = strcmp(first->place.file ? first->place.file : "", second->place.file ? second->place.file : "");
    order = order ? order : ORDER(first->place.line, second->place.line);
    order = order ? order : ORDER(first->code->offset, second->code->offset);
    order = order ? order : strcmp(first->kind, second->kind);
    return order || !first->mpi_function ? order : strcmp(first->mpi_function, second->mpi_function);
}

void constructs_name(Constructs *constructs)
{
    Interner *interner = constructs->interner;
    Map taken = {0};
    SORT(constructs->all, by_place);
    EACH (entry, constructs->all) {
        Construct *construct = *entry;
        construct->name = construct->name ? construct->name : name_of(interner, construct);
        const uint64_t traits = traits_of(interner, construct);
        size_t *nr_twins = map_obtain(&taken, traits, 0, &constructs->arena, sizeof *nr_twins);
        construct->fingerprint = intern_format(interner, "%016" PRIx64, hash_word(traits, (*nr_twins)++));
    }
    map_free(&taken);
}
