#include "worker/measure/driver.h"

#include <stdlib.h>

#include "common/base/alloc.h"
#include "worker/api/work.h"
#include "worker/buffers/region.h"
#include "worker/measure/barrier_check.h"
#include "worker/system/watchdog.h"

static void use_set(ht_driver *driver, uint64_t set)
{
    const ht_layout *layout = &driver->layout;
    driver->job.send_at = layout->send_at + set * layout->set_stride;
    driver->job.recv_at = layout->recv_at + set * layout->set_stride;
}

/* The peers of an all-to-all share one slot, so that memory does not grow with their number. */
static void use_window(ht_driver *driver, uint64_t window, bool timed)
{
    ht_job *job = &driver->job;
    const bool shared = timed && (job->plan->slots == HT_SLOTS_SHARED || HT_PATTERNS[job->kernel->pattern].all_ranks);
    job->window = (int)window;
    job->slots = (int)(shared ? window : ht_min(window, driver->layout.slots));
    job->stride = shared ? 0 : driver->layout.stride;
}

static void bind_requests(ht_driver *driver)
{
    ht_job *job = &driver->job;
    const size_t stride = job->window > 1 ? job->stride : 0;
    if (job->kernel->bind && (job->window != driver->bound_window || stride != driver->bound_stride))
        job->kernel->bind(job);
    driver->bound_window = job->window;
    driver->bound_stride = stride;
}

static void change_window(ht_driver *driver, uint64_t window, bool timed)
{
    use_window(driver, window, timed);
    bind_requests(driver);
}

static bool is_collective(const ht_driver *driver)
{
    return HT_PATTERNS[driver->job.kernel->pattern].collective;
}

static void turn_root(ht_job *job)
{
    if (job->plan->root == HT_ROOT_ROTATING)
        job->root = (job->root + 1) % job->team->size;
}

static void set_all_peers(ht_driver *driver)
{
    ht_job *job = &driver->job;
    if (!driver->peers) {
        driver->peers = ht_new((size_t)job->team->size, sizeof *driver->peers);
        ht_order_peers(job->plan->order, job->plan->seed, job->team->size, job->team->rank, driver->peers);
    }
    job->peers = driver->peers;
    job->peer_count = job->team->size - 1;
}

ht_status ht_driver_open(ht_driver *driver, uint64_t region_bytes, ht_error *error)
{
    driver->job.region_bytes = region_bytes;
    ht_watchdog_phase("allocating", ht_expected_memory_ns(region_bytes));
    return ht_team_agree(driver->job.team, driver->engine->open(&driver->job, error), error);
}

void ht_driver_close(ht_driver *driver)
{
    ht_watchdog_phase("freeing", ht_expected_memory_ns(driver->job.region_bytes));
    driver->engine->close(&driver->job);
}

void ht_driver_free(ht_driver *driver)
{
    free(driver->peers);
}

void ht_driver_configure(ht_driver *driver, ht_assignment assignment, uint64_t bytes, const ht_layout *layout)
{
    ht_job *job = &driver->job;
    const ht_kernel *kernel = job->kernel;
    job->role = assignment.role;
    job->peer = assignment.peer;
    job->payload_bytes = job->extent_bytes = bytes;
    driver->layout = *layout;
    use_window(driver, layout->window, true);
    if (HT_PATTERNS[kernel->pattern].all_ranks)
        set_all_peers(driver);

    ht_loop *const loops[] = {
        [HT_ROLE_IDLE] = kernel->idle, [HT_ROLE_ORIGIN] = kernel->origin, [HT_ROLE_TARGET] = kernel->target};
    const bool both_timed = kernel->timed_at_target || HT_PATTERNS[kernel->pattern].symmetric;
    driver->loop = job->plan->test == HT_TEST_OVERLAP && assignment.role == HT_ROLE_ORIGIN ? ht_run_overlapped
                                                                                           : loops[assignment.role];
    driver->verifier = is_collective(driver) ? &HT_COLLECTIVE_VERIFIER : &HT_PAIR_VERIFIER;
    job->root = job->plan->root > 0 ? job->plan->root : 0;
    job->work = 0;
    driver->timed = assignment.role == HT_ROLE_ORIGIN || (assignment.role == HT_ROLE_TARGET && both_timed);
    driver->set = 0;
    use_set(driver, 0);
    if (driver->engine->configure)
        driver->engine->configure(job);
    driver->bound_window = 0;
    bind_requests(driver);
}

void ht_driver_quiesce(ht_driver *driver)
{
    if (driver->engine->quiesce)
        driver->engine->quiesce(&driver->job);
}

