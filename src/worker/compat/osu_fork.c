/* osu_latency_mp, which shows whether a library still works, and as fast, once its ranks have forked. */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "worker/compat/osu.h"

/* As in OSU. */
enum { CHILD_SLEEP_S = 2 };

/* A child ends with its rank, so that a launcher does not wait for it. */
static _Noreturn void sleep_and_exit(pid_t rank)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() == rank)
        sleep(CHILD_SLEEP_S);
    _exit(0);
}

/* The children keep all signals blocked, or each would answer one with the watchdog's message. */
static ht_status fork_children(int count, const ht_team *team, ht_error *error)
{
    const pid_t rank = getpid();
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    ht_status status = HT_OK;
    for (int i = 0; !status && i < count; i++) {
        const pid_t child = fork();
        if (child == 0)
            sleep_and_exit(rank);
        if (child < 0)
            status = ht_fail(error, HT_FAILED, "rank %d on %s cannot fork: %s\n  lower -t", team->rank, team->host,
                             strerror(errno));
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return status;
}

ht_status ht_osu_fork(ht_plan_list *list, const ht_team *team, ht_error *error)
{
    const ht_osu_request *request = list->options;
    const bool forks = team->rank < (int)HT_COUNT(request->sides) && !list->launch.dry_run && !team->simulated;
    return ht_team_agree(team, fork_children(forks ? request->sides[team->rank] : 0, team, error), error);
}
