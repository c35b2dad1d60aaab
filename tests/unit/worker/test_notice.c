/* How far ahead the ranks set a start on the clock. */
#include "support/unit.h"
#include "worker/measure/start.h"

enum { READING_NS = 20 };

static uint64_t time_ns = 1;

static uint64_t read_clock(void)
{
    return time_ns += READING_NS;
}

static void barrier(const ht_team *team)
{
    (void)team;
}

static void allreduce(const ht_team *team, double *values, size_t count, ht_reduction reduction)
{
    (void)team, (void)values, (void)count, (void)reduction;
}

static uint64_t notice_after(uint64_t call_ns)
{
    const ht_team alone = {.size = 1, .clock = {.now_ns = read_clock}, .barrier = barrier, .allreduce = allreduce};
    ht_start_clock clock = {0};
    time_ns = ht_start_next(&clock, &alone, READING_NS) + call_ns;
    const uint64_t start_ns = ht_start_next(&clock, &alone, READING_NS);
    return start_ns - time_ns;
}

TEST(a_long_call_earns_more_notice_up_to_a_limit)
{
    assert_in_range(notice_after(1000), 1, 1000);
    assert_in_range(notice_after(1000000), 20000, 21000);
    assert_in_range(notice_after(40000000), 200000, 201000);
}
