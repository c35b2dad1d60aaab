/* Starts the launches of one rail, and keeps what each has printed until all can be joined. */
#ifndef HT_CLI_LINKS_PARTS_H
#define HT_CLI_LINKS_PARTS_H

#include "analysis/pool/results.h"
#include "cli/links/cover.h"
#include "cli/links/rails.h"
#include "common/base/clock.h"

/* What all rails share. */
typedef struct {
    const ht_job_layout *layout;
    const ht_plan_list *list;
    const ht_words *passed;
    ht_inventory inventory;
    char started[HT_DATE_BYTES];
    FILE *printed;    /* by every launch, one after another */
    ht_status status; /* why no more launches are started, with `error` */
    ht_error error;
    bool starts_slowly; /* a rail got through only with far more time, which the later ones then have too */
} ht_scan_job;

/* One launch whose results count. */
typedef struct {
    bool *took_part; /* by host of the inventory */
    long begin, end; /* in `printed` */
    bool is_complete;
    ht_results notes; /* its records but the points; they may be none */
} ht_scan_part;

typedef struct {
    const ht_rail *rail;
    int *hosts; /* from the cover's hosts to the inventory's */
    int count;
    ht_cover cover;
    ht_scan_part *parts; /* those that are complete, and the last if it was cut short */
    size_t part_count;
} ht_rail_scan;

ht_rail_scan ht_scan_rail(ht_scan_job *job, const ht_rail *rail);
void ht_rail_scan_free(ht_rail_scan *scan);

ht_status ht_part_read(const ht_scan_job *job, const ht_scan_part *part, bool with_points, ht_visitor *visit,
                       void *context, ht_error *error);

/* Its only launch, or NULL where it printed no test. */
const ht_saved_launch *ht_part_launch(const ht_scan_part *part);

#endif
