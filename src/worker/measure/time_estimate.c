#include "worker/measure/time_estimate.h"

#include <math.h>

/* The watchdog allows four times these: 10 MB/s, 20 us an element, 20 ms a message, and 200 MB/s of memory. */
#define SLOW_BYTE_NS 25
#define SLOW_ELEMENT_NS 5e3
#define SLOW_MESSAGE_NS 5e6
#define MAX_FOR_MESSAGES_NS 5e9
#define SLOW_MEMORY_BYTE_NS 1.25
#define SLOW_START_RANK_NS 5e6

/* Below this a message's time is mostly latency, which does not grow with its size. */
#define SMALL_MESSAGE_BYTES 4096

static double messages_in(const ht_job *job)
{
    return (double)job->window * fmax(job->peer_count, 1);
}

static double bytes_in(const ht_job *job)
{
    return fmax((double)job->payload_bytes, job->kernel->by_element ? HT_ELEMENT_BYTES : SMALL_MESSAGE_BYTES) *
           messages_in(job);
}

void ht_time_estimate_update(ht_time_estimate *estimate, const ht_job *job, double iteration_ns)
{
    *estimate = (ht_time_estimate){iteration_ns, bytes_in(job)};
}

double ht_expected_iteration_ns(const ht_time_estimate *estimate, const ht_job *job)
{
    const double byte_ns = job->kernel->by_element ? SLOW_ELEMENT_NS / HT_ELEMENT_BYTES : SLOW_BYTE_NS;
    const double added_ns = fmax(bytes_in(job) - estimate->iteration_bytes, 0) * byte_ns;
    if (estimate->iteration_bytes > 0)
        return fmax(estimate->iteration_ns * fmax(bytes_in(job) / estimate->iteration_bytes, 1), added_ns);
    return added_ns + fmin(messages_in(job) * SLOW_MESSAGE_NS, MAX_FOR_MESSAGES_NS);
}

double ht_expected_start_ns(int ranks)
{
    return ranks * SLOW_START_RANK_NS;
}

double ht_expected_memory_ns(uint64_t bytes)
{
    return (double)bytes * SLOW_MEMORY_BYTE_NS;
}
