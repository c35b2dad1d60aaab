#include "cli/launch/allocation.h"

#include <stdlib.h>
#include <string.h>

#include "cli/launch/process.h"
#include "common/base/arith.h"

#define FLUX_LIMIT_NS UINT64_C(60000000000)

/* Counts each name once. `text` has `words_per_host` words for each entry, of which the name is the first. */
static uint64_t count_hosts(FILE *text, int words_per_host)
{
    ht_words hosts = {0};
    char word[256];
    for (int i = 0; text && fscanf(text, "%255s", word) == 1; i++) {
        const bool repeats_last = hosts.count > 0 && strcmp(hosts.items[hosts.count - 1], word) == 0;
        if (i % words_per_host == 0 && !repeats_last && !ht_words_have(&hosts, word))
            ht_words_add(&hosts, "%s", word);
    }
    if (text)
        fclose(text);
    const uint64_t count = hosts.count;
    ht_words_free(&hosts);
    return count;
}

static uint64_t count_flux_hosts(void)
{
    char *words[] = {"flux", "resource", "list", "-n", "-o", "{nnodes}", NULL};
    const ht_process process = {.words = {words, HT_COUNT(words) - 1}};
    ht_output output;
    ht_error unused;
    const ht_status status = ht_process_capture(&process, FLUX_LIMIT_NS, &output, &unused);
    const uint64_t count = status ? 0 : strtoull(output.out, NULL, 10);
    ht_output_free(&output);
    return count;
}

ht_status ht_allocation_find(ht_allocation *allocation, ht_error *error)
{
    char *slurm = getenv("SLURM_JOB_NUM_NODES"), *pbs = getenv("PBS_NODEFILE"), *lsf = getenv("LSB_MCPU_HOSTS");
    const char *source = NULL;
    *allocation = (ht_allocation){.hosts = 1};
    /* Flux is first, as it runs inside the others. With FLUX_JOB_ID, the instance is the one around this job. */
    if (getenv("FLUX_URI") && !getenv("FLUX_JOB_ID")) {
        source = "`flux resource list`";
        *allocation = (ht_allocation){HT_SCHEDULER_FLUX, count_flux_hosts(), NULL};
    } else if (slurm) {
        source = "SLURM_JOB_NUM_NODES";
        *allocation = (ht_allocation){HT_SCHEDULER_SLURM, strtoull(slurm, NULL, 10), NULL};
    } else if (getenv("SLURM_JOB_NUM_NODES_HET_GROUP_0")) {
        /* salloc sets only each part's variables. A launcher would see no allocation, and start the ranks here. */
        source = "the variables of a heterogeneous Slurm job";
        allocation->hosts = 0;
    } else if (pbs) {
        source = "the file that PBS_NODEFILE names";
        *allocation = (ht_allocation){HT_SCHEDULER_PBS, count_hosts(fopen(pbs, "r"), 1), pbs};
    } else if (lsf) {
        source = "LSB_MCPU_HOSTS";
        *allocation = (ht_allocation){HT_SCHEDULER_LSF, count_hosts(fmemopen(lsf, strlen(lsf), "r"), 2),
                                      getenv("LSB_DJOB_HOSTFILE")};
    }
    if (allocation->hosts == 0 || allocation->hosts > INT32_MAX)
        return ht_fail(error, HT_USAGE,
                       "this is a batch allocation, but its hosts cannot be counted from %s\n"
                       "  start halftrip from the batch script, or name a launcher with --launcher",
                       source);
    return HT_OK;
}
