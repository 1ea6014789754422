/* Decides which region and call path each node is, and which one's bucket gets its exclusive time. */
#ifndef ENGINE_IMPORT_PLACING_H
#define ENGINE_IMPORT_PLACING_H

#include "engine/accounting/accounts.h"
#include "engine/import/call_tree.h"

typedef struct Placed Placed;
typedef VECTOR(const Placed *) PlacedList;

typedef struct ImportedPath {
    struct ImportedRegion *region;
    struct ImportedPath *parent;
    size_t depth;
    PathAccount *account;
} ImportedPath;

typedef struct ImportedRegion {
    Timer timer;
    size_t index;
    PlacedList own, paying; /* the nodes that are this region, and those whose time goes to its buckets */
    Account account;
} ImportedRegion;

struct Placed {
    const TreeNode *node;
    const Placed *parent;
    ImportedPath *path;
    const Placed *construct, *mpi_call; /* the innermost and the outermost, itself included; or NULL */
    const Placed *payee;                /* NULL if its time is counted elsewhere */
    bool is_within_itself, is_duplicate;
};

typedef struct {
    VECTOR(ImportedRegion *) regions; /* the program first */
    VECTOR(ImportedPath *) paths;     /* each after its parent */
    const Placed *nodes;              /* by index */
    bool has_teams;
} Placing;

/* It lives in the tree's arena. */
Placing place_nodes(CallTree *tree);

#endif
