/* Adds sums up by region, thread and call path, so that every thread-second has one place, and stores the summaries. */
#ifndef ENGINE_ACCOUNTING_ACCOUNTS_H
#define ENGINE_ACCOUNTING_ACCOUNTS_H

#include "engine/accounting/instances.h"

typedef struct {
    uint32_t process, thread;
    Sums sums;
    Value stored;
} ThreadAccount;

typedef struct Account Account;

typedef struct PathAccount {
    Account *account;
    struct PathAccount *parent;
    Sums sums;
    bool is_used; /* it has sums, or a path below it has */
    Value path, stored;
} PathAccount;

/* A region's. */
struct Account {
    Sums sums;
    VECTOR(ThreadAccount *) threads; /* in order, once it is stored */
    VECTOR(PathAccount *) paths;
    InstanceList instances;
    Value region, summary;
};

/* Where the threads' accounts are. It starts as zero. */
typedef struct {
    Arena arena;
    Map by_account_and_thread;
} ThreadAccounts;

PathAccount *account_add_path(Arena *arena, Account *account, PathAccount *parent);
ThreadAccount *account_of_thread(ThreadAccounts *threads, Account *account, uint32_t process, uint32_t thread);
ThreadAccount *account_find_thread(const ThreadAccounts *threads, const Account *account, uint32_t process,
                                   uint32_t thread); /* or NULL */
/* Adds to the path, its region, and that region's thread. */
void account_add(ThreadAccounts *threads, PathAccount *path, uint32_t process, uint32_t thread, const Sums *sums);
void account_add_whole(PathAccount *path, const Sums *sums); /* for no thread in particular */
void thread_accounts_free(ThreadAccounts *threads);

/* The path's region and its parent must be stored. Like regions, paths are shared with the earlier experiments. */
void store_call_path(Store *store, PathAccount *path);
/* Gives the summary, with the sums of the whole, the threads, the instances and the used paths. */
Value store_account(Store *store, Account *account, MetricSet measured);

#endif
