#include "common/plan/sizes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/units.h"

static ht_status too_many(ht_error *error)
{
    return ht_fail(error, HT_USAGE, "a sweep has at most %d sizes\n  use a larger step or a narrower range",
                   HT_MAX_SIZES);
}

/* Repeats are kept until the end, so that they count against the limit and bound the work. */
static ht_status add(ht_sizes *sizes, uint64_t bytes, ht_error *error)
{
    if (sizes->count == HT_MAX_SIZES)
        return too_many(error);
    sizes->bytes[sizes->count++] = bytes;
    return HT_OK;
}

static void drop_repeats(ht_sizes *sizes)
{
    size_t kept = 0;
    uint64_t largest = 0;
    for (size_t i = 0; i < sizes->count; i++) {
        const uint64_t bytes = sizes->bytes[i];
        size_t earlier = bytes > largest ? kept : 0;
        while (earlier < kept && sizes->bytes[earlier] != bytes)
            earlier++;
        if (earlier == kept)
            sizes->bytes[kept++] = bytes;
        largest = ht_max(largest, bytes);
    }
    sizes->count = kept;
}

/* Each size is the last times `factor`, plus `step`; 0 is followed by 1 where that would stay 0. */
static ht_status add_ladder(ht_sizes *sizes, uint64_t min, uint64_t max, uint64_t factor, uint64_t step,
                            ht_error *error)
{
    ht_status status = HT_OK;
    for (uint64_t bytes = min; !status && bytes <= max; bytes = ht_max(ht_add(ht_mul(bytes, factor), step), 1))
        status = add(sizes, bytes, error);
    return status;
}

/* Between ends that are whole 8-byte words, the sizes are too, so that tests on words can take them. */
static ht_status add_logarithmic(ht_sizes *sizes, uint64_t min, uint64_t max, uint64_t points, ht_error *error)
{
    if (min == 0)
        return ht_fail(error, HT_USAGE, "a logarithmic range cannot start at 0");
    const uint64_t multiple = min % 8 == 0 && max % 8 == 0 ? 8 : 1;
    ht_status status = HT_OK;
    for (uint64_t i = 0; !status && i + 1 < points; i++) {
        const double bytes = (double)min * pow((double)max / (double)min, (double)i / (double)(points - 1));
        status = add(sizes, ht_to_count(round(bytes / (double)multiple)) * multiple, error);
    }
    return status ? status : add(sizes, max, error);
}

static ht_status parse_step(const char *text, ht_unit unit, uint64_t min, uint64_t *value, ht_error *error)
{
    const ht_status status = ht_units_parse(text, unit, value, error);
    if (!status && *value < min)
        return ht_fail(error, HT_USAGE, "a range's step of %s never reaches its end; the minimum is %d", text,
                       (int)min);
    return status;
}

static ht_status add_range(ht_sizes *sizes, uint64_t min, uint64_t max, const char *step, ht_error *error)
{
    uint64_t value = 0;
    ht_status status = HT_OK;
    if (step[0] == '+') {
        status = parse_step(step + 1, HT_UNIT_BYTES, 1, &value, error);
        return status ? status : add_ladder(sizes, min, max, 1, value, error);
    }
    if (step[0] == 'x') {
        status = parse_step(step + 1, HT_UNIT_COUNT, 2, &value, error);
        return status ? status : add_ladder(sizes, min, max, value, 0, error);
    }
    if (strncmp(step, "log", 3) == 0) {
        status = parse_step(step + 3, HT_UNIT_COUNT, 2, &value, error);
        return status ? status : add_logarithmic(sizes, min, max, value, error);
    }
    return ht_fail(error, HT_USAGE, "'%.60s' is not a step, such as +64, x4 or log50", step);
}

static ht_status parse_size(const char *text, uint64_t *bytes, ht_error *error)
{
    const ht_status status = ht_units_parse(text + strspn(text, " "), HT_UNIT_BYTES, bytes, error);
    if (!status && *bytes > HT_MAX_SIZE)
        return ht_fail(error, HT_USAGE, "%.60s is over the largest size, %s", text, ht_label_bytes(HT_MAX_SIZE).text);
    return status;
}

static ht_status add_item(ht_sizes *sizes, char *item, ht_error *error)
{
    const char *first = strsep(&item, ":"), *last = strsep(&item, ":");
    uint64_t min = 0, max = 0;
    ht_status status = parse_size(first, &min, error);
    if (status || !last)
        return status ? status : add(sizes, min, error);
    status = parse_size(last, &max, error);
    if (status)
        return status;
    if (max < min)
        return ht_fail(error, HT_USAGE, "the range %s:%s ends before it starts; did you mean %s:%s?", first, last, last,
                       first);
    return add_range(sizes, min, max, item ? item : "x2", error);
}

ht_status ht_sizes_parse(const char *text, ht_sizes *sizes, ht_error *error)
{
    char *copy = ht_format("%s", text), *rest = copy;
    ht_status status = HT_OK;
    sizes->count = 0;
    while (!status && rest)
        status = add_item(sizes, strsep(&rest, ","), error);
    free(copy);
    if (!status)
        drop_repeats(sizes);
    return status;
}

ht_status ht_sizes_ladder(ht_sizes *sizes, uint64_t min, uint64_t max, uint64_t step, ht_error *error)
{
    if (max < min)
        return ht_fail(error, HT_USAGE, "the largest size, %llu, is below the smallest, %llu", (unsigned long long)max,
                       (unsigned long long)min);
    sizes->count = 0;
    return add_ladder(sizes, min, max, step ? 1 : 2, step, error);
}
