/* Says which engines lead, where the launches support that. */
#ifndef HT_COMMON_SURVEY_RANKING_H
#define HT_COMMON_SURVEY_RANKING_H

#include <stdbool.h>
#include <stddef.h>

/* A smaller lead is none, however sure it is. */
#define HT_MIN_LEAD 1.1

typedef struct {
    const char *name;
    double *times; /* one for each launch, all at one distance between the cores */
    size_t launches;
    double median;
    double core_slowdown; /* other work may have made its times this much longer; or NaN */
} ht_entrant;

/*
 * Sorts them, fastest first. Returns the fewest leaders that each beat all the rest; `count` where there are none.
 * Among equal engines, a survey's three rankings together name a leader less than 1 time in 20.
 */
size_t ht_rank_entrants(ht_entrant *entrants, size_t count);

/* Whether the one is faster, beyond the noise and HT_MIN_LEAD. */
bool ht_entrant_beats(const ht_entrant *one, const ht_entrant *other);

#endif
