/* A report while it is being written: what it is made from, and what its sections share. */
#ifndef HT_ANALYSIS_REPORT_PAGE_H
#define HT_ANALYSIS_REPORT_PAGE_H

#include "analysis/pool/series.h"
#include "common/base/alloc.h"

/* One file or folder that was named. */
typedef struct {
    ht_results results;
    ht_series_list series;
    char *name; /* short, and unlike the others' */
} ht_input;

typedef struct {
    ht_input *inputs;
    size_t count;
    double threshold; /* of the comparison; 0 is the default */

    FILE *out;      /* the section that is being written */
    FILE *contents; /* the links to the sections */
    json_t *names;  /* how often each id and file name has been asked for */
    json_t *styles; /* the style that each input's engine has had */

    bool keeps_pictures;
    ht_words picture_names, pictures;
} ht_page;

/* Opens a section with its heading, and lists it in the contents. The caller writes "</section>". */
void ht_page_section(ht_page *page, const char *title);

/* Takes `document`, an SVG file, to be saved under a name that is made from the title. */
void ht_page_keep_picture(ht_page *page, const char *title, char *document);

/* A style that is not in `taken`, a set of bits, and is added to it. An engine keeps its style where it can. */
int ht_page_style(ht_page *page, const ht_input *input, const ht_test_record *test, unsigned *taken);

/* The row of `key` in a JSON object that serves as an index. A new key gets the next row. */
size_t ht_index_row(json_t *index, const char *key);

#endif
