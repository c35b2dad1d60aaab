#include "worker/compat/osu_neighbours.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/base/random.h"
#include "common/osu/graph_file.h"
#include "common/plan/neighbours.h"
#include "worker/compat/osu.h"

/* With one more, even radius 1 has over HT_OSU_MAX_DEGREE neighbours. */
enum { MAX_DIMS = 7 };

/* One allocation, which every rank has. */
typedef struct {
    int dims, radius, sides[MAX_DIMS]; /* `dims` is 0 for a file's */
    int max_degree;
    ht_label dims_label, name;
    double creation_ns; /* the mean over ranks */

    /*
     * Of a file's: a list for each rank and end, of the other ends of its edges. First comes where in `cells` each list
     * starts, then where the last one ends, and then the lists.
     */
    int cells[];
} graph;

/* The ranks within the radius in every dimension, with the one in the middle. It saturates. */
static uint64_t ranks_in_box(uint64_t dims, uint64_t radius)
{
    uint64_t ranks = 1;
    while (dims--)
        ranks = ht_mul(ranks, 2 * radius + 1);
    return ranks;
}

static ht_status read_grid(const char *text, ht_osu_neighbourhood *self, ht_error *error)
{
    char *copy = ht_format("%s", text), *second = copy;
    const char *first = strsep(&second, ":");
    uint64_t dims = 0, radius = 0;
    const bool is_read = second && !ht_read_number(first, HT_UNIT_COUNT, 1, MAX_DIMS, &dims, error) &&
                         !ht_read_number(second, HT_UNIT_COUNT, 1, INT_MAX, &radius, error);
    free(copy);
    if (!is_read)
        return ht_fail(error, HT_USAGE, "cart:D:R takes 1 to %d dimensions and a radius of 1 or more, not '%.60s'",
                       MAX_DIMS, text);
    if (ranks_in_box(dims, radius) - 1 > HT_OSU_MAX_DEGREE)
        return ht_fail(error, HT_USAGE,
                       "cart:%.60s gives a rank over %d neighbours\n  lower the dimensions or the radius", text,
                       HT_OSU_MAX_DEGREE);
    *self = (ht_osu_neighbourhood){.dims = (int)dims, .radius = (int)radius};
    return HT_OK;
}

ht_status ht_osu_read_neighbourhood(const ht_flag *flag, const char *value, void *field, ht_error *error)
{
    static const char GRID[] = "cart:", FROM_FILE[] = "graph:";
    ht_osu_neighbourhood *self = field;
    (void)flag;
    if (strncasecmp(value, GRID, strlen(GRID)) == 0)
        return read_grid(value + strlen(GRID), self, error);
    if (strncasecmp(value, FROM_FILE, strlen(FROM_FILE)) != 0 || !value[strlen(FROM_FILE)])
        return ht_fail(error, HT_USAGE, "it takes cart:DIMENSIONS:RADIUS or graph:FILE, not '%.60s'", value);
    if ((size_t)snprintf(self->path, sizeof self->path, "%s", value + strlen(FROM_FILE)) >= sizeof self->path)
        return ht_fail(error, HT_USAGE, "a path has at most %zu bytes", sizeof self->path - 1);
    return HT_OK;
}

/* `place` counts through the box around `rank`. There, as in the ranks' numbers, the last dimension runs fastest. */
static int rank_in_box(const graph *self, int rank, int place)
{
    const int width = 2 * self->radius + 1;
    int found = 0;
    for (int dim = self->dims - 1, step = 1; dim >= 0; step *= self->sides[dim--], place /= width) {
        const int side = self->sides[dim];
        found += (rank / step % side + place % width - self->radius + side) % side * step;
    }
    return found;
}

static void list_from_grid(const ht_plan *plan, int rank, ht_neighbours *near)
{
    const graph *self = plan->classic.graph;
    near->in = near->out = self->max_degree;
    for (int i = 0; i < self->max_degree; i++) /* the rank itself is the middle one */
        near->sources[i] = near->destinations[i] = rank_in_box(self, rank, i + (i >= self->max_degree / 2));
}

static ht_status make_grid(const ht_osu_neighbourhood *asked, const ht_team *team, graph **made, ht_error *error)
{
    graph *self = *made = ht_new(1, sizeof *self);
    self->dims = asked->dims ? asked->dims : 1;
    self->radius = asked->dims ? asked->radius : 1;
    self->max_degree = (int)ranks_in_box((uint64_t)self->dims, (uint64_t)self->radius) - 1;
    snprintf(self->name.text, sizeof self->name.text, "cart:%d:%d", self->dims, self->radius);
    team->choose_sides(team, self->dims, self->sides);

    char *label = self->dims_label.text;
    for (int dim = 0; dim < self->dims; dim++)
        snprintf(label + strlen(label), sizeof self->dims_label.text - strlen(label), "%s%d", dim ? "x" : "",
                 self->sides[dim]);
    if (self->sides[self->dims - 1] > 2 * self->radius) /* they descend */
        return HT_OK;
    return ht_fail(error, HT_USAGE,
                   "-N %s needs %d ranks or more along each side, and this job's %d make a grid of %s\n"
                   "  start %d ranks, or give -N another grid or a graph:FILE",
                   self->name.text, 2 * self->radius + 1, team->size, label, self->max_degree + 1);
}

