#include "worker/measure/select.h"

#include "worker/measure/select_memory.h"

static const ht_kernel *kernel_at(const ht_engine *engine, size_t index)
{
    ht_kernels table = {engine->kernels, engine->kernel_count};
    for (const ht_kernels *const *more = engine->more_kernels; index >= table.count; table = **more++) {
        if (!more || !*more)
            return NULL;
        index -= table.count;
    }
    return &table.rows[index];
}

static bool serves(const ht_kernel *kernel, ht_test test)
{
    if (test == HT_TEST_OVERLAP)
        return kernel->start != NULL;
    /* A scan changes pairs without changing epochs, keeps its window in flight, and times the rank that sends. */
    if (test == HT_TEST_LINKS && (kernel->sync > HT_SYNC_FLUSH || kernel->by_element || kernel->bind ||
                                  kernel->op == HT_OP_SEND || HT_OPS[kernel->op].effect != HT_EFFECT_PUSH))
        return false;
    return kernel->pattern == ht_test_pattern(test, kernel->op) && (!kernel->collective || kernel->collective == test);
}

const ht_kernel *ht_next_kernel(const ht_engine *engine, const ht_kernel *after, ht_test test, ht_op op)
{
    const ht_kernel *kernel = NULL;
    for (size_t index = 0; (kernel = kernel_at(engine, index)); index++) {
        if (!after && serves(kernel, test) && (!op || kernel->op == op))
            break;
        if (kernel == after)
            after = NULL;
    }
    return kernel;
}

ht_test ht_kernel_overlaps(const ht_kernel *kernel, ht_test test)
{
    return test == HT_TEST_OVERLAP ? kernel->collective : HT_TEST_NONE;
}

ht_granularity ht_kernel_granularity(const ht_kernel *kernel)
{
    return kernel->by_element ? HT_GRANULARITY_ELEMENT : HT_GRANULARITY_BULK;
}

ht_streams ht_kernel_streams(const ht_kernel *kernel)
{
    return kernel->concurrent ? HT_STREAMS_CONCURRENT : HT_STREAMS_SERIAL;
}

ht_offer ht_engine_offer(const ht_engine *engine, ht_test test, ht_op op)
{
    ht_offer offer = {0};
    for (const ht_kernel *kernel = NULL; (kernel = ht_next_kernel(engine, kernel, test, op));) {
        offer.ops |= HT_BIT(kernel->op);
        offer.syncs |= HT_BIT(kernel->sync);
        offer.collectives |= HT_BIT(ht_kernel_overlaps(kernel, test));
        offer.granularities |= HT_BIT(ht_kernel_granularity(kernel));
        offer.streams |= HT_BIT(ht_kernel_streams(kernel));
    }
    return offer;
}

/* The first kernel that has every choice which the plan has made. */
static const ht_kernel *find_kernel(const ht_engine *engine, const ht_plan *plan)
{
    for (const ht_kernel *kernel = NULL; (kernel = ht_next_kernel(engine, kernel, plan->test, plan->op));)
        if ((!plan->sync || kernel->sync == plan->sync) && ht_kernel_granularity(kernel) == plan->granularity &&
            ht_kernel_streams(kernel) == plan->streams && ht_kernel_overlaps(kernel, plan->test) == plan->collective)
            return kernel;
    return NULL;
}

static ht_name_list join(const ht_names *names, uint64_t rows)
{
    return ht_names_join(names, rows, ", ");
}

static uint64_t tests_with(const ht_engine *engine, ht_op op)
{
    uint64_t tests = 0;
    for (size_t test = 1; test < HT_TEST_NAMES.count; test++)
        if (ht_next_kernel(engine, NULL, (ht_test)test, op))
            tests |= HT_BIT(test);
    return tests;
}

static ht_status choose_engine(const ht_engine *const *engines, ht_plan *plan, const ht_engine **engine,
                               ht_error *error)
{
    uint64_t here = 0;
    for (; *engines; engines++) {
        here |= HT_BIT((*engines)->id);
        if (!plan->engine || plan->engine == (*engines)->id) {
            *engine = *engines;
            plan->engine = (*engines)->id;
            return HT_OK;
        }
    }
    return ht_fail(error, HT_USAGE, "engine %s is in the program %s\n  this one has --engine %s",
                   HT_ENGINES[plan->engine].name, HT_ENGINES[plan->engine].worker, join(&HT_ENGINE_NAMES, here).text);
}

