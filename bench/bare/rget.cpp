/* Rank 0 gets 8 bytes from rank 1, one at a time. */
#include <upcxx/upcxx.hpp>

#include "bare.h"

static upcxx::global_ptr<char> source;
static char *destination;
static std::size_t bytes;

static void loop(long iterations)
{
    const upcxx::global_ptr<char> from = source;
    char *const to = destination;
    const std::size_t count = bytes;
    while (iterations--)
        upcxx::rget(from, to, count).wait();
}

int main(int argc, char **argv)
{
    upcxx::init();
    bare_bind(argc, argv, upcxx::rank_me());
    bytes = 8;
    destination = upcxx::new_array<char>(bytes).local();
    source = upcxx::broadcast(upcxx::new_array<char>(bytes), 1).wait();
    if (upcxx::rank_me() == 0)
        bare_time(loop);
    upcxx::barrier();
    upcxx::finalize();
}