static size_t list_at(int rank, int end)
{
    return (size_t)rank * HT_OSU_ENDS + (size_t)end;
}

static int copy_list(const graph *self, size_t list, int *ranks)
{
    const int count = self->cells[list + 1] - self->cells[list];
    memcpy(ranks, self->cells + self->cells[list], (size_t)count * sizeof *ranks);
    return count;
}

static void list_from_file(const ht_plan *plan, int rank, ht_neighbours *near)
{
    near->out = copy_list(plan->classic.graph, list_at(rank, HT_OSU_SOURCE), near->destinations);
    near->in = copy_list(plan->classic.graph, list_at(rank, HT_OSU_DESTINATION), near->sources);
}

/* A counting sort. Each list fills from its end with the edges in reverse, and so keeps the file's order. */
static graph *graph_of(const ht_osu_edges *edges, int ranks)
{
    const size_t lists = list_at(ranks, 0), cell_count = lists + 1 + edges->count * HT_OSU_ENDS;
    graph *self = ht_new(1, sizeof *self + cell_count * sizeof *self->cells);
    int *cells = self->cells;
    cells[0] = (int)lists + 1;
    for (size_t i = 0; i < edges->count; i++)
        for (int end = 0; end < HT_OSU_ENDS; end++)
            cells[list_at(edges->items[i].ends[end], end)]++;
    for (size_t list = 1; list <= lists; list++)
        cells[list] += cells[list - 1];
    for (size_t i = edges->count; i-- > 0;)
        for (int end = 0; end < HT_OSU_ENDS; end++)
            cells[--cells[list_at(edges->items[i].ends[end], end)]] = edges->items[i].ends[!end];

    uint64_t hash = 0;
    for (size_t i = 0; i < cell_count; i++)
        hash = ht_hash(hash, (uint64_t)cells[i]);
    snprintf(self->name.text, sizeof self->name.text, "graph:%08" PRIx32, (uint32_t)hash);
    self->max_degree = edges->max_degree;
    return self;
}

/* Only rank 0 reads it, so the ranks cannot disagree, and other hosts need no copy. */
static ht_status share_file(const char *path, const ht_team *team, graph **made, ht_error *error)
{
    ht_osu_edges edges = {0};
    const ht_status own = team->rank == 0 ? ht_osu_graph_read(path, team->size, &edges, error) : HT_OK;
    const ht_status status = ht_team_agree(team, own, error);
    if (!status) {
        team->broadcast(team, &edges.count, sizeof edges.count, 0);
        team->broadcast(team, &edges.max_degree, sizeof edges.max_degree, 0);
        edges.items = ht_resize(edges.items, edges.count, sizeof *edges.items);
        team->broadcast(team, edges.items, edges.count * sizeof *edges.items, 0);
        *made = graph_of(&edges, team->size);
    }
    free(edges.items);
    return status;
}

static ht_status print(ht_plan_list *list, const ht_record *record, ht_error *error)
{
    const graph *self = list->shared;
    if (record->type == HT_RECORD_TEST && record->as.test.id == 0) {
        for (int dim = 0; dim < self->dims; dim++)
            printf("%s%d %s", dim == 0 ? "Dimensions size = " : "", self->sides[dim],
                   dim == self->dims - 1 ? "\n" : "");
        printf("Time took to create topology graph:%.2f us.\n", self->creation_ns / 1e3);
    }
    return ht_osu_print(list, record, error);
}

HT_CLASSIC_SCREEN(screen, print)

ht_status ht_osu_find_neighbours(ht_plan_list *list, const ht_team *team, ht_error *error)
{
    const ht_osu_request *request = list->options;
    const ht_osu_neighbourhood *asked = &request->neighbourhood;
    graph *self = NULL;
    const ht_status status =
        *asked->path ? share_file(asked->path, team, &self, error) : make_grid(asked, team, &self, error);
    list->shared = self;
    if (status) {
        ht_error_prefix(error, "%s: ", request->program->name);
        return status;
    }

    for (ht_plan *plan = list->plans; plan < list->plans + list->count; plan++) {
        plan->comm = HT_COMM_GRAPH;
        plan->classic.list_neighbours = self->dims ? list_from_grid : list_from_file;
        plan->classic.max_degree = self->max_degree;
        plan->classic.graph = self;
        plan->classic.graph_name = self->name.text;
        plan->classic.graph_dims = self->dims ? self->dims_label.text : NULL;
    }
    ht_neighbours own = ht_neighbours_of(list->plans, team->rank);
    team->barrier(team);
    self->creation_ns = ht_team_reduce(team, (double)team->time_graph_ns(team, &own), HT_SUM) / team->size;
    ht_neighbours_free(&own);
    list->screen = screen;
    return HT_OK;
}
