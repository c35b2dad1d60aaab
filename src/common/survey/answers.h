/* What a survey concludes, in words that the screen and the report share. */
#ifndef HT_COMMON_SURVEY_ANSWERS_H
#define HT_COMMON_SURVEY_ANSWERS_H

#include "common/base/alloc.h"
#include "common/base/units.h"
#include "common/survey/summary.h"

enum { HT_MAX_SURVEY_ENGINES = 16 };

/* The table's lines. */
enum { HT_SURVEY_PEAK = HT_SURVEY_SIZES, HT_SURVEY_HALF, HT_SURVEY_RATE, HT_SURVEY_LINES };

/* A text that does not apply is empty. */
typedef struct {
    ht_label value, range;
    ht_label other; /* the value at the other distance */
} ht_survey_cell;

typedef struct {
    const char *engine;
    ht_label op, library;
    ht_survey_cell cells[HT_SURVEY_LINES];
} ht_survey_column;

/* Its texts may hold anything that a result file does. */
typedef struct {
    ht_words topics, answers; /* in pairs; a topic is empty where it goes on */

    ht_label line_names[HT_SURVEY_LINES]; /* a line with no name is not shown */
    ht_survey_column columns[HT_MAX_SURVEY_ENGINES];
    size_t engines;
    ht_label floor, other_floor; /* in us */
    ht_words legend;             /* lines */

    double floor_ns;
    size_t fewest_launches; /* behind any ping-pong time, at the floor */
} ht_answers;

/* `engines` is 0 where the summary has no survey. Of halos alone, there are topics, and their table as the legend. */
ht_answers ht_answers_of(const ht_survey_summary *summary);
void ht_answers_free(ht_answers *answers);

#endif
