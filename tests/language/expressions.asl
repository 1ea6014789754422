// What expressions mean.

LET
int factorial(int n) = IF n <= 1 THEN 1 ELSE n * factorial(n - 1);
time duration(time t) = 2 * t;   // hides the prelude's, in this file only
float message = 1; float end = 2; float data = 3; float test = 4; float class = 5; float note = 6; float is = 7;
float sum(float sum, float exists) = sum + exists;
IN

TEST "arithmetic and precedence" {
    ASSERT 1 + 2 * 3 == 7 AND 7 / 2 == 3.5 AND -2 * -3 == 6 AND 10 - 3 - 2 == 5;
    ASSERT (TRUE OR FALSE AND FALSE) AND NOT 1 > 2 AND (IF FALSE THEN 1 ELSE 2 + 3) == 5;
    ASSERT 20 ms + 1 s == 1.02 AND 5us == 5e-6 AND 1 NS == 1e-9;
    ASSERT mod(-7, 3) == 2 AND mod(7.5, 2) == 1.5 AND floor(-1.5) == -2 AND ceil(1.2) == 2 AND round(2.5) == 3;
    ASSERT factorial(20) == 2432902008176640000;
}

TEST "names that are keywords elsewhere" {
    ASSERT message + end + data + test + class + note + is == 28;
    ASSERT sum(1, 2) == 3 AND sum(sum WHERE sum IN {1, 2, 3}) == 6;
    ASSERT duration(1 s) == 2 s AND wall_time(e.program, e) == 1 s;
}

TEST "undefined spreads, and logic has three values" {
    ASSERT NOT defined(1 / 0 + 1) AND NOT defined(sqrt(-1)) AND NOT defined(1 / 0 == 1 / 0);
    ASSERT NOT (FALSE AND undefined) AND NOT (undefined AND FALSE) AND (undefined OR TRUE);
    ASSERT NOT defined(TRUE AND undefined) AND NOT defined(NOT undefined) AND NOT defined(IF undefined THEN 1 ELSE 1);
    ASSERT {x IN {0, 1} WITH 1 / x > 0} == {1} AND NOT defined(SUM(1 / x WHERE x IN {0, 1}));
    ASSERT EXISTS x IN {0, 1} SUCH THAT 1 / x > 0;
    ASSERT NOT defined(FORALL x IN {0, 1} SUCH THAT 1 / x > 0);
    ASSERT coalesce(undefined, 1 / 0, 3) == 3 AND NOT defined(MAX(1, undefined));
}

TEST "aggregates of nothing" {
    ASSERT SUM(x WHERE x IN {1} AND x > 1) == 0 AND COUNT({}) == 0 AND (FORALL x IN {} SUCH THAT FALSE);
    ASSERT NOT defined(MAX(x WHERE x IN {1} AND x > 1)) AND NOT defined(AVG({x IN {1} WITH x > 1})) AND NOT defined(UNIQUE({}));
}

TEST "statistics" {
    ASSERT STDEV({1, 3}) == 1 AND MEDIAN({1, 2, 10, 20}) == 6 AND AVG(x WHERE x IN {1, 2}) == 1.5;
    ASSERT PERCENTILE(0, x WHERE x IN {5, 9}) == 5 AND PERCENTILE(100, x WHERE x IN {5, 9}) == 9;
    ASSERT ARGMIN(abs(x) WHERE x IN {3, -1, 1}) == -1;
    ASSERT COUNT(y WHERE x IN {1, 2, 3}, y IN {z IN {1, 2, 3} WITH z < x}) == 3;
}

TEST "an instance counts as often as its weight says" {
    region r { instance_sums { weight = 9, 1; work = 1 s, 11 s; } }
    ASSERT COUNT(summary(r, e).instance_sums) == 10 AND SUM(i.work WHERE i IN summary(r, e).instance_sums) == 20;
    ASSERT AVG(i.work WHERE i IN summary(r, e).instance_sums) == 2 AND STDEV(i.work WHERE i IN summary(r, e).instance_sums) == 3;
    ASSERT MEDIAN(i.work WHERE i IN summary(r, e).instance_sums) == 1;
}

TEST "sets" {
    ASSERT {1, 2, 2, 1.0} == {2, 1} AND {{1}, {1}} == {{1}};
    ASSERT union({1}, {2}, {1, 3}) == {1, 2, 3} AND intersection({1, 2}, {2, 3}) == {2} AND difference({1, 2}, {2}) == {1};
    ASSERT member(2, {1, 2}) AND subset({}, {1}) AND NOT subset({1, 4}, {1});
}

TEST "strings" {
    ASSERT "a" + "b" "c" == "abc" AND "a" < "b" AND length("größe") == 5 AND upper("a1") == "A1";
    ASSERT matches("solver.c", "*.[ch]") AND basename("a/b.c") == "b.c" AND ends_with("abc", "bc");
    ASSERT "{IF 1 < 2 THEN "yes" ELSE "no"} \{{COUNT({1, 2})}\}" == "yes \{2\}";
    ASSERT "{2 ms * 3} {1 s / 4 s} {2 / 3:exact} {1 / 0}" == "6 ms 0.25 0.666666667 undefined";
}

TEST "counters" {
    region r { counters { name = "cycles"; value = 5; } }
    ASSERT counter(r, e, "cycles") == 5 AND NOT defined(counter(r, e, "misses"));
}

TEST "LET names a value for the rest of an expression" {
    ASSERT (LET a = 2, b = a * a IN a + b) == 6;
    ASSERT LET float half = 1; time t = 2 ms; IN "{half / 2} {t}" == "0.5 2 ms";
    ASSERT (LET x = 1 IN (LET x = x + 1 IN x) + x) == 3;
    ASSERT SUM(LET square = x * x IN square + 1 WHERE x IN {1, 2}) == 7;
    ASSERT LET lacking = 1 / 0 IN NOT defined(lacking);
}

TEST "TOP keeps the largest, and the first of equals" {
    ASSERT "{TOP(2, x WHERE x IN {1, 5, 3})}" == "\{5, 3}" AND TOP(1, abs(x) WHERE x IN {-2, 2}) == {-2};
    ASSERT TOP(9, x WHERE x IN {1, 2}) == {1, 2} AND COUNT(TOP(0, x WHERE x IN {1})) == 0 AND COUNT(TOP(-1, x WHERE x IN {1})) == 0;
    ASSERT TOP(2, x * y WHERE x IN {1, 2, 9}, y IN {1, 2}) == {9, 2};
    ASSERT NOT defined(TOP(1, 1 / x WHERE x IN {0, 1}));
}

TEST "a line by least squares" {
    region loop { instance_sums { ordinal = 1, 2, 3; work = 0, 0, 4; weight = 1, 1, 0; } }
    ASSERT near(SLOPE(3 * x + 1, x WHERE x IN {1, 2, 4}), 3) AND near(INTERCEPT(3 * x + 1, x WHERE x IN {1, 2, 4}), 1);
    ASSERT near(CORRELATION(-x, x WHERE x IN {1, 2, 4}), -1) AND near(CORRELATION(x * x, x WHERE x IN {-1, 0, 1}), 0);
    ASSERT NOT defined(SLOPE(x, 0.1 WHERE x IN {1, 2, 3})) AND NOT defined(SLOPE(1 / x, x WHERE x IN {0, 1, 2}));
    ASSERT SLOPE(i.work, i.ordinal WHERE i IN summary(loop, e).instance_sums) == 0;
}
