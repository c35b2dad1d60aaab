/* What `halftrip doctor` says of the node that it runs on. */
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/doctor.h"
#include "common/base/arith.h"
#include "common/base/units.h"
#include "common/cuda/driver.h"
#include "common/environment/machine.h"

#ifdef HT_HWLOC
#include <hwloc.h>

static void print_levels(hwloc_topology_t topology)
{
    ht_error levels = {""};
    for (int depth = 1; depth < hwloc_topology_get_depth(topology); depth++) {
        hwloc_obj_t first = hwloc_get_obj_by_depth(topology, depth, 0);
        char name[32];
        hwloc_obj_type_snprintf(name, sizeof name, first, 0);
        ht_error_append(&levels, "%u %s", hwloc_get_nbobjs_by_depth(topology, depth), name);
        if (hwloc_obj_type_is_cache(first->type))
            ht_error_append(&levels, " (%s)", ht_label_bytes(first->attr->cache.size).text);
        ht_error_append(&levels, ", ");
    }
    ht_doctor_row("Topology", "%s%d NUMA (from hwloc)", levels.message,
                  hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE));
    hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
    const char *model = package ? hwloc_obj_get_info_by_name(package, "CPUModel") : NULL;
    if (model)
        ht_doctor_row("", "%s", model);
}

/* Returns why it could not, or NULL. */
static const char *print_from_hwloc(void)
{
    /* These would open X displays and GPUs. */
    static const char *const UNWANTED[] = {"gl", "opencl", "cuda", "nvml", "rsmi", "levelzero"};
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0)
        return "hwloc did not start";
    for (size_t i = 0; i < HT_COUNT(UNWANTED); i++)
        hwloc_topology_set_components(topology, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, UNWANTED[i]);
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    const bool loaded = hwloc_topology_load(topology) == 0;
    if (loaded)
        print_levels(topology);
    hwloc_topology_destroy(topology);
    return loaded ? NULL : "hwloc could not read this node";
}
#else
static const char *print_from_hwloc(void)
{
    return "halftrip was built without hwloc";
}
#endif

static void print_from_sysfs(const char *why)
{
    glob_t found;
    const size_t nodes = glob("/sys/devices/system/node/node[0-9]*", 0, NULL, &found) == 0 ? found.gl_pathc : 1;
    globfree(&found);
    ht_doctor_row("Topology", "%d PU, %zu NUMA (from sysfs: %s)", ht_machine_cpus(), nodes, why);
}

void ht_doctor_node(void)
{
    char host[256] = "";
    gethostname(host, sizeof host - 1);
    printf("halftrip " HT_VERSION " on %s\n", host);
    const char *why_not = print_from_hwloc();
    if (why_not)
        print_from_sysfs(why_not);
    ht_doctor_adapters();

    const ht_cpus allowed = ht_cpus_allowed();
    char *cpus = ht_cpus_format(&allowed);
    const int cores = ht_cpus_cores(&allowed);
    ht_doctor_row("Allowed", "CPUs %s, on %d core%s", cpus, cores, cores == 1 ? "" : "s");
    free(cpus);
    ht_doctor_row("Memory", "%s", ht_label_memory((uint64_t)sysconf(_SC_PHYS_PAGES) * ht_machine_page_bytes()).text);
}

static void print_gpus(void)
{
    ht_cuda cuda = {.device.visible = 1};
    for (int index = 0; index < cuda.device.visible; index++) {
        ht_error error;
        if (ht_cuda_describe(&cuda, index, &error) != HT_OK) {
            ht_doctor_row(index ? "" : "CUDA", "%s", error.message);
            return;
        }
        char version[64];
        if (index == 0)
            ht_doctor_row("CUDA", "driver %s",
                          ht_read_line("/sys/module/nvidia/version", version, sizeof version) ? version : "loaded");
        ht_doctor_row("", "device %d: %s, at %s", index, cuda.device.name, cuda.device.bus_id);
    }
}

/* In a process of its own: a faulty driver hangs or crashes, and one that has started does not survive a fork. */
void ht_doctor_gpus(uint64_t timeout_ns)
{
    signal(SIGCHLD, SIG_DFL);
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        alarm((unsigned)ht_divide_up(timeout_ns, 1000000000));
        print_gpus();
        _exit(0);
    }
    int result = 0;
    if (child < 0 || waitpid(child, &result, 0) < 0 || result != 0)
        ht_doctor_row("CUDA", "the driver hung or crashed\n  check that nvidia-smi works");
}
