/* The functions of Student's and the chi-squared distribution that intervals need. */
#ifndef HT_ANALYSIS_COMPARE_DISTRIBUTIONS_H
#define HT_ANALYSIS_COMPARE_DISTRIBUTIONS_H

#include <stddef.h>

/* The value that |t| exceeds with this chance. `freedom` is at least 1. */
double ht_student_limit(size_t freedom, double chance);

/* The mean and the variance of log(s^2 / sigma^2), for a sample variance of normal values. */
double ht_log_variance_bias(size_t freedom);
double ht_log_variance_scatter(size_t freedom);

#endif
