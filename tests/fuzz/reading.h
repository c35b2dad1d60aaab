/* Runs a reader on bytes, and checks what every reader promises of the records that it hands on. */
#ifndef HT_TESTS_FUZZ_READING_H
#define HT_TESTS_FUZZ_READING_H

#include "analysis/read/reader.h"

typedef ht_status stream_reader(FILE *file, const char *name, ht_visitor *visit, void *context, ht_error *error);

/* `also` may be NULL. Returns the records as JSON Lines, which the caller frees, or NULL if the bytes were refused. */
char *read_checked(stream_reader *read, const void *data, size_t size, void (*also)(const ht_record *record));

#endif
