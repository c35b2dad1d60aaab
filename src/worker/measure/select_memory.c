#include "worker/measure/select_memory.h"

static ht_status choose_alloc(const ht_engine *engine, ht_alloc asked, ht_plan *plan, ht_error *error)
{
    if (!engine->device_allocs)
        return ht_fail(error, HT_USAGE, "engine %s has only --memory host\n  GPU buffers go with --engine mpi or rma",
                       HT_ENGINES[engine->id].name);
    plan->alloc = asked ? asked : (ht_alloc)__builtin_ctzll(engine->device_allocs);
    if (engine->device_allocs & HT_BIT(plan->alloc))
        return HT_OK;
    return ht_fail(error, HT_USAGE,
                   "with --alloc %s the library allocates, and it gives host memory\n  GPU buffers go with --alloc %s",
                   ht_name(&HT_ALLOC_NAMES, plan->alloc),
                   ht_names_join(&HT_ALLOC_NAMES, engine->device_allocs, ", ").text);
}

/* A target that makes no calls never learns when to copy. */
static bool can_stage(const ht_kernel *kernel, const ht_plan *plan)
{
    return kernel->target || !ht_memory_is_device(plan->memory.target);
}

static ht_status refuse_staging(const ht_engine *staged, const ht_plan *plan, ht_error *error)
{
    const char *test = HT_TESTS[plan->test].name;
    ht_error_set(error, "%s with --op %s%s%s cannot be staged: %s", test, HT_OPS[plan->op].name,
                 plan->sync ? " --sync " : "", plan->sync ? ht_name(&HT_SYNC_NAMES, plan->sync) : "",
                 ht_op_is_atomic(plan->op) ? "an atomic would act on the copy"
                 : plan->sync              ? "a passive target cannot know when to copy"
                                           : "there is no such loop");
    bool any = false;
    for (size_t op = 1; op < HT_OP_NAMES.count; op++) {
        uint64_t syncs = 0;
        for (const ht_kernel *kernel = NULL; (kernel = ht_next_kernel(staged, kernel, plan->test, (ht_op)op));)
            syncs |= can_stage(kernel, plan) ? HT_BIT(kernel->sync) : 0;
        if (syncs)
            ht_error_append(error, "\n  --stage goes with --op %s%s%s", HT_OPS[op].name,
                            syncs == HT_BIT(HT_SYNC_NONE) ? "" : " --sync ",
                            ht_names_join(&HT_SYNC_NAMES, syncs, ", ").text);
        any |= syncs != 0;
    }
    if (!any)
        ht_error_append(error, "\n  --stage goes with the tests on pairs, but for overlap");
    return HT_USAGE;
}

static ht_status choose_staged(ht_sync asked, ht_plan *plan, ht_selection *selection, ht_error *error)
{
    const ht_engine staged = {.more_kernels = selection->engine->staged};
    for (const ht_kernel *kernel = NULL; (kernel = ht_next_kernel(&staged, kernel, plan->test, plan->op));) {
        if ((!asked || kernel->sync == asked) && can_stage(kernel, plan)) {
            selection->kernel = kernel;
            plan->sync = kernel->sync;
            return HT_OK;
        }
    }
    return refuse_staging(&staged, plan, error);
}

ht_status ht_select_memory(const ht_plan *asked, ht_plan *plan, ht_selection *selection, ht_error *error)
{
    if (!ht_plan_uses_device(plan))
        return plan->stage
                   ? ht_fail(error, HT_USAGE, "--stage copies GPU buffers, and there are none\n  add --memory cuda")
                   : HT_OK;
    plan->host_alloc = plan->alloc;
    const ht_status status = choose_alloc(selection->engine, asked->alloc, plan, error);
    if (status)
        return status;
    if (ht_plan_pattern(plan)->all_ranks && plan->memory.origin != plan->memory.target)
        return ht_fail(error, HT_USAGE, "in %s every rank is both origin and target\n  give --memory one kind",
                       HT_TESTS[plan->test].name);
    return plan->stage || plan->migrates ? choose_staged(asked->sync, plan, selection, error) : HT_OK;
}
