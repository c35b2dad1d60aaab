#include "worker/measure/barrier_check.h"

#include <math.h>
#include <time.h>

#define MIN_LATE_NS 5e5
#define MAX_LATE_NS 1e8

enum { LATE_REDUCTIONS = 4, ROUNDS = 3 };

/* Clocks of different hosts run at slightly different rates. */
#define SURE_SHARE 0.9

/* A simulated clock does not move while the process sleeps. */
static void sleep_on(const ht_clock *clock, uint64_t time_ns)
{
    if (clock->sleep_ns)
        clock->sleep_ns(time_ns);
    for (struct timespec wait = {0, (long)time_ns}; !clock->sleep_ns && nanosleep(&wait, &wait) != 0;)
        continue;
}

/*
 * Each rank starts its clock before a reduction that the late one must pass before it waits, so however they are
 * scheduled, none can be through a true barrier sooner than that wait. The wait grows with the time of a reduction,
 * behind which a false barrier would otherwise hide in a large or crowded job.
 */
static void come_late(ht_driver *driver)
{
    const ht_team *team = driver->job.team;
    const int late = (int)(++driver->epoch % (uint64_t)team->size);
    const uint64_t start = team->clock.now_ns();
    ht_team_reduce(team, 0, HT_MAX);
    const double reduction_ns = ht_team_reduce(team, (double)(team->clock.now_ns() - start), HT_MAX);
    const double late_ns = fmin(MIN_LATE_NS + LATE_REDUCTIONS * reduction_ns, MAX_LATE_NS);
    if (team->rank == late)
        sleep_on(&team->clock, (uint64_t)late_ns);
    driver->loop(&driver->job, 1);

    const double elapsed_ns = (double)(team->clock.now_ns() - start);
    if (!driver->status && elapsed_ns + driver->clock_ns < SURE_SHARE * late_ns)
        driver->status = ht_fail(&driver->error, HT_CORRUPT,
                                 "the barrier let rank %d (%s) through after %.0f ns, although rank %d came %.0f ns "
                                 "late\n  suspect the library's algorithm",
                                 team->rank, team->host, elapsed_ns, late, late_ns);
}

/* A false barrier goes unseen in a round in which the other ranks happen to be delayed as well. */
void ht_barrier_check(ht_driver *driver)
{
    for (int round = 0; round < ROUNDS; round++)
        come_late(driver);
}