void ht_driver_fill(ht_driver *driver)
{
    /* A passive target does not count the timed iterations, so the set follows the epoch, on which all ranks agree. */
    use_set(driver, ++driver->epoch % driver->layout.sets);
    driver->verifier->prepare(&driver->job, driver->epoch);
    ht_driver_quiesce(driver);
}

void ht_driver_inspect(ht_driver *driver)
{
    ht_driver_quiesce(driver);
    if (!driver->status)
        driver->status = driver->verifier->check(&driver->job, driver->epoch, &driver->error);
}

static void check_once(ht_driver *driver)
{
    ht_driver_fill(driver);
    if (driver->loop)
        driver->loop(&driver->job, 1);
    ht_driver_inspect(driver);
}

/* With every rank `shift` away from its one peer, each slot has one writer, and what it must hold is known. */
static void check_each_shift(ht_driver *driver)
{
    ht_job *job = &driver->job;
    const ht_job whole = *job;
    const int64_t rank = job->team->rank, ranks = job->team->size;
    for (int64_t shift = 1; shift < ranks; shift++) {
        const int ahead = (int)((rank + shift) % ranks), behind = (int)((rank - shift + ranks) % ranks);
        job->peers = &ahead;
        job->peer_count = 1;
        job->peer = HT_OPS[job->kernel->op].effect == HT_EFFECT_PULL ? ahead : behind;
        check_once(driver);
    }
    *job = whole;
}

void ht_driver_check(ht_driver *driver)
{
    const ht_kernel *kernel = driver->job.kernel;
    change_window(driver, driver->layout.slots, false);
    turn_root(&driver->job);
    if (kernel->collective == HT_TEST_BARRIER)
        ht_barrier_check(driver);
    else if (kernel->pattern == HT_PATTERN_ALLTOALL)
        check_each_shift(driver);
    else
        check_once(driver);
    change_window(driver, driver->layout.window, true);
}

void ht_driver_prefill(ht_driver *driver)
{
    const ht_plan *plan = driver->job.plan;
    const bool check_has_filled = plan->buffers == HT_BUFFERS_REUSE && plan->verify != HT_VERIFY_OFF &&
                                  !plan->in_place && plan->root != HT_ROOT_ROTATING;
    for (uint64_t set = 0; !check_has_filled && set < driver->layout.sets; set++) {
        use_set(driver, set);
        driver->verifier->prefill(&driver->job);
    }
    ht_region_make_resident(&driver->job);
    ht_driver_quiesce(driver);
}

static void run_rotating(ht_driver *driver, uint64_t iterations)
{
    while (iterations--) {
        use_set(driver, driver->set);
        driver->loop(&driver->job, 1);
        if (++driver->set == driver->layout.sets)
            driver->set = 0;
    }
}

static void run_touching(ht_driver *driver, uint64_t iterations)
{
    while (iterations--) {
        driver->verifier->write(&driver->job);
        driver->loop(&driver->job, 1);
        driver->verifier->read(&driver->job);
    }
}

void ht_driver_run(ht_driver *driver, uint64_t iterations)
{
    const ht_plan *plan = driver->job.plan;
    if (plan->verify == HT_VERIFY_ALL) {
        while (iterations--)
            ht_driver_check(driver);
    } else if (!driver->loop) {
        return;
    } else if (plan->buffers == HT_BUFFERS_REUSE) {
        driver->loop(&driver->job, iterations);
    } else if (plan->buffers == HT_BUFFERS_ROTATE) {
        run_rotating(driver, iterations);
    } else {
        run_touching(driver, iterations);
    }
}

void ht_driver_next_call(ht_driver *driver)
{
    if (driver->job.plan->verify != HT_VERIFY_ALL)
        turn_root(&driver->job);
    driver->job.team->barrier(driver->job.team);
}

void ht_driver_warm(ht_driver *driver, uint64_t iterations)
{
    /* Calls in a row would pipeline, and a rank that only sends would flood the others. */
    while (is_collective(driver) && iterations > 1) {
        ht_driver_run(driver, 1);
        ht_driver_next_call(driver);
        iterations--;
    }
    const uint64_t window = driver->job.plan->warmup_window;
    change_window(driver, window ? ht_min(window, driver->layout.window) : driver->layout.window, true);
    ht_driver_run(driver, iterations);
    change_window(driver, driver->layout.window, true);
}

ht_status ht_driver_agree(ht_driver *driver, ht_error *error)
{
    if (driver->status)
        *error = driver->error;
    return ht_team_agree(driver->job.team, driver->status, error);
}
