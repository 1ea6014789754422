// Tells waiting that the code causes from waiting that an uneven machine can explain.

IMPORT "accounting.asl";

LET
/// Equal work is taken to wait for up to this share of its time on the quietest machine, and on the noisiest.
share least_noise = 0.03;
share most_noise = 0.25;

/// One instance that waits this long, and for most of its time, is no noise.
time long_stall = 20 ms;

/// The measurement is brief, and a machine that is a little uneven then is far more so at other times.
share _usual_noise(Experiment e) =
    least_noise + MIN(0.1, 6 * coalesce(e.system.unevenness, 0.01)) + coalesce(e.system.unevenness, 0);

/// A factor for the confidence in waiting of this share: from 0.4 if the machine's noise explains it, to 1 for half as much
/// again. Call it erratic where chance cannot even out, or where no one thread is to blame.
float noise_confidence(share waiting, bool is_erratic, Experiment e) =
    0.4 + 0.6 * MAX(0, MIN(1, 2 * (waiting / MIN(most_noise, _usual_noise(e) * (IF is_erratic THEN 1.5 ELSE 1)) - 1)));

string _noise_in_words(Experiment e) =
    " The machine may be the cause"
    + (IF coalesce(e.system.unevenness >= least_noise, FALSE) THEN ": just after the run, its CPUs differed by {e.system.unevenness:percent} on equal work." ELSE ", as equal work often waits this much.");

string _noise_advice = "Record again on a quiet machine, or with --repeat 5. If the waiting stays: ";

// Other names for these, which files that were copied from the catalogue may use.
float _beyond_noise(share waiting, bool is_erratic, Experiment e) = noise_confidence(waiting, is_erratic, e);
IN

TEST "the same waiting is noise on an uneven machine, and the code's on an even one" {
    system { unevenness = 0.001; }
    ASSERT noise_confidence(0.1, FALSE, e) == 1 AND noise_confidence(0.03, FALSE, e) == 0.4;
    ASSERT noise_confidence(0.05, TRUE, e) < noise_confidence(0.05, FALSE, e);
}

TEST "a third of the time is never noise" {
    system { unevenness = 0.3; }
    ASSERT noise_confidence(0.24, FALSE, e) == 0.4 AND noise_confidence(1 / 3, TRUE, e) > 0.75;
}
