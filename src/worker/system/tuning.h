/* The tuning variables of a job, with secrets masked: rank 0's, and where other ranks differ. */
#ifndef HT_WORKER_SYSTEM_TUNING_H
#define HT_WORKER_SYSTEM_TUNING_H

#include "common/base/alloc.h"
#include "common/environment/tuning_names.h"
#include "common/records/records.h"
#include "worker/api/team.h"

typedef struct {
    ht_variable *variables; /* this rank's, sorted by name */
    size_t count;
    ht_tuning_difference *differences; /* on rank 0 */
    size_t difference_count;
    ht_words text;
} ht_tuning;

/* `environment` is a list of NAME=VALUE that ends with NULL. */
void ht_tuning_collect(ht_tuning *tuning, char *const *environment);

/* Every rank calls it, with what it has collected. Rank 0 gets the differences. */
void ht_tuning_compare(ht_tuning *tuning, const ht_team *team);

void ht_tuning_free(ht_tuning *tuning);

#endif
