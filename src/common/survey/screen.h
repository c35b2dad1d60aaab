/* A survey as one screen of text. */
#ifndef HT_COMMON_SURVEY_SCREEN_H
#define HT_COMMON_SURVEY_SCREEN_H

#include "common/output/sink.h"

/* It takes the records of any number of launches, and prints to standard output when it is closed. */
ht_sink *ht_survey_sink(void);

#endif
