#include "read/measurement.h"

#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "model/catalog.h"

enum {
    TEST,
    ENGINE,
    OP,
    SYNC,
    ALLOC,
    COMPLETION,
    COLLECTIVE,
    DATATYPE,
    REDUCTION,
    ROOT,
    IN_PLACE,
    GRANULARITY,
    STREAMS,
    ORDER,
    ORIGIN_MEMORY,
    TARGET_MEMORY,
    STAGED,
    RANKS,
    PAIRS,
    PAIR_COUNT,
    WINDOW,
    BUFFERS,
    OFFSETS,
    CHECK_TIMED
};

const ht_parameter HT_PARAMETERS[] = {
    [TEST] = {"test", NULL, NULL},
    [ENGINE] = {"engine", NULL, NULL},
    [OP] = {"op", NULL, NULL},
    [SYNC] = {"sync", NULL, ""},
    [ALLOC] = {"alloc", NULL, ""},
    [COMPLETION] = {"completion", "remote", "completion "},
    [COLLECTIVE] = {"collective", NULL, ""},
    [DATATYPE] = {"datatype", "byte", ""},
    [REDUCTION] = {"reduction", "sum", ""},
    [ROOT] = {"root", "0", "root "},
    [IN_PLACE] = {"in place", "no", "in place: "},
    [GRANULARITY] = {"granularity", "bulk", "by "},
    [STREAMS] = {"streams", NULL, ""},
    [ORDER] = {"order", "random", "order "},
    [ORIGIN_MEMORY] = {"origin memory", "host", "from "},
    [TARGET_MEMORY] = {"target memory", "host", "to "},
    [STAGED] = {"staged", "no", "staged: "},
    [RANKS] = {"ranks", NULL, "ranks: "},
    [PAIRS] = {"pairs", "halves", "pairs of "},
    [PAIR_COUNT] = {"pairs at once", "1", "pairs: "},
    [WINDOW] = {"window", "64", "window "},
    [BUFFERS] = {"buffers", "reuse", "buffers: "},
    [OFFSETS] = {"offsets", "0,0", "offsets "},
    [CHECK_TIMED] = {"timed checking", "no", "timed checking: "},
};

static char *text(const char *value)
{
    return value ? ht_format("%s", value) : NULL;
}

static char *number(int64_t value)
{
    return value >= 0 ? ht_format("%lld", (long long)value) : NULL;
}

static char *truth(bool value)
{
    return text(value ? "yes" : "no");
}

/* With two-sided messages, both tests run one loop. */
static const char *loop_of(const ht_test_record *test)
{
    const bool two_sided = test->op ? ht_text_is(test->op, "send") || ht_text_is(test->op, "isend")
                                    : !test->engine || ht_text_is(test->engine, "mpi");
    return two_sided && ht_text_is(test->test, "pingpong") ? "latency" : test->test;
}

/* Two ranks can be paired in one way only. */
static const char *pairing_of(const ht_test_record *test)
{
    const bool only_way = ht_text_is(test->pairs, "neighbours") || ht_text_is(test->pairs, "0:1");
    return only_way && test->run->ranks == 2 ? "halves" : test->pairs;
}

/* A file need not hold more than the test's name. */
static bool depends_on_ranks(const ht_test_record *test)
{
    return test->collective || test->peers >= 0 || ht_names_find(&HT_COLLECTIVE_NAMES, test->test) >= 0 ||
           (test->program && test->pair_count < 0);
}

static int64_t pair_count_of(const ht_test_record *test)
{
    const bool all_pairs = test->pair_count < 0 && !test->program && ht_text_is(test->test, "rate");
    return all_pairs && test->run->ranks > 1 ? test->run->ranks / 2 : test->pair_count;
}

ht_measurement ht_measurement_of(const ht_test_record *test)
{
    const bool has_offsets = test->send_offset >= 0 && test->recv_offset >= 0;
    return (ht_measurement){{
        [TEST] = text(loop_of(test)),
        [ENGINE] = text(test->engine),
        [OP] = text(test->op),
        [SYNC] = text(test->sync),
        [ALLOC] = text(test->alloc),
        [COMPLETION] = text(test->completion),
        [COLLECTIVE] = text(ht_text_is(test->collective, test->test) ? NULL : test->collective),
        [DATATYPE] = text(ht_text_is(test->type, "char") ? "byte" : test->type),
        [REDUCTION] = text(test->reduction),
        [ROOT] = text(test->root),
        [IN_PLACE] = truth(test->in_place),
        [GRANULARITY] = text(test->granularity),
        [STREAMS] = text(test->streams),
        [ORDER] = text(test->order),
        [ORIGIN_MEMORY] = text(test->origin_memory),
        [TARGET_MEMORY] = text(test->target_memory),
        [STAGED] = truth(test->staged),
        [RANKS] = number(depends_on_ranks(test) ? test->run->ranks : HT_ABSENT),
        [PAIRS] = text(pairing_of(test)),
        [PAIR_COUNT] = number(pair_count_of(test)),
        [WINDOW] = number(test->window),
        [BUFFERS] = text(test->buffers),
        [OFFSETS] =
            has_offsets ? ht_format("%lld,%lld", (long long)test->send_offset, (long long)test->recv_offset) : NULL,
        [CHECK_TIMED] = test->verify ? truth(ht_text_is(test->verify, "all")) : NULL,
    }};
}

void ht_measurement_free(ht_measurement *measurement)
{
    for (size_t row = 0; row < HT_PARAMETER_COUNT; row++)
        free(measurement->values[row]);
    *measurement = (ht_measurement){0};
}

char *ht_measurement_key(const ht_measurement *measurement)
{
    ht_text key;
    FILE *out = ht_text_open(&key);
    for (size_t row = 0; row < HT_PARAMETER_COUNT; row++)
        if (measurement->values[row])
            fprintf(out, "%zu:%zu:%s", row, strlen(measurement->values[row]), measurement->values[row]);
    return ht_text_close(&key);
}

static bool is_default_alloc(const char *alloc)
{
    return ht_text_is(alloc, "malloc") || ht_text_is(alloc, "win-allocate") || ht_text_is(alloc, "heap");
}

bool ht_measurement_is_unusual(const ht_measurement *measurement, size_t row)
{
    const char *value = measurement->values[row];
    if (!value || (row == ALLOC && is_default_alloc(value)))
        return false;
    return !ht_text_is(HT_PARAMETERS[row].usual, value);
}
