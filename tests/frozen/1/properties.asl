// Written against the first release. It uses each part of the language, and never changes.
IMPORT "patterns.asl";

PERFORMANCE DATA
ENUM Verdict { even, uneven }
CLASS Solver EXTENDS SmRegion { int iterations; }
EXTEND CLASS SmSums { float joules; }

PERFORMANCE PROPERTIES
LET
time least = 1 ms;
time waiting(SmRegion r, Experiment e) = summary(r, e).sums.region_wait;
setof SmThreadSums threads(SmRegion r, Experiment e) = summary(r, e).thread_sums;
Verdict verdict(SmRegion r, Experiment e) =
    IF EXISTS a IN threads(r, e), b IN threads(r, e) SUCH THAT a.work > 1.5 * b.work THEN uneven ELSE even;
int factorial(int n) = IF n <= 1 THEN 1 ELSE n * factorial(n - 1);
IN

PROPERTY TEMPLATE loss<time amount(SmRegion, Experiment), time limit>(SmRegion r, Experiment e, Region rank_basis) {
    CONDITION: (some) amount(r, e) > limit OR (much) amount(r, e) > 100 * limit;
    CONFIDENCE: MAX((some) -> 0.5, (much) -> 1);
    SEVERITY: amount(r, e) / duration(rank_basis, e);
    MESSAGE: "{r.kind} loses {amount(r, e)}, or {amount(r, e) / duration(r, e):percent} of its time.";
    ADVICE: IF much THEN "Act now." ELSE "Watch it.";
    HOTSPOTS: summary(r, e).late_code;
}

PROPERTY loss<waiting, least> waits;

/// One thread has most of the work.
PROPERTY one_is_slow(SmRegion r, Experiment e, SmThreadSums t, Region rank_basis) REFINES waits {
    LET time mean = AVG(x.work WHERE x IN threads(r, e));
    IN
    CONDITION: verdict(r, e) == uneven AND t == ARGMAX(x.work WHERE x IN threads(r, e));
    CONFIDENCE: CONFIDENCE(waits(r, e, rank_basis));
    SEVERITY: (t.work - mean) / e.wall_time;
    MESSAGE: "Thread {t.thread} works for {t.work}, and the median for {MEDIAN(x.work WHERE x IN threads(r, e))}.";
}

NOTE PROPERTY several_runs(setof Experiment all) {
    CONDITION: COUNT(all) > 1 AND FORALL x IN all SUCH THAT defined(x.wall_time);
    MESSAGE: "There are {COUNT(all):count} runs.";
}

PATTERN long_late_send(Experiment e) {
    ROOT: late_send late IN late_send(e);
    RELATED: Visit call = late.call;
    CONSTRAINT: late.wait > least;
    EXPORT: time wait = late.wait;
}

PROPERTY waits_for_a_send(Experiment e, Region rank_basis) {
    CONDITION: COUNT(long_late_send(e)) > 0;
    CONFIDENCE: 1;
    SEVERITY: SUM(m.wait WHERE m IN long_late_send(e)) / duration(rank_basis, e);
    WORST: ARGMAX(m.wait WHERE m IN long_late_send(e)).call;
}

TEST "a loop and a solver" {
    nr_threads = 2;
    wall_time = 1 s;
    region loop { kind = "for"; thread_sums { work = 0.2 s, 1 s; region_wait = 0.8 s, 0; } }
    region cg { class = Solver; iterations = 40; joules = 3; region_wait = 0; }
    EXPECT waits AT loop WITH near(gain, 0.4 s) AND confidence == 1;
    EXPECT one_is_slow AT loop;
    EXPECT NO waits AT cg;
    EXPECT SKIPPED waits_for_a_send;
    ASSERT cg IS Solver AND Solver(cg).iterations == 40 AND summary(cg, e).sums.joules == 3;
}

TEST "built-in functions" {
    ASSERT factorial(5) == 120 AND mod(7, 4) == 3 AND abs(-2) == 2 AND floor(1.5) + ceil(1.5) + round(1.4) == 4;
    ASSERT near(sqrt(4) * pow(2, 3) * exp(log(2)), 32) AND log2(8) == 3 AND near(log10(1000), 3);
    ASSERT union({1}, {2}) == {1, 2} AND intersection({1, 2}, {2}) == difference({1, 2}, {1}) AND subset({1}, {1, 2});
    ASSERT member(2, {x IN {1, 2} WITH x > 1}) AND UNIQUE({3}) == 3 AND ARGMIN(x WHERE x IN {2, 1}) == MIN(1, 2);
    ASSERT PERCENTILE(25, x WHERE x IN {10, 20, 30}) == 15 AND STDEV(x WHERE x IN {1, 3}) == 1;
    ASSERT length("ab") == 2 AND lower("A") + upper("b") == "aB" AND basename("a/b.c") == "b.c" AND contains("abc", "b");
    ASSERT starts_with("abc", "a") AND ends_with("abc", "c") AND matches("abc", "a*");
    ASSERT NOT defined(1 / 0) AND coalesce(1 / 0, 2) == 2 AND NOT defined(missing("why"));
    ASSERT "{3 ms / 2}, {3072:bytes}, {1e6:count}, {0.12345:plain}, {0.5:exact}" == "1.5 ms, 3 KiB, 1,000,000, 0.123, 0.5";
}
END
