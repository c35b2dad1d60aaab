/* cmocka, the program around a file's tests, and the assertions and inputs that they share. */
#ifndef UNIT_SUPPORT_UNIT_H
#define UNIT_SUPPORT_UNIT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "common/plan/options.h"

/* Defines a test and enrols it, so that none can be left out of a list. */
#define TEST(name)                                              \
    static void name(void **state);                             \
    __attribute__((constructor)) static void enrol_##name(void) \
    {                                                           \
        enrol(#name, name);                                     \
    }                                                           \
    static void name(__attribute__((unused)) void **state)

void enrol(const char *name, CMUnitTestFunction test);

/* Equal but for rounding. NaN equals nothing. */
#define assert_real_equal(actual, expected) check_real((actual), (expected), __FILE__, __LINE__)
#define assert_contains(text, part) check_contains((text), (part), __FILE__, __LINE__)

void check_real(double actual, double expected, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);

/* Seeded: every run sees the same numbers. */
uint64_t random_word(void);
uint64_t random_below(uint64_t limit);
/* Between 0 and 1; and with a mean of 0 and a standard deviation of 1. */
double random_uniform(void);
double random_normal(void);
/* Of up to `bits` bits, with small values as likely as large ones. */
uint64_t random_magnitude(unsigned bits);

/* Parses the words of a command line. The plan's text lasts until the next call. */
ht_status parse_line(const char *line, ht_plan *plan, ht_error *error);
extern ht_options last_options; /* all that the last line said */
/* The plan of a line that must be good. It lasts until the next call. */
ht_plan *plan_of(const char *format, ...) HT_PRINTF(1);

#endif
