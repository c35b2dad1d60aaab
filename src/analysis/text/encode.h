/* A record as a JSON object. */
#ifndef HT_ANALYSIS_TEXT_ENCODE_H
#define HT_ANALYSIS_TEXT_ENCODE_H

#include <jansson.h>

#include "analysis/text/decode.h"

/* Its texts must be valid UTF-8. The caller gets the one reference. */
json_t *ht_encode(const ht_record *record);

/* A new reference to the object that the record came from, with its unknown keys; or else to one made now. */
json_t *ht_json_of(const ht_decoded *decoded);

#endif
