#include "cli/launch/hosts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A launcher's options that place ranks. Each takes a value, and is written here without its dashes. */
typedef struct {
    const char *lists, *files, *counts; /* with a space before and after each */
    const char *takes_one, *takes_two;  /* other options, whose values could be taken for a program */
    const char *list_option;
} dialect;

static const dialect OPEN_MPI = {" H host ",
                                 " hostfile machinefile ",
                                 " n np c N npernode map-by ",
                                 " launch-agent rank-by x ",
                                 " mca gmca prtemca pmixmca omca ",
                                 "-H"};
static const dialect HYDRA = {" hosts host hostlist ",
                              " f hostfile machinefile machine ",
                              " n np ppn perhost grr ",
                              " launcher launcher-exec bootstrap bootstrap-exec ",
                              " env genv ",
                              "-hosts"};
static const dialect SRUN = {" w nodelist ",
                             " F nodefile ",
                             " n ntasks N nodes ntasks-per-node ",
                             " p partition J job-name A account q qos C constraint reservation comment ",
                             "",
                             "--nodelist"};

static const dialect *dialect_of(const char *word)
{
    const char *name = basename(word);
    if (strcmp(name, "srun") == 0)
        return &SRUN;
    const bool may_launch = strstr(name, "mpirun") == name || strstr(name, "mpiexec") == name ||
                            strstr(name, "oshrun") == name || strstr(name, "orterun") == name;
    const ht_launcher_kind kind = may_launch ? ht_launcher_kind_of(word) : HT_LAUNCHER_OTHER;
    if (kind == HT_LAUNCHER_OPEN_MPI)
        return &OPEN_MPI;
    return kind == HT_LAUNCHER_HYDRA || kind == HT_LAUNCHER_INTEL ? &HYDRA : NULL;
}

/* The launcher may follow a wrapper, such as env. Returns the index of the word after it. */
static size_t find_launcher(const ht_words *words, const dialect **speaks)
{
    size_t next = 0;
    for (*speaks = NULL; !*speaks && next < words->count; next++)
        *speaks = dialect_of(words->items[next]);
    return next;
}

typedef struct {
    char name[64]; /* between spaces; empty for a word that is no option */
    const char *value;
    size_t words; /* that it fills, if it takes a value */
} option;

static option option_at(const ht_words *words, size_t index, const dialect *speaks)
{
    const char *word = words->items[index], *name = word + strspn(word, "-");
    option found = {"", words->items[index + 1], 2};
    const size_t length = speaks == &SRUN && name == word + 1 && *name ? 1 : strcspn(name, "=");
    if (name > word)
        snprintf(found.name, sizeof found.name, " %.*s ", (int)length, name);
    if (name[length]) {
        found.value = name + length + (name[length] == '=');
        found.words = 1;
    }
    return found;
}

static bool is_among(const option *found, const char *names)
{
    return *found->name && found->value && strstr(names, found->name);
}

static bool is_program(const char *word)
{
    char *path = *word == '-' ? NULL : ht_find_program(word);
    free(path);
    return path != NULL;
}

/* A host may be followed by its slots: `n1:4`, `n1 slots=4`. */
static void add_hosts(char *list, ht_words *hosts)
{
    for (char *entry = NULL; (entry = strsep(&list, ","));) {
        entry += strspn(entry, " \t");
        entry[strcspn(entry, ": \t\r\n#")] = '\0';
        const bool is_last = hosts->count > 0 && strcmp(hosts->items[hosts->count - 1], entry) == 0; /* a line a slot */
        if (*entry && !is_last && !ht_words_have(hosts, entry))
            ht_words_add(hosts, "%s", entry);
    }
}

static void add_hosts_of_file(const char *path, ht_words *hosts)
{
    FILE *file = fopen(path, "re");
    char *line = NULL;
    for (size_t capacity = 0; file && getline(&line, &capacity, file) > 0;) {
        line[strcspn(line, "#")] = '\0';
        add_hosts(line, hosts);
    }
    free(line);
    if (file)
        fclose(file);
}

