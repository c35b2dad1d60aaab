/* A libFuzzer target: the input is a topology's file, and also a host's address in Slurm's tree. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/fabric/topology.h"
#include "fuzz.h"

static void check(const ht_topology *topology, const char *host)
{
    const int switches = (int)ht_topology_switches(topology);
    const char *const adapters[] = {NULL, "mlx5_1", "mlx4_0:2", "ib0", host};
    for (size_t i = 0; i < sizeof adapters / sizeof *adapters; i++)
        REQUIRE(ht_topology_find(topology, "node1", adapters[i]) < switches &&
                ht_topology_find(topology, host, adapters[i]) < switches);
    if (switches == 0)
        return;
    int *there = ht_new((size_t)switches, sizeof *there), *back = ht_new((size_t)switches, sizeof *back);
    ht_topology_distances(topology, 0, there);
    ht_topology_distances(topology, switches - 1, back);
    REQUIRE(there[0] == 0 && there[switches - 1] == back[0] && back[0] < switches);
    REQUIRE(*ht_topology_name(topology, switches - 1));
    free(there);
    free(back);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const int file = memfd_create("topology", 0);
    REQUIRE(file >= 0 && write(file, data, size) == (ssize_t)size);
    char *path = ht_format("/proc/self/fd/%d", file), *text = ht_format("%.*s", (int)size, (const char *)data);
    ht_topology *topology;
    ht_error error = {""};
    /* Include would lead the fuzzer to this machine's files and to its own descriptors. The unit tests cover it. */
    if (!strcasestr(text, "include")) {
        const ht_status status = ht_topology_read(path, &topology, &error);
        REQUIRE(status == HT_OK ? topology != NULL
                                : status == HT_USAGE && !topology && strstr(error.message, "/proc/"));
        if (topology)
            check(topology, text);
        ht_topology_free(topology);
    }
    close(file);

    topology = ht_topology_new();
    ht_topology_add_address(topology, "node1", text, "switch.switch.node");
    ht_topology_add_address(topology, text, "top.leaf.node2", text);
    check(topology, text);
    ht_topology_free(topology);
    free(text);
    free(path);
    return 0;
}
