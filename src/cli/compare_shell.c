#include "cli/compare_shell.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/launch/process.h"
#include "common/base/arith.h"
#include "common/base/clock.h"
#include "common/base/units.h"
#include "common/files/result_file.h"

enum { POLL_US = 10000, GRACE_POLLS = 500, CANNOT_EXECUTE = 127, SIGNALLED = 128, LAST_SIGNAL = SIGSYS };

void ht_shell_open(ht_shell *shell)
{
    static const int STOPPING[] = {SIGINT, SIGTERM, SIGHUP};
    *shell = (ht_shell){0};
    sigemptyset(&shell->held);
    sigaddset(&shell->held, SIGCHLD);
    for (size_t i = 0; i < HT_COUNT(STOPPING); i++) {
        struct sigaction action; /* nohup has one ignored, which blocking would undo */
        if (sigaction(STOPPING[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&shell->held, STOPPING[i]);
    }
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &shell->held, &shell->before);
}

static void await_signal(ht_shell *self, time_t seconds)
{
    const int number = sigtimedwait(&self->held, NULL, &(struct timespec){seconds, 0});
    if (number > 0 && number != SIGCHLD)
        self->stopped_by = number;
}

void ht_shell_close(ht_shell *shell)
{
    /* An impatient second Ctrl-C would otherwise end the program before it has printed. */
    for (int i = 0; i < 4; i++)
        await_signal(shell, 0);
    sigprocmask(SIG_SETMASK, &shell->before, NULL);
}

static void become(const ht_shell *self, const ht_shell_job *job)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGHUP);
    sigprocmask(SIG_SETMASK, &self->before, NULL);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(fileno(job->out), STDOUT_FILENO);
    dup2(fileno(job->err), STDERR_FILENO);
    fcntl(STDOUT_FILENO, F_SETFL, O_APPEND);
    fcntl(STDERR_FILENO, F_SETFL, O_APPEND);
    setenv(HT_RESULT_VARIABLE, job->result_file, 1);
    setenv(HT_RESULT_VARIABLE_FOR_OMPI, job->result_file, 1);
    setenv(HT_OPEN_SIZES_VARIABLE, job->open_sizes ? job->open_sizes : "", 1);
    setenv("OMPI_" HT_OPEN_SIZES_VARIABLE, job->open_sizes ? job->open_sizes : "", 1);
    setenv(HT_SUPERVISOR_VARIABLE, ht_format("%ld", (long)getppid()), 1);
    execl("/bin/sh", "sh", "-c", job->command, (char *)NULL);
    perror("/bin/sh");
    _exit(CANNOT_EXECUTE);
}

/* The shell goes at once, but a launcher needs time to end the ranks that it put in other groups. */
static void end_group(pid_t group)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    kill(-group, SIGTERM);
    kill(-group, SIGCONT);
    for (int polls = 0, found = 0; (found = waitpid(-group, NULL, WNOHANG)) >= 0; polls++) {
        if (polls == GRACE_POLLS)
            kill(-group, SIGKILL);
        if (found == 0)
            usleep(POLL_US);
    }
}

/*
 * A process between this one and the shell, in a group of its own, ends the shell's group on SIGTERM. It gets that
 * signal too if this process is killed outright. It exits as a shell would.
 */
static void supervise(const ht_shell *self, const ht_shell_job *job, pid_t parent)
{
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGTERM);
    sigprocmask(SIG_BLOCK, &awaited, NULL);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    const pid_t child = getppid() == parent ? fork() : -1;
    if (child < 0)
        _exit(CANNOT_EXECUTE);
    if (child == 0)
        become(self, job);
    setpgid(child, child);

    int result = 0;
    while (waitpid(child, &result, WNOHANG) == 0) {
        if (sigwaitinfo(&awaited, NULL) == SIGTERM) {
            end_group(child);
            _exit(SIGNALLED + SIGTERM);
        }
    }
    _exit(WIFSIGNALED(result) ? SIGNALLED + WTERMSIG(result) : WEXITSTATUS(result));
}

static ht_status ended_by(int number, ht_error *error)
{
    return ht_fail(error, HT_FAILED, "was ended by a signal: %s", strsignal(number));
}

ht_status ht_shell_run(ht_shell *shell, ht_shell_job *job, ht_error *error)
{
    fflush(NULL);
    const pid_t parent = getpid(), supervisor = fork();
    if (supervisor < 0)
        return ht_fail(error, HT_FAILED, "could not be started: %s", strerror(errno));
    if (supervisor == 0)
        supervise(shell, job, parent);
    job->started = true;

    const uint64_t start_ns = HT_MONOTONIC_CLOCK.now_ns();
    int result = 0;
    while (waitpid(supervisor, &result, WNOHANG) == 0) {
        if (!shell->stopped_by && HT_MONOTONIC_CLOCK.now_ns() - start_ns <= job->limit_ns) {
            await_signal(shell, 1);
            continue;
        }
        kill(supervisor, SIGTERM);
        waitpid(supervisor, NULL, 0);
        if (shell->stopped_by)
            return ended_by(shell->stopped_by, error);
        return ht_fail(error, HT_STALLED, "took longer than the whole --time of %s, and was ended",
                       ht_label_value(job->limit_ns, HT_UNIT_NS).text);
    }
    const int code = WIFSIGNALED(result) ? SIGNALLED + WTERMSIG(result) : WEXITSTATUS(result);
    if (code > SIGNALLED && code <= SIGNALLED + LAST_SIGNAL)
        return ended_by(code - SIGNALLED, error);
    job->exit_status = code;
    return HT_OK;
}
