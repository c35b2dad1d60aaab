/* The options that all tests share. A benchmark may have a table of its own besides. */
#ifndef HT_COMMON_PLAN_OPTIONS_H
#define HT_COMMON_PLAN_OPTIONS_H

#include "common/base/flags.h"
#include "common/plan/plan_list.h"

/* What HT_OPTIONS fills. */
typedef struct {
    ht_launch_options launch;
    ht_plan plan;
} ht_options;

extern const ht_flags HT_OPTIONS;

void ht_options_defaults(ht_options *options);

/* Once all are read: refuses those that do not go together, and sets what follows from several. */
ht_status ht_options_finish(ht_options *options, const ht_words *given, ht_error *error);

#endif
