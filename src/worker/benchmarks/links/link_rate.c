#include "worker/benchmarks/links/link_rate.h"

#include <math.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/base/clock.h"

/* Healthy fabrics reach about 90% of their limit, and one at half its rate must show. */
#define LOW_SHARE 0.65

/* Loopback has frames of 64 KiB and no interrupts, so a core drives a real interface at only a part of its speed. */
#define SURELY_DRIVEN 0.25

/* A rendezvous before a window and a reply after it leave the link idle for four latencies. */
enum { IDLE_LATENCIES = 4, CHUNK_BYTES = 1 << 18, TRIAL_NS = 30000000 };

static const char *excuse_of(const ht_rate_evidence *given)
{
    const double window_us = given->window_bytes / given->limit_mb_per_s + IDLE_LATENCIES * given->latency_ns / 1e3;
    if (given->mb_per_s >= LOW_SHARE * given->window_bytes / window_us)
        return "too little is in flight to fill it; raise --sizes or --window";
    if (given->is_busy)
        return "other work held the ranks up";
    if (given->is_far)
        return "the ranks are on another NUMA node than their adapters";
    if (given->one_core_mb_per_s && !(given->mb_per_s < SURELY_DRIVEN * given->one_core_mb_per_s()))
        return "one core may drive no more; `rate` with several ranks on each host shows what the link can do";
    return NULL;
}

ht_rate_verdict ht_judge_rate(const ht_rate_evidence *evidence)
{
    if (!(evidence->limit_mb_per_s > 0))
        return (ht_rate_verdict){HT_RATE_UNKNOWN, NULL};
    if (evidence->mb_per_s >= LOW_SHARE * evidence->limit_mb_per_s)
        return (ht_rate_verdict){HT_RATE_REACHED, NULL};
    const char *excuse = excuse_of(evidence);
    return (ht_rate_verdict){excuse ? HT_RATE_EXCUSED : HT_RATE_MISSED, excuse};
}

static double stream(int from, int to)
{
    char *chunk = ht_new(CHUNK_BYTES, 1);
    const uint64_t start_ns = HT_MONOTONIC_CLOCK.now_ns();
    uint64_t spent_ns = 0;
    double bytes = 0;
    while ((spent_ns = HT_MONOTONIC_CLOCK.now_ns() - start_ns) < TRIAL_NS) {
        send(from, chunk, CHUNK_BYTES, MSG_DONTWAIT | MSG_NOSIGNAL);
        bytes += fmax((double)recv(to, chunk, CHUNK_BYTES, MSG_DONTWAIT), 0);
    }
    free(chunk);
    return bytes / (double)spent_ns * 1e3;
}

double ht_loopback_mb_per_s(void)
{
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr *generic = (struct sockaddr *)&address;
    socklen_t length = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0),
              from = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const bool connects = listener >= 0 && from >= 0 && bind(listener, generic, length) == 0 &&
                          listen(listener, 1) == 0 && getsockname(listener, generic, &length) == 0 &&
                          connect(from, generic, length) == 0;
    const int to = connects ? accept4(listener, NULL, NULL, SOCK_CLOEXEC) : -1;
    const double mb_per_s = to >= 0 ? stream(from, to) : NAN;
    const int opened[] = {to, from, listener};
    for (size_t i = 0; i < sizeof opened / sizeof *opened; i++)
        if (opened[i] >= 0)
            close(opened[i]);
    return mb_per_s;
}
