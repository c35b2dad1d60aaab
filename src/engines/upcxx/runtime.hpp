/* What the files of halftrip-upcxx share. */
#ifndef HT_ENGINES_UPCXX_RUNTIME_HPP
#define HT_ENGINES_UPCXX_RUNTIME_HPP

#include <cstdint>
#include <memory>
#include <vector>

#include <upcxx/upcxx.hpp>

extern "C" {
#include "worker/api/engine.h"
}

namespace halftrip
{

using address = upcxx::global_ptr<char>;

struct state {
    address region;
    std::unique_ptr<upcxx::dist_object<address>> directory;
    std::vector<address> regions; /* by rank; only those of this rank's peers are filled in */
    std::unique_ptr<upcxx::atomic_domain<std::uint64_t>> atomics;
    std::uint64_t turn = 0;
    upcxx::future<> started;  /* the operation that `overlap` has in flight */
    upcxx::promise<> pending; /* an all-to-all's transfers; making one allocates, so no loop's view has its own */
};

/* How many of the peer's turns have arrived. It is global so that an RPC finds it. */
extern std::uint64_t turns_arrived;

extern const ht_engine ENGINE;
extern const ht_kernel TRANSFERS[], COLLECTIVES[], HALOS[];

inline void finish(ht_job *job, std::uint64_t)
{
    static_cast<state *>(job->state)->started.wait();
}

} // namespace halftrip

#endif
