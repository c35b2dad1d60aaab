/* The records' keys and types, in one table that both the writer and the reader follow. */
#ifndef HT_COMMON_RECORDS_FIELDS_H
#define HT_COMMON_RECORDS_FIELDS_H

#include "common/base/names.h"
#include "common/records/records.h"

typedef enum {
    HT_FIELD_TEXT,     /* const char * */
    HT_FIELD_INTEGER,  /* int64_t, not negative */
    HT_FIELD_REAL,     /* double, not negative */
    HT_FIELD_BOOL,     /* bool */
    HT_FIELD_OBJECT,   /* a structure, described by `members` */
    HT_FIELD_VARIABLES /* an ht_list of ht_variable; in JSON, an object of strings */
} ht_field_type;

/* A table of these ends with a NULL key. */
typedef struct ht_field {
    const char *key;
    size_t offset;
    ht_field_type type;
    size_t item_bytes; /* not 0: the field is an ht_list of `type` */
    const struct ht_field *members;
    bool required; /* an object whose first member is required is absent without it */
} ht_field;

typedef struct {
    const char *name;
    const ht_field *fields;
} ht_record_info;

/* Indexed by ht_record_type. */
extern const ht_record_info HT_RECORDS[];
extern const ht_names HT_RECORD_NAMES;

/* Makes every field of the structure absent. */
void ht_fields_clear(const ht_field *fields, void *structure);
bool ht_field_is_present(const ht_field *field, const void *structure);

#endif
