/* The memory of a node: how much more of it Linux will let this process have, and the sizes that buffers must suit. */
#ifndef HT_WORKER_SYSTEM_LIMITS_H
#define HT_WORKER_SYSTEM_LIMITS_H

#include <stdint.h>

typedef struct {
    uint64_t page_bytes;
    uint64_t cache_bytes; /* that rotating buffers must outgrow: the larger of the CPU's last level and the GPU's */
} ht_geometry;

/* Bytes that are left; UINT64_MAX where there is no limit, or none can be read. */
typedef struct {
    uint64_t node;          /* free, or held by caches that can be dropped */
    uint64_t cgroup;        /* the same, under the tightest of this process's control groups */
    uint64_t address_space; /* of this process */
    uint64_t shared_files;  /* in /dev/shm */
} ht_memory_left;

ht_memory_left ht_memory_left_here(void);

/* From the same files below another root, such as a recorded machine's. */
uint64_t ht_node_memory_left(const char *root);
uint64_t ht_cgroup_memory_left(const char *root);

#endif
