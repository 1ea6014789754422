#include "engine/accounting/accounts.h"

PathAccount *account_add_path(Arena *arena, Account *account, PathAccount *parent)
{
    PathAccount *path = arena_copy(arena, &(PathAccount){account, .parent = parent}, sizeof *path);
    PUSH_IN(arena, account->paths, path);
    return path;
}

static uint64_t key_of_thread(uint32_t process, uint32_t thread)
{
    return (uint64_t)process << 32 | thread;
}

ThreadAccount *account_find_thread(const ThreadAccounts *threads, const Account *account, uint32_t process,
                                   uint32_t thread)
{
    return map_get(&threads->by_account_and_thread, key_of(account), key_of_thread(process, thread));
}

ThreadAccount *account_of_thread(ThreadAccounts *threads, Account *account, uint32_t process, uint32_t thread)
{
    ThreadAccount *own = account_find_thread(threads, account, process, thread);
    if (!own) {
        own = arena_copy(&threads->arena, &(ThreadAccount){process, .thread = thread}, sizeof *own);
        map_put(&threads->by_account_and_thread, key_of(account), key_of_thread(process, thread), own);
        PUSH_IN(&threads->arena, account->threads, own);
    }
    return own;
}

void account_add(ThreadAccounts *threads, PathAccount *path, uint32_t process, uint32_t thread, const Sums *sums)
{
    sums_add(&account_of_thread(threads, path->account, process, thread)->sums, sums);
    account_add_whole(path, sums);
}

void account_add_whole(PathAccount *path, const Sums *sums)
{
    sums_add(&path->account->sums, sums);
    sums_add(&path->sums, sums);
    for (; path && !path->is_used; path = path->parent)
        path->is_used = true;
}

void thread_accounts_free(ThreadAccounts *threads)
{
    map_free(&threads->by_account_and_thread);
    arena_free(&threads->arena);
}

void store_call_path(Store *store, PathAccount *path)
{
    const Value region = path->account->region, parent = path->parent ? path->parent->path : UNDEFINED;
    const Value *known = map_get(&store->paths, region.bits, parent.bits);
    path->path = known ? *known : store_add(store, CLASS_CallPath);
    if (known)
        return;
    map_put(&store->paths, region.bits, parent.bits, arena_copy(&store->arena, &path->path, sizeof path->path));
    put(store, path->path, ATTR_region, region);
    put(store, path->path, ATTR_parent, parent);
}

static int by_thread(const void *a, const void *b)
{
    const ThreadAccount *first = *(ThreadAccount *const *)a, *second = *(ThreadAccount *const *)b;
    return ORDER(key_of_thread(first->process, first->thread), key_of_thread(second->process, second->thread));
}

static void put_threads(Store *store, Account *account, MetricSet measured)
{
    ValueList threads = {0};
    SORT(account->threads, by_thread);
    EACH (thread, account->threads) {
        PUSH(threads, (*thread)->stored = store_sums(store, CLASS_SmThreadSums, &(*thread)->sums, measured));
        put(store, LAST(threads), ATTR_process, int_value((*thread)->process));
        put(store, LAST(threads), ATTR_thread, int_value((*thread)->thread));
    }
    put_set(store, account->summary, ATTR_thread_sums, threads);
    RELEASE(threads);
}

static void put_paths(Store *store, const Account *account, MetricSet measured)
{
    ValueList paths = {0};
    EACH (path, account->paths) {
        if (!(*path)->is_used)
            continue;
        PUSH(paths, (*path)->stored = store_sums(store, CLASS_SmPathSums, &(*path)->sums, measured));
        put(store, LAST(paths), ATTR_path, (*path)->path);
        put(store, LAST(paths), ATTR_nr_executions, count_value((*path)->sums.nr_executions));
    }
    put_set(store, account->summary, ATTR_path_sums, paths);
    RELEASE(paths);
}

Value store_account(Store *store, Account *account, MetricSet measured)
{
    account->summary = store_add(store, CLASS_SmRegionSummary);
    put(store, account->summary, ATTR_region, account->region);
    put(store, account->summary, ATTR_nr_executions, count_value(account->sums.nr_executions));
    put(store, account->summary, ATTR_sums, store_sums(store, CLASS_SmSums, &account->sums, measured));
    put_threads(store, account, measured);
    put_paths(store, account, measured);
    store_instances(store, account->summary, &account->instances, measured);
    return account->summary;
}
