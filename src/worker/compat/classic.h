/* `as NAME`: stands in for another program. Its arguments become plans, and their records become its text. */
#ifndef HT_WORKER_COMPAT_CLASSIC_H
#define HT_WORKER_COMPAT_CLASSIC_H

#include "common/base/alloc.h"
#include "common/output/sink.h"
#include "common/plan/plan.h"
#include "worker/api/team.h"

/* Names the result file, to which a classic program adds its launch. */
#define HT_OUTPUT_VARIABLE "HALFTRIP_OUTPUT"

struct ht_plan_list;
typedef ht_status ht_plan_list_hook(struct ht_plan_list *list, const ht_team *team, ht_error *error);

/* The plans of one launch, which run in order. Options of the whole launch, such as --attach, are the first's. */
typedef struct ht_plan_list {
    ht_plan *plans;
    size_t count;
    char *answer; /* to print in place of measuring, such as a help */

    /* For a classic program. */
    void *state; /* freed with the script */
    /* Prints one record's text, on rank 0. */
    ht_status (*print)(struct ht_plan_list *list, const ht_record *record, ht_error *error);
    /* Where it is set, every rank calls it once the runtime has started, for what cannot be known before. */
    ht_plan_list_hook *finish;
    /* Where it is set, every rank calls it in place of measuring, and the plan only chooses the worker. */
    ht_plan_list_hook *instead;
} ht_plan_list;

/* Adds a copy of `plan`, and returns that. It moves the earlier ones. */
ht_plan *ht_plan_list_add(ht_plan_list *list, const ht_plan *plan);
void ht_plan_list_free(ht_plan_list *list);

/* Writes the script's text to standard output. */
ht_sink *ht_plan_list_sink(ht_plan_list *list);

/* Adds the name of every classic program. */
void ht_classic_names(ht_words *names);

/* Whether it is one of a test's options that every classic program takes too. */
bool ht_classic_shares_option(const char *argument);

/* Whether a program that is started by this path, through a link, is to be the classic program of that name. */
bool ht_is_classic_link(const char *path);

/*
 * Fills a zeroed script. `name` may be a path, or NULL where none was given; `arguments` end with NULL. `engines` is
 * the set that is at hand, for a program that runs on several.
 */
ht_status ht_classic_translate(const char *name, char *const *arguments, uint64_t engines, ht_plan_list *list,
                               ht_error *error);

#endif
