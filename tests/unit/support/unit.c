#include "support/unit.h"

#include "worker/request.h"

/* cmocka passes over the rows that stay empty. */
static struct CMUnitTest tests[128];
static size_t enrolled;

void enrol(const char *name, CMUnitTestFunction test)
{
    if (enrolled == HT_COUNT(tests))
        abort();
    tests[enrolled++] = (struct CMUnitTest){.name = name, .test_func = test};
}

int main(void)
{
    return enrolled == 0 || cmocka_run_group_tests(tests, NULL, NULL) != 0;
}

void check_real(double actual, double expected, const char *file, int line)
{
    if (fabs(actual - expected) <= 1e-12 * fabs(expected))
        return;
    print_error("%.15g is not %.15g\n", actual, expected);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line)
{
    if (strstr(text, part))
        return;
    print_error("\"%s\" is not in \"%s\"\n", part, text);
    _fail(file, line);
}

uint64_t random_word(void)
{
    static unsigned short state[3] = {1, 2, 3};
    const uint64_t high = (uint32_t)jrand48(state);
    return high << 32 | (uint32_t)jrand48(state);
}

double random_uniform(void)
{
    return ((double)(random_word() >> 11) + 0.5) / 0x1p53;
}

double random_normal(void)
{
    const double radius = sqrt(-2 * log(random_uniform()));
    return radius * cos(2 * M_PI * random_uniform());
}

uint64_t random_below(uint64_t limit)
{
    return random_word() % limit;
}

uint64_t random_magnitude(unsigned bits)
{
    const uint64_t shift = 63 - random_below(bits);
    return random_word() >> shift;
}

ht_options last_options;

ht_status parse_line(const char *line, ht_plan *plan, ht_error *error)
{
    static char text[512];
    char *words[sizeof text / 2 + 1] = {NULL}, *rest = NULL;
    snprintf(text, sizeof text, "%s", line);
    for (size_t i = 0; (words[i] = strtok_r(i ? NULL : text, " ", &rest));)
        i++;
    static void *storage;
    free(storage);
    const ht_status status = ht_request_parse(words, &last_options, &storage, error);
    *plan = last_options.plan;
    return status;
}

ht_plan *plan_of(const char *format, ...)
{
    static ht_plan plan;
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);

    ht_error error;
    if (parse_line(line, &plan, &error) != HT_OK)
        fail_msg("%s: %s", line, error.message);
    return &plan;
}
