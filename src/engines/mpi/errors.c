/* MPI's errors as halftrip's. Left alone, a library exits with its error class, which would read as 3, 4 or 5. */
#include <string.h>

#include "engines/mpi/runtime.h"
#include "worker/system/watchdog.h"

ht_status ht_mpi_status(int code, const char *call, ht_error *error)
{
    if (code == MPI_SUCCESS)
        return HT_OK;
    char reason[MPI_MAX_ERROR_STRING] = "";
    int length = 0, rank = 0;
    MPI_Error_string(code, reason, &length);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return ht_fail(error, HT_FAILED, "%s failed on rank %d: %.600s", call, rank, reason);
}

static void abort_job(int code)
{
    ht_error error;
    if (ht_mpi_status(code, "an MPI call", &error))
        ht_error_print(&error);
    ht_watchdog_transfer_failed();
    MPI_Abort(MPI_COMM_WORLD, HT_FAILED);
}

static void on_comm_error(MPI_Comm *comm, int *code, ...) /* NOLINT(readability-non-const-parameter): MPI's type */
{
    (void)comm;
    abort_job(*code);
}

static void on_window_error(MPI_Win *win, int *code, ...) /* NOLINT(readability-non-const-parameter): MPI's type */
{
    (void)win;
    abort_job(*code);
}

/* Errors that belong to no object go to MPI_COMM_WORLD up to MPI 3.1, and to MPI_COMM_SELF from 4.0. */
static void set_handler(const ht_team *team, MPI_Errhandler handler)
{
    if (ht_mpi_comm(team) != MPI_COMM_WORLD)
        MPI_Comm_set_errhandler(ht_mpi_comm(team), handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
}

void ht_mpi_return_errors(const ht_team *team)
{
    set_handler(team, MPI_ERRORS_RETURN);
}

void ht_mpi_abort_on_errors(const ht_team *team)
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_create_errhandler(on_comm_error, &handler);
    set_handler(team, handler);
    MPI_Errhandler_free(&handler);
}

void ht_mpi_abort_on_window_errors(MPI_Win win)
{
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Win_create_errhandler(on_window_error, &handler);
    MPI_Win_set_errhandler(win, handler);
    MPI_Errhandler_free(&handler);
}
