/* mpi-ping: ping-pong between ranks r and r xor 1, with a row for each pair. */
#include <inttypes.h>

#include "common/base/alloc.h"
#include "worker/compat/programs.h"

typedef struct {
    bool blocking, overlapping, checking, warming, alloc_mem, wants_help;
    uint64_t repeats, min, max, increment;
} ping;

static const char HELP[] =
    "Usage: mpi-ping [-B] [-O] [-C] [-W] [-A] [-r REPS] [-h] [MIN [MAX [INC]]]\n"
    "  -B        Blocking sends and receives\n"
    "  -O        Both ranks send at once; this wins over -B\n"
    "  -C        Check every message, inside the timing\n"
    "  -W        First warm up with REPS overlapping exchanges of MAX bytes\n"
    "  -A        Take the buffers from MPI_Alloc_mem\n"
    "  -r REPS   Round trips at each size (default 10000)\n"
    "  MIN is 0 and MAX is MIN by default. Sizes grow by INC, or double if it is 0. Numbers take k and m.\n";

static void print_heading(const ping *self, int64_t ranks)
{
    if (self->overlapping)
        puts("mpi-ping: overlapping ping-pong");
    else
        puts(self->blocking ? "mpi-ping: ping-pong (using blocking send/recv)" : "mpi-ping: ping-pong");
    if (self->checking)
        puts("data checking enabled");
    printf("nprocs=%" PRId64 ", reps=%" PRIu64 ", min bytes=%" PRIu64 ", max bytes=%" PRIu64 " inc bytes=%" PRIu64 "\n",
           ranks, self->repeats, self->min, self->max, self->increment);
    for (int64_t rank = 0; rank + 1 < ranks; rank += 2)
        printf("%" PRId64 " pings %" PRId64 "\n", rank, rank + 1);
}

/* The original halves an exchange as it does a round trip. */
static void print_rows(const ping *self, const ht_point_record *point)
{
    for (int rank = 0; rank + 1 < point->of->run->ranks; rank += 2) {
        const double time_us = point->by_rank_ns[rank] / 1e3 / (self->overlapping ? 2 : 1);
        printf("%3d pinged %3d: %8" PRId64 " bytes %9.2f uSec %8.2f MB/s\n", rank, rank + 1, point->bytes, time_us,
               (double)point->bytes / time_us);
    }
}

static ht_status print(ht_plan_list *list, const ht_record *record, ht_error *error)
{
    (void)error;
    const ping *self = list->options;
    if (record->type == HT_RECORD_RUN)
        print_heading(self, record->as.run.ranks);
    if (record->type == HT_RECORD_TEST && self->warming && record->as.test.id == 0)
        puts("warm-up phase");
    if (record->type != HT_RECORD_POINT || !ht_has_metrics(&record->as.point))
        return HT_OK;
    if (self->warming && record->as.point.test == 0)
        puts("warm-up phase done");
    else
        print_rows(self, &record->as.point);
    return HT_OK;
}

static ht_status read_letter(void *state, int letter, const char *value, ht_error *error)
{
    ping *self = state;
    self->blocking |= letter == 'B';
    self->overlapping |= letter == 'O';
    self->checking |= letter == 'C';
    self->warming |= letter == 'W';
    self->alloc_mem |= letter == 'A';
    self->wants_help |= letter == 'h';
    /* Here k is 1024 in a count too. */
    return letter == 'r' ? ht_read_number(value, HT_UNIT_BYTES, 1, HT_MAX_ITERATIONS, &self->repeats, error) : HT_OK;
}

static ht_status read_sizes(ping *self, char *const *operands, ht_error *error)
{
    uint64_t *const numbers[] = {&self->min, &self->max, &self->increment};
    ht_status status = HT_OK;
    for (size_t i = 0; !status && operands[i]; i++) {
        if (i == HT_COUNT(numbers))
            return ht_fail(error, HT_USAGE, "unexpected argument '%.60s' after MIN, MAX and INC", operands[i]);
        status = ht_read_number(operands[i], HT_UNIT_BYTES, 0, HT_MAX_SIZE, numbers[i], error);
        if (i == 0)
            self->max = self->min;
    }
    return status;
}

static ht_plan *add_plan(ht_plan_list *list, const ht_plan *base, const ping *self, bool overlapping)
{
    ht_plan *plan = ht_plan_list_add(list, base);
    plan->engine = HT_ENGINE_MPI;
    ht_set_test(plan, overlapping ? "exchange" : "pingpong");
    plan->op = self->blocking && !overlapping ? HT_OP_SEND : HT_OP_ISEND;
    plan->alloc = self->alloc_mem ? HT_ALLOC_MEM : HT_ALLOC_MALLOC;
    plan->pairs.kind = HT_PAIRS_NEIGHBOURS;
    plan->counts.iterations = self->repeats;
    plan->counts.warmup = 0;
    plan->classic.by_rank = true;
    plan->classic.smaller_buffers = "lower MAX";
    return plan;
}

HT_CLASSIC_SCREEN(screen, print)

ht_status ht_translate_mpi_ping(const ht_invocation *invocation, ht_plan_list *list, ht_error *error)
{
    ping *self = list->options = ht_new(1, sizeof *self);
    self->repeats = 10000;
    list->screen = screen;

    char **operands = NULL;
    ht_status status = ht_read_letters(invocation, "BOCWAr:h", NULL, read_letter, self, &operands, error);
    if (!status && self->wants_help) {
        list->answer = ht_help_text(HELP);
        return HT_OK;
    }
    if (!status)
        status = read_sizes(self, operands, error);
    if (!status && self->warming)
        status = ht_sizes_ladder(&add_plan(list, invocation->base, self, true)->sizes, self->max, self->max, 0, error);
    if (status)
        return status;

    ht_plan *plan = add_plan(list, invocation->base, self, self->overlapping);
    plan->verify = self->checking ? HT_VERIFY_ALL : HT_VERIFY_PASS;
    return ht_sizes_ladder(&plan->sizes, self->min, self->max, self->increment, error);
}
