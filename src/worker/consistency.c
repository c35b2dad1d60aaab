#include "worker/consistency.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/arith.h"
#include "common/base/quote.h"
#include "common/base/random.h"
#include "worker/compat/classic.h"
#include "worker/system/node.h"

/* Builds that differ must still agree on this, and on the calls that compare it. */
typedef struct {
    uint64_t build, command;
    char build_text[240], command_text[240];
} identity;

/* The program's notes hold its build id, where the linker made one. Its code would change under a breakpoint. */
static int hash_notes(struct dl_phdr_info *program, size_t size, void *hash)
{
    (void)size;
    for (const ElfW(Phdr) *segment = program->dlpi_phdr; segment < program->dlpi_phdr + program->dlpi_phnum;
         segment++) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as integers */
        const unsigned char *bytes = (const unsigned char *)(program->dlpi_addr + segment->p_vaddr);
        for (size_t i = 0; segment->p_type == PT_NOTE && i < segment->p_memsz; i++)
            *(uint64_t *)hash = ht_hash(*(uint64_t *)hash, bytes[i]);
    }
    return 1; /* the program comes first; its libraries are not wanted */
}

static identity own_identity(const ht_team *team, char *const *argv)
{
    identity own = {.build = ht_hash_text(ht_hash_text(0, HT_VERSION), team->library)};
    dl_iterate_phdr(hash_notes, &own.build);
    snprintf(own.build_text, sizeof own.build_text, "halftrip %s, build %08x, on %s", HT_VERSION, (unsigned)own.build,
             team->library);

    ht_text text;
    FILE *out = ht_text_open(&text);
    if (ht_is_classic_link(argv[0]))
        fprintf(out, "as %s%s", basename(argv[0]), argv[1] ? " " : "");
    ht_quote_command(out, argv + 1);
    char *command = ht_text_close(&text);
    own.command = ht_hash_text(0, command);
    snprintf(own.command_text, sizeof own.command_text, "%s", command);
    free(command);
    return own;
}

bool ht_are_singletons(const ht_team *team, const ht_launched *launched)
{
    return team->size == 1 && launched->size > 1;
}

static ht_status compare_with_rank_0(const ht_team *team, char *const *argv, ht_error *error)
{
    const identity own = own_identity(team, argv);
    identity first = own;
    team->broadcast(team, &first, sizeof first, 0);
    if (own.build != first.build)
        return ht_fail(error, HT_USAGE,
                       "the ranks run different builds\n  rank 0: %s\n  rank %d, on %.100s: %s\n  install the same "
                       "halftrip and library on every host",
                       first.build_text, team->rank, team->host, own.build_text);
    if (own.command != first.command)
        return ht_fail(error, HT_USAGE,
                       "the ranks were given different arguments\n  rank 0: %s\n  rank %d, on %.100s: %s\n  give every "
                       "rank the same ones",
                       first.command_text, team->rank, team->host, own.command_text);
    return HT_OK;
}

static const char *remedy_for_singletons(const ht_runtime *runtime, const ht_launched *launched)
{
    if (!ht_launched_by_srun(launched))
        return HT_OWN_LAUNCHER_ADVICE;
    if (runtime->srun_advice)
        return runtime->srun_advice;
    return "give srun the library's plugin: --mpi=pmi2, or --mpi=pmix if it was built for that (see srun --mpi=list); "
           "or use the library's own launcher";
}

ht_status ht_check_hosts(const ht_team *team, ht_error *error)
{
    const int expected = (int)ht_team_reduce(team, ht_hosts_expected(), HT_MAX);
    if (expected < 2)
        return HT_OK;
    const int hosts = (int)ht_team_reduce(team, ht_node_find(team, -1).place == 0, HT_SUM);
    if (hosts >= expected)
        return HT_OK;
    return ht_fail(error, HT_USAGE,
                   "the ranks were to run on %d hosts of the allocation, and the launcher put them on %d\n"
                   "  name a launcher that reaches them, as in --launcher \"srun -N%d\"; or give --nodes %d",
                   expected, hosts, expected, hosts);
}

ht_status ht_check_consistency(const ht_runtime *runtime, const ht_team *team, const ht_launched *launched,
                               char *const *argv, ht_error *error)
{
    if (ht_are_singletons(team, launched))
        return ht_fail(error, HT_USAGE,
                       "the launcher started %d processes, but the library sees 1: each would be a job of its own\n"
                       "  this program uses %s, and was started by %s\n  %s",
                       launched->size, team->library, launched->launcher, remedy_for_singletons(runtime, launched));
    return ht_team_agree(team, compare_with_rank_0(team, argv, error), error);
}
