/*
 * Counts and bends the program's own readings of the clock, and its timer. Runtimes read the clock too, as they poll.
 *
 *   FAULT_TICK_NS  the clock moves in steps of this
 *   FAULT_STEP_NS  it moves by this at each reading, and at no other time
 *   FAULT_CHORE_S  it jumps by this at each of the program's calls on a timer, a socket or its CPU set
 *   FAULT_STUCK    a file, which `hang` makes. Once it exists, every rank skips to the end of a long timer. A test can
 *                  so give a --timeout that no busy machine reaches, and need not wait for it.
 */
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

#include "inject.h"

#define SECOND_NS INT64_C(1000000000)

/* A timer is skipped once it has been left alone for so many looks, in which the ranks come to where they stay. */
enum { LONG_TIMER_S = 60, LOOK_US = 30000, QUIET_LOOKS = 10 };

static uintptr_t code_start, code_bytes;
static unsigned long reads;
static long tick_ns = 1, step_ns, chore_s, chores;
static _Atomic int64_t ahead_ns;
static timer_t program_timer;
static atomic_ulong timer_settings;

static int64_t to_ns(struct timespec time)
{
    return time.tv_sec * SECOND_NS + time.tv_nsec;
}

static struct timespec from_ns(int64_t time_ns)
{
    return (struct timespec){time_ns / SECOND_NS, time_ns % SECOND_NS};
}

/* The first object is the program. */
static int note_program(struct dl_phdr_info *object, size_t size, void *unused)
{
    (void)size, (void)unused;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        if (object->dlpi_phdr[i].p_type == PT_LOAD && (object->dlpi_phdr[i].p_flags & PF_X)) {
            code_start = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
            code_bytes = object->dlpi_phdr[i].p_memsz;
        }
    }
    return 1;
}

__attribute__((constructor)) static void find_program(void)
{
    dl_iterate_phdr(note_program, NULL);
    tick_ns = fault_setting("FAULT_TICK_NS", 1);
    step_ns = fault_setting("FAULT_STEP_NS", 0);
    chore_s = fault_setting("FAULT_CHORE_S", 0);
}

static bool is_in_program(const void *address)
{
    return (uintptr_t)address - code_start < code_bytes;
}

int clock_gettime(clockid_t clock, struct timespec *now)
{
    static __typeof__(&clock_gettime) next;
    if (!next)
        next = FAULT_NEXT(clock_gettime);
    const int code = next(clock, now);
    if (code == 0 && is_in_program(__builtin_return_address(0))) {
        reads++;
        const int64_t time_ns = step_ns ? (int64_t)reads * step_ns : to_ns(*now) - now->tv_nsec % tick_ns;
        *now = from_ns(time_ns + chores * chore_s * SECOND_NS + ahead_ns);
    }
    return code;
}

/* It is 0 for a timer that is not running. */
static int64_t timer_left_ns(void)
{
    struct itimerspec left;
    return timer_settings && timer_gettime(program_timer, &left) == 0 ? to_ns(left.it_value) : 0;
}

void fault_clock_advance(int64_t time_ns)
{
    ahead_ns += time_ns;
}

void fault_skip(int64_t time_ns)
{
    const int64_t left_ns = timer_left_ns();
    fault_clock_advance(time_ns);
    if (left_ns > 0) {
        const struct itimerspec sooner = {.it_value = from_ns(left_ns > time_ns ? left_ns - time_ns : 1)};
        FAULT_NEXT(timer_settime)(program_timer, 0, &sooner, NULL);
    }
}

static void *skip_long_timers(void *stuck)
{
    for (int quiet_looks = 0;;) {
        const unsigned long settings = timer_settings;
        usleep(LOOK_US);
        quiet_looks = settings == timer_settings && access(stuck, F_OK) == 0 ? quiet_looks + 1 : 0;
        const int64_t left_ns = timer_left_ns();
        if (quiet_looks >= QUIET_LOOKS && left_ns > LONG_TIMER_S * SECOND_NS)
            fault_skip(left_ns);
    }
    return NULL;
}

static void note_timer(timer_t timer)
{
    char *stuck = getenv("FAULT_STUCK");
    program_timer = timer;
    if (timer_settings++ > 0 || !stuck)
        return;
    /* Signals stay with the program's own thread. */
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_create(&thread, NULL, skip_long_timers, stuck);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

#define CHORE(function, ...) \
    (is_in_program(__builtin_return_address(0)) ? chores++ : 0, FAULT_NEXT(function)(__VA_ARGS__))

int timer_settime(timer_t timer, int flags, const struct itimerspec *value, struct itimerspec *old)
{
    if (is_in_program(__builtin_return_address(0)))
        note_timer(timer);
    return CHORE(timer_settime, timer, flags, value, old);
}

int getsockopt(int descriptor, int level, int name, void *value, socklen_t *length)
{
    return CHORE(getsockopt, descriptor, level, name, value, length);
}

int sched_getaffinity(pid_t process, size_t bytes, cpu_set_t *set)
{
    return CHORE(sched_getaffinity, process, bytes, set);
}

unsigned long fault_clock_reads(void)
{
    return reads;
}
