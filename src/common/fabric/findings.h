/* What a finding of a link scan asks of its reader. */
#ifndef HT_COMMON_FABRIC_FINDINGS_H
#define HT_COMMON_FABRIC_FINDINGS_H

#include "common/base/alloc.h"
#include "common/records/records.h"

/* "node17's mlx5_2", or with no adapter "node17". */
void ht_finding_subject(const char *host, const char *adapter, ht_error *words);

/* One sentence, from the finding's kind and its other fields. */
void ht_finding_action(const ht_note_record *finding, ht_error *words);

/* Adds the hosts that the finding takes out of service: none for a fault of the network. */
void ht_finding_blame(const ht_note_record *finding, ht_words *hosts);

#endif
