/* osu_oshm_atomics, whose rows are operations and not sizes. */
#include <string.h>

#include "worker/compat/osu.h"

enum { OPERATIONS = 500, WINDOWS = 8, NAME_WIDTH = 20, WIDTH = 18 };

static const struct {
    const char *name;
    ht_op op;
} ATOMICS[] = {{"fadd", HT_OP_FETCH_ADD},     {"finc", HT_OP_FETCH_INC}, {"add", HT_OP_ADD}, {"inc", HT_OP_INC},
               {"cswap", HT_OP_COMPARE_SWAP}, {"swap", HT_OP_SWAP},      {"set", HT_OP_SET}, {"fetch", HT_OP_FETCH}};

static const struct {
    const char *name;
    ht_type type;
} TYPES[] = {{"int", HT_TYPE_INT}, {"longlong", HT_TYPE_LONG}};

static ht_label name_of(size_t row)
{
    ht_label name;
    snprintf(name.text, sizeof name.text, "shmem_%s_%s", TYPES[row / HT_COUNT(ATOMICS)].name,
             ATOMICS[row % HT_COUNT(ATOMICS)].name);
    return name;
}

bool ht_osu_find_atomic(const char *name, ht_op *op, ht_type *type)
{
    for (size_t row = 0; row < HT_COUNT(TYPES) * HT_COUNT(ATOMICS); row++) {
        *op = ATOMICS[row % HT_COUNT(ATOMICS)].op;
        *type = TYPES[row / HT_COUNT(ATOMICS)].type;
        if (strcmp(name, name_of(row).text) == 0)
            return true;
    }
    return false;
}

static void print_row(const ht_osu_column *columns, const ht_point_record *point)
{
    printf("%-*s%*.2f%*.2f\n", NAME_WIDTH, name_of((size_t)point->test).text, WIDTH, columns[0].value(point), WIDTH,
           columns[1].value(point));
}

static ht_status print(ht_plan_list *list, const ht_record *record, ht_error *error)
{
    (void)error;
    const ht_osu_program *program = ((const ht_osu_text *)list->state)->program;
    const ht_osu_column *columns = program->kind->columns;
    if (record->type == HT_RECORD_TEST && record->as.test.id == 0) {
        ht_osu_print_title(stdout, program, false);
        printf("%-*s%*s%*s\n", NAME_WIDTH, "# Operation", WIDTH, columns[0].head, WIDTH, columns[1].head);
    }
    if (record->type == HT_RECORD_POINT && ht_has_metrics(&record->as.point))
        print_row(columns, &record->as.point);
    return HT_OK;
}

/* An operation that fetches waits for its value. The others are all in flight at once, and are then completed. */
ht_status ht_osu_add_atomics(ht_plan_list *list, ht_osu_request *request, ht_error *error)
{
    static const ht_counts ONE_BY_ONE = {1, OPERATIONS, OPERATIONS, 0}, TOGETHER = {OPERATIONS, WINDOWS, 1, 0};
    list->print = print;
    ht_status status = HT_OK;
    for (size_t row = 0; !status && row < HT_COUNT(TYPES) * HT_COUNT(ATOMICS); row++) {
        ht_plan *plan = ht_plan_list_add(list, &request->plan);
        plan->op = ATOMICS[row % HT_COUNT(ATOMICS)].op;
        plan->type = TYPES[row / HT_COUNT(ATOMICS)].type;
        plan->test = HT_OPS[plan->op].fetches ? HT_TEST_LATENCY : HT_TEST_RATE;
        plan->may_be_refused = true;
        ht_plan_set_counts(plan, HT_OPS[plan->op].fetches ? &ONE_BY_ONE : &TOGETHER);
        status = ht_sizes_ladder(&plan->sizes, HT_TYPES[plan->type].bytes, HT_TYPES[plan->type].bytes, 0, error);
    }
    return status;
}
