/*
 * Fills the store from a stream of elements, guided by the declared classes alone. The XML reader and the data of
 * ASL tests both feed it. docs/profile-format.md describes the mapping.
 */
#ifndef ENGINE_PROFILE_BUILDER_H
#define ENGINE_PROFILE_BUILDER_H

#include "engine/profile/ids.h"
#include "engine/profile/store.h"

enum { PROFILE_FORMAT_VERSION = 1, NR_KNOWN_NAMES = 256 };

/* The name of a setting or an element must keep its text and its address until the builder has finished. */
typedef struct {
    const char *name;
    const char *value;
} Setting;

typedef struct {
    const Setting *items;
    size_t count;
} Settings;

typedef struct {
    const Class *class;
    const char *name;
    const Attribute *attribute; /* or NULL */
} KnownName;

typedef struct {
    const Attribute *attribute;
    Object first;
    size_t count;      /* of the run of rows that begins there */
    ValueList members; /* in its place, if they are anything else */
} OpenSet;

typedef struct {
    const char *name;
    Value object;     /* undefined for an element that holds no others */
    size_t first_set; /* among the builder's */
} OpenElement;

typedef VECTOR(uint32_t) LineList;

/* An id that may be declared further down. */
typedef struct {
    Value object;
    const Attribute *attribute;
    StringList ids;
    size_t line;
} Reference;

typedef struct {
    Store *store;
    Diagnostics *diagnostics;
    const char *file;
    bool is_test; /* times are seconds, as in all ASL, and an unknown name is an error */

    bool has_failed;
    size_t line;
    Arena arena;
    VECTOR(OpenElement) open;
    VECTOR(OpenSet) sets;
    size_t skipped_depth; /* within an unknown element */
    VECTOR(Reference) references;
    IdTable ids;
    KnownName known_names[NR_KNOWN_NAMES];
    VECTOR(LineList) lines; /* of objects, by class and row, for the checks that come last */
    Map warned;
    Text scratch;

    size_t first_experiment;
} Builder;

/* The fields above the gap must be set, and the rest zero. The root element is the caller's business. */
void builder_start(Builder *builder);
void builder_open(Builder *builder, const char *name, const Setting *settings, size_t count, size_t line);
void builder_close(Builder *builder);
/* Resolves references, checks and completes the experiments, and frees the builder. */
bool builder_finish(Builder *builder);
/* Only the first error is reported: later ones mostly follow from it. Returns whether this was it. */
bool builder_error(Builder *builder, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The attribute that an element or a setting of this name fills, or NULL. */
const Attribute *builder_attribute(const Class *class, const char *name);

static inline bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

/* The value of the setting of this lower-case name, or NULL. */
const char *setting(Settings settings, const char *name);

/* In regions.c: a new region, or the one that has its fingerprint. */
Value identify_region(Builder *builder, const Class *class, Settings settings, const char **fingerprint);

/* In scalar.c: the text of one value of the attribute's type, or of its elements' type. "-" is undefined. */
bool is_amount(const Store *store, const Attribute *attribute); /* which cannot be negative */
Value parse_scalar(Builder *builder, const Attribute *attribute, const char *text, size_t length);

/* The usual case in one pass: so many runs of digits, one for each object. False if the text is anything else. */
bool parse_plain_numbers(Builder *builder, Value first, size_t count, const Attribute *attribute, const char *text);

/* In complete.c: demands what every analysis needs, and derives what a written profile may leave out. */
void complete_region(Builder *builder, Value region, const char *id);
void complete_experiments(Builder *builder);

#endif
