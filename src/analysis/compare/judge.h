/* Gives each matched point its ratio, its interval and its verdict. */
#ifndef HT_ANALYSIS_COMPARE_JUDGE_H
#define HT_ANALYSIS_COMPARE_JUDGE_H

#include "analysis/compare/comparison.h"

/* Also counts the verdicts, and the launches that undecided points need. With a rate of 0, every ratio is indicative.
 */
void ht_judge(ht_comparison *comparison, double false_alarm_rate);

#endif
