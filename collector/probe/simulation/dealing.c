#include "collector/probe/simulation/dealing.h"

static bool comes_before(const Piece *a, const Piece *b)
{
    return a->ready != b->ready ? a->ready < b->ready : a->ticket < b->ticket;
}

/* Shell's sort, since qsort calls the program's malloc. */
void pieces_sort(Piece *pieces, uint32_t count)
{
    for (uint32_t gap = count; gap > 1;) {
        gap = gap / 3 + (gap < 3);
        for (uint32_t next = gap; next < count; next++) {
            const Piece piece = pieces[next];
            uint32_t at = next;
            for (; at >= gap && comes_before(&piece, &pieces[at - gap]); at -= gap)
                pieces[at] = pieces[at - gap];
            pieces[at] = piece;
        }
    }
}

static Piece joined(Piece first, Piece second)
{
    first.length += second.length;
    first.longest = most(first.longest, second.longest);
    first.count += second.count;
    return first;
}

void pieces_add(Pieces *pieces, Piece piece)
{
    if (pieces->count == MOST_PIECES) {
        pieces_sort(pieces->items, pieces->count);
        pieces->count /= 2;
        for (size_t i = 0; i < pieces->count; i++)
            pieces->items[i] = joined(pieces->items[2 * i], pieces->items[2 * i + 1]);
    }
    pieces->items[pieces->count++] = piece;
}

static int64_t deal_one(const Piece *piece, int64_t length, Processor *processors, uint32_t nr_processors)
{
    Processor *first_free = processors;
    for (Processor *other = processors + 1; other < processors + nr_processors; other++)
        first_free = other->free_at < first_free->free_at ? other : first_free;
    first_free->dealt[piece->kind] += length;
    return first_free->free_at = most(first_free->free_at, piece->ready) + length;
}

int64_t pieces_deal(Pieces *pieces, Processor *processors, uint32_t nr_processors)
{
    int64_t end = 0;
    pieces_sort(pieces->items, pieces->count);
    for (const Piece *piece = pieces->items; piece < pieces->items + pieces->count; piece++) {
        end = most(end, deal_one(piece, piece->longest, processors, nr_processors));
        int64_t rest = piece->length - piece->longest;
        for (int64_t parts = least((int64_t)piece->count - 1, 2 * (int64_t)nr_processors); parts > 0; parts--)
            end = most(end, deal_one(piece, take(&rest, rest / parts), processors, nr_processors));
    }
    pieces->count = 0;
    return end;
}
