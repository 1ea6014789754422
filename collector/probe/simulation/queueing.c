#include "collector/probe/simulation/queueing.h"

static const LockTally *tally_of(const LockTallies *tallies, uint64_t lock)
{
    for (uint32_t i = 0; i < tallies->count; i++)
        if (tallies->items[i].lock == lock)
            return &tallies->items[i];
    return NULL;
}

void tally_turns(LockTallies *tallies, const LockTally *turns)
{
    LockTally *tally = (LockTally *)tally_of(tallies, turns->lock);
    if (!tally) {
        tally = &tallies->items[tallies->count < MOST_TALLIED_LOCKS ? tallies->count++ : 0];
        for (uint32_t i = 1; tally < &tallies->items[tallies->count - 1] && i < tallies->count; i++)
            tally = tallies->items[i].held < tally->held ? &tallies->items[i] : tally;
        *tally = *turns;
        return;
    }
    if (turns->longest > tally->longest) {
        tally->row = turns->row;
        tally->outer = turns->outer;
        tally->longest = turns->longest;
    }
    tally->nr_turns += turns->nr_turns;
    tally->held += turns->held;
    tally->first_turn = least(tally->first_turn, turns->first_turn);
    tally->last_release = most(tally->last_release, turns->last_release);
    tally->is_in_pieces |= turns->is_in_pieces;
}

static LockTally busiest_lock(const LockUser *users, uint32_t count)
{
    LockTallies all = {0};
    for (const LockUser *user = users; user < users + count; user++)
        for (uint32_t i = 0; i < user->locks.count; i++)
            tally_turns(&all, &user->locks.items[i]);
    LockTally busiest = {0};
    for (uint32_t i = 0; i < all.count; i++)
        busiest = all.items[i].held > busiest.held ? all.items[i] : busiest;
    return busiest;
}

/* Each thread's first turn, in order, with its number as the ticket. */
static uint32_t list_first_turns(const LockTally *lock, const LockUser *users, const Processor *processors,
                                 uint32_t count, Piece *turns)
{
    uint32_t length = 0;
    for (uint32_t i = 0; i < count; i++) {
        const LockTally *own = tally_of(&users[i].locks, lock->lock);
        const bool has_pieces = processors[i].dealt[PIECE_CHUNK] || processors[i].dealt[PIECE_TASK];
        if (lock->is_in_pieces ? has_pieces && length < lock->nr_turns : own != NULL)
            turns[length++] = lock->is_in_pieces ? (Piece){lock->first_turn, i, .length = lock->held / lock->nr_turns}
                                                 : (Piece){own->first_turn, i, .length = own->held / own->nr_turns};
    }
    pieces_sort(turns, length);
    return length;
}

LockTally queue_for_lock(LockUser *users, const Processor *processors, uint32_t count, Piece *scratch)
{
    const LockTally lock = busiest_lock(users, count);
    const uint32_t length = lock.held ? list_first_turns(&lock, users, processors, count, scratch) : 0;
    if (length < 2)
        return (LockTally){0};
    int64_t free_at = 0, all_waits = 0, shortest_rest = lock.is_in_pieces ? 0 : INT64_MAX, end = 0;
    for (const Piece *turn = scratch; turn < scratch + length; turn++) {
        LockUser *user = &users[turn->ticket];
        all_waits += user->wait = most(0, free_at - turn->ready);
        free_at = turn->ready + user->wait + turn->length;
        if (!lock.is_in_pieces)
            shortest_rest = least(shortest_rest, user->end - tally_of(&user->locks, lock.lock)->last_release);
    }
    for (const Piece *turn = scratch; turn < scratch + length; turn++) {
        /* A thread that starts late takes fewer pieces. */
        if (lock.is_in_pieces && lock.nr_turns > 2 * (int64_t)length)
            users[turn->ticket].wait = all_waits / length;
        end = most(end, processors[turn->ticket].free_at + users[turn->ticket].wait);
    }
    /* If the lock is never free, the threads end one turn after another. */
    int64_t release = lock.first_turn + lock.held + most(0, shortest_rest);
    const bool is_never_free = release > end;
    for (const Piece *turn = scratch + length; is_never_free && turn-- > scratch; release -= turn->length)
        users[turn->ticket].wait = most(users[turn->ticket].wait, release - processors[turn->ticket].free_at);
    return lock;
}
