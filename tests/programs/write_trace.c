/*
 * Writes an OTF2 archive as another tool would: write_trace FOLDER RANKS ROUNDS SKEW. In each round of 400 µs, rank 0
 * works for 300 µs and the others for 100 µs; then each sends to the next and receives from the one before. The clock
 * of rank r is r times SKEW nanoseconds behind. A rank has eight events in each round.
 */
#include <otf2/otf2.h>
#include <stdlib.h>

enum { WORK, SEND, RECEIVE, BARRIER, NR_REGIONS, MOST_RANKS = 1024, ROUND = 400000, ORIGIN = 2000000000 };

static OTF2_FlushType flush(void *context, OTF2_FileType type, OTF2_LocationRef location, void *caller, bool is_final)
{
    (void)context, (void)type, (void)location, (void)caller, (void)is_final;
    return OTF2_FLUSH;
}

static void write_barrier(OTF2_EvtWriter *out, uint64_t start, uint64_t end)
{
    OTF2_EvtWriter_Enter(out, NULL, start, BARRIER);
    OTF2_EvtWriter_MpiCollectiveBegin(out, NULL, start);
    OTF2_EvtWriter_MpiCollectiveEnd(out, NULL, end, OTF2_COLLECTIVE_OP_BARRIER, 0, OTF2_UNDEFINED_UINT32, 0, 0);
    OTF2_EvtWriter_Leave(out, NULL, end, BARRIER);
}

static void write_rank(OTF2_EvtWriter *out, uint32_t rank, uint32_t nr_ranks, uint64_t nr_rounds, uint64_t skew)
{
    uint64_t start = ORIGIN - rank * skew;
    write_barrier(out, start - 1000, start);
    for (uint64_t round = 0; round < nr_rounds; round++, start += ROUND) {
        const uint64_t sent = start + (rank == 0 ? 300000 : 100000),
                       received = rank == 1 ? start + 302000 : sent + 2000;
        OTF2_EvtWriter_Enter(out, NULL, start, WORK);
        OTF2_EvtWriter_Leave(out, NULL, sent, WORK);
        OTF2_EvtWriter_Enter(out, NULL, sent, SEND);
        OTF2_EvtWriter_MpiSend(out, NULL, sent, (rank + 1) % nr_ranks, 0, 7, 8);
        OTF2_EvtWriter_Leave(out, NULL, sent + 1000, SEND);
        OTF2_EvtWriter_Enter(out, NULL, sent + 1000, RECEIVE);
        OTF2_EvtWriter_MpiRecv(out, NULL, received, (rank + nr_ranks - 1) % nr_ranks, 0, 7, 8);
        OTF2_EvtWriter_Leave(out, NULL, received, RECEIVE);
    }
    write_barrier(out, start, start + 1000);
}

static void write_definitions(OTF2_GlobalDefWriter *out, uint32_t nr_ranks, uint64_t nr_rounds)
{
    static const char *const names[] = {"work", "MPI_Send", "MPI_Recv", "MPI_Barrier", ""};
    static uint64_t ranks[MOST_RANKS];
    const OTF2_StringRef nothing = NR_REGIONS;
    OTF2_GlobalDefWriter_WriteClockProperties(out, 1000000000, 0, ORIGIN + (nr_rounds + 1) * ROUND,
                                              OTF2_UNDEFINED_TIMESTAMP);
    for (uint32_t i = 0; i <= NR_REGIONS; i++)
        OTF2_GlobalDefWriter_WriteString(out, i, names[i]);
    for (uint32_t i = 0; i < NR_REGIONS; i++)
        OTF2_GlobalDefWriter_WriteRegion(out, i, i, i, nothing, OTF2_REGION_ROLE_FUNCTION,
                                         i == WORK ? OTF2_PARADIGM_COMPILER : OTF2_PARADIGM_MPI, 0, nothing, 0, 0);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(out, 0, nothing, nothing, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    for (uint32_t rank = 0; rank < nr_ranks; rank++) {
        ranks[rank] = rank;
        OTF2_GlobalDefWriter_WriteLocationGroup(out, rank, nothing, OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
                                                OTF2_UNDEFINED_LOCATION_GROUP);
        OTF2_GlobalDefWriter_WriteLocation(out, rank, nothing, OTF2_LOCATION_TYPE_CPU_THREAD, 8 * nr_rounds + 8, rank);
    }
    OTF2_GlobalDefWriter_WriteGroup(out, 0, nothing, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, 0, nr_ranks,
                                    ranks);
    OTF2_GlobalDefWriter_WriteGroup(out, 1, nothing, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, 0, nr_ranks, ranks);
    OTF2_GlobalDefWriter_WriteComm(out, 0, nothing, 1, OTF2_UNDEFINED_COMM, 0);
}

int main(int argc, char **argv)
{
    static const OTF2_FlushCallbacks flushing = {flush, NULL};
    const uint32_t nr_ranks = argc == 5 ? (uint32_t)strtoul(argv[2], NULL, 10) : 0;
    if (nr_ranks < 2 || nr_ranks > MOST_RANKS)
        return 2;
    const uint64_t nr_rounds = strtoull(argv[3], NULL, 10), skew = strtoull(argv[4], NULL, 10);
    OTF2_Archive *archive = OTF2_Archive_Open(argv[1], "traces", OTF2_FILEMODE_WRITE, 1 << 20, 1 << 22,
                                              OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_OpenEvtFiles(archive);
    OTF2_Archive_OpenDefFiles(archive);
    for (uint32_t rank = 0; rank < nr_ranks; rank++) {
        OTF2_EvtWriter *events = OTF2_Archive_GetEvtWriter(archive, rank);
        write_rank(events, rank, nr_ranks, nr_rounds, skew);
        OTF2_Archive_CloseEvtWriter(archive, events);
        OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, rank));
    }
    OTF2_Archive_CloseEvtFiles(archive);
    OTF2_Archive_CloseDefFiles(archive);
    write_definitions(OTF2_Archive_GetGlobalDefWriter(archive), nr_ranks, nr_rounds);
    return OTF2_Archive_Close(archive) != OTF2_SUCCESS;
}
