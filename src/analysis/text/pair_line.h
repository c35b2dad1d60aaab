/* A short cut past the JSON library for the points of a link scan, of which a file has millions. */
#ifndef HT_ANALYSIS_TEXT_PAIR_LINE_H
#define HT_ANALYSIS_TEXT_PAIR_LINE_H

#include "analysis/text/decode.h"

/*
 * What ht_decode would give, less its `json`, for a pair's point exactly as halftrip writes one: known keys in their
 * order, no spaces, no escapes. NULL for any other line, right or wrong.
 */
ht_decoded *ht_decode_pair_line(const char *text, size_t length);

#endif
