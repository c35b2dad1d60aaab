#include "cli/links/inventory.h"

#include <stdlib.h>
#include <string.h>

#include "cli/launch/hosts.h"
#include "cli/launch/output.h"
#include "common/base/clock.h"
#include "common/fabric/scan_options.h"

/* A launcher that is given its hosts starts at once. Any other may wait in a queue. */
#define START_NS UINT64_C(15000000000)
#define START_EACH_NS UINT64_C(50000000)
#define QUEUE_NS UINT64_C(86400000000000)

enum { MAX_FAILURES = 32, FAILURES_WITH_NO_ANSWER = 3 };

typedef struct {
    const ht_job_layout *layout;
    const ht_plan_list *list;
    ht_inventory found;
    int failures;
} asking;

static void add_host(ht_inventory *self, const char *words)
{
    ht_listed_host host = {ht_format("%.*s", (int)strcspn(words, "\r\n"), words), .ranks = 1};
    char *rest = host.line;
    host.name = strsep(&rest, "\t");
    while (rest) {
        ht_listed_adapter adapter = {.name = strsep(&rest, "\t")};
        adapter.kind = strsep(&rest, "\t");
        adapter.is_up = ht_text_is(strsep(&rest, "\t"), "1");
        const char **facts[] = {&adapter.network, &adapter.driver, &adapter.firmware, &adapter.pci_bus_id};
        for (size_t i = 0; i < HT_COUNT(facts); i++)
            *facts[i] = strsep(&rest, "\t");
        host.adapters = ht_grow(host.adapters, host.adapter_count, sizeof *host.adapters);
        if (adapter.pci_bus_id)
            host.adapters[host.adapter_count++] = adapter;
    }
    self->hosts = ht_grow(self->hosts, self->count, sizeof *self->hosts);
    self->hosts[self->count++] = host;
}

static void take_answers(ht_inventory *self, FILE *out)
{
    rewind(out);
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, out) > 0;) {
        const char *mark = strstr(line, HT_INVENTORY_MARK);
        if (mark)
            add_host(self, mark + strlen(HT_INVENTORY_MARK));
    }
    free(line);
}

/* Asks `hosts`, or with NULL the whole job. Returns whether all answered. */
static bool ask(asking *self, const ht_words *hosts, uint64_t limit_ns)
{
    ht_process process = {.out = ht_scratch_file()};
    ht_error unseen; /* a launch of the scan itself shows it */
    ht_output output = {0};
    const ht_words none = {0};
    ht_status status = hosts ? ht_job_command_on(self->layout, hosts, 1, &none, self->list, &process, &unseen)
                             : ht_launcher_command(&self->layout->worker, &self->layout->request, &process, &unseen);
    ht_words_add(&process.words, "adapters");
    const uint64_t start_ns = HT_MONOTONIC_CLOCK.now_ns();
    if (!status)
        status = ht_process_capture(&process, limit_ns, &output, &unseen);
    if (!status) {
        self->found.took_ns = ht_max(self->found.took_ns, HT_MONOTONIC_CLOCK.now_ns() - start_ns);
        take_answers(&self->found, process.out);
    }
    self->failures += status != HT_OK;
    ht_output_free(&output);
    fclose(process.out);
    ht_process_free(&process);
    return !status;
}

static bool is_hopeless(const asking *self)
{
    return self->failures > MAX_FAILURES ||
           (self->found.count == 0 && self->found.silent.count >= FAILURES_WITH_NO_ANSWER);
}

/* These hosts have failed together. */
static void ask_halves(asking *self, char **hosts, size_t count)
{
    if (count == 1) {
        ht_words_add(&self->found.silent, "%s", *hosts);
        return;
    }
    const ht_words halves[] = {{hosts, count / 2}, {hosts + count / 2, count - count / 2}};
    for (size_t i = 0; i < HT_COUNT(halves) && !is_hopeless(self); i++)
        if (!ask(self, &halves[i], START_NS + START_EACH_NS * halves[i].count))
            ask_halves(self, halves[i].items, halves[i].count);
}

static int by_name(const void *left, const void *right)
{
    return strverscmp(((const ht_listed_host *)left)->name, ((const ht_listed_host *)right)->name);
}

static void free_host(ht_listed_host *host)
{
    free(host->line);
    free(host->adapters);
}

static void join_ranks(ht_inventory *self)
{
    if (self->count == 0)
        return;
    qsort(self->hosts, self->count, sizeof *self->hosts, by_name);
    size_t kept = 1;
    for (size_t i = 1; i < self->count; i++) {
        if (by_name(&self->hosts[i], &self->hosts[kept - 1]) != 0) {
            self->hosts[kept++] = self->hosts[i];
        } else {
            self->hosts[kept - 1].ranks++;
            free_host(&self->hosts[i]);
        }
    }
    self->count = kept;
}

ht_inventory ht_inventory_take(const ht_job_layout *layout, const ht_plan_list *list)
{
    asking self = {layout, .list = list};
    ht_words listed = {0};
    ht_job_listed_hosts(layout, &listed);
    if (!ask(&self, NULL, listed.count ? START_NS + START_EACH_NS * listed.count : QUEUE_NS) && listed.count > 2) {
        ask_halves(&self, listed.items, listed.count);
        /* With no host to blame, it is the command that is wrong. */
        if (is_hopeless(&self) || self.found.silent.count == 0)
            ht_inventory_free(&self.found);
    }
    ht_words_free(&listed);
    join_ranks(&self.found);
    return self.found;
}

void ht_inventory_free(ht_inventory *inventory)
{
    for (size_t i = 0; i < inventory->count; i++)
        free_host(&inventory->hosts[i]);
    free(inventory->hosts);
    ht_words_free(&inventory->silent);
    *inventory = (ht_inventory){0};
}

int ht_inventory_find(const ht_inventory *inventory, const char *host)
{
    const ht_listed_host *found =
        host ? bsearch(&(ht_listed_host){.name = host}, inventory->hosts, inventory->count, sizeof *found, by_name)
             : NULL;
    return found ? (int)(found - inventory->hosts) : -1;
}
