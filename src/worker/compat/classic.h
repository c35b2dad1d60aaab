/* `as NAME`: stands in for another program. Its arguments become plans, and their records become its text. */
#ifndef HT_WORKER_COMPAT_CLASSIC_H
#define HT_WORKER_COMPAT_CLASSIC_H

#include "common/base/alloc.h"
#include "common/plan/plan_list.h"

/* Names the result file, to which a classic program adds its launch. */
#define HT_OUTPUT_VARIABLE "HALFTRIP_OUTPUT"

/* Adds the name of every classic program. */
void ht_classic_names(ht_words *names);

/* Whether it is one of a test's options that every classic program takes too. */
bool ht_classic_shares_option(const char *argument);

/* Whether `path`, a worker's argv[0], is a link that has a classic program's name. */
bool ht_is_classic_link(const char *path);

/*
 * Fills a zeroed list. `name` may be a path, or NULL where none was given; `arguments` end with NULL. `engines` is
 * the set that is available, for a program that runs on several.
 */
ht_status ht_classic_translate(const char *name, char *const *arguments, uint64_t engines, ht_plan_list *list,
                               ht_error *error);

#endif
