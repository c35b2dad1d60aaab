/* The round trips that only classic programs make: by threads that take turns, and of partitions with computation. */
#include "engines/mpi/p2p.h"
#include "worker/api/work.h"

/* A lone sender's tags. Every library has tags up to 32767. */
enum { TAG_PING = 1, TAG_PONG = 2, TAGS = 32768 };

/*
 * Of n threads, each makes every nth round trip. Those of several senders have their number as a tag. It starts over at
 * a multiple of both ranks' threads, so that a tag always joins the same two.
 */
static void take_turns(ht_job *job, uint64_t iterations)
{
    const ht_mpi_message message = ((const ht_p2p_state *)job->state)->message;
    const MPI_Comm comm = ht_mpi_comm(job->team);
    const bool is_origin = job->role == HT_ROLE_ORIGIN, checks = job->check_stride > 0;
    const uint64_t senders = (uint64_t)job->plan->classic.threads[0],
                   receivers = (uint64_t)job->plan->classic.threads[1];
    const uint64_t threads = is_origin ? senders : receivers, tags = TAGS - TAGS % (senders * receivers);
    const bool numbers_trips = senders > 1 || checks;
    const int peer = job->peer;
    char *send = ht_send_buffer(job), *recv = ht_recv_buffer(job);

    uint64_t trip = job->trips + ((uint64_t)job->thread + threads - job->trips % threads) % threads;
    const uint64_t end = job->trips += checks ? job->plan->threads : iterations * senders;
    for (const size_t step = threads * job->check_stride; trip < end; trip += threads, send += step, recv += step) {
        const int ping = numbers_trips ? (int)(trip % tags) : TAG_PING, pong = numbers_trips ? ping : TAG_PONG;
        if (is_origin) {
            MPI_Send(send, message.count, message.type, peer, ping, comm);
            MPI_Recv(recv, message.count, message.type, peer, pong, comm, MPI_STATUS_IGNORE);
        } else {
            MPI_Recv(recv, message.count, message.type, peer, ping, comm, MPI_STATUS_IGNORE);
            MPI_Send(send, message.count, message.type, peer, pong, comm);
        }
    }
}

static const ht_kernel TURNS = {HT_PATTERN_ROUND_TRIP, HT_OP_SEND, .origin = take_turns, .target = take_turns};

#ifdef HT_MPI_PARTITIONS
/* Each rank does the job's work before each of its two waits. */
static void compute_in_round_trip(ht_job *job, uint64_t iterations)
{
    MPI_Request *receive = ((const ht_p2p_state *)job->state)->requests, *send = receive + 1;
    const int partitions = (int)job->plan->partitions;
    const uint64_t work = job->work;
    for (uint64_t turn = job->role == HT_ROLE_TARGET, left = 2 * iterations; left > 0; turn++, left--) {
        MPI_Request *request = turn % 2 == 0 ? send : receive;
        MPI_Start(request);
        for (int partition = 0; request == send && partition < partitions; partition++)
            MPI_Pready(partition, *send);
        if (work > 0)
            ht_compute(work);
        MPI_Wait(request, MPI_STATUS_IGNORE);
    }
}

static const ht_kernel PARTITIONS = {HT_PATTERN_ROUND_TRIP,           HT_OP_PARTITIONED,
                                     .origin = compute_in_round_trip, .target = compute_in_round_trip,
                                     .timed_at_target = true,         .bind = ht_p2p_make_persistent};
#endif

const ht_kernel *ht_p2p_classic_kernel(const ht_kernel *kernel, const ht_plan *plan)
{
#ifdef HT_MPI_PARTITIONS
    if (plan->partitions)
        return &PARTITIONS;
#endif
    return plan->classic.threads[0] ? &TURNS : kernel;
}
