IMPORT "library.asl";

LET
/// Small chunks make the recorder cost more, which a run without it would not win.
time loop_time(Region r, Experiment e) = wall_time(r, e) - coalesce(sums(r, e).probe, 0) / width(r, e);

/// The median time of r among the runs with this chunk size.
time time_with(float chunk, Region r, setof Experiment runs) =
    MEDIAN(loop_time(r, x) WHERE x IN runs AND parameter(x, "chunk") == chunk);

float best_chunk(Region r, setof Experiment runs) =
    ARGMIN(time_with(chunk, r, runs) WHERE chunk IN {parameter(x, "chunk") WHERE x IN runs});
IN

/// The sweep has found a chunk size with which the loop is clearly faster.
PROPERTY better_chunk_known(SmRegion r, Experiment e, setof Experiment all, Region rank_basis) {
    LET
    setof Experiment runs = sweep_over("chunk", e, all);
    float best = best_chunk(r, runs);
    time won = loop_time(r, e) - time_with(best, r, runs);
    IN
    CONDITION: is_loop(r) AND won > 0.1 * loop_time(r, e);
    CONFIDENCE: measurement_confidence(r, e);
    SEVERITY: loss_share(won * width(r, e), r, e, rank_basis);
    MESSAGE: "With chunks of {label(e, "chunk")} the loop takes {loop_time(r, e)}, and with {best:exact} it takes {time_with(best, r, runs)}.";
    ADVICE: "Use schedule(dynamic, {best:exact}).";
}

TEST "a difference within a tenth is none" {
    experiment { run_parameters { name = "chunk"; text = "1"; value = 1; } region loop { kind = "for"; duration = 2 s; } }
    experiment { run_parameters { name = "chunk"; text = "8"; value = 8; } region loop { duration = 1.9 s; } }
    EXPECT NO better_chunk_known;
}

TEST "the best size lies between the extremes" ON "chunks.xml.gz" {
    region loop = "rays.c:13";
    EXPECT better_chunk_known AT loop WITH severity > 0.2;
    ASSERT LET best = best_chunk(loop, all) IN best > 1 AND best < 524288;
}
