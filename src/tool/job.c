#include "tool/job.h"

#include <string.h>

#include "base/machine.h"
#include "model/layout.h"

static uint64_t heap_bytes(ht_plan *plan)
{
    const ht_geometry geometry = {ht_machine_page_bytes(), ht_machine_cache_bytes()};
    ht_error left_to_the_worker;
    if (plan->alloc == HT_ALLOC_GLOBAL || ht_plan_complete(plan, &left_to_the_worker) != HT_OK)
        return 0;
    uint64_t largest = 0;
    for (size_t i = 0; i < plan->sizes.count; i++)
        largest = ht_max(largest, ht_layout_of(plan, &geometry, plan->sizes.bytes[i]).total_bytes);
    /* A large RPC passes through a buffer on the heap at each end. */
    return ht_mul(largest, plan->op == HT_OP_RPC ? 2 : 1);
}

ht_status ht_job_command(ht_launch_request request, const ht_words *arguments, ht_plan plan, ht_process *process,
                         ht_error *error)
{
    ht_worker worker;
    ht_status status = ht_worker_find(plan.engine, &worker, error);
    if (status)
        return status;

    plan.ranks = request.ranks ? (int)request.ranks : HT_DEFAULT_RANKS;
    request.heap_bytes = heap_bytes(&plan);
    status = ht_launcher_command(&worker, &request, process, error);
    ht_words_extend(&process->words, arguments->items);
    if (!request.launcher && !plan.bind && !ht_launcher_binds(&worker))
        ht_words_add(&process->words, "--bind");
    return status;
}

void ht_job_announce(const ht_process *process)
{
    fputs("+ ", stderr);
    ht_process_print(process, stderr);
}

void ht_job_add_arguments(ht_words *arguments, const ht_words *passed, const ht_plan *plan, bool first)
{
    for (size_t i = 0; i < passed->count; i++)
        if (first || strcmp(passed->items[i], "--force") != 0)
            ht_words_add(arguments, "%s", passed->items[i]);
    if (!first && plan->output && !plan->append)
        ht_words_add(arguments, "--append");
    if (!first && plan->format == HT_FORMAT_CSV)
        ht_words_add(arguments, "--no-header");
}
