/* Forces a collective's algorithm. Each library's way is an ht_mpi_chooser, which is known by its control variables. */
#ifndef HT_ENGINES_MPI_ALGORITHMS_H
#define HT_ENGINES_MPI_ALGORITHMS_H

#include "engines/mpi/control_variables.h"
#include "engines/mpi/runtime.h"
#include "worker/api/algorithms.h"

extern const ht_algorithms HT_MPI_ALGORITHMS;

/* Before MPI starts. */
void ht_mpi_algorithms_allow(const ht_plan *plan);
ht_status ht_mpi_algorithms_print(bool selection, ht_error *error);

/* Puts the job's algorithm in force, or none. */
void ht_mpi_algorithm_use(const ht_job *job);
MPI_Comm ht_mpi_algorithm_comm(const ht_algorithm *algorithm);

/* What follows is for the choosers. This is an open algorithm's state. */
typedef struct {
    const struct ht_mpi_chooser *chooser; /* NULL where nothing is forced */
    MPI_Comm comm;                        /* its own, which has its name */
    ht_mpi_overrides overrides;
    ht_words values;   /* of its parameters */
    bool is_outranked; /* as far as the settings tell */
    enum { HT_ORDER_NOT_TRIED, HT_ORDER_KEPT, HT_ORDER_LOST } operand_order;
} ht_mpi_algorithm;

/* `collective` is a name as the library spells it: reduce_scatter. */
typedef struct ht_mpi_chooser {
    bool is_per_comm; /* a communicator keeps the settings with which it was made; otherwise each call reads them */
    ht_cvar (*variable)(const char *collective);
    /* Adds each algorithm's name at the place of its number. The first stands for the library's own choice. */
    void (*name)(const char *collective, ht_cvar variable, ht_words *names);
    bool (*takes_segments)(const char *collective, const char *name);
    /* Adds the overrides, and the parameters. Each rank calls it by itself. */
    ht_status (*prepare)(const char *collective, ht_algorithm *algorithm, ht_error *error);
    ht_observation (*observe)(ht_job *job, const char *collective);
    /* Prints lines of KEY: VALUE, for `halftrip tune`. */
    ht_status (*print_selection)(ht_error *error);
} ht_mpi_chooser;

extern const ht_mpi_chooser HT_OPEN_MPI_CHOOSER, HT_MPICH_CHOOSER;

/* It takes over `value`. */
void ht_mpi_algorithm_describe(ht_algorithm *algorithm, const char *parameter, char *value);

/* Runs the job's kernel once. Returns whether the library reported an error on this rank, which does not end the job.
 */
bool ht_mpi_call_fails(ht_job *job);

ht_observation ht_not_in_force(const char *format, ...) HT_PRINTF(1);

/* Whether the job's reduction, on its algorithm's communicator, combines operands in the order of their ranks. */
bool ht_mpi_keeps_operand_order(const ht_job *job);

#endif
