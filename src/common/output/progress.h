/* The line on a terminal that says what is being measured now. */
#ifndef HT_COMMON_OUTPUT_PROGRESS_H
#define HT_COMMON_OUTPUT_PROGRESS_H

#include <stdbool.h>

#include "common/base/status.h"

/* Set to 1 or 0, it says whether standard error ends on a terminal: a launcher's pipes hide that from a rank. */
#define HT_PROGRESS_VARIABLE "HALFTRIP_PROGRESS"

typedef struct {
    bool wanted, showing;
} ht_progress;

bool ht_progress_is_wanted(void);
void ht_progress_show(ht_progress *progress, const char *format, ...) HT_PRINTF(2);
void ht_progress_clear(ht_progress *progress);

#endif
