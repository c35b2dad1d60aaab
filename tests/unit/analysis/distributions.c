/* Prints a table of analysis/compare/distributions.h, for a check against SciPy. */
#include "analysis/compare/distributions.h"

#include <math.h>
#include <stdio.h>

int main(void)
{
    for (size_t freedom = 1; freedom <= 200; freedom++) {
        for (int digits = 0; digits < 8; digits++) {
            const double chance = 0.04 / pow(10, digits);
            printf("%zu %.17g %.17g %.17g %.17g\n", freedom, chance, ht_student_limit(freedom, chance),
                   ht_log_variance_bias(freedom), ht_log_variance_scatter(freedom));
        }
    }
    return 0;
}
