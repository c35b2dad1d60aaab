/* Engine upcxx's collectives: those that UPC++ has, and those that it lacks, made of puts and a barrier. */
#include "engines/upcxx/runtime.hpp"

extern "C" {
#include "worker/api/one_sided.h"
}

namespace halftrip
{
namespace
{

using launch = upcxx::future<>(const ht_job *job);

upcxx::future<> barrier(const ht_job *)
{
    return upcxx::barrier_async();
}

upcxx::future<> broadcast(const ht_job *job)
{
    return upcxx::broadcast(ht_recv_buffer(job), job->payload_bytes, job->root);
}

template <typename T, typename Op> upcxx::future<> reduce_by(const ht_job *job, Op op)
{
    const auto *send = reinterpret_cast<const T *>(ht_send_buffer(job));
    auto *recv = reinterpret_cast<T *>(ht_recv_buffer(job));
    if (job->kernel->collective == HT_COLLECTIVE_ALLREDUCE)
        return upcxx::reduce_all(send, recv, job->payload_bytes / sizeof(T), op);
    return upcxx::reduce_one(send, recv, job->payload_bytes / sizeof(T), op, job->root);
}

/* The `fast` operators are those that a network may offload. */
template <typename T> upcxx::future<> reduce_as(const ht_job *job)
{
    switch (job->plan->reduction) {
    case HT_REDUCE_PROD:
        return reduce_by<T>(job, upcxx::op_fast_mul);
    case HT_REDUCE_MIN:
        return reduce_by<T>(job, upcxx::op_fast_min);
    case HT_REDUCE_MAX:
        return reduce_by<T>(job, upcxx::op_fast_max);
    default:
        return reduce_by<T>(job, upcxx::op_fast_add);
    }
}

upcxx::future<> reduce(const ht_job *job)
{
    switch (job->plan->type) {
    case HT_TYPE_INT8:
        return reduce_as<std::int8_t>(job);
    case HT_TYPE_LONG:
        return reduce_as<std::int64_t>(job);
    case HT_TYPE_FLOAT:
        return reduce_as<float>(job);
    case HT_TYPE_DOUBLE:
        return reduce_as<double>(job);
    default:
        return reduce_as<std::int32_t>(job);
    }
}

template <launch call> void whole(ht_job *job, std::uint64_t iterations)
{
    while (iterations--)
        call(job).wait();
}

template <launch call> void start(ht_job *job, std::uint64_t)
{
    static_cast<state *>(job->state)->started = call(job);
}

void blocking_barrier(ht_job *, std::uint64_t iterations)
{
    while (iterations--)
        upcxx::barrier();
}

/* Each sender puts its blocks where they belong, starting with its own, so that senders do not all meet at one rank. */
void put_blocks(const ht_job *job, const ht_shape &shape)
{
    const auto *self = static_cast<const state *>(job->state);
    const auto rank = static_cast<std::size_t>(job->team->rank), ranks = static_cast<std::size_t>(job->team->size);
    const bool to_root = shape.root == HT_ROOT_RECEIVES;
    const std::size_t first = to_root ? static_cast<std::size_t>(job->root) : rank;
    const std::size_t recv_at = job->recv_at + (shape.receives == HT_PART_EACH ? rank * job->extent_bytes : 0);
    upcxx::promise<> all;
    for (std::size_t step = 0; step < (to_root ? 1 : ranks); step++) {
        const std::size_t to = (first + step) % ranks;
        upcxx::rput(ht_send_buffer(job) + (shape.sends == HT_PART_EACH ? to * job->extent_bytes : 0),
                    (to == rank ? self->region : self->regions[to]) + recv_at, job->payload_bytes,
                    upcxx::operation_cx::as_promise(all));
    }
    all.finalize().wait();
}

void composed(ht_job *job, std::uint64_t iterations)
{
    const ht_shape &shape = HT_COLLECTIVES[job->kernel->collective].shape;
    while (iterations--) {
        if (shape.root != HT_ROOT_SENDS || job->team->rank == job->root)
            put_blocks(job, shape);
        upcxx::barrier();
    }
}

#define NONBLOCKING_ROW(test, call) HT_COLLECTIVE_ROW(test, NONBLOCKING, whole<call>, start<call>, finish, nullptr)
#define COMPOSED_ROW(test) HT_COLLECTIVE_ROW(test, PUT_BARRIER, composed, nullptr, nullptr, nullptr)

} // namespace

const ht_kernel COLLECTIVES[] = {
    HT_BLOCKING_ROW(BARRIER, blocking_barrier, nullptr),
    HT_BLOCKING_ROW(BCAST, whole<broadcast>, nullptr),
    HT_BLOCKING_ROW(REDUCE, whole<reduce>, nullptr),
    HT_BLOCKING_ROW(ALLREDUCE, whole<reduce>, nullptr),
    NONBLOCKING_ROW(BARRIER, barrier),
    NONBLOCKING_ROW(BCAST, broadcast),
    NONBLOCKING_ROW(REDUCE, reduce),
    NONBLOCKING_ROW(ALLREDUCE, reduce),
    COMPOSED_ROW(GATHER),
    COMPOSED_ROW(SCATTER),
    COMPOSED_ROW(ALLGATHER),
    COMPOSED_ROW(ALLTOALL),
    HT_LAST_ROW,
};

} // namespace halftrip
