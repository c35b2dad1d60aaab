/* The deadline of a runtime's start. Each worker is a child process, since the watchdog ends the one that it is in. */
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "support/engine.h"
#include "support/unit.h"
#include "worker/worker.h"

enum { OUTLASTED = 42 };

/* The watchdog ends a stall 1.1 s after this starts. */
static void start_slowly(ht_team *team)
{
    (void)team;
    for (int turn = 0; turn < 20; turn++)
        nanosleep(&(struct timespec){0, 100000000}, NULL);
    _exit(OUTLASTED);
}

static int status_after_slow_start(bool spawns_itself)
{
    static const list UNUSED;
    const pid_t child = fork();
    if (child == 0) {
        const ht_engine *const engines[] = {scripted_engine(&UNUSED), NULL};
        const ht_runtime runtime = {.program = "worker",
                                    .launch_note = "",
                                    .launch_example = "",
                                    .engines = engines,
                                    .start = start_slowly,
                                    .spawns_itself = spawns_itself};
        clearenv(); /* of any launcher's variables */
        _exit(ht_worker_main(&runtime, (char *[]){"worker", "latency", "--timeout", "100ms", NULL}));
    }
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    return WEXITSTATUS(status);
}

TEST(a_slow_start_is_a_stall)
{
    assert_int_equal(status_after_slow_start(false), HT_STALLED);
}

TEST(a_slow_start_is_no_stall_where_the_process_may_be_the_runtimes_own_spawner)
{
    assert_int_equal(status_after_slow_start(true), OUTLASTED);
}