static ht_status refuse_op(const ht_engine *engine, const ht_plan *plan, ht_error *error)
{
    const char *name = HT_ENGINES[engine->id].name, *test = HT_TESTS[plan->test].name;
    const uint64_t ops = ht_engine_offer(engine, plan->test, HT_OP_NONE).ops, tests = tests_with(engine, plan->op);
    if (!ops)
        return ht_fail(error, HT_USAGE, "engine %s has no %s test\n  it has %s", name, test,
                       join(&HT_TEST_NAMES, tests_with(engine, HT_OP_NONE)).text);
    if (engine->id == HT_ENGINE_MPI && plan->op == HT_OP_PERSISTENT && (ops & HT_BIT(HT_OP_BLOCKING)))
        return ht_fail(error, HT_USAGE,
                       "a persistent %s needs MPI 4, which this worker's library lacks\n"
                       "  build halftrip with a library that has it, such as MPICH 4",
                       test);
    ht_error_set(error, "%s on engine %s has no --op %s\n  it has --op %s", test, name, HT_OPS[plan->op].name,
                 join(&HT_OP_NAMES, ops).text);
    if (tests)
        ht_error_append(error, "\n  --op %s goes with %s", HT_OPS[plan->op].name, join(&HT_TEST_NAMES, tests).text);
    return HT_USAGE;
}

static ht_status refuse_variant(const ht_engine *engine, const ht_plan *plan, ht_error *error)
{
    const char *name = HT_ENGINES[engine->id].name, *test = HT_TESTS[plan->test].name, *op = HT_OPS[plan->op].name;
    const ht_offer offer = ht_engine_offer(engine, plan->test, plan->op);
    if (!(offer.collectives & HT_BIT(plan->collective)) && offer.collectives == HT_BIT(HT_TEST_NONE))
        return ht_fail(error, HT_USAGE, "--collective goes with --op nonblocking, not with --op %s", op);
    if (!(offer.collectives & HT_BIT(plan->collective)))
        return ht_fail(error, HT_USAGE, "%s with --op %s on engine %s takes one of these as --collective: %s", test, op,
                       name, join(&HT_TEST_NAMES, offer.collectives).text);
    if (!(offer.streams & HT_BIT(plan->streams)))
        return ht_fail(error, HT_USAGE,
                       "%s with --op %s on engine %s has no --streams %s\n  that goes with the one-sided alltoall",
                       test, op, name, ht_name(&HT_STREAMS_NAMES, plan->streams));
    if (!plan->sync || (offer.syncs & HT_BIT(plan->sync)))
        return ht_fail(error, HT_USAGE,
                       "%s with --op %s on engine %s has no --granularity %s\n  it has --granularity %s", test, op,
                       name, ht_name(&HT_GRANULARITY_NAMES, plan->granularity),
                       join(&HT_GRANULARITY_NAMES, offer.granularities).text);
    if (offer.syncs == HT_BIT(HT_SYNC_NONE))
        return ht_fail(error, HT_USAGE, "engine %s takes no --sync", name);
    return ht_fail(error, HT_USAGE, "%s with --op %s has no --sync %s\n  it has --sync %s", test, op,
                   ht_name(&HT_SYNC_NAMES, plan->sync), join(&HT_SYNC_NAMES, offer.syncs).text);
}

static ht_status choose_kernel(const ht_engine *engine, ht_plan *plan, const ht_kernel **kernel, ht_error *error)
{
    if (plan->collective && !plan->op)
        plan->op = HT_OP_NONBLOCKING;
    *kernel = ht_next_kernel(engine, NULL, plan->test, plan->op);
    if (!*kernel)
        return refuse_op(engine, plan, error);
    plan->op = (*kernel)->op;

    *kernel = find_kernel(engine, plan);
    if (!*kernel)
        return refuse_variant(engine, plan, error);
    plan->sync = (*kernel)->sync;

    if (!plan->alloc)
        plan->alloc = (ht_alloc)__builtin_ctzll(engine->allocs);
    if (!(engine->allocs & HT_BIT(plan->alloc)))
        return ht_fail(error, HT_USAGE, "engine %s has no --alloc %s\n  it has --alloc %s", HT_ENGINES[engine->id].name,
                       ht_name(&HT_ALLOC_NAMES, plan->alloc), join(&HT_ALLOC_NAMES, engine->allocs).text);
    return HT_OK;
}

static void suggest_engine(const ht_engine *const *engines, const ht_plan *plan, ht_error *error)
{
    for (; *engines; engines++)
        if (find_kernel(*engines, plan) && (!plan->alloc || ((*engines)->allocs & HT_BIT(plan->alloc))))
            ht_error_append(error, "\n  --engine %s has what you asked for", HT_ENGINES[(*engines)->id].name);
}

ht_status ht_select(const ht_engine *const *engines, ht_plan *plan, ht_selection *selection, ht_error *error)
{
    if (!plan->test)
        return ht_fail(error, HT_USAGE, "no test is named\n  choose from: %s; --help says more",
                       join(&HT_TEST_NAMES, HT_EVERY_ROW).text);
    ht_status status = choose_engine(engines, plan, &selection->engine, error);
    if (status)
        return status;

    const ht_plan asked = *plan;
    status = choose_kernel(selection->engine, plan, &selection->kernel, error);
    if (status)
        suggest_engine(engines, &asked, error);
    else
        status = ht_select_memory(&asked, plan, selection, error);
    return status ? status : ht_plan_complete(plan, error);
}
