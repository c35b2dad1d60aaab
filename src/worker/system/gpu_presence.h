/* Whether this node has a GPU, found without any driver's library: a broken one must not pass for no GPU. */
#ifndef HT_WORKER_SYSTEM_GPU_PRESENCE_H
#define HT_WORKER_SYSTEM_GPU_PRESENCE_H

#include <stdbool.h>

bool ht_node_has_gpu(void);

#endif
