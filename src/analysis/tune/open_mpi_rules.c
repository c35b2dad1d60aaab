/*
 * The dynamic rules of Open MPI's component `tuned`, in the first version of their format, which all releases read. A
 * row holds up to the next one's size, and a communicator's rows up to the next communicator's; the first's also hold
 * for smaller ones. Algorithm 0 is the library's own choice.
 */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/tune/rules.h"
#include "common/plan/collective.h"

enum { COLLECTIVE_IDS = 22, MAX_NUMBERS = 100000 };

/* COLLTYPE, in coll_base_functions.h. */
static const int IDS[] = {[HT_COLLECTIVE_ALLGATHER] = 0,       [HT_COLLECTIVE_ALLREDUCE] = 2,
                          [HT_COLLECTIVE_ALLTOALL] = 3,        [HT_COLLECTIVE_BARRIER] = 6,
                          [HT_COLLECTIVE_BCAST] = 7,           [HT_COLLECTIVE_REDUCE] = 11,
                          [HT_COLLECTIVE_REDUCE_SCATTER] = 12, [HT_COLLECTIVE_REDUCE_SCATTER_BLOCK] = 13};

typedef struct {
    uint64_t bytes, algorithm, fan_out, segment_bytes;
    const char *name; /* of a new row's algorithm, or NULL */
} row;

typedef struct {
    uint64_t ranks;
    row *rows;
    size_t count;
} block;

typedef struct {
    block *blocks;
    size_t count;
} block_list;

typedef struct {
    block_list by_id[COLLECTIVE_IDS];
} table;

static void add_row(block *to, row added)
{
    to->rows = ht_grow(to->rows, to->count, sizeof *to->rows);
    to->rows[to->count++] = added;
}

static block *add_block(block_list *to, uint64_t ranks)
{
    to->blocks = ht_grow(to->blocks, to->count, sizeof *to->blocks);
    to->blocks[to->count] = (block){.ranks = ranks};
    return &to->blocks[to->count++];
}

static void free_blocks(block_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->blocks[i].rows);
    free(list->blocks);
}

static void free_table(void *present)
{
    for (size_t id = 0; id < COLLECTIVE_IDS; id++)
        free_blocks(&((table *)present)->by_id[id]);
    free(present);
}

/* The library skips all but numbers and comments. Other words are refused here, as they start its later formats. */
static bool read_number(FILE *file, uint64_t *number, uint64_t max)
{
    int next = 0;
    for (bool in_comment = false; (next = fgetc(file)) != EOF;) {
        in_comment = next == '#' || (in_comment && next != '\n');
        if (!in_comment && (isalnum(next) || next == '-'))
            break;
    }
    char digits[32];
    if (!isdigit(next) || ungetc(next, file) == EOF || fscanf(file, "%31[0-9a-fA-Fx]", digits) != 1)
        return false;
    *number = strtoull(digits, NULL, 0);
    return *number <= max;
}

static bool read_block(FILE *file, block_list *list)
{
    uint64_t ranks = 0, rows = 0;
    if (!read_number(file, &ranks, INT32_MAX) || !read_number(file, &rows, MAX_NUMBERS))
        return false;
    block *added = add_block(list, ranks);
    while (added->count < rows) {
        row next = {0};
        if (!read_number(file, &next.bytes, added->count ? INT64_MAX : 0) ||
            !read_number(file, &next.algorithm, INT32_MAX) || !read_number(file, &next.fan_out, INT32_MAX) ||
            !read_number(file, &next.segment_bytes, INT32_MAX))
            return false;
        add_row(added, next);
    }
    return true;
}

static bool read_table(FILE *file, table *into)
{
    uint64_t collectives = 0, id = 0, blocks = 0;
    bool is_read = read_number(file, &collectives, COLLECTIVE_IDS);
    while (is_read && collectives-- > 0) {
        is_read = read_number(file, &id, COLLECTIVE_IDS - 1) && into->by_id[id].count == 0 &&
                  read_number(file, &blocks, MAX_NUMBERS);
        while (is_read && blocks-- > 0)
            is_read = read_block(file, &into->by_id[id]);
    }
    return is_read;
}

static ht_status read_present(ht_selection_rules *self, const char *key, const char *path, ht_error *error)
{
    if (strcmp(key, "rules") != 0 || self->present)
        return HT_OK;
    FILE *file = fopen(path, "re");
    const char *cause = file ? "the file is not whole, or not in the first version of the format" : strerror(errno);
    const bool is_read = file && read_table(file, self->present = ht_new(1, sizeof(table)));
    if (file)
        fclose(file);
    if (is_read)
        return HT_OK;
    return ht_fail(error, HT_FAILED,
                   "Open MPI is told to read rules from %.400s, and new ones cannot be added to those: %s\n"
                   "  to tune without them, set OMPI_MCA_coll_tuned_dynamic_rules_filename to nothing",
                   path, cause);
}

static const block_list *present_blocks(const ht_selection_rules *self, int id)
{
    static const block_list NONE;
    return self->present ? &((const table *)self->present)->by_id[id] : &NONE;
}

/* The rows that the library takes for so many ranks. */
static const block *block_for(const block_list *list, uint64_t ranks)
{
    static const block NONE;
    const block *found = list->count ? list->blocks : &NONE;
    for (size_t i = 0; i < list->count && list->blocks[i].ranks <= ranks; i++)
        found = &list->blocks[i];
    return found;
}

static row row_for(const block *rows, uint64_t bytes)
{
    row found = {0};
    for (size_t i = 0; i < rows->count && rows->rows[i].bytes <= bytes; i++)
        found = rows->rows[i];
    found.bytes = bytes;
    return found;
}

