#include "worker/system/limits.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>

#include "common/base/alloc.h"
#include "common/base/arith.h"

#define NO_LIMIT UINT64_MAX

/* The number after `key` at the start of a line; with an empty key, the file's first. "max" and the like are none. */
static uint64_t read_value(const char *folder, const char *name, const char *key)
{
    char *path = ht_format("%s/%s", folder, name), line[256];
    FILE *file = fopen(path, "r");
    free(path);
    uint64_t value = NO_LIMIT;
    while (file && fgets(line, sizeof line, file)) {
        if (strncmp(line, key, strlen(key)) != 0)
            continue;
        char *end = NULL;
        const uint64_t number = strtoull(line + strlen(key), &end, 10);
        value = end == line + strlen(key) ? NO_LIMIT : number;
        break;
    }
    if (file)
        fclose(file);
    return value;
}

static uint64_t left_of(uint64_t limit, uint64_t used)
{
    return limit == NO_LIMIT || used == NO_LIMIT ? limit : limit - ht_min(used, limit);
}

uint64_t ht_node_memory_left(const char *root)
{
    return ht_mul(read_value(root, "proc/meminfo", "MemAvailable:"), HT_KIB);
}

typedef struct {
    const char *mount, *limit, *usage, *caches[2];
} cgroup_version;

static const cgroup_version UNIFIED = {
    "sys/fs/cgroup", "memory.max", "memory.current", {"inactive_file ", "active_file "}};
static const cgroup_version LEGACY = {"sys/fs/cgroup/memory",
                                      "memory.limit_in_bytes",
                                      "memory.usage_in_bytes",
                                      {"total_inactive_file ", "total_active_file "}};

static uint64_t left_in_group(const char *folder, const cgroup_version *version)
{
    uint64_t used = read_value(folder, version->usage, "");
    for (size_t i = 0; i < HT_COUNT(version->caches); i++)
        used = left_of(used, read_value(folder, "memory.stat", version->caches[i]));
    return left_of(read_value(folder, version->limit, ""), used);
}

/* A limit may be on any ancestor. In a container, only the mount's own folder exists. */
static uint64_t left_in_ancestors(const char *root, const cgroup_version *version, char *group)
{
    uint64_t left = NO_LIMIT;
    for (char *slash = group + strlen(group); slash; slash = strrchr(group, '/')) {
        *slash = '\0';
        char *folder = ht_format("%s/%s%s", root, version->mount, group);
        left = ht_min(left, left_in_group(folder, version));
        free(folder);
    }
    return left;
}

uint64_t ht_cgroup_memory_left(const char *root)
{
    char *path = ht_format("%s/proc/self/cgroup", root), line[4096];
    FILE *file = fopen(path, "r");
    free(path);
    uint64_t left = NO_LIMIT;
    /* Lines are ID:CONTROLLERS:GROUP, and the unified hierarchy names no controllers. */
    while (file && fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        if (rest && (!*controllers || strstr(controllers, "memory")))
            left = ht_min(left, left_in_ancestors(root, *controllers ? &LEGACY : &UNIFIED, strsep(&rest, "\n")));
    }
    if (file)
        fclose(file);
    return left;
}

static uint64_t left_under(unsigned resource, const char *usage_key)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return NO_LIMIT;
    return left_of(limit.rlim_cur, ht_mul(read_value("/proc/self", "status", usage_key), HT_KIB));
}

ht_memory_left ht_memory_left_here(void)
{
    struct statvfs shm;
    const bool sized = statvfs("/dev/shm", &shm) == 0 && shm.f_blocks > 0;
    return (ht_memory_left){
        .node = ht_node_memory_left(""),
        .cgroup = ht_cgroup_memory_left(""),
        .address_space = ht_min(left_under(RLIMIT_AS, "VmSize:"), left_under(RLIMIT_DATA, "VmData:")),
        .shared_files = sized ? ht_mul(shm.f_bavail, shm.f_frsize) : NO_LIMIT,
    };
}
