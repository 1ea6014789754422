// What the instructions of the hottest loops say. That is no loss to parallelism, so these are notes.

IMPORT "accounting.asl";

LET
/// A loop needs this share of all samples to get a note.
share hot_loop_share = 0.2;

time _all_samples(Experiment e) = SUM(c.seconds WHERE s IN e.profile, c IN coalesce(s.sums.samples, {}));

/// The user's own, with enough samples to trust their shares.
setof HotLoop _hot_loops(Experiment e) =
    {loop WHERE s IN e.profile, loop IN coalesce(s.hot_loops, {})
     AND defined(loop.file) AND loop.seconds >= MAX(100 ms, hot_loop_share * _all_samples(e)) AND coalesce(s.region.is_optimized, TRUE)};

bool _is_scalar(HotLoop loop) =
    loop.nr_vector_instructions == 0 AND NOT loop.has_call AND loop.locked_share == 0 AND NOT _waits_for_memory(loop)
    AND loop.nr_scalar_instructions >= 0.15 * loop.nr_instructions AND loop.scalar_share + loop.division_share >= 0.4;

string _loop_in_words(HotLoop loop, Experiment e) =
    "The loop at {loop.name} in {loop.function} has {MIN(1, loop.seconds / _all_samples(e)):percent} of the samples";
IN

/// A hot loop does its floating-point arithmetic one number at a time.
NOTE PROPERTY unvectorized_loop(Experiment e) {
    LET
    HotLoop loop = ARGMAX(l.seconds WHERE l IN _hot_loops(e) AND _is_scalar(l));
    IN
    CONDITION: defined(loop);
    MESSAGE: _loop_in_words(loop, e) + ", and is not vectorised.";
    ADVICE: "-O3 with -fopt-info-vec-missed (gcc) or -Rpass-analysis=loop-vectorize (clang) says why. If its iterations are independent, try omp simd.";
}

/// A hot loop's samples are mostly at loads and stores, over more memory than a core's cache holds.
NOTE PROPERTY memory_bound_loop(Experiment e) {
    LET
    HotLoop loop = ARGMAX(l.seconds WHERE l IN _hot_loops(e) AND _waits_for_memory(l));
    IN
    CONDITION: defined(loop);
    MESSAGE: _loop_in_words(loop, e) + ", and mostly waits for memory: {loop.memory_share:percent} of them are at loads and stores, "
             "which range over about {loop.footprint:bytes}.";
    ADVICE: "Try fewer bytes, or an order of access that stays in the cache.";
}

TEST "a scalar loop, and one that streams" {
    region solve {
        samples { seconds = 1 s; }
        hot_loops { name = "a.c:3"; file = "a.c"; function = "force"; seconds = 0.5 s; scalar_share = 0.7; division_share = 0; memory_share = 0.2; locked_share = 0;
                    nr_instructions = 20; nr_scalar_instructions = 9; nr_vector_instructions = 0; has_call = FALSE; }
        hot_loops { name = "a.c:9"; file = "a.c"; function = "triad"; seconds = 0.4 s; memory_share = 0.9; footprint = 67108864; nr_vector_instructions = 2; }
    }
    EXPECT unvectorized_loop WITH contains(message, "a.c:3 in force has 50%");
    EXPECT memory_bound_loop WITH contains(message, "a.c:9") AND contains(message, "64 MiB");
}

TEST "a vector loop whose loads stay in the cache" {
    region solve {
        samples { seconds = 1 s; }
        hot_loops { name = "a.c:3"; file = "a.c"; function = "kernel"; seconds = 1 s; memory_share = 0.7; footprint = 32768; nr_vector_instructions = 8; }
    }
    EXPECT NO unvectorized_loop;
    EXPECT NO memory_bound_loop;
}
