/* Where threads and pages are: on the machine's own NUMA nodes, or on modelled ones. */
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "collector/probe/observers/memory/memory.h"

uint16_t first_thread_node;

static const Member *present_member(void)
{
    return this_thread ? member_of(this_thread) : NULL;
}

const Member *outermost_member(const Member *member)
{
    while (member && member->team->outer)
        member = member->team->outer;
    return member;
}

Toucher present_toucher(void)
{
    const Member *member = present_member();
    return member && member->strand.width > 1 && !this_thread->top->is_executor ? TOUCHED_BY_TEAM : TOUCHED_SERIALLY;
}

/* The model spreads a team evenly and in order, like OMP_PROC_BIND=spread, and a nested one over its master's part. */
static uint64_t modelled_node(const Member *member, uint64_t nr_nodes)
{
    uint64_t position = 0, count = 1;
    for (; member; member = member->team->outer) {
        position += member->strand.index * count;
        count *= member->strand.team_size;
    }
    return position * nr_nodes / count;
}

uint16_t present_node(void)
{
    const ProbeSettings *settings = process_settings();
    if (settings->nr_modelled_nodes)
        return (uint16_t)modelled_node(present_member(), settings->nr_modelled_nodes);
    const int cpu = sched_getcpu();
    return cpu >= 0 && cpu < 64 * CPU_MASK_WORDS ? settings->node_of_cpu[cpu] : NO_NODE;
}

uint16_t home_of(const void *page, PageOrigin placement, uint16_t first_node)
{
    /* Unlike get_mempolicy, this does not touch the page. */
    int node = -1;
    if (!process_settings()->nr_modelled_nodes && syscall(SYS_move_pages, 0, 1, &page, NULL, &node, 0) == 0 &&
        node >= 0)
        return (uint16_t)node;
    return placement <= PLACED_BY_TEAM ? first_node : NO_NODE;
}

bool is_resident(const void *page)
{
    unsigned char residence = 0;
    const char *start = (const char *)page - (uintptr_t)page % (uintptr_t)getpagesize();
    return syscall(SYS_mincore, start, 1, &residence) == 0 && residence & 1;
}

bool count_transfers(int64_t *values, int64_t count, uint16_t node, uint16_t home, PageOrigin placement, bool is_common)
{
    values[ACCESS_TRANSFERS] += count;
    if (home == node || home == NO_NODE || node == NO_NODE)
        return false;
    values[ACCESS_REMOTE_TRANSFERS] += count;
    values[ACCESS_SERIALLY_PLACED] += placement == PLACED_SERIALLY ? count : 0;
    values[ACCESS_PLACED_BY_TEAM] += placement == PLACED_BY_TEAM ? count : 0;
    values[ACCESS_COMMON] += is_common ? count : 0;
    return true;
}
