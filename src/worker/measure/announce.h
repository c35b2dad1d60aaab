/* What a test says before it measures. Every rank calls these, and rank 0 speaks. */
#ifndef HT_WORKER_MEASURE_ANNOUNCE_H
#define HT_WORKER_MEASURE_ANNOUNCE_H

#include "worker/measure/test.h"
#include "worker/measure/transport.h"

/* Reports the warnings about the set-up, and then the test's record. */
void ht_announce(ht_test *test, ht_record *record, const ht_transport *transport);

/* For --dry-run: prints the plan and its memory. */
ht_status ht_announce_dry_run(const ht_test *test, ht_error *error);

#endif
