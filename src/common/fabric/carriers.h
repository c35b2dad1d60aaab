/* Which of a host's adapters carried a test, by their byte counters, and what those can carry together. */
#ifndef HT_COMMON_FABRIC_CARRIERS_H
#define HT_COMMON_FABRIC_CARRIERS_H

#include "common/fabric/counters.h"

/* Plain data. */
typedef struct {
    double bytes;          /* that they moved, each in its busier direction */
    double limit_mb_per_s; /* in one direction; NaN where there is none, or the rate of one is not known */
    char names[256];       /* "mlx5_0+mlx5_1" */
    char limited_by[160];  /* "link at 25000 Mb/s", "PCIe at 8 GT/s x8" */
} ht_carriers;

/*
 * `before` and `after` are by adapter. An RDMA port and its IP interface may both count the same bytes; `over_tcp` says
 * which of the two they belong to.
 */
ht_carriers ht_carriers_find(const ht_adapters *adapters, const ht_counters *before, const ht_counters *after,
                             bool over_tcp);

#endif
