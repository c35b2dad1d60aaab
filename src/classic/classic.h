/* `as NAME`: stands in for another program. Its arguments become plans, and their records become its text. */
#ifndef HT_CLASSIC_CLASSIC_H
#define HT_CLASSIC_CLASSIC_H

#include "base/alloc.h"
#include "measure/team.h"
#include "model/plan.h"
#include "output/sink.h"

/* Names the result file, to which a classic program adds its launch. */
#define HT_OUTPUT_VARIABLE "HALFTRIP_OUTPUT"

struct ht_script;
typedef ht_status ht_script_hook(struct ht_script *script, const ht_team *team, ht_error *error);

/* The plans of one launch, which run in order. Options of the whole launch, such as --attach, are the first's. */
typedef struct ht_script {
    ht_plan *plans;
    size_t count;
    char *answer; /* to print in place of measuring, such as a help */

    /* For a classic program. */
    void *state; /* freed with the script */
    /* Prints one record's text, on rank 0. */
    ht_status (*print)(struct ht_script *script, const ht_record *record, ht_error *error);
    /* Where it is set, every rank calls it once the runtime has started, for what cannot be known before. */
    ht_script_hook *finish;
    /* Where it is set, every rank calls it in place of measuring, and the plan only chooses the worker. */
    ht_script_hook *instead;
} ht_script;

/* Adds a copy of `plan`, and returns that. It moves the earlier ones. */
ht_plan *ht_script_add(ht_script *script, const ht_plan *plan);
void ht_script_free(ht_script *script);

/* Writes the script's text to standard output. */
ht_sink *ht_script_sink(ht_script *script);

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
ht_status ht_classic_translate(const char *name, char *const *arguments, uint64_t engines, ht_script *script,
                               ht_error *error);

#endif
