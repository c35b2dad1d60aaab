/* Whether a good pair is as fast as its hardware, and if not, whether that is the fabric's doing. */
#ifndef HT_WORKER_BENCHMARKS_LINKS_LINK_RATE_H
#define HT_WORKER_BENCHMARKS_LINKS_LINK_RATE_H

#include <stdbool.h>

typedef struct {
    double mb_per_s, limit_mb_per_s; /* the limit may be NaN */
    double window_bytes, latency_ns;
    bool is_busy, is_far; /* ranks waited for their CPUs; most are on another NUMA node than their adapters */
    double (*one_core_mb_per_s)(void); /* NULL where the adapter moves the data by itself */
} ht_rate_evidence;

typedef struct {
    enum { HT_RATE_UNKNOWN, HT_RATE_REACHED, HT_RATE_EXCUSED, HT_RATE_MISSED } kind;
    const char *excuse; /* a clause */
} ht_rate_verdict;

ht_rate_verdict ht_judge_rate(const ht_rate_evidence *evidence);

/* Through the kernel's TCP, to itself. NaN where that cannot be tried. */
double ht_loopback_mb_per_s(void);

#endif
