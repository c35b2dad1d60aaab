/* Rules for choosing algorithms, and the files in which a library reads them. */
#ifndef HT_ANALYSIS_TUNE_RULES_H
#define HT_ANALYSIS_TUNE_RULES_H

#include "analysis/tune/race.h"

typedef struct {
    ht_collective collective;
    uint64_t min_bytes, max_bytes; /* as halftrip counts a size; the last may be UINT64_MAX */
    const ht_contender *algorithm;
} ht_rule;

/* For communicators of one size. Those of one collective ascend, and do not overlap. */
typedef struct {
    ht_rule *items;
    size_t count;
    int ranks;
    bool shares_hosts; /* some host has several of the ranks */
} ht_rules;

enum { HT_MAX_RULE_FILES = 2, HT_MAX_COLLECTIVES = 64 };

/* What chooses algorithms now. New rules are laid over it, so that it stays in force everywhere else. */
typedef struct {
    const struct ht_rule_format *format;
    int forced[HT_MAX_COLLECTIVES]; /* by collective: the number of an algorithm that a variable forces, or 0 */
    void *present;                  /* the format's own */
} ht_selection_rules;

typedef struct ht_rule_format {
    const char *library;
    /* Takes one line of the worker's answer. */
    ht_status (*read)(ht_selection_rules *self, const char *key, const char *value, ht_error *error);
    /* Where the race must do without the present rules: the NAME=VALUE for that, and whether they would have applied.
     */
    const char *race_setting;
    bool (*would_apply)(const ht_selection_rules *self, ht_collective collective, int ranks);
    /* Sets the files' texts, which the caller frees. The second may stay NULL. */
    ht_status (*write)(const ht_selection_rules *self, const ht_rules *rules, char **texts, ht_error *error);
    const char *switch_on;                         /* NAME=VALUE, or NULL */
    const char *file_variables[HT_MAX_RULE_FILES]; /* which name the files */
    /* NAME=VALUE that takes a forced algorithm back. The caller frees it. */
    char *(*unforce)(ht_collective collective);
    void (*free)(void *present);
} ht_rule_format;

extern const ht_rule_format HT_OPEN_MPI_RULES, HT_MPICH_RULES;

/* Reads what `halftrip-mpi algorithms --selection` has printed. It starts zeroed, and is freed also after a failure. */
ht_status ht_selection_rules_read(ht_selection_rules *self, FILE *answer, ht_error *error);
void ht_selection_rules_free(ht_selection_rules *self);

/* Adds each NAME=VALUE that puts the files in force. A path is NULL where there is no such file. */
void ht_rules_settings(const ht_selection_rules *self, const ht_rules *rules, char *const *paths, ht_words *settings);

bool ht_rules_have(const ht_rules *rules, ht_collective collective);

/* The size by which libraries know a call of `bytes`, where they count the blocks of all ranks. It saturates. */
uint64_t ht_rule_total_bytes(ht_collective collective, uint64_t bytes, int ranks);

#endif
