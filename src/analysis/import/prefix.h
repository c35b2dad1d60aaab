/* What a logger or a launcher puts before each line. It is learnt from what stands before a tool's heading. */
#ifndef HT_ANALYSIS_IMPORT_PREFIX_H
#define HT_ANALYSIS_IMPORT_PREFIX_H

#include <stddef.h>

enum { HT_LOG_PREFIX_BYTES = 512 };

typedef struct {
    char text[HT_LOG_PREFIX_BYTES];
    char label[HT_LOG_PREFIX_BYTES];  /* who printed: the text without its clocks and its words in capitals */
    char family[HT_LOG_PREFIX_BYTES]; /* the label without what may be a counter or a date */
} ht_log_prefix;

/* `length` is below HT_LOG_PREFIX_BYTES. */
void ht_log_prefix_read(ht_log_prefix *prefix, const char *line, size_t length);

/* The length of the line's start that matches `sample`, or 0. Punctuation must be equal; words and numbers may vary. */
size_t ht_log_prefix_length(const char *line, const char *sample);

/* Launchers tag each piece that a rank flushes, so their tags, which have brackets, also stand within a line. */
void ht_log_prefix_remove_repeats(const ht_log_prefix *prefix, char *rest);

#endif
