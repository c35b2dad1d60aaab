/* What a survey concludes, in words that the screen and the report share. */
#ifndef HT_COMMON_SURVEY_ANSWERS_H
#define HT_COMMON_SURVEY_ANSWERS_H

#include "common/base/alloc.h"
#include "common/base/units.h"
#include "common/survey/summary.h"

enum { HT_SURVEY_COLUMNS = 9, HT_MAX_SURVEY_ROWS = 16 };

/* Its texts may hold anything that a result file does. */
typedef struct {
    /* Two lines of headings, then a row for each engine; the first and the last column are text. */
    ht_label cells[2 + HT_MAX_SURVEY_ROWS][HT_SURVEY_COLUMNS];
    size_t engines;
    char *legend;
    const char *data_use;     /* which values are of data that is used */
    ht_words topics, answers; /* in pairs; a topic is empty where it goes on */
} ht_answers;

/* `engines` is 0 where the summary has no survey. `within` is the sign for "plus or minus". */
ht_answers ht_answers_of(const ht_survey_summary *summary, const char *within);
void ht_answers_free(ht_answers *answers);

#endif
