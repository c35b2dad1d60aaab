/* --dry-run: a test's plan and its memory, in place of its figures. */
#ifndef HT_MEASURE_DRY_RUN_H
#define HT_MEASURE_DRY_RUN_H

#include "measure/room.h"

/* Every rank calls it, and rank 0 prints to standard output. */
ht_status ht_dry_run(const ht_launch *launch, const ht_test_record *test, const ht_room *room, ht_error *error);

#endif
