/* Slurm's lists of names, such as rack[1-2]n[01-16,20],login. */
#ifndef HT_COMMON_FABRIC_HOST_RANGE_H
#define HT_COMMON_FABRIC_HOST_RANGE_H

#include "common/base/status.h"

enum { HT_MAX_RANGE_NAME = 255, HT_MAX_RANGE_NAMES = 1 << 20 };

typedef ht_status ht_name_visitor(void *context, const char *name, ht_error *error);

/* Visits each name in order, until one visit fails. A wrong list fails with HT_USAGE, perhaps after some visits. */
ht_status ht_host_range_expand(const char *list, ht_name_visitor *visit, void *context, ht_error *error);

#endif
