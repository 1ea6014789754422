/* What a comparison has to say beside the findings, in the words that all formats share. */
#ifndef ENGINE_REPORT_REVIEW_WORDING_H
#define ENGINE_REPORT_REVIEW_WORDING_H

#include "engine/report/report.h"

/* For the formats that annotate lines. */
typedef struct {
    const char *kind; /* regression, inconclusive, no_longer_parallel or no_partner */
    Place place;      /* without a file if it is about the whole run */
    const char *words, *id;
} ReviewNotice;

typedef VECTOR(ReviewNotice) ReviewNotices;

Place place_of_change(const Report *report, const TimeChange *change);
/* The largest few, with "; " between, each as in: +48 ms in parallel for at solver.c:14 (20 ms to 68 ms) */
void add_time_changes(Text *text, const Report *report, TimeChangeList changes, size_t most);
void add_other_comparison(Text *text, const Report *report, const OtherComparison *other);
/* As in: passed, but inconclusive */
const char *gate_in_words(const Gate *gate);
/* In the interner's arena. */
ReviewNotices review_notices(const Report *report);

#endif
