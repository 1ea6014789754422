/* A specification: the model, the prelude and the user's files, loaded with their imports and checked. */
#ifndef ASL_SPEC_H
#define ASL_SPEC_H

#include "asl/syntax.h"
#include "base/diagnostics.h"

/* A --define: another value for a file's constant. */
typedef struct {
    const char *name;
    const char *value;
    bool is_used;
} Override;

typedef enum { SPACE_TYPE, SPACE_CONSTANT, SPACE_FUNCTION, SPACE_PROPERTY, NR_SPACES } Namespace;

/* What a name at the top level of a file stands for. A member of an enumeration has only the enumeration. */
typedef struct {
    Name name;
    Class *class;
    const Enumeration *enumeration;
    Definition *definition;
    Property *property;
} Symbol;

/* One use of a name, or its declaration, and what that is. Exactly one of the last five is set. */
typedef struct {
    Span span;
    const Variable *variable;
    const Definition *definition;
    const Attribute *attribute;
    const Symbol *symbol; /* a class, an enumeration, its member or a property */
    const BuiltinSignature *builtin;
} NameUse;

typedef struct {
    Interner *interner;
    Diagnostics *diagnostics;
    const char *shipped_folder;
    StringList import_folders;
    VECTOR(Override) overrides;
    bool keeps_shipped_tests;       /* which are a good part of the time that loading takes */
    VECTOR(const Source *) unsaved; /* an editor's texts, which stand in for the files of their names */
    const Source *watched;          /* the one of them whose uses of names are kept */

    Arena arena;
    File *model, *prelude;
    VECTOR(File *) files; /* each after those that it imports */
    VECTOR(Class *) classes;
    size_t nr_attributes;
    PropertyList properties;
    Map symbols;
    Map files_by_identity;
    const File *watched_file; /* also if it has errors, as long as it was checked */
    VECTOR(NameUse) uses;
} Spec;

/* Each of these reports its errors and then returns false or NULL. */

/* Loads the model and the prelude. The fields above the gap must be set, and the rest zero. */
bool spec_start(Spec *spec);
/* A name that is no file here is looked up among the shipped files. */
File *spec_load(Spec *spec, const char *path);
/* A shipped file that the user did not ask for. */
File *spec_load_shipped(Spec *spec, const char *name);
/* Declarations typed at the prompt. They see all that is loaded, and shadow it. */
File *spec_load_text(Spec *spec, const char *name, const char *text);
/* Reports what shows only once all files are loaded: unused definitions and unused overrides. */
bool spec_finish(Spec *spec);
/*
 * An expression that sees all that is loaded, as the body of a function. Its parameters are the experiment e, the set
 * of all, and the further variables.
 */
const Definition *spec_query(Spec *spec, const char *name, const char *text, VariableList further);
Variable *spec_variable(Spec *spec, const char *name, Type type);
void spec_free(Spec *spec);

/* Looks through the files that the given one sees; with NULL, through all, the newest first. */
const Symbol *spec_lookup(const Spec *spec, const File *file, Namespace space, const char *name);
void spec_suggest(const Spec *spec, const File *file, Namespace space, Suggestion *suggestion);
/* Calls visit with each name that spec_lookup could find. */
void spec_each_name(const Spec *spec, const File *file, Namespace space, void (*visit)(const char *name, void *context),
                    void *context);

/* As in: (Region r, Experiment e) */
void add_parameters(Text *text, const Spec *spec, VariableList parameters);

#endif