/* Goes through the launcher's own options. Adds those that do not place ranks, and all that follows, to `kept`. */
static void sort_options(const ht_words *words, size_t next, const dialect *speaks, ht_words *kept, ht_words *hosts)
{
    while (next < words->count && !is_program(words->items[next])) {
        const option found = option_at(words, next, speaks);
        char *list = is_among(&found, speaks->lists) && !strchr(found.value, '[') ? ht_format("%s", found.value) : NULL;
        add_hosts(list, hosts);
        free(list);
        if (is_among(&found, speaks->files))
            add_hosts_of_file(found.value, hosts);
        if (is_among(&found, speaks->lists) || is_among(&found, speaks->files) || is_among(&found, speaks->counts)) {
            next += found.words;
            continue;
        }
        size_t length = is_among(&found, speaks->takes_one) ? found.words : 1;
        if (is_among(&found, speaks->takes_two))
            length = strchr(found.value, '=') ? 2 : 3; /* Hydra takes NAME=value too */
        for (; length > 0 && next < words->count; length--)
            ht_words_add(kept, "%s", words->items[next++]);
    }
    ht_words_extend(kept, words->items + next);
}

void ht_job_listed_hosts(const ht_job_layout *layout, ht_words *hosts)
{
    ht_process process = {0};
    ht_words unused = {0};
    const dialect *speaks = NULL;
    if (ht_launcher_command(&layout->worker, &layout->request, &process, &(ht_error){""}) == HT_OK) {
        const size_t next = find_launcher(&process.words, &speaks);
        if (speaks && speaks != &SRUN) /* which may wait in a queue for its hosts */
            sort_options(&process.words, next, speaks, &unused, hosts);
    }
    ht_words_free(&unused);
    ht_process_free(&process);
}

/* Slurm knows a node without its domain, unless the allocation's list has dots. */
static bool drops_domains(const dialect *speaks, bool lists_hosts)
{
    const char *nodes = getenv("SLURM_JOB_NODELIST");
    return (speaks == &SRUN || (nodes && !lists_hosts)) && !(nodes && strchr(nodes, '.'));
}

static void add_placement(ht_words *words, const dialect *speaks, const ht_words *hosts, bool is_short,
                          uint64_t ranks_each)
{
    ht_text list;
    FILE *out = ht_text_open(&list);
    for (size_t i = 0; i < hosts->count; i++) {
        fprintf(out, "%s%.*s", i ? "," : "", (int)strcspn(hosts->items[i], is_short ? "." : ""), hosts->items[i]);
        if (speaks == &OPEN_MPI && ranks_each > 1)
            fprintf(out, ":%" PRIu64, ranks_each);
    }
    ht_words_extend(words, (char *[]){(char *)speaks->list_option, ht_text_close(&list), "-n", NULL});
    ht_words_add(words, "%" PRIu64, ranks_each * hosts->count);
    free(list.data);
    if (speaks == &SRUN)
        ht_words_add(words, "--nodes=%zu", hosts->count);
    if (speaks == &HYDRA) { /* or Intel's fills the first host */
        ht_words_add(words, "-ppn");
        ht_words_add(words, "%" PRIu64, ranks_each);
    }
    if (speaks == &OPEN_MPI) {
        ht_words_add(words, "--map-by");
        ht_words_add(words, "ppr:%" PRIu64 ":node", ranks_each);
    }
}

ht_status ht_job_command_on(const ht_job_layout *layout, const ht_words *hosts, uint64_t ranks_each,
                            const ht_words *arguments, const ht_plan_list *list, ht_process *process, ht_error *error)
{
    ht_job_layout fewer = *layout;
    fewer.ranks = ranks_each * hosts->count;
    fewer.request.ranks = layout->request.launcher ? 0 : fewer.ranks;
    fewer.request.hosts = layout->request.launcher ? 0 : hosts->count;
    const ht_status status = ht_job_command(&fewer, arguments, list, process, error);
    if (status)
        return status;
    const dialect *speaks = NULL;
    const size_t next = find_launcher(&process->words, &speaks);
    if (!speaks)
        return ht_fail(error, HT_FAILED,
                       "halftrip can leave hosts out only of Open MPI's launcher, Hydra, Intel's and srun");
    ht_words words = {0}, rest = {0}, listed = {0};
    sort_options(&process->words, next, speaks, &rest, &listed);
    for (size_t i = 0; i < next; i++)
        ht_words_add(&words, "%s", process->words.items[i]);
    add_placement(&words, speaks, hosts, drops_domains(speaks, listed.count > 0), ranks_each);
    ht_words_extend(&words, rest.items);
    if (speaks == &HYDRA && layout->request.launcher) /* or in an allocation, Intel's ignores -ppn */
        ht_process_default(process, "I_MPI_JOB_RESPECT_PROCESS_PLACEMENT", "0");
    ht_words_free(&rest);
    ht_words_free(&listed);
    ht_words_free(&process->words);
    process->words = words;
    return HT_OK;
}
