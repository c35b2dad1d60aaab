/*
 * Preloaded into a peer's two ranks, it prints how far apart their cores were at its start and at its end, as a cache
 * line's trip in nanoseconds. halftrip records that by itself.
 */
#include <math.h>
#include <mpi.h>
#include <stdatomic.h>
#include <stdio.h>

enum { WINDOW_BYTES = 4096, BATCHES = 9, ROUND_TRIPS = 200 };

static double quickest_batch_ns(atomic_int *line, int rank)
{
    double quickest_s = INFINITY;
    for (int batch = 0, turn = rank; batch < BATCHES; batch++) {
        const double start_s = PMPI_Wtime();
        for (int trip = 0; trip < ROUND_TRIPS; trip++, turn += 2) {
            while (atomic_load_explicit(line, memory_order_acquire) != turn)
                continue;
            atomic_store_explicit(line, turn + 1, memory_order_release);
        }
        quickest_s = fmin(quickest_s, PMPI_Wtime() - start_s);
    }
    return quickest_s * 1e9 / (2 * ROUND_TRIPS);
}

static void print_trip(void)
{
    int rank = 0, unit = 0;
    MPI_Aint bytes = 0;
    MPI_Win window;
    atomic_int *line = NULL;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Win_allocate_shared(WINDOW_BYTES, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &line, &window);
    *line = 0;
    PMPI_Win_shared_query(window, 0, &bytes, &unit, &line);
    PMPI_Barrier(MPI_COMM_WORLD);
    const double trip_ns = quickest_batch_ns(line, rank);
    if (rank == 0)
        fprintf(stderr, "handoff_ns %.1f\n", trip_ns);
    PMPI_Win_free(&window);
}

int MPI_Init(int *argc, char ***argv)
{
    const int code = PMPI_Init(argc, argv);
    print_trip();
    return code;
}

int MPI_Finalize(void)
{
    print_trip();
    return PMPI_Finalize();
}
