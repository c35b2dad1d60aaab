/* A JSON object as a record. */
#ifndef HT_ANALYSIS_TEXT_DECODE_H
#define HT_ANALYSIS_TEXT_DECODE_H

#include <jansson.h>

#include "common/base/status.h"
#include "common/records/records.h"

/* A record, and what it points into. */
typedef struct {
    ht_record record;
    json_t *json; /* NULL for a log's points, which are many; ht_json_of gives it for any record */
    void **lists;
    size_t list_count;
    bool told; /* a note that the reader has printed on standard error */
} ht_decoded;

/* Keeps a reference to `json`. Unknown keys are ignored; a known one of the wrong type is an error. Never NULL. */
ht_decoded *ht_decode(json_t *json, ht_record_type type, ht_status *status, ht_error *error);

/* Takes NULL too. */
void ht_decoded_free(ht_decoded *decoded);

#endif
