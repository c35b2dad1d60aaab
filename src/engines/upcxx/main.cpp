/* halftrip-upcxx: starting and stopping UPC++, and the team. */
#include <cstdio>

#include "engines/upcxx/runtime.hpp"
#include "launcher.h"

extern "C" {
#include "common/base/alloc.h"
#include "worker/api/one_sided_team.h"
#include "worker/worker.h"
}

#if UPCXX_NETWORK_SMP
#define CONDUIT "smp"
#elif UPCXX_NETWORK_UDP
#define CONDUIT "udp"
#elif UPCXX_NETWORK_IBV
#define CONDUIT "ibv"
#elif UPCXX_NETWORK_OFI
#define CONDUIT "ofi"
#elif UPCXX_NETWORK_UCX
#define CONDUIT "ucx"
#elif UPCXX_NETWORK_ARIES
#define CONDUIT "aries"
#elif UPCXX_NETWORK_MPI
#define CONDUIT "mpi"
#else
#define CONDUIT "unknown"
#endif

#if UPCXX_NETWORK_UDP
#define FAMILY "upcxx-udp"
#elif UPCXX_NETWORK_SMP
#define FAMILY "upcxx-smp"
#else
#define FAMILY "upcxx"
#endif

namespace
{

ht_team_buffer buffer;
std::unique_ptr<upcxx::dist_object<halftrip::address>> buffers;

void fetch(void *into, int rank, std::size_t words)
{
    upcxx::rget(buffers->fetch(rank).wait(), static_cast<char *>(into), words * 8).wait();
}

/* It makes user-level progress, so a passive target that waits here serves RPCs. */
void barrier(const ht_team *)
{
    upcxx::barrier();
}

void start(ht_team *team)
{
    upcxx::init();
    team->rank = upcxx::rank_me();
    team->size = upcxx::rank_n();
    team->conduit = CONDUIT;
    const long version = UPCXX_VERSION;
    std::snprintf(team->library, sizeof team->library, "UPC++ %ld.%ld.%ld", version / 10000, version / 100 % 100,
                  version % 100);

    buffer = {ht_must(upcxx::allocate(HT_TEAM_BUFFER_BYTES)), fetch};
    buffers.reset(new upcxx::dist_object<halftrip::address>(upcxx::to_global_ptr(static_cast<char *>(buffer.own))));
    ht_one_sided_team_init(team, &buffer, barrier);
}

void stop(ht_team *)
{
    buffers.reset();
    upcxx::deallocate(buffer.own);
    upcxx::finalize();
}

const ht_engine *const ENGINES[] = {&halftrip::ENGINE, nullptr};

} // namespace

int main(int, char **argv)
{
    ht_runtime runtime{};
    runtime.program = "halftrip-upcxx";
    runtime.launch_note = HT_LAUNCH_NOTE(FAMILY, HT_LAUNCHER);
    runtime.launch_example = "upcxx-run -n 2 halftrip-upcxx";
    runtime.engines = ENGINES;
    runtime.start = start;
    runtime.stop = stop;
    runtime.spawns_itself = runtime.takes_first_status = true; /* as GASNet does */
    runtime.tell_launcher = ht_hydra_abort;
    return ht_worker_main(&runtime, argv);
}
