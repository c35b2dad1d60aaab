/* The monotonic clock, and what reading a clock costs. */
#ifndef HT_COMMON_BASE_CLOCK_H
#define HT_COMMON_BASE_CLOCK_H

#include <stdint.h>

typedef struct {
    const char *name;
    uint64_t (*now_ns)(void);
    void (*sleep_ns)(uint64_t time_ns); /* of a simulated clock, which does not move while it is watched; or NULL */
} ht_clock;

extern const ht_clock HT_MONOTONIC_CLOCK;

typedef struct {
    double cost_ns;       /* of one reading */
    double resolution_ns; /* the smallest step seen between readings; NaN for a clock that stood still */
} ht_clock_quality;

ht_clock_quality ht_clock_assess(const ht_clock *clock);

/* In UTC, as a result file has it. */
enum { HT_DATE_BYTES = 32 };
void ht_date_now(char date[HT_DATE_BYTES]);

#endif
