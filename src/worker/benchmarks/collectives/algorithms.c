#include "worker/benchmarks/collectives/algorithms.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "common/plan/collective.h"
#include "worker/system/watchdog.h"

enum { MAX_CHOICES = 200 };

/* `all` tries these too. Each is under a common eager limit: InfiniBand's of 12 KiB, and TCP's of 64 KiB. */
static const uint64_t USUAL_SEGMENTS[] = {8 * HT_KIB, 32 * HT_KIB};

/* One item of the option's list: [^]NAME[:SEGMENT][@MIN:MAX]. */
typedef struct {
    char name[HT_ALGORITHM_NAME_BYTES - 16];
    bool is_left_out;
    uint64_t segment_bytes, min_bytes, max_bytes;
} item;

typedef struct {
    ht_test *test;
    ht_algorithm *known; /* the library's */
    size_t known_count;
    ht_algorithm algorithms[MAX_CHOICES];
    ht_variant variants[MAX_CHOICES];
    size_t count;
} choice;

static ht_status read_item(char *text, item *read, ht_error *error)
{
    *read = (item){.is_left_out = *text == '^', .max_bytes = UINT64_MAX};
    char *max = text + read->is_left_out, *segment = strsep(&max, "@");
    const char *name = strsep(&segment, ":"), *min = strsep(&max, ":");
    if (!*name || strlen(name) >= sizeof read->name)
        return ht_fail(error, HT_USAGE, "'%.60s' is not an algorithm's name", name);
    snprintf(read->name, sizeof read->name, "%s", name);
    if ((segment && ht_units_parse(segment, HT_UNIT_BYTES, &read->segment_bytes, error)) ||
        (min && (ht_units_parse(min, HT_UNIT_BYTES, &read->min_bytes, error) ||
                 ht_units_parse(max ? max : min, HT_UNIT_BYTES, &read->max_bytes, error))))
        return HT_USAGE;
    if (segment && (read->segment_bytes == 0 || read->segment_bytes > HT_GIB))
        return ht_fail(error, HT_USAGE, "a segment has from 1 byte to 1 GiB");
    return HT_OK;
}

typedef ht_status item_visitor(choice *self, const item *asked, ht_error *error);

static ht_status read_items(const char *text, item_visitor *visit, choice *self, ht_error *error)
{
    char *copy = ht_format("%s", text);
    ht_status status = HT_OK;
    for (char *rest = copy; rest && !status;) {
        item asked;
        status = read_item(strsep(&rest, ","), &asked, error);
        if (!status && visit)
            status = visit(self, &asked, error);
    }
    free(copy);
    if (status == HT_USAGE)
        ht_error_prefix(error, "--algorithm: ");
    return status;
}

ht_status ht_algorithms_resolve(ht_plan *plan, ht_error *error)
{
    if (!plan->algorithms)
        return HT_OK;
    if ((plan->engine && plan->engine != HT_ENGINE_MPI) || (plan->op && plan->op != HT_OP_BLOCKING))
        return ht_fail(error, HT_USAGE,
                       "--algorithm is for the blocking collectives of engine mpi\n  leave --engine and --op out");
    if (plan->spacing.block_bytes || HT_COLLECTIVES[plan->collective].shape.receives == HT_PART_NEIGHBOURS)
        return ht_fail(error, HT_USAGE, "--algorithm goes with neither --layout nor the neighbourhood collectives");
    plan->engine = HT_ENGINE_MPI;
    plan->op = HT_OP_BLOCKING;
    return read_items(plan->algorithms, NULL, NULL, error);
}

ht_variant ht_algorithm_variant(const ht_test *test, const ht_kernel *kernel, const char *name)
{
    ht_variant variant = ht_variant_of(test);
    variant.kernel = kernel;
    variant.record.as.test.algorithm = name;
    if (kernel->composed_of) /* it passes all blocks as one count */
        variant.max_bytes = INT_MAX / (uint64_t)ht_collective_blocks(test->plan);
    return variant;
}

const ht_kernel *ht_next_composition(const ht_test *test, const ht_kernel *after)
{
    const ht_kernel *kernel = after ? after + 1 : test->driver.engine->algorithms->compositions;
    while (kernel->pattern && kernel->collective != test->plan->collective)
        kernel++;
    return kernel->pattern ? kernel : NULL;
}

static ht_algorithm with_segments(const ht_algorithm *plain, uint64_t segment_bytes)
{
    ht_algorithm algorithm = *plain;
    algorithm.segment_bytes = segment_bytes;
    if (segment_bytes > 0)
        snprintf(algorithm.name, sizeof algorithm.name, "%.63s:%.15s", plain->name,
                 ht_label_value(segment_bytes, HT_UNIT_BYTES).text);
    return algorithm;
}

