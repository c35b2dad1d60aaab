#include "worker/benchmarks/links/hardware.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "common/base/alloc.h"
#include "common/environment/machine.h"
#include "common/fabric/steering.h"

/* Some drivers bring their counters up to date only every second or two. */
enum { COUNTER_POLLS = 10, POLL_US = 250000 };

/* Of the scan's bytes, where a library that stripes over two adapters gives each half. */
#define PROOF 0.9

bool ht_is_steered(const ht_links_options *options)
{
    return strcmp(options->adapters, HT_ALL_ADAPTERS) != 0 && strcmp(options->adapters, HT_ANY_ADAPTER) != 0;
}

ht_hardware ht_hardware_open(const ht_links_options *options)
{
    ht_hardware self = {.adapters = ht_adapters_read(HT_SYSFS)};
    ht_adapters_keep_usable(&self.adapters);
    self.before = ht_new(self.adapters.count, sizeof *self.before);
    for (size_t i = 0; i < self.adapters.count; i++) {
        self.before[i] = ht_counters_read(HT_SYSFS, &self.adapters.items[i]);
        const bool has_one = self.steered && ht_adapter_is_ready(&self.adapters.items[self.steered - 1]);
        if (!has_one && ht_is_steered(options) && ht_adapter_is_named(options->adapters, self.adapters.items[i].name))
            self.steered = (int)i + 1;
    }
    return self;
}

void ht_hardware_close(ht_hardware *hardware)
{
    free(hardware->adapters.items);
    free(hardware->before);
}

ht_status ht_hardware_steer(const ht_plan *plan, ht_error *error)
{
    const ht_links_options *options = ht_links_options_of(plan);
    if (!ht_is_steered(options))
        return HT_OK;
    if (strchr(options->adapters, ','))
        return ht_fail(error, HT_USAGE,
                       "one launch is steered to one adapter\n  `halftrip run links` starts a launch for each");
    ht_hardware self = ht_hardware_open(options);
    const ht_adapter *adapter = self.steered ? &self.adapters.items[self.steered - 1] : NULL;
    const bool is_ready = adapter && ht_adapter_is_ready(adapter);
    char host[HT_ADAPTER_NAME_BYTES] = "";
    gethostname(host, sizeof host - 1);
    if (is_ready)
        ht_steer_to(adapter);
    else if (adapter)
        ht_error_set(error, "%s's %s is down, or has no address\n  `halftrip run links` goes on without that host",
                     host, adapter->name);
    else
        ht_error_set(error, "--adapters: %s has no adapter '%.72s' that the transport can use\n  it has:%s", host,
                     options->adapters, self.adapters.count ? "" : " none");
    for (size_t i = 0; !adapter && i < self.adapters.count; i++)
        ht_error_append(error, "%s %s", i ? "," : "", self.adapters.items[i].name);
    ht_hardware_close(&self);
    return is_ready ? HT_OK : adapter ? HT_FAILED : HT_USAGE;
}

static int numa_distance(const ht_adapter *adapter)
{
    const ht_cpus allowed = ht_cpus_allowed();
    return ht_adapter_numa_distance(HT_SYSFS, adapter, ht_cpus_numa_node(&allowed));
}

void ht_hardware_move_near(const ht_hardware *hardware)
{
    const ht_cpus allowed = ht_cpus_allowed();
    const int index = hardware->adapters.count == 1 ? 0 : hardware->steered - 1;
    const int numa = index < 0 ? -1 : hardware->adapters.items[index].numa;
    for (size_t cpu = 0; numa >= 0 && numa != ht_cpus_numa_node(&allowed) && cpu < HT_MAX_CPUS; cpu++) {
        char path[96];
        snprintf(path, sizeof path, HT_SYSFS "/devices/system/node/node%d/cpu%zu", numa, cpu);
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(cpu, &one);
        if (access(path, F_OK) == 0 && sched_setaffinity(0, sizeof one, &one) == 0)
            return;
    }
}

/* The lesser of the shares of what this rank received and sent that have passed the adapter. */
static double share_carried(const ht_counters *before, const ht_counters *after, const uint64_t *moved_bytes)
{
    if (before->sent_bytes < 0 || before->received_bytes < 0)
        return 0;
    const double received =
                     (double)(after->received_bytes - before->received_bytes) / (double)ht_max(moved_bytes[false], 1),
                 sent = (double)(after->sent_bytes - before->sent_bytes) / (double)ht_max(moved_bytes[true], 1);
    return received < sent ? received : sent;
}

static void find_carrier(const ht_hardware *self, const uint64_t *moved_bytes, ht_host_facts *facts)
{
    double *shares = ht_new(self->adapters.count, sizeof *shares);
    ht_counters *after = ht_new(self->adapters.count, sizeof *after);
    size_t own = self->steered ? (size_t)self->steered - 1 : 0, other = SIZE_MAX;
    for (size_t i = 0; i < self->adapters.count; i++) {
        after[i] = ht_counters_read(HT_SYSFS, &self->adapters.items[i]);
        shares[i] = share_carried(&self->before[i], &after[i], moved_bytes);
        own = !self->steered && shares[i] > shares[own] ? i : own;
    }
    for (size_t i = 0; i < self->adapters.count; i++)
        other = i != own && shares[i] > (other == SIZE_MAX ? 1 - PROOF : shares[other]) ? i : other;
    facts->adapter = self->adapters.items[own];
    facts->before = self->before[own];
    facts->after = after[own];
    /* Several ranks of a host would each fill a striping library's share. */
    facts->is_proven = shares[own] >= PROOF && (self->steered || other == SIZE_MAX || shares[other] < shares[own] / 2);
    snprintf(facts->carrier, sizeof facts->carrier, "%.*s", (int)sizeof facts->carrier - 1,
             other == SIZE_MAX ? "" : self->adapters.items[other].name);
    free(after);
    free(shares);
}

ht_host_facts ht_hardware_facts(const ht_hardware *hardware, const uint64_t *moved_bytes)
{
    ht_host_facts facts = {.has_choice = hardware->adapters.count > 1, .numa_distance = -1};
    struct utsname system;
    if (uname(&system) == 0)
        snprintf(facts.kernel, sizeof facts.kernel, "%.*s", (int)sizeof facts.kernel - 1, system.release);
    if (!ht_read_line(HT_SYSFS "/devices/system/cpu/cpu0/cpufreq/scaling_governor", facts.governor,
                      sizeof facts.governor))
        facts.governor[0] = '\0';
    if (hardware->adapters.count == 0)
        return facts;
    find_carrier(hardware, moved_bytes, &facts);
    for (int polls = 0; !facts.is_proven && !*facts.carrier && !facts.adapter.is_virtual && polls < COUNTER_POLLS;
         polls++) {
        usleep(POLL_US);
        find_carrier(hardware, moved_bytes, &facts);
    }
    facts.numa_distance = numa_distance(&facts.adapter);
    return facts;
}

ht_other_adapters ht_hardware_others(const ht_hardware *hardware, const ht_host_facts *facts)
{
    ht_other_adapters others = {.endpoint = facts->endpoint};
    size_t used = 0;
    for (size_t i = 0; i < hardware->adapters.count; i++) {
        const ht_adapter *adapter = &hardware->adapters.items[i];
        if (strcmp(adapter->name, facts->adapter.name) != 0 && used + strlen(adapter->name) + 2 < sizeof others.names)
            used +=
                (size_t)sprintf(others.names + used, "%c%s,", ht_adapter_is_ready(adapter) ? '+' : '-', adapter->name);
    }
    return others;
}
