// How "aslcheck tune" judges a trial. --define changes these. What is tried stands in each property's TRIALS.

LET
/// A trial must save this share of the time to win, and a finding must promise as much to be tried.
share least_win = 0.02;

/// Smaller findings of one property are tried together, since the noise would hide what each wins.
share least_trial_alone = 0.05;

/// The chance that the true gain lies outside its interval. A trial wins only if all of the interval is a gain.
float trial_doubt = 0.01;

/// By this share a printed number with a point or an exponent may differ. Whole numbers must be equal.
float output_tolerance = 1e-6;

/// A trial is ended when it has taken this many times as long as the original, and trial_grace more.
float trial_patience = 3;

/// See trial_patience.
time trial_grace = 2 s;

/// A win that is not known to this share of the time gets two more pairs of runs.
share trial_precision = 0.05;

/// A property names its plainest trial first. A later one is preferred only if it saves more by this share.
share trial_margin = 0.08;
