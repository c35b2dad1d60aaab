/* The options of a test: arguments to a plan. */
#ifndef HT_WORKER_OPTIONS_H
#define HT_WORKER_OPTIONS_H

#include "common/base/flags.h"
#include "common/plan/plan.h"

extern const ht_flags HT_OPTIONS;

void ht_options_defaults(ht_plan *plan);

/* Reads `[TEST] [options]`, in any order, up to NULL. Where no test is named, the plan has HT_TEST_NONE. */
ht_status ht_options_parse(char *const *arguments, ht_plan *plan, ht_error *error);

/* What follows from several options together. ht_options_parse calls it; so must whoever reads HT_OPTIONS itself. */
ht_status ht_options_finish(ht_plan *plan, uint64_t given, ht_error *error);

/* The tests, then the options. */
void ht_options_help(FILE *out);

/* Whether any argument is --help or -h. */
bool ht_options_want_help(char *const *arguments);

#endif
