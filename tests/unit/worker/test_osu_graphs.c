/* The graphs of OSU's neighbourhood collectives, as rank 0 of a made-up job finds them. */
#include "common/osu/graph_file.h"
#include "common/plan/neighbours.h"
#include "support/tree.h"
#include "support/unit.h"
#include "worker/api/team.h"
#include "worker/compat/classic.h"

static ht_plan_list list;
static ht_error error;

static void barrier(const ht_team *team)
{
    (void)team;
}

static void broadcast(const ht_team *team, void *data, size_t bytes, int root)
{
    (void)team, (void)data, (void)bytes, (void)root;
}

static void allreduce(const ht_team *team, double *values, size_t count, ht_reduction reduction)
{
    for (size_t i = 0; reduction == HT_SUM && i < count; i++)
        values[i] *= team->size;
}

static void choose_sides(const ht_team *team, int dims, int *sides)
{
    ht_grid grid = {.dims = dims};
    assert_int_equal(ht_grid_complete(&grid, team->size, &error), HT_OK);
    memcpy(sides, grid.sides, (size_t)dims * sizeof *sides);
}

static uint64_t time_graph_ns(const ht_team *team, const ht_neighbours *near)
{
    (void)team, (void)near;
    return 1;
}

static ht_status start(const char *graph, int ranks)
{
    const ht_team team = {.size = ranks,
                          .barrier = barrier,
                          .broadcast = broadcast,
                          .allreduce = allreduce,
                          .choose_sides = choose_sides,
                          .time_graph_ns = time_graph_ns};
    ht_plan_list_free(&list);
    list = (ht_plan_list){0};
    const ht_status status = ht_classic_translate("osu_neighbor_alltoall", (char *[]){"-N", (char *)graph, NULL},
                                                  HT_EVERY_ROW, &list, &error);
    return status ? status : list.with_ranks(&list, &team, &error);
}

static ht_status start_with_file(const char *contents, int ranks)
{
    new_tree();
    char *graph = ht_format("graph:%s", put_file(contents, "edges"));
    const ht_status status = start(graph, ranks);
    free(graph);
    return status;
}

static void print_list(FILE *out, const char *name, const int *ranks, int count)
{
    fputs(name, out);
    for (int i = 0; i < count; i++)
        fprintf(out, " %d", ranks[i]);
}

static void assert_neighbours(int rank, const char *expected)
{
    ht_neighbours near = ht_neighbours_of(list.plans, rank);
    ht_text text;
    FILE *out = ht_text_open(&text);
    print_list(out, "to", near.destinations, near.out);
    print_list(out, ", from", near.sources, near.in);
    print_list(out, ", blocks", near.arriving, near.in);
    char *actual = ht_text_close(&text);
    assert_string_equal(actual, expected);
    free(actual);
    ht_neighbours_free(&near);
}

/* The ranks are those that OSU 7.5 passes to MPI_Dist_graph_create_adjacent. */
TEST(a_grid_has_diagonal_neighbours_and_wraps)
{
    assert_int_equal(start("cart:2:1", 12), HT_OK);
    assert_neighbours(0, "to 11 9 10 2 1 5 3 4, from 11 9 10 2 1 5 3 4, blocks 7 6 5 4 3 2 1 0");
    assert_string_equal(list.plans->classic.graph_dims, "4x3");
    assert_int_equal(start("CART:1:2", 6), HT_OK);
    assert_neighbours(5, "to 3 4 0 1, from 3 4 0 1, blocks 3 2 1 0");
}

TEST(a_side_that_is_shorter_than_the_neighbourhood_is_refused)
{
    assert_int_equal(start("cart:2:1", 10), HT_USAGE);
    assert_contains(error.message, "needs 3 ranks or more along each side, and this job's 10 make a grid of 5x2");
}

TEST(a_bad_value_is_refused)
{
    const char *const values[] = {"cart",     "cart:2",     "cart:0:1", "cart:1:0", "cart:8:1",
                                  "cart:7:2", "cart:1:1:1", "graph:",   "ring:1:1"};
    for (size_t i = 0; i < HT_COUNT(values); i++) {
        assert_int_equal(start(values[i], 27), HT_USAGE);
        assert_contains(error.message, "-N: ");
    }
}

TEST(a_file_reads_the_same_however_it_was_saved)
{
    const char *const files[] = {"2,0\n0,2\n0,1\n0,2\n2,2\n", "\357\273\2772,0\r\n0,2\r\n\r\n0,1\r\n0,2\r\n2,2",
                                 "\357\273\277# from, to\r 2 ,\t0 \r0,2 # again below\r \r0,1\r0,02\r2,2\r\r"};
    ht_label name = {""};
    for (size_t i = 0; i < HT_COUNT(files); i++) {
        assert_int_equal(start_with_file(files[i], 4), HT_OK);
        assert_neighbours(0, "to 2 1 2, from 2, blocks 0");
        assert_neighbours(2, "to 0 2, from 0 0 2, blocks 0 2 1");
        assert_neighbours(3, "to, from, blocks");
        assert_int_equal(ht_plan_degree(list.plans), 3);
        if (i == 0)
            snprintf(name.text, sizeof name.text, "%s", list.plans->classic.graph_name);
        assert_string_equal(list.plans->classic.graph_name, name.text);
    }
    assert_int_equal(start_with_file("2,0\n", 4), HT_OK);
    assert_string_not_equal(list.plans->classic.graph_name, name.text);
}

TEST(a_bad_file_is_refused_by_its_line)
{
    const char *const cases[][2] = {
        {"src,dst\n0,1\n", "edges, line 1: 'src,dst' is not an edge"},
        {"0,1\r\n\r\n1 0\r\n", "line 3: '1 0' is not an edge"},
        {"0,1\n1", "line 2: '1' is not an edge"},
        {"0,1,2\n", "line 1: '0,1,2' is not an edge"},
        {"0,-1\n", "line 1: '0,-1' is not an edge"},
        {"# four\n3,4\n", "line 2: this job has no rank 4: its ranks are 0 to 3"},
        {"0,4294967297\n", "line 1: this job has no rank 4294967297"},
        {"# nothing\n\n", "edges has no edge"},
    };
    for (size_t i = 0; i < HT_COUNT(cases); i++) {
        assert_int_equal(start_with_file(cases[i][0], 4), HT_USAGE);
        assert_contains(error.message, cases[i][1]);
    }
    assert_int_equal(start("graph:/dev/zero", 4), HT_USAGE);
    assert_contains(error.message, "line 1: it has a zero byte");
    assert_int_equal(start("graph:/", 4), HT_FAILED);
    assert_contains(error.message, "cannot read the graph /: ");
}

TEST(a_rank_has_a_limited_number_of_edges)
{
    const size_t line_bytes = strlen("0,1\n");
    char *file = ht_new(HT_OSU_MAX_DEGREE + 2, line_bytes);
    for (size_t i = 0; i <= HT_OSU_MAX_DEGREE; i++)
        snprintf(file + i * line_bytes, line_bytes + 1, "0,1\n");
    assert_int_equal(start_with_file(file + line_bytes, 2), HT_OK);
    assert_int_equal(start_with_file(file, 2), HT_USAGE);
    assert_contains(error.message, "line 4097: at most 4096 edges may leave one rank, and rank 0 has more");
    free(file);
}
