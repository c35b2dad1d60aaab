#include "common/environment/machine.h"

#include <glob.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/base/arith.h"
#include "common/base/units.h"

#define CPU_FOLDER "/sys/devices/system/cpu/cpu"

bool ht_read_line(const char *path, char *line, size_t capacity)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    const bool read = fgets(line, (int)capacity, file) != NULL;
    fclose(file);
    if (read)
        line[strcspn(line, "\n")] = '\0';
    return read;
}

static void add_cpu(ht_cpus *cpus, int cpu)
{
    cpus->words[cpu / 64] |= (uint64_t)1 << (cpu % 64);
}

static bool has_cpu(const ht_cpus *cpus, int cpu)
{
    return cpu >= 0 && cpu < HT_MAX_CPUS && (cpus->words[cpu / 64] >> (cpu % 64) & 1);
}

bool ht_cpus_contain(const ht_cpus *cpus, const ht_cpus *others)
{
    uint64_t outside = 0;
    for (size_t i = 0; i < HT_COUNT(cpus->words); i++)
        outside |= others->words[i] & ~cpus->words[i];
    return outside == 0;
}

bool ht_cpus_meet(const ht_cpus *cpus, const ht_cpus *others)
{
    uint64_t shared = 0;
    for (size_t i = 0; i < HT_COUNT(cpus->words); i++)
        shared |= others->words[i] & cpus->words[i];
    return shared != 0;
}

ht_cpus ht_cpus_allowed(void)
{
    ht_cpus cpus = {{0}};
    cpu_set_t set;
    if (sched_getaffinity(0, sizeof set, &set) == 0)
        for (int cpu = 0; cpu < HT_MAX_CPUS; cpu++)
            if (CPU_ISSET((size_t)cpu, &set))
                add_cpu(&cpus, cpu);
    return cpus;
}

int ht_cpus_count(const ht_cpus *cpus)
{
    int count = 0;
    for (size_t i = 0; i < HT_COUNT(cpus->words); i++)
        count += __builtin_popcountll(cpus->words[i]);
    return count;
}

/* A core is known by the lowest of its hardware threads. */
static int core_of(int cpu)
{
    char path[96], line[32];
    snprintf(path, sizeof path, CPU_FOLDER "%d/topology/thread_siblings_list", cpu);
    const long first = ht_read_line(path, line, sizeof line) ? strtol(line, NULL, 10) : cpu;
    return first >= 0 && first < HT_MAX_CPUS ? (int)first : cpu;
}

static ht_cpus cores_of(const ht_cpus *cpus)
{
    ht_cpus cores = {{0}};
    for (int cpu = 0; cpu < HT_MAX_CPUS; cpu++)
        if (has_cpu(cpus, cpu))
            add_cpu(&cores, core_of(cpu));
    return cores;
}

int ht_cpus_cores(const ht_cpus *cpus)
{
    const ht_cpus cores = cores_of(cpus);
    return ht_cpus_count(&cores);
}

void ht_cpus_bind_to_cores(const ht_cpus *cpus, int first, int count)
{
    const ht_cpus cores = cores_of(cpus);
    const int all = ht_cpus_count(&cores);
    int places[HT_MAX_CPUS];
    for (int core = 0, place = 0; core < HT_MAX_CPUS; core++)
        places[core] = has_cpu(&cores, core) ? place++ : 0;

    cpu_set_t set;
    CPU_ZERO(&set);
    for (int cpu = 0; all > 0 && cpu < HT_MAX_CPUS; cpu++)
        if (has_cpu(cpus, cpu) && (places[core_of(cpu)] + all - first % all) % all < count)
            CPU_SET((size_t)cpu, &set);
    sched_setaffinity(0, sizeof set, &set); /* if it fails, the result shows the rank as unbound */
}

static int numa_node_of(int cpu)
{
    char pattern[96];
    snprintf(pattern, sizeof pattern, CPU_FOLDER "%d/node[0-9]*", cpu);
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        return -1;
    const long node = strtol(strrchr(found.gl_pathv[0], '/') + strlen("/node"), NULL, 10);
    globfree(&found);
    return (int)node;
}

int ht_cpus_numa_node(const ht_cpus *cpus)
{
    int shared = -1;
    for (int cpu = 0; cpu < HT_MAX_CPUS; cpu++) {
        if (!has_cpu(cpus, cpu))
            continue;
        const int node = numa_node_of(cpu);
        if (node < 0 || (shared >= 0 && node != shared))
            return -1;
        shared = node;
    }
    return shared;
}

char *ht_cpus_format(const ht_cpus *cpus)
{
    ht_text text;
    FILE *out = ht_text_open(&text);
    const char *separator = "";
    for (int cpu = 0; cpu < HT_MAX_CPUS; cpu++) {
        if (!has_cpu(cpus, cpu))
            continue;
        if (!has_cpu(cpus, cpu - 1))
            fprintf(out, "%s%d", separator, cpu);
        else if (!has_cpu(cpus, cpu + 1))
            fprintf(out, "-%d", cpu);
        separator = ",";
    }
    return ht_text_close(&text);
}

int ht_machine_cpus(void)
{
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
}

uint64_t ht_machine_page_bytes(void)
{
    return (uint64_t)sysconf(_SC_PAGESIZE);
}

uint64_t ht_machine_cache_bytes(void)
{
    uint64_t largest = 0;
    for (int index = 0; index < 8; index++) {
        char path[96], line[32];
        uint64_t bytes = 0;
        ht_error ignored;
        snprintf(path, sizeof path, CPU_FOLDER "0/cache/index%d/size", index);
        if (ht_read_line(path, line, sizeof line) && ht_units_parse(line, HT_UNIT_BYTES, &bytes, &ignored) == HT_OK)
            largest = ht_max(largest, bytes);
    }
    return largest ? largest : 64 * HT_MIB;
}

uint64_t ht_heap_mib_for(uint64_t bytes)
{
    enum { RESERVED_MIB = 16 };
    return ht_divide_up(bytes, HT_MIB) + RESERVED_MIB;
}
