/* The parts of a .cubex file: a tar archive with anchor.xml, and for each stored metric N.index and N.data. */
#ifndef ENGINE_IMPORT_CUBE_CUBE_H
#define ENGINE_IMPORT_CUBE_CUBE_H

#include "engine/import/readers.h"

typedef struct {
    const unsigned char *bytes; /* NULL if there is no such member */
    size_t size;
} ArchiveMember;

typedef struct CubeMetric {
    const char *id, *name, *type, *unit;
    bool is_inclusive;
    const struct CubeMetric *parent;
} CubeMetric;

typedef struct {
    const char *name, *paradigm, *role, *file;
    int line;
    const Timer *timer;
} CubeRegion;

typedef struct {
    CubeRegion *region;
    size_t parent; /* SIZE_MAX for a root */
    size_t end;    /* of its descendants, which follow it */
} CubeNode;

typedef struct {
    Location location;
    uint64_t column;
    const char *type, *name;
} CubeLocation;

typedef struct {
    CallTree *tree;
    const char *path;
    Map members; /* by interned name */
    const char *creator;
    VECTOR(CubeMetric *) metrics; /* each after its parent */
    VECTOR(CubeNode) nodes;
    VECTOR(CubeLocation) locations;
} Cube;

/* By node, NULL for a row of zeros, and then by column. */
typedef double **MetricRows;

/* archive.c */
bool cube_list_members(Cube *cube, const Text *archive);
ArchiveMember cube_member(const Cube *cube, const char *name);
/* A gzip or zlib stream. False if it is damaged, or takes the text past so many bytes. */
bool cube_inflate(ArchiveMember packed, Text *plain, size_t most);

/* anchor.c */
bool cube_read_anchor(Cube *cube);

/* values.c */
bool cube_has_values(const Cube *cube, const CubeMetric *metric);
/* As they are stored, inclusive or not. NULL after an error. */
MetricRows cube_read_values(Cube *cube, const CubeMetric *metric, Arena *arena);

#endif
