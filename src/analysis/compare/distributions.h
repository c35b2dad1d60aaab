/* The functions of Student's and the chi-squared distribution that intervals need. */
#ifndef HT_ANALYSIS_COMPARE_DISTRIBUTIONS_H
#define HT_ANALYSIS_COMPARE_DISTRIBUTIONS_H

#include <stddef.h>

/* The value that |t| exceeds with this chance. The degrees of freedom are at least 1. */
double ht_student_limit(size_t degrees, double chance);

/* The mean and the variance of log(s^2 / sigma^2), for a sample variance of normal values. */
double ht_log_variance_bias(size_t degrees);
double ht_log_variance_scatter(size_t degrees);

#endif
