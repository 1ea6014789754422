/* What the language refuses. docs/language.md lists these for users. */
#ifndef ASL_LIMITS_H
#define ASL_LIMITS_H

enum {
    LIMIT_EXPRESSION_DEPTH = 500,
    LIMIT_TOKENS = 1000000,    /* in one file */
    LIMIT_LIST_LENGTH = 10000, /* of anything that a file lists: arguments, attributes, definitions */
    LIMIT_IMPORT_DEPTH = 64,
    LIMIT_CLASSES = 1000,
    LIMIT_REFINEMENT_DEPTH = 200,
    LIMIT_PATTERN_MEMBERS = 32,
    LIMIT_MATCHES = 100000000,     /* of all patterns */
    LIMIT_EXPANSION = 10000000,    /* nodes of a function or a property with all calls written out */
    LIMIT_EVALUATION_DEPTH = 3000, /* expressions within calls within expressions, when checking and running */
    LIMIT_STEPS = 50000000,        /* of one property, one query or one test's condition, on a small profile */
    LIMIT_STEPS_PER_OBJECT = 1000, /* added for each object in the profile */
    LIMIT_BINDINGS = 10000000,     /* of one property's parameters */
    LIMIT_FINDINGS = 200000,
    LIMIT_STRING_BYTES = 65536,
    LIMIT_WORKING_MEGABYTES = 1024, /* for the sets and strings that an evaluation builds */
};

#endif
