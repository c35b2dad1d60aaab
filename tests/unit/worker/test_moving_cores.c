/* A whole sweep on cores that move. This file stands in for worker/system/cores.c, with trips from a script. */
#include "support/play.h"
#include "worker/system/cores.h"

enum { NEAR_NS = 50, FAR_NS = 200, NEAR_TIME_NS = 10000, FAR_TIME_NS = 40000 };

/* The cores are near up to this timing of them, and far in those after it. The first comes before any visit. */
static uint64_t last_near;
static _Thread_local uint64_t timings;

ht_cores ht_cores_open(const ht_launch *launch, const ht_plan *plan)
{
    (void)plan;
    return (ht_cores){.team = launch->team, .is_timed = true, .best_loop_ns = 1000};
}

void ht_cores_close(ht_cores *cores)
{
    (void)cores;
}

ht_cores_state ht_cores_time(ht_cores *cores)
{
    return (ht_cores_state){++timings <= last_near ? NEAR_NS : FAR_NS, cores->best_loop_ns};
}

/* The visit in which they move has a time between the two. */
static uint64_t by_distance_ns(const ht_job *job, uint64_t iteration)
{
    (void)job, (void)iteration;
    return timings < last_near ? NEAR_TIME_NS : timings == last_near ? 25000 : FAR_TIME_NS;
}

static const recording *play_moving(uint64_t near_visits, const char *options)
{
    last_near = near_visits + 1;
    return play(&(list){.delay_ns = by_distance_ns}, plan_of("latency --op put %s", options));
}

TEST(a_point_has_its_time_at_the_commoner_distance_and_the_other_beside_it)
{
    const ht_point_record *point = play_moving(7, "--sizes 8 --time 8ms")->points;
    assert_real_equal(point->handoff_ns, FAR_NS);
    assert_real_equal(point->low_ns, FAR_TIME_NS);
    assert_real_equal(point->mean_ns, FAR_TIME_NS);
    assert_int_equal(point->samples, 20 - 7 - 1);
    assert_real_equal(point->other_distance.handoff_ns, NEAR_NS);
    assert_real_equal(point->other_distance.high_ns, NEAR_TIME_NS);
    assert_int_equal(point->other_distance.samples, 7);
}

TEST(cores_that_stay_give_one_time)
{
    const recording *result = play_moving(1000, "--sizes 8 --time 8ms");
    assert_real_equal(result->points->handoff_ns, NEAR_NS);
    assert_null(strstr(result->json, "other_distance"));
}

TEST(all_sizes_of_a_curve_are_at_one_distance_wherever_the_cores_move)
{
    for (uint64_t near_visits = 18; near_visits <= 30; near_visits++) {
        const recording *result = play_moving(near_visits, "--sizes 1:8 --iterations 1536 --warmup 1");
        for (size_t i = 0; i < 4; i++)
            assert_real_equal(result->points[i].time_ns, result->points[0].time_ns);
    }
}

TEST(further_rounds_make_up_for_visits_at_another_distance)
{
    const ht_point_record *point = play_moving(2, "--sizes 8 --time 1ms")->points;
    assert_int_equal(point->samples, 6);
    assert_real_equal(point->low_ns, FAR_TIME_NS);
}
