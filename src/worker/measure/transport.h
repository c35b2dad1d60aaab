/* Finds out whether a test's data goes by TCP, by watching the process's own sockets while its kernel runs. */
#ifndef HT_WORKER_MEASURE_TRANSPORT_H
#define HT_WORKER_MEASURE_TRANSPORT_H

#include "worker/measure/driver.h"
#include "worker/system/node.h"

typedef struct {
    const char *name;     /* "tcp" if any origin's data does, else "not-tcp"; NULL where it cannot be told */
    bool tcp_on_one_host; /* an origin's data does, although its peers are on its own host */
} ht_transport;

/* Every rank calls it, with a driver that is configured for a point. It runs two untimed iterations. */
ht_transport ht_observe_transport(ht_driver *driver, const ht_node *node);

#endif
