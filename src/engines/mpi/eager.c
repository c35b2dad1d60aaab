/* Tells an eager send from a rendezvous, with no clock. */
#include "engines/mpi/p2p.h"

/* Some transports end an eager send only when the receiver's library has handed its buffer back. */
enum { ROUND_TRIPS = 16 };

/* Empty round trips keep both libraries moving, while the receive is held back. */
bool ht_p2p_sends_eagerly(ht_job *job)
{
    const ht_p2p_state *state = job->state;
    const ht_mpi_message *message = &state->message;
    if (job->role == HT_ROLE_IDLE)
        return true;

    int ended = job->role == HT_ROLE_TARGET;
    MPI_Request send = MPI_REQUEST_NULL;
    if (job->role == HT_ROLE_ORIGIN)
        MPI_Isend(ht_send_buffer(job), message->count, message->type, job->peer, HT_TAG_DATA, MPI_COMM_WORLD, &send);
    for (int trip = 0; trip < ROUND_TRIPS; trip++) {
        MPI_Sendrecv(NULL, 0, MPI_BYTE, job->peer, HT_TAG_ARRIVED, NULL, 0, MPI_BYTE, job->peer, HT_TAG_ARRIVED,
                     MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        /* The target may leave the last round trip first, so nothing is concluded after that one. */
        if (!ended && trip + 1 < ROUND_TRIPS)
            MPI_Test(&send, &ended, MPI_STATUS_IGNORE);
    }
    if (job->role == HT_ROLE_TARGET)
        MPI_Recv(ht_recv_buffer(job), message->count, message->type, job->peer, HT_TAG_DATA, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
    return ended;
}
