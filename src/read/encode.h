/* A record as a JSON object. */
#ifndef HT_READ_ENCODE_H
#define HT_READ_ENCODE_H

#include <jansson.h>

#include "model/records.h"

/* Its texts must be valid UTF-8. The caller gets the one reference. */
json_t *ht_encode(const ht_record *record);

#endif
