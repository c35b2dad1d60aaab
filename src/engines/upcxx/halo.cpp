/* Engine upcxx's halo exchange: a put for each face, which carries its own notice. */
#include "engines/upcxx/runtime.hpp"

extern "C" {
#include "worker/api/one_sided.h"
}

namespace halftrip
{
namespace
{

/* One count for all faces would let a neighbour that is ahead stand in for one that is behind. */
std::uint64_t arrived_by[HT_MAX_FACES], exchanges;

__attribute__((flatten)) void exchange(ht_job *job, std::uint64_t iterations)
{
    const auto *self = static_cast<const state *>(job->state);
    const auto notice = [](int face) { arrived_by[face]++; };
    const std::size_t bytes = job->payload_bytes;
    const char *const send = ht_send_buffer(job);
    for (; iterations > 0; iterations--) {
        upcxx::promise<> sent;
        for (int face = 0; face < job->peer_count; face++) {
            const address recv = self->regions[static_cast<std::size_t>(job->peers[face])] + job->recv_at;
            upcxx::rput(send + static_cast<std::size_t>(face) * bytes,
                        recv + static_cast<std::size_t>(face ^ 1) * bytes, bytes,
                        upcxx::source_cx::as_promise(sent) | upcxx::remote_cx::as_rpc(notice, face ^ 1));
        }
        sent.finalize().wait();
        exchanges++;
        for (int face = 0; face < job->peer_count; face++)
            while (arrived_by[face] < exchanges)
                upcxx::progress();
    }
}

} // namespace

const ht_kernel HALOS[] = {HT_HALO_ROW(PUT, exchange), HT_LAST_ROW};

} // namespace halftrip
