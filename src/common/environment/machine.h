/* What Linux says about this node and this process's place on it. */
#ifndef HT_COMMON_ENVIRONMENT_MACHINE_H
#define HT_COMMON_ENVIRONMENT_MACHINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { HT_MAX_CPUS = 1024 };

typedef struct {
    uint64_t words[HT_MAX_CPUS / 64];
} ht_cpus;

/* The CPUs that this process may run on; empty where the kernel does not say. */
ht_cpus ht_cpus_allowed(void);
bool ht_cpus_contain(const ht_cpus *cpus, const ht_cpus *others);
bool ht_cpus_meet(const ht_cpus *cpus, const ht_cpus *others);
int ht_cpus_count(const ht_cpus *cpus);
/* Physical cores: hardware threads of one core count once. */
int ht_cpus_cores(const ht_cpus *cpus);
/* Confines the calling thread to those of them that are on `count` of their cores. After the last comes the first. */
void ht_cpus_bind_to_cores(const ht_cpus *cpus, int first, int count);
/* The NUMA node that holds them all, or -1. */
int ht_cpus_numa_node(const ht_cpus *cpus);
/* "0-3,8", which the caller frees. */
char *ht_cpus_format(const ht_cpus *cpus);

int ht_machine_cpus(void);
uint64_t ht_machine_page_bytes(void);
/* The largest cache, or 64 MiB where sysfs shows none. */
uint64_t ht_machine_cache_bytes(void);

/* The MiB that a runtime's heap needs in order to give out `bytes`: it keeps some for itself. */
uint64_t ht_heap_mib_for(uint64_t bytes);

/* The first line of a small file, without its newline. False where it cannot be read. */
bool ht_read_line(const char *path, char *line, size_t capacity);

#endif
