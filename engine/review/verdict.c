#include "engine/review/verdict.h"

#include <math.h>

#include "base/number.h"
#include "engine/review/pairs.h"
#include "engine/review/significance.h"

const char *const verdict_names[] = {"same", "faster", "regression", "inconclusive"};

static const size_t LOOKS[] = {4, 6, 10, 16, 26, 40, 64};

size_t next_look(size_t nr_pairs)
{
    for (size_t i = 0; i < COUNT_OF(LOOKS); i++)
        if (LOOKS[i] > nr_pairs)
            return LOOKS[i];
    return 0;
}

static bool is_notable_change(double before, double now, const ReviewRules *rules)
{
    return fabs(now - before) > fmax(rules->floor, rules->share * before);
}

static Judgement judge_apart(SampleList before, SampleList now, const ReviewRules *rules)
{
    Judgement judgement = {VERDICT_INCONCLUSIVE, samples_percentile(before, 50), .now = samples_percentile(now, 50)};
    const double rise = judgement.now - judgement.before;
    if (!is_notable_change(judgement.before, judgement.now, rules))
        judgement.verdict = VERDICT_SAME;
    else if ((rise > 0 ? chance_of_rise(before, now) : chance_of_rise(now, before)) <= rules->significance)
        judgement.verdict = rise > 0 ? VERDICT_REGRESSION : VERDICT_FASTER;
    else
        judgement.repeats_wanted = repeats_to_decide(before, now, rise, rules->significance);
    return judgement;
}

/* NaN if the profile does not say. */
static double median_of(Arena *arena, Repeats repeats, bool is_speed)
{
    SampleList values = {0};
    EACH (experiment, repeats.experiments) {
        const Value value = is_speed ? get(repeats.store, get(repeats.store, *experiment, ATTR_system), ATTR_cpu_speed)
                                     : get(repeats.store, *experiment, ATTR_wall_time);
        if (number_or(value, 0) > 0 || !is_speed)
            PUSH_IN(arena, values, (Sample){number_or(value, 0), 1});
    }
    return samples_percentile(values, 50);
}

/* How far a program follows the clock rate is unknown, so a verdict stands only if it holds both ways. Scales "now". */
static void allow_for_speed(Judgement *judgement, SampleList before, SampleList now, double ratio,
                            const ReviewRules *rules)
{
    if (isnan(ratio) || fabs(ratio - 1) <= rules->speed_tolerance || judgement->verdict == VERDICT_INCONCLUSIVE)
        return;
    EACH (time, now)
        time->value *= ratio;
    if (judge_apart(before, now, rules).verdict == judgement->verdict)
        return;
    judgement->verdict = VERDICT_INCONCLUSIVE;
    judgement->speed_change = ratio - 1;
    judgement->repeats_wanted = 2 * now.count;
}

static PairList pairs_by_turn(Arena *arena, Repeats before, SampleList earlier, Repeats now, SampleList later)
{
    PairList pairs = {0};
    for (size_t i = 0; i < earlier.count; i++) {
        const Value turn = get(before.store, before.experiments.items[i], ATTR_compared_turn);
        for (size_t j = 0; is_defined(turn) && j < later.count; j++)
            if (values_equal(turn, get(now.store, now.experiments.items[j], ATTR_compared_turn)) &&
                earlier.items[i].value > 0 && later.items[j].value > 0)
                PUSH_IN(arena, pairs, (TimedPair){earlier.items[i].value, later.items[j].value});
    }
    return pairs;
}

/* The chance of a false alarm is shared among the looks, and one more for where a budget ends. */
static Judgement judge_pairs(PairList pairs, const ReviewRules *rules)
{
    const size_t nr_looks = COUNT_OF(LOOKS) + 1;
    const TimeRatio strict = estimate_ratio(pairs, 2 * rules->paired_significance / (double)nr_looks),
                    usual = estimate_ratio(pairs, 2 * rules->paired_doubt);
    const double before = usual.before;
    Judgement judgement = {VERDICT_INCONCLUSIVE, before,
                           before * usual.ratio, .nr_pairs = pairs.count,
                           .least = usual.least, .most = usual.most};
    if (is_notable_change(before, judgement.now, rules) && (strict.least > 1 || strict.most < 1))
        judgement.verdict = strict.least > 1 ? VERDICT_REGRESSION : VERDICT_FASTER;
    else if (!is_notable_change(before, before * fmax(usual.most, 1), rules) &&
             !is_notable_change(before, judgement.now, rules))
        judgement.verdict = VERDICT_SAME;
    else
        judgement.repeats_wanted = 2 * pairs.count;
    return judgement;
}

static void add_step(Text *text, double before, double now)
{
    text_add(text, "from ");
    text_add_seconds(text, before);
    text_add(text, " to ");
    text_add_seconds(text, now);
}

static const char *summarise(Interner *interner, const Judgement *judgement, bool leaves_out)
{
    const double change = judgement->now / judgement->before - 1;
    Text text = {0};
    text_add(&text,
             leaves_out ? "Without the time in which the machine gave no CPU, the run went " : "Wall time went ");
    add_step(&text, judgement->before, judgement->now);
    text_add(&text, change < 0 ? " (-" : " (+");
    text_add_percent(&text, fabs(change));
    if (judgement->nr_pairs > 2)
        text_format(&text, "; %+.0f%% to %+.0f%% by %zu pairs of runs", 100 * (judgement->least - 1),
                    100 * (judgement->most - 1), judgement->nr_pairs);
    if (judgement->speed_change != 0)
        text_format(
            &text,
            "): inconclusive, since the CPUs ran %.0f%% %s than for the baseline. Record both again, with %zu repeats.",
            100 * fabs(judgement->speed_change), judgement->speed_change > 0 ? "faster" : "slower",
            judgement->repeats_wanted);
    else if (judgement->verdict == VERDICT_INCONCLUSIVE && judgement->nr_pairs)
        text_add(&text, "): inconclusive; a larger --budget or a quieter machine may decide it.");
    else if (judgement->verdict == VERDICT_INCONCLUSIVE)
        text_format(&text, "): inconclusive; about %zu repeats on each side (--repeat) would decide it.",
                    judgement->repeats_wanted);
    else
        text_add(&text, judgement->verdict == VERDICT_SAME     ? "): no notable change."
                        : judgement->verdict == VERDICT_FASTER ? "): faster."
                                                               : "): a regression.");
    const char *sentence = intern(interner, text_string(&text));
    text_free(&text);
    return sentence;
}

/* By more than the rounding of a printed time. */
static bool is_less_than_wall(SampleList compared, double wall)
{
    return wall > 1.02 * samples_percentile(compared, 50);
}

Judgement judge_times(Repeats before, Repeats now, const ReviewRules *rules)
{
    Arena arena = {0};
    const SampleList earlier = compared_times(&arena, before, rules), later = compared_times(&arena, now, rules);
    const PairList pairs = pairs_by_turn(&arena, before, earlier, now, later);
    const double wall_before = median_of(&arena, before, false), wall_now = median_of(&arena, now, false);
    const bool leaves_out = is_less_than_wall(earlier, wall_before) || is_less_than_wall(later, wall_now);
    Judgement judgement = pairs.count ? judge_pairs(pairs, rules) : judge_apart(earlier, later, rules);
    if (!pairs.count)
        allow_for_speed(&judgement, earlier, later, median_of(&arena, now, true) / median_of(&arena, before, true),
                        rules);
    judgement.wall_before = wall_before;
    judgement.wall_now = wall_now;
    judgement.summary = summarise(now.store->spec->interner, &judgement, leaves_out);
    arena_free(&arena);
    return judgement;
}
