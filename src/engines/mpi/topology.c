/* Grids and graphs of ranks, as the library makes them. */
#include <string.h>

#include "engines/mpi/runtime.h"

void ht_mpi_make_graph(const ht_team *team, const ht_neighbours *near, MPI_Comm *graph)
{
    const int *volatile unweighted = MPI_UNWEIGHTED; /* or GCC takes Open MPI's, the address 2, for an empty array */
    MPI_Dist_graph_create_adjacent(ht_mpi_comm(team), near->in, near->sources, unweighted, near->out,
                                   near->destinations, unweighted, MPI_INFO_NULL, false, graph);
}

uint64_t ht_mpi_time_graph_ns(const ht_team *team, const ht_neighbours *near)
{
    MPI_Comm graph = MPI_COMM_NULL;
    const uint64_t before_ns = team->clock.now_ns();
    ht_mpi_make_graph(team, near, &graph);
    const uint64_t time_ns = team->clock.now_ns() - before_ns;
    MPI_Comm_free(&graph);
    return time_ns;
}

void ht_mpi_choose_sides(const ht_team *team, int dims, int *sides)
{
    memset(sides, 0, (size_t)dims * sizeof *sides);
    MPI_Dims_create(team->size, dims, sides);
}
