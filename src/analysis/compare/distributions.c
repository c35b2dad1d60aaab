#include "analysis/compare/distributions.h"

#include <math.h>

enum { HALVINGS = 60, ASYMPTOTIC_FROM = 12 };

/* The chance that |t| is below sqrt(degrees) tan(angle). For a whole number of degrees it is a finite sum. */
static double student_within(size_t degrees, double angle)
{
    const size_t odd = degrees % 2;
    const double cosine = cos(angle);
    double term = odd ? cosine : 1, sum = 0;
    for (size_t power = odd; power + 2 <= degrees; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double ht_student_limit(size_t degrees, double chance)
{
    double low = 0, high = M_PI_2;
    for (int i = 0; i < HALVINGS; i++) {
        const double middle = (low + high) / 2;
        if (1 - student_within(degrees, middle) > chance)
            low = middle;
        else
            high = middle;
    }
    return sqrt((double)degrees) * tan(high);
}

/* digamma(degrees / 2) - log(degrees / 2) */
double ht_log_variance_bias(size_t degrees)
{
    const double half = (double)degrees / 2;
    double x = half, sum = 0;
    while (x < ASYMPTOTIC_FROM)
        sum -= 1 / x++;
    return sum + log(x / half) - (0.5 + (1.0 / 12 - 1 / (120 * x * x)) / x) / x;
}

/* trigamma(degrees / 2) */
double ht_log_variance_scatter(size_t degrees)
{
    double x = (double)degrees / 2, sum = 0;
    while (x < ASYMPTOTIC_FROM) {
        sum += 1 / (x * x);
        x++;
    }
    return sum + (1 + (0.5 + (1.0 / 6 - 1 / (30 * x * x)) / x) / x) / x;
}
