/* Findings in words, as records, and as a list of hosts to leave out. Only rank 0 calls these. */
#ifndef HT_LINKS_VERDICT_H
#define HT_LINKS_VERDICT_H

#include "links/scan.h"
#include "output/reporter.h"

/* It starts zeroed, but for the first three. */
typedef struct {
    const ht_roster *roster;
    const ht_place_record *places; /* by rank: these have the hosts' whole names */
    uint64_t bytes;

    bool within_hosts; /* the class of pairs whose diagnosis is being added */
    int faults;
    ht_error first;  /* fault's message */
    ht_words blamed; /* hosts, some more than once */
    ht_words said;   /* what has been reported of hosts */
} ht_verdict;

const char *ht_verdict_host(const ht_verdict *verdict, int endpoint);

void ht_verdict_add(ht_verdict *verdict, const ht_diagnosis *diagnosis, ht_metric metric, ht_reporter *reporter);

/* It does not empty the file: a scan that fails must not leave a list that clears every host. */
ht_status ht_verdict_can_write_hosts(const char *path, const char *result_file, ht_error *error);

/* One line of names with commas between them, in natural order; an empty file where none is blamed. */
ht_status ht_verdict_write_hosts(ht_verdict *verdict, const char *path, ht_error *error);

void ht_verdict_free(ht_verdict *verdict);

#endif
