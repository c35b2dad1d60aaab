#include "worker/system/startup_message.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A runtime may leave through _exit, so only another process can speak after it. */
pid_t ht_startup_message_leave(const char *text)
{
    const pid_t parent = getpid(), keeper = fork();
    if (keeper != 0)
        return keeper > 0 ? keeper : 0;

    sigset_t death;
    sigemptyset(&death);
    sigaddset(&death, SIGUSR1);
    sigprocmask(SIG_BLOCK, &death, NULL);
    if (prctl(PR_SET_PDEATHSIG, SIGUSR1) != 0)
        _exit(1);
    while (getppid() == parent)
        sigwaitinfo(&death, NULL);
    _exit(write(STDERR_FILENO, text, strlen(text)) < 0);
}

void ht_startup_message_withdraw(pid_t keeper)
{
    if (keeper > 0 && kill(keeper, SIGKILL) == 0)
        waitpid(keeper, NULL, 0);
}
