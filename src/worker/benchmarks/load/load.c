#include "worker/benchmarks/load/load.h"

#include <math.h>

#include "worker/measure/benchmark.h"
#include "worker/system/waiting.h"
#include "worker/system/watchdog.h"

/* A group agrees once in a burst on whether to stop. In a simulation, every message costs real time. */
#define BURST_NS 1e6
#define SIMULATED_BURST_NS 5e4
/* For queues to fill before the probes start. */
enum { RAMP_BURSTS = 3 };
enum { BURST_PARTS = 2 };
/* A fan's pairs share a window, so that a small group still holds its own in a queue with the probe's large messages.
 */
enum { FAN_WINDOW = 64, MIN_PAIR_WINDOW = 8 };

/* They are not streams, which wait for a reply: the queues would drain meanwhile, and the probes slip through. */
static const struct {
    const char *name;
    ht_benchmark benchmark;
    ht_op op;
    ht_pairs_kind pairs;
} LOADS[] = {
    [HT_LOAD_ALLTOALL] = {"alltoall",
                          {.two_sided = HT_PATTERN_COLLECTIVE, .collective = HT_COLLECTIVE_ALLTOALL},
                          HT_OP_BLOCKING,
                          HT_PAIRS_HALVES},
    [HT_LOAD_FAN_IN] = {"fan-in", {.two_sided = HT_PATTERN_FLOOD}, HT_OP_ISEND, HT_PAIRS_ALL_TO_ONE},
    [HT_LOAD_FAN_OUT] = {"fan-out", {.two_sided = HT_PATTERN_REVERSE_FLOOD}, HT_OP_ISEND, HT_PAIRS_ALL_TO_ONE},
    [HT_LOAD_MIXED] = {.name = "mixed"},
};
const ht_names HT_LOAD_NAMES = HT_NAMES(LOADS);

/* A group's own, on each of its ranks. */
typedef struct {
    const ht_team *job;
    bool was_dismissed;
    uint64_t part;       /* the iterations in each part of a burst */
    double iteration_ns; /* 0 before the first burst */
} server;

/* Rank 0 says whether the load is to start again. */
static bool is_wanted(const ht_team *job, bool wanted)
{
    job->broadcast(job, &wanted, sizeof wanted, 0);
    return wanted;
}

static ht_status sum_up(const ht_team *job, ht_load_work *work, ht_status status, ht_error *error)
{
    work->mb_per_s = ht_team_reduce(job, work->mb_per_s, HT_SUM);
    work->share = ht_team_reduce(job, work->share, HT_MIN);
    return ht_team_agree(job, status, error);
}

/* SimGrid's non-blocking barrier holds the other ranks only until rank 0 arrives, so the probes meet around it. */
static void meet_load(const ht_team *job, const ht_team *probes)
{
    probes->barrier(probes);
    job->arrive(job, NULL, 0);
    job->passed(job, true);
    probes->barrier(probes);
}

ht_status ht_load_start(const ht_team *job, const ht_team *probes, ht_error *error)
{
    ht_watchdog_phase("starting the load", 0);
    is_wanted(job, true);
    const ht_status status = ht_team_agree(job, HT_OK, error);
    if (!status)
        meet_load(job, probes);
    return status;
}

ht_status ht_load_stop(const ht_team *job, const ht_team *probes, ht_load_work *work, ht_error *error)
{
    ht_watchdog_phase("stopping the load", 0);
    meet_load(job, probes);
    ht_watchdog_phase("checking the load", 0);
    *work = (ht_load_work){0, 1};
    return sum_up(job, work, HT_OK, error);
}

void ht_load_dismiss(const ht_team *job)
{
    is_wanted(job, false);
}

/* The probes have deadlines of their own, and end the job if they miss one. */
static bool await_start(server *self)
{
    ht_watchdog_phase("waiting for the probes", INFINITY);
    self->was_dismissed = !is_wanted(self->job, false);
    ht_watchdog_phase("starting the load", 0);
    return !self->was_dismissed;
}

/* What a group agrees on after a burst: the largest of its ranks' values. */
enum { ITERATION_NS, GOES_ON, AGREED };

typedef enum { RAMPING, AT_FIRST_BARRIER, AT_SECOND_BARRIER, RELEASED } stage;

/* Takes this rank through the job's two barriers, without waiting. Returns whether it is past both. */
static bool is_released(const ht_team *job, stage *at)
{
    if (*at == RELEASED || (*at != RAMPING && !job->passed(job, false)))
        return *at == RELEASED;
    if (++*at != RELEASED)
        job->arrive(job, NULL, 0);
    return *at == RELEASED;
}

static void resize_burst(server *self, double iteration_ns)
{
    self->iteration_ns = fmax(iteration_ns, 1);
    const double burst_ns = self->job->simulated ? SIMULATED_BURST_NS : BURST_NS;
    self->part = ht_clamp(ht_to_count(burst_ns / BURST_PARTS / self->iteration_ns), 1, 2 * self->part);
}

/* Each is counted where it has arrived. */
static double bytes_received(const ht_job *job)
{
    const bool receives = (job->role == HT_ROLE_ORIGIN) == HT_PATTERNS[job->kernel->pattern].reversed;
    const double peers = job->kernel->collective ? job->peer_count : receives ? fmax(job->peer_count, 1) : 0;
    return peers * job->window * HT_LOAD_BYTES;
}

