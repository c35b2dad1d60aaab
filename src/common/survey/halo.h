/* Collects the launches of every way to exchange a halo, and ranks the ways. */
#ifndef HT_COMMON_SURVEY_HALO_H
#define HT_COMMON_SURVEY_HALO_H

#include "common/base/alloc.h"
#include "common/records/records.h"

/* It starts zeroed. */
typedef struct {
    struct ht_halo_way *ways;
    size_t count, launches;
    uint64_t *sizes; /* ascending */
    size_t size_count;
    char *grid, *layout; /* of the first test */
    size_t starts[2];    /* the points that started after a barrier, and on the clock */
    bool is_unread, is_unchecked;
} ht_halo_summary;

/* Takes any launch's records, in order, and ignores all but those of halos that are part of a ranking. */
void ht_halo_summary_add(ht_halo_summary *summary, const ht_record *record);
void ht_halo_summary_free(ht_halo_summary *summary);

/* Adds a topic and its answer for each of up to three sizes. Returns the fewest launches behind any time. */
size_t ht_halo_answer(const ht_halo_summary *summary, ht_words *topics, ht_words *answers);

/* Adds the lines of a table of ways by size, and its legend. */
void ht_halo_tabulate(const ht_halo_summary *summary, ht_words *lines);

#endif