static bool would_apply(const ht_selection_rules *self, ht_collective collective, int ranks)
{
    const block *present = block_for(present_blocks(self, IDS[collective]), (uint64_t)ranks);
    for (size_t i = 0; i < present->count; i++)
        if (present->rows[i].algorithm > 0)
            return true;
    return false;
}

/* Adds the present rows for the sizes from `from` to before `to`. */
static void keep_rows(block *into, const block *present, uint64_t from, uint64_t to)
{
    if (from < to)
        add_row(into, row_for(present, from));
    for (size_t i = 0; i < present->count; i++)
        if (present->rows[i].bytes > from && present->rows[i].bytes < to)
            add_row(into, present->rows[i]);
}

static uint64_t parameter(const ht_contender *algorithm, const char *key_and_sign)
{
    for (size_t i = 0; i < algorithm->parameters.count; i++)
        if (ht_starts_with(algorithm->parameters.items[i], key_and_sign))
            return strtoull(algorithm->parameters.items[i] + strlen(key_and_sign), NULL, 10);
    return 0;
}

static void lay_over(block *into, const block *present, const ht_rules *rules, ht_collective collective)
{
    uint64_t next = 0;
    for (const ht_rule *rule = rules->items; rule < rules->items + rules->count; rule++) {
        if (rule->collective != collective)
            continue;
        const uint64_t from = ht_rule_total_bytes(collective, rule->min_bytes, rules->ranks);
        keep_rows(into, present, next, from);
        add_row(into, (row){from, (uint64_t)rule->algorithm->number, parameter(rule->algorithm, "fanout="),
                            parameter(rule->algorithm, "segment="), rule->algorithm->name});
        next = ht_rule_total_bytes(collective, ht_add(rule->max_bytes, 1), rules->ranks);
    }
    keep_rows(into, present, next, UINT64_MAX);
}

static void keep_block(block_list *into, const block_list *present, uint64_t ranks)
{
    keep_rows(add_block(into, ranks), block_for(present, ranks), 0, UINT64_MAX);
}

/* With `collective` 0, they are the present blocks alone. */
static block_list blocks_with(const block_list *present, const ht_rules *rules, ht_collective collective)
{
    block_list list = {0};
    const uint64_t ranks = collective ? (uint64_t)rules->ranks : UINT64_MAX;
    for (size_t i = 0; i < present->count && present->blocks[i].ranks < ranks; i++)
        keep_block(&list, present, present->blocks[i].ranks);
    if (!collective)
        return list;
    if (list.count == 0)
        keep_block(&list, present, 1);
    lay_over(add_block(&list, ranks), block_for(present, ranks), rules, collective);
    keep_block(&list, present, ranks + 1);
    for (size_t i = 0; i < present->count; i++)
        if (present->blocks[i].ranks > ranks + 1)
            keep_block(&list, present, present->blocks[i].ranks);
    return list;
}

static void print_blocks(FILE *out, const block_list *list)
{
    fprintf(out, "%zu # sizes of communicator\n", list->count);
    for (const block *at = list->blocks; at < list->blocks + list->count; at++) {
        fprintf(out, "  %" PRIu64 " # ranks or more\n  %zu # rows\n", at->ranks, at->count);
        for (const row *next = at->rows; next < at->rows + at->count; next++)
            fprintf(out, "    %" PRIu64 " %" PRIu64 " %" PRIu64 " %" PRIu64 "%s%s\n", next->bytes, next->algorithm,
                    next->fan_out, next->segment_bytes, next->name ? " # " : "", next->name ? next->name : "");
    }
}

static ht_status write_file(const ht_selection_rules *self, const ht_rules *rules, char **texts, ht_error *error)
{
    (void)error;
    ht_collective tuned[COLLECTIVE_IDS] = {0};
    size_t count = 0;
    for (size_t i = 0; i < rules->count; i++)
        tuned[IDS[rules->items[i].collective]] = rules->items[i].collective;
    for (int id = 0; id < COLLECTIVE_IDS; id++)
        count += tuned[id] || present_blocks(self, id)->count > 0;

    ht_text text;
    FILE *out = ht_text_open(&text);
    fprintf(out,
            "# halftrip tune: rules for Open MPI's component tuned\n"
            "# A row is: from so many bytes, the algorithm (0 is the library's choice), its fan-out, its segment.\n"
            "# In allgather and alltoall, the bytes are those of all ranks' blocks together.\n%zu # collectives\n",
            count);
    for (int id = 0; id < COLLECTIVE_IDS; id++) {
        block_list list = blocks_with(present_blocks(self, id), rules, tuned[id]);
        if (list.count > 0) {
            fprintf(out, "\n%d # %s\n", id, tuned[id] ? HT_COLLECTIVES[tuned[id]].name : "as it was");
            print_blocks(out, &list);
        }
        free_blocks(&list);
    }
    texts[0] = ht_text_close(&text);
    return HT_OK;
}

static char *unforce(ht_collective collective)
{
    return ht_format("OMPI_MCA_coll_tuned_%s_algorithm=0", ht_collective_spelling(collective, false).text);
}

const ht_rule_format HT_OPEN_MPI_RULES = {
    .library = "open-mpi",
    .read = read_present,
    .race_setting = "OMPI_MCA_coll_tuned_dynamic_rules_filename=", /* in Open MPI 4, rules outrank a forced algorithm */
    .would_apply = would_apply,
    .write = write_file,
    .switch_on = "OMPI_MCA_coll_tuned_use_dynamic_rules=1",
    .file_variables = {"OMPI_MCA_coll_tuned_dynamic_rules_filename"},
    .unforce = unforce,
    .free = free_table,
};
