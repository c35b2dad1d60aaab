#include "worker/benchmarks/survey/plans.h"

#include "worker/measure/select.h"
#include "worker/options.h"
#include "worker/system/node.h"

#define SIZES "8:4M"

static const ht_test TESTS[] = {HT_TEST_PINGPONG, HT_TEST_BANDWIDTH, HT_TEST_RATE};

/* Only the options of a scan, and of the whole launch, apply to it. */
static ht_plan links_plan(const ht_plan *asked)
{
    ht_plan plan;
    ht_options_defaults(&plan);
    plan.test = HT_TEST_LINKS;
    plan.surveying = plan.quick = true;
    plan.engine = asked->engine;
    plan.all_ranks = asked->all_ranks;
    plan.tolerance_ppm = asked->tolerance_ppm;
    plan.min_bytes_per_s = asked->min_bytes_per_s;
    plan.max_latency_ns = asked->max_latency_ns;
    plan.exclude_file = asked->exclude_file;
    plan.output = asked->output;
    plan.seed = asked->seed;
    plan.dry_run = asked->dry_run;
    ht_error none;
    ht_options_finish(&plan, 0, &none);
    return plan;
}

ht_plan ht_survey_plan(const ht_plan *asked, ht_test test)
{
    ht_plan plan = *asked;
    plan.test = test;
    plan.surveying = true;
    ht_error none;
    if (plan.sizes.count == 0)
        ht_sizes_parse(SIZES, &plan.sizes, &none);
    /* Ping-pong ranks the engines, so its data is used. A GPU's would go through the host for that. */
    if (!plan.buffers)
        plan.buffers = test == HT_TEST_PINGPONG && !ht_plan_uses_device(&plan) ? HT_BUFFERS_TOUCH : HT_BUFFERS_REUSE;
    if (test == HT_TEST_PINGPONG)
        plan.window = HT_AUTO;
    if (test == HT_TEST_RATE) {
        for (size_t i = 0; i < plan.sizes.count; i++)
            plan.sizes.bytes[0] = ht_min(plan.sizes.bytes[0], plan.sizes.bytes[i]);
        plan.sizes.count = 1;
    }
    return plan;
}

/* Like for like, a window's transfers are all in flight at once. */
static ht_op streaming_op(const ht_engine *engine, const ht_plan *plan)
{
    if (plan->op || plan->test == HT_TEST_PINGPONG || plan->granularity == HT_GRANULARITY_ELEMENT)
        return plan->op;
    const uint64_t ops =
        ht_engine_offer(engine, plan->test, HT_OP_NONE).ops & (HT_BIT(HT_OP_ISEND) | HT_BIT(HT_OP_PUT_NBI));
    return ops ? (ht_op)__builtin_ctzll(ops) : HT_OP_NONE;
}

static bool has_op(const ht_engine *engine, ht_op op)
{
    return op && ht_engine_offer(engine, HT_TEST_PINGPONG, HT_OP_NONE).ops & HT_BIT(op);
}

/* An --op chooses among the engines. Where none has it, all stay, so that the first says what it has. */
static bool is_wanted(const ht_engine *engine, const ht_engine *const *all, const ht_plan *asked)
{
    bool some_have_op = false;
    for (; *all; all++)
        some_have_op |= has_op(*all, asked->op);
    return asked->engine ? asked->engine == engine->id : !some_have_op || has_op(engine, asked->op);
}

void ht_survey_plans(const ht_engine *const *all, const ht_plan *asked, ht_plan_list *list)
{
    for (const ht_engine *const *engines = all; *engines; engines++) {
        for (size_t i = 0; is_wanted(*engines, all, asked) && i < HT_COUNT(TESTS); i++) {
            ht_plan plan = ht_survey_plan(asked, TESTS[i]);
            plan.engine = (*engines)->id;
            plan.op = streaming_op(*engines, &plan);
            ht_plan_list_add(list, &plan);
        }
    }
    /* Where the engine is another worker's, it is this plan that is refused. */
    const ht_plan links = links_plan(asked);
    if (!asked->no_links || list->count == 0)
        ht_plan_list_add(list, &links);
}

typedef struct {
    uint64_t first_host;
    int elsewhere; /* the first rank that is on another host than rank 0, or 0 */
} search;

static void look_at(void *context, int rank, const void *its)
{
    const ht_short_host *host = its;
    search *self = context;
    if (rank == 0)
        self->first_host = host->hash;
    if (!self->elsewhere && host->hash != self->first_host)
        self->elsewhere = rank;
}

void ht_survey_place(ht_plan_list *list, const ht_team *team)
{
    search hosts = {0};
    const ht_short_host own = ht_own_host(team);
    ht_team_visit(team, &own, sizeof own, true, look_at, &hosts);
    if (!hosts.elsewhere && list->plans[list->count - 1].test == HT_TEST_LINKS)
        list->count--;
    for (ht_plan *plan = list->plans; team->size > 2 && plan < list->plans + list->count; plan++)
        if ((plan->test == HT_TEST_PINGPONG || plan->test == HT_TEST_BANDWIDTH) && plan->pairs.kind != HT_PAIRS_ONE)
            plan->pairs = (ht_pairs){HT_PAIRS_ONE, 0, hosts.elsewhere ? hosts.elsewhere : 1, 0};
}
