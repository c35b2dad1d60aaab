#include "worker/buffers/memory_budget.h"

#include <string.h>

#include "worker/system/limits.h"

/* A tenth is left for the runtime, whose own buffers grow with the messages too. */
#define USABLE_SHARE 0.9

static const char *reason_to_refuse(const ht_memory_budget *budget, uint64_t bytes)
{
    const char *reason = ht_plan_refuses_size(budget->plan, bytes);
    return reason || !budget->engine->refuses ? reason : budget->engine->refuses(budget->plan, bytes);
}

uint64_t ht_memory_budget_need(const ht_memory_budget *budget, uint64_t bytes)
{
    return ht_layout_of(budget->plan, &budget->geometry, bytes).total_bytes;
}

/* The largest memory need of any size, up to `max_bytes`; 0 where there is none. */
static uint64_t largest_need(const ht_memory_budget *budget, uint64_t max_bytes)
{
    uint64_t largest = 0;
    for (size_t i = 0; i < budget->plan->sizes.count; i++) {
        const uint64_t bytes = budget->plan->sizes.bytes[i], need = ht_memory_budget_need(budget, bytes);
        if (need <= max_bytes && !reason_to_refuse(budget, bytes))
            largest = ht_max(largest, need);
    }
    return largest;
}

/* What this rank may take, if the others on its node take as much. GPU memory is checked on allocation. */
static uint64_t own_share(const ht_launch *launch, const ht_plan *plan, ht_error *limit)
{
    if (!plan->stage && ht_memory_is_device(ht_plan_memory(plan, launch->team->size, launch->team->rank)))
        return UINT64_MAX;
    const ht_memory_left left = ht_memory_left_here();
    const int ranks = (int)ht_max((uint64_t)launch->node.ranks, 1);
    /* Libraries make an allocated window one file for the node, which every rank maps whole. */
    const bool one_file = plan->alloc == HT_ALLOC_WIN_ALLOCATE && ranks > 1;
    const struct {
        uint64_t bytes;
        int sharers;
        const char *what, *remedy;
    } limits[] = {
        {left.node, ranks, "free memory", "start fewer ranks on each host"},
        {left.cgroup, ranks, "memory left in the job's cgroup", "ask the batch system for more memory"},
        {left.address_space, one_file ? ranks : 1, "address space left", "raise `ulimit -v` and `ulimit -d`"},
        {one_file ? left.shared_files : UINT64_MAX, ranks, "space in /dev/shm",
         plan->classic.name ? "enlarge /dev/shm" : "use --alloc win-create"},
    };

    uint64_t min_share = UINT64_MAX;
    for (size_t i = 0; i < HT_COUNT(limits); i++) {
        const uint64_t share = ht_to_count(USABLE_SHARE * (double)limits[i].bytes / limits[i].sharers);
        if (share >= min_share)
            continue;
        min_share = share;
        ht_error_set(limit, "%.200s has %s of %s, which allows %s for each rank\n  %s", launch->team->host,
                     ht_label_memory(limits[i].bytes).text, limits[i].what, ht_label_memory(share).text,
                     limits[i].remedy);
        ht_plan_advise_smaller(plan, limit);
    }
    return min_share;
}

static void fit_nodes(ht_memory_budget *budget, const ht_launch *launch)
{
    const double own = (double)own_share(launch, budget->plan, &budget->limit);
    const double min_share = ht_team_reduce(launch->team, own, HT_MIN);
    budget->region_bytes = largest_need(budget, ht_to_count(min_share));
    const bool has_room = budget->region_bytes > 0 && (double)(budget->region_bytes + HT_SPARE_BYTES) <= min_share;
    budget->spare_bytes = has_room && !budget->plan->classic.name ? HT_SPARE_BYTES : 0;
    if (budget->region_bytes < budget->largest_bytes)
        ht_team_agree(launch->team, own == min_share ? HT_FAILED : HT_OK, &budget->limit);
}

static bool heap_holds(const ht_memory_budget *budget, ht_job *job, uint64_t bytes, ht_error *error)
{
    job->region_bytes = bytes;
    const ht_status status = ht_team_agree(job->team, budget->engine->open(job, error), error);
    budget->engine->close(job);
    return status == HT_OK;
}

/* No runtime says how much of its heap is left, so this bisects. The remedy that is kept is for the largest size. */
static void fit_heap(ht_memory_budget *budget, ht_job *job)
{
    ht_error error;
    if (budget->spare_bytes > 0 && heap_holds(budget, job, budget->region_bytes + budget->spare_bytes, &error))
        return;
    budget->spare_bytes = 0;
    if (budget->region_bytes == 0 || heap_holds(budget, job, budget->region_bytes, &error))
        return;
    budget->limit = error;
    if (budget->plan->alloc == HT_ALLOC_HEAP)
        ht_plan_advise_smaller(budget->plan, &budget->limit);

    uint64_t fits = 0, searched = 0, max_bytes = budget->region_bytes - 1;
    while (largest_need(budget, max_bytes) > searched) {
        const uint64_t middle = searched + (max_bytes - searched + 1) / 2, need = largest_need(budget, middle);
        if (need > fits && !heap_holds(budget, job, need, &error)) {
            max_bytes = need - 1;
        } else {
            fits = ht_max(fits, need);
            searched = middle;
        }
    }
    budget->region_bytes = fits;
}

ht_memory_budget ht_memory_budget_find(const ht_launch *launch, const ht_engine *engine, ht_job *job,
                                       const ht_plan *plan)
{
    ht_memory_budget budget = {.engine = engine, .plan = plan, .geometry = launch->geometry};
    budget.largest_bytes = largest_need(&budget, UINT64_MAX);
    fit_nodes(&budget, launch);
    if (plan->alloc == HT_ALLOC_HEAP || plan->alloc == HT_ALLOC_GLOBAL)
        fit_heap(&budget, job);
    return budget;
}

bool ht_memory_budget_skips(const ht_memory_budget *budget, uint64_t bytes, ht_error *reason)
{
    const char *refused = reason_to_refuse(budget, bytes);
    const uint64_t need = ht_memory_budget_need(budget, bytes);
    if (refused) {
        ht_error_set(reason, "%s", refused);
    } else if (need > budget->region_bytes) {
        const char *limit = budget->limit.message;
        const size_t cause = strcspn(limit, "\n");
        ht_error_set(reason, "it needs %s on each rank; %.*s; %s", ht_label_memory(need).text, (int)cause, limit,
                     limit + cause + strspn(limit + cause, "\n "));
    }
    return refused || need > budget->region_bytes;
}