/* A later item of the same name replaces the earlier one. */
static ht_status add(choice *self, const ht_algorithm *algorithm, const ht_kernel *kernel, const item *asked,
                     ht_error *error)
{
    size_t at = 0;
    while (at < self->count && strcmp(self->algorithms[at].name, algorithm->name) != 0)
        at++;
    if (at == MAX_CHOICES)
        return ht_fail(error, HT_USAGE, "a launch takes up to %d algorithms", MAX_CHOICES);
    self->count += at == self->count;
    self->algorithms[at] = *algorithm;
    ht_variant *variant = &self->variants[at];
    *variant = ht_algorithm_variant(self->test, kernel, self->algorithms[at].name);
    variant->algorithm = &self->algorithms[at];
    /* A message that fits in one segment is sent as without. */
    variant->min_bytes = asked->is_left_out
                             ? UINT64_MAX
                             : ht_max(asked->min_bytes, algorithm->segment_bytes + !!algorithm->segment_bytes);
    variant->max_bytes = ht_min(variant->max_bytes, asked->max_bytes);
    return HT_OK;
}

static ht_status add_unforced(choice *self, const char *name, const ht_kernel *kernel, const item *asked,
                              ht_error *error)
{
    ht_algorithm algorithm = {0};
    snprintf(algorithm.name, sizeof algorithm.name, "%s", name);
    if (asked->segment_bytes > 0)
        return ht_fail(error, HT_USAGE, "%s takes no segment size", name);
    return add(self, &algorithm, kernel, asked, error);
}

static ht_status add_all(choice *self, const item *asked, ht_error *error)
{
    const ht_kernel *kernel = self->test->kernel;
    ht_status status = add_unforced(self, HT_OWN_CHOICE, kernel, asked, error);
    for (const ht_algorithm *known = self->known; !status && known < self->known + self->known_count; known++) {
        status = add(self, known, kernel, asked, error);
        for (size_t i = 0; !status && known->takes_segments && i < HT_COUNT(USUAL_SEGMENTS); i++) {
            const ht_algorithm segmented = with_segments(known, USUAL_SEGMENTS[i]);
            status = add(self, &segmented, kernel, asked, error);
        }
    }
    return status;
}

static ht_status add_known(choice *self, const item *asked, ht_error *error)
{
    ht_words names = {0};
    for (size_t i = 0; i < self->known_count; i++)
        ht_words_add(&names, "%s", self->known[i].name);
    ht_words_extend(&names, (char *[]){HT_OWN_CHOICE, "all", NULL});
    int row = 0;
    const ht_status status = ht_names_choose(&(ht_names){names.items, names.count, sizeof *names.items}, "algorithm",
                                             asked->name, &row, error);
    ht_words_free(&names);
    if (status)
        return status;
    if (asked->segment_bytes > 0 && !self->known[row].takes_segments)
        return ht_fail(error, HT_USAGE, "%s takes no segment size", asked->name);
    const ht_algorithm algorithm = with_segments(&self->known[row], asked->segment_bytes);
    return add(self, &algorithm, self->test->kernel, asked, error);
}

static ht_status add_item(choice *self, const item *asked, ht_error *error)
{
    const ht_test *test = self->test;
    if (strcmp(asked->name, HT_OWN_CHOICE) == 0)
        return add_unforced(self, asked->name, test->kernel, asked, error);
    for (const ht_kernel *kernel = NULL; (kernel = ht_next_composition(test, kernel));) {
        if (strcmp(asked->name, kernel->composed_of) != 0)
            continue;
        if (test->plan->in_place || ht_plan_uses_device(test->plan))
            return ht_fail(error, HT_USAGE, "%s goes with neither --in-place nor --memory", asked->name);
        return add_unforced(self, asked->name, kernel, asked, error);
    }
    const ht_status status =
        self->known ? HT_OK
                    : test->driver.engine->algorithms->list(&test->driver.job, &self->known, &self->known_count, error);
    if (status)
        return status;
    return strcmp(asked->name, "all") == 0 ? add_all(self, asked, error) : add_known(self, asked, error);
}

static ht_status open_and_sweep(choice *self, ht_error *error)
{
    ht_test *test = self->test;
    const ht_algorithms *engine = test->driver.engine->algorithms;
    ht_status status = HT_OK;
    size_t opened = 0;
    for (; !status && opened < self->count; opened++) {
        ht_algorithm *algorithm = &self->algorithms[opened];
        ht_test_record *record = &self->variants[opened].record.as.test;
        status = engine->open(&test->driver.job, algorithm, error);
        record->algorithm_number = algorithm->number > 0 ? algorithm->number : HT_ABSENT;
        if (algorithm->parameter_count > 0)
            record->algorithm_parameters = (ht_list){algorithm->parameters, algorithm->parameter_count};
    }
    if (!status)
        status = ht_sweep_variants(test, self->variants, self->count, error);
    ht_watchdog_phase("freeing", 0);
    while (opened > 0)
        engine->close(&test->driver.job, &self->algorithms[--opened]);
    return status;
}

ht_status ht_algorithms_measure(ht_test *test, ht_error *error)
{
    if (!test->plan->algorithms || test->budget.region_bytes == 0)
        return ht_sweep(test, error);
    choice *self = ht_new(1, sizeof *self);
    self->test = test;
    ht_watchdog_phase("finding the library's algorithms", 0);
    ht_status status =
        ht_team_agree(test->launch->team, read_items(test->plan->algorithms, add_item, self, error), error);
    if (!status)
        status = open_and_sweep(self, error);
    free(self->known);
    free(self);
    return status;
}
