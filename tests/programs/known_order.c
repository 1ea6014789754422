/*
 * Tells ThreadSanitizer of the order that the runtime guarantees around the probe's events. Archer does so for the
 * program, but at moments before the probe has written its report. The linker's --wrap puts these in place.
 */
#include "collector/probe/core/frames.h"
#include "collector/probe/openmp/events.h"

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's and the sanitizer's own names
void __tsan_acquire(void *address);
void __tsan_release(void *address);
__typeof__(team_fork) __real_team_fork, __wrap_team_fork;
__typeof__(team_begin) __real_team_begin, __wrap_team_begin;
__typeof__(team_join) __real_team_join, __wrap_team_join;
__typeof__(barrier_arrive) __real_barrier_arrive, __wrap_barrier_arrive;
__typeof__(barrier_leave) __real_barrier_leave, __wrap_barrier_leave;
__typeof__(frame_leave) __real_frame_leave, __wrap_frame_leave;

/* A member may arrive at the next barrier before another has left this one. */
static void *barrier_of(const Member *member)
{
    return (char *)member->team + 8 * (1 + member->ordinal % 2);
}

Team *__wrap_team_fork(Thread *thread, FrontEnd front_end, RowKind kind, Site site, Site caller, uint32_t most_members)
{
    Team *team = __real_team_fork(thread, front_end, kind, site, caller, most_members);
    if (team)
        __tsan_release(team);
    return team;
}

void __wrap_team_begin(Thread *thread, Team *team, uint32_t index, uint32_t size)
{
    if (team)
        __tsan_acquire(team);
    __real_team_begin(thread, team, index, size);
}

void __wrap_team_join(Thread *thread, Team *team)
{
    if (member_of(thread))
        __tsan_acquire(barrier_of(member_of(thread)));
    __real_team_join(thread, team);
}

bool __wrap_barrier_arrive(Thread *thread, BarrierRole role, Site site)
{
    const bool has_arrived = __real_barrier_arrive(thread, role, site);
    __tsan_release(barrier_of(member_of(thread)));
    return has_arrived;
}

void __wrap_barrier_leave(Thread *thread)
{
    __tsan_acquire(barrier_of(member_of(thread)));
    __real_barrier_leave(thread);
}

/* A barrier also waits for the tasks that run in it. */
void __wrap_frame_leave(Thread *thread, Frame *frame, int64_t now)
{
    __real_frame_leave(thread, frame, now);
    if (thread && thread->strand && is_in_barrier(thread))
        __tsan_release(barrier_of(member_of(thread)));
}
// NOLINTEND(bugprone-reserved-identifier)