/*
 * A library whose sends end at once may not move the agreement on by itself. It would then follow the whole burst, and
 * the queues would be empty by the time that it is through.
 */
static double run_burst(ht_driver *driver, const server *self, bool is_agreeing)
{
    const ht_batches part = {"loading", self->iteration_ns, 1, self->part, HT_BARRIER_NEVER, .loop = driver->run};
    double total_ns = 0;
    for (int i = 0; i < BURST_PARTS; i++) {
        double time_ns = 0;
        if (is_agreeing)
            driver->job.team->passed(driver->job.team, false);
        ht_batches_time(driver, &part, &time_ns);
        total_ns += time_ns;
    }
    return total_ns;
}

/* An agreement travels during the next burst, so the load never pauses for it, and no sender gets further ahead. */
static ht_load_work run_load(ht_driver *driver, server *self)
{
    const ht_team *group = driver->job.team;
    const ht_waiting_mark start = ht_waiting_now();
    const uint64_t start_ns = group->clock.now_ns();
    double agreed[AGREED] = {[GOES_ON] = true}, iterations = 0, busy_ns = 0;
    stage at = RAMPING;
    for (uint64_t done = 0;; done++) {
        const double count = (double)(BURST_PARTS * self->part), own_ns = run_burst(driver, self, done > 0);
        iterations += count;
        busy_ns += own_ns;
        if (done > 0) {
            group->passed(group, true);
            resize_burst(self, agreed[ITERATION_NS]);
        }
        if (agreed[GOES_ON] == 0)
            break;
        agreed[ITERATION_NS] = own_ns / count;
        agreed[GOES_ON] = done + 1 < RAMP_BURSTS || !is_released(self->job, &at);
        group->arrive(group, agreed, AGREED);
    }
    const double time_ns = (double)(group->clock.now_ns() - start_ns);
    const double off_cpu = group->simulated ? 0 : fmin(ht_waiting_since(group, start).share, 1);
    return (ht_load_work){1e3 * iterations * bytes_received(&driver->job) / time_ns,
                          ht_team_reduce(group, busy_ns / time_ns, HT_MAX) * (1 - off_cpu)};
}

static ht_status check(ht_driver *driver, ht_error *error)
{
    if (driver->job.plan->verify == HT_VERIFY_OFF || ht_visit_check(driver, error) == HT_OK)
        return HT_OK;
    ht_error_prefix(error, "in the load %s, ", driver->job.plan->test);
    return HT_CORRUPT;
}

static ht_status serve(ht_test *test, ht_error *error)
{
    server *self = test->state;
    ht_driver *driver = &test->driver;
    if (ht_memory_budget_skips(&test->budget, HT_LOAD_BYTES, error)) {
        ht_error_prefix(error, "the load %s cannot run: ", test->plan->test);
        return HT_FAILED;
    }
    const ht_point point = ht_test_point(test, HT_LOAD_BYTES);
    ht_driver_configure(driver, &point);
    char subject[64];
    snprintf(subject, sizeof subject, "the load %s", test->plan->test);
    ht_watchdog_subject(subject, -1, NULL);

    while (await_start(self)) {
        ht_driver_prefill(driver, false);
        if (ht_team_agree(self->job, HT_OK, error)) /* another group cannot run */
            continue;
        ht_load_work work = run_load(driver, self);
        sum_up(self->job, &work, check(driver, error), error);
    }
    return HT_OK;
}

void ht_load_serve(const ht_test *test, const ht_team *group, ht_load_kind kind)
{
    const ht_plan *probe = test->plan;
    ht_options options;
    ht_options_defaults(&options);
    ht_plan *plan = &options.plan;
    ht_benchmark_assign(&LOADS[kind].benchmark, plan);
    plan->test = LOADS[kind].name;
    const ht_kernel *kernel = ht_next_kernel(test->driver.engine, NULL, plan->benchmark, LOADS[kind].op);
    plan->ranks = group->size;
    plan->engine = probe->engine;
    plan->pattern = kernel->pattern;
    plan->op = kernel->op;
    plan->alloc = probe->alloc;
    plan->pairs = (ht_pairs){.kind = LOADS[kind].pairs};
    if (ht_plan_pattern(plan)->windowed)
        plan->counts.window = ht_max(FAN_WINDOW / (uint64_t)(group->size - 1), MIN_PAIR_WINDOW);
    plan->verify = probe->verify == HT_VERIFY_OFF ? HT_VERIFY_OFF : HT_VERIFY_PASS;
    plan->seed = probe->seed;
    plan->sizes.bytes[plan->sizes.count++] = HT_LOAD_BYTES;

    ht_launch launch = *test->launch;
    launch.team = group;
    server self = {test->launch->team, .part = 1};
    ht_test load = {&launch, plan, kernel, test->reporter, .state = &self};
    load.driver = (ht_driver){.job = {.plan = plan, .team = group, .kernel = kernel}, .engine = test->driver.engine};

    ht_error error = {""};
    ht_status status = ht_plan_complete(plan, &error);
    if (!status)
        status = ht_test_run(&load, serve, &error);
    while (!self.was_dismissed && await_start(&self))
        ht_team_agree(self.job, status, &error);
}
