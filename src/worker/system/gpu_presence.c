#include "worker/system/gpu_presence.h"

#include <glob.h>
#include <stdlib.h>

#include "common/base/alloc.h"
#include "common/environment/machine.h"

/* PCI vendors, and classes without their last byte. */
enum { NVIDIA = 0x10de, AMD = 0x1002, INTEL = 0x8086 };
enum { VGA = 0x0300, CONTROLLER_3D = 0x0302, OTHER_DISPLAY = 0x0380, ACCELERATOR = 0x1200 };

/* Servers' consoles (ASPEED, Matrox) and Intel's built-in graphics are VGA too, and NVSwitches are bridges. */
static const struct {
    long vendor, class;
} GPUS[] = {{NVIDIA, VGA},        {NVIDIA, CONTROLLER_3D}, {AMD, VGA},
            {AMD, OTHER_DISPLAY}, {AMD, ACCELERATOR},      {INTEL, OTHER_DISPLAY}};

static long read_attribute(const char *device, const char *name)
{
    char *path = ht_format("%s/%s", device, name), line[32];
    const long value = ht_read_line(path, line, sizeof line) ? strtol(line, NULL, 16) : 0;
    free(path);
    return value;
}

static bool is_gpu(const char *device)
{
    const long vendor = read_attribute(device, "vendor"), class = read_attribute(device, "class") >> 8;
    for (size_t i = 0; i < sizeof GPUS / sizeof *GPUS; i++)
        if (GPUS[i].vendor == vendor && GPUS[i].class == class)
            return true;
    return false;
}

bool ht_node_has_gpu(void)
{
    /* A sandbox may hide the PCI bus, and a Tegra's GPU is not on it. */
    glob_t found = {0};
    bool has_gpu = glob("/dev/{nvidia[0-9]*,nvgpu,nvhost-gpu}", GLOB_BRACE, NULL, &found) == 0;
    globfree(&found);
    if (glob("/sys/bus/pci/devices/*", 0, NULL, &found) != 0)
        return has_gpu;
    for (size_t i = 0; !has_gpu && i < found.gl_pathc; i++)
        has_gpu = is_gpu(found.gl_pathv[i]);
    globfree(&found);
    return has_gpu;
}
