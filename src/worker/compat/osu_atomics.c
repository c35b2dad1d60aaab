/* osu_oshm_atomics, whose rows are operations and not sizes. */
#include "worker/compat/osu.h"

/* The count of operations and the widths are OSU's. It times one window; several give a steadier mean. */
enum { OPERATIONS = 500, WINDOWS = 8, NAME_WIDTH = 20, WIDTH = 18 };

static void print_row(const ht_osu_column *columns, const ht_point_record *point)
{
    printf("%-*s%*.2f%*.2f\n", NAME_WIDTH, ht_osu_atomic_at((size_t)point->test).name.text, WIDTH,
           columns[0].value(point), WIDTH, columns[1].value(point));
}

static ht_status print(ht_plan_list *list, const ht_record *record, ht_error *error)
{
    (void)error;
    const ht_osu_program *program = ((const ht_osu_request *)list->options)->program;
    const ht_osu_column *columns = program->kind->columns;
    if (record->type == HT_RECORD_TEST && record->as.test.id == 0) {
        ht_osu_print_title(stdout, program, false);
        printf("%-*s%*s%*s\n", NAME_WIDTH, "# Operation", WIDTH, columns[0].head, WIDTH, columns[1].head);
    }
    if (record->type == HT_RECORD_POINT && ht_has_metrics(&record->as.point))
        print_row(columns, &record->as.point);
    return HT_OK;
}

HT_CLASSIC_SCREEN(screen, print)

/* An operation that fetches waits for its value. The others are all in flight at once, and are then completed. */
ht_status ht_osu_add_atomics(ht_plan_list *list, ht_osu_request *request, ht_error *error)
{
    static const ht_counts ONE_BY_ONE = {1, OPERATIONS, OPERATIONS, 0}, TOGETHER = {OPERATIONS, WINDOWS, 1, 0};
    list->screen = screen;
    ht_status status = HT_OK;
    for (size_t row = 0; !status && row < HT_OSU_ATOMIC_COUNT; row++) {
        ht_plan *plan = ht_plan_list_add(list, &request->plan);
        plan->op = ht_osu_atomic_at(row).op;
        plan->type = ht_osu_atomic_at(row).type;
        ht_set_test(plan, HT_OPS[plan->op].fetches ? "latency" : "rate");
        plan->classic.may_be_refused = true;
        plan->counts = HT_OPS[plan->op].fetches ? ONE_BY_ONE : TOGETHER;
        status = ht_sizes_ladder(&plan->sizes, HT_TYPES[plan->type].bytes, HT_TYPES[plan->type].bytes, 0, error);
    }
    return status;
}
