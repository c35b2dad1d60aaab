/*
 * Counts and bends the program's own readings of the clock. Runtimes read it too, as they poll.
 *
 *   FAULT_TICK_NS  the clock moves in steps of this
 *   FAULT_CHORE_S  it jumps by this at each of the program's calls on a timer, a socket or its CPU set
 */
#include <link.h>
#include <sched.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <time.h>

#include "inject.h"

static uintptr_t code_start, code_bytes;
static unsigned long reads;
static long tick_ns = 1, chore_s, chores, ahead_s;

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
        now->tv_nsec -= now->tv_nsec % tick_ns;
        now->tv_sec += chores * chore_s + ahead_s;
    }
    return code;
}

#define CHORE(function, ...) \
    (is_in_program(__builtin_return_address(0)) ? chores++ : 0, FAULT_NEXT(function)(__VA_ARGS__))

int timer_settime(timer_t timer, int flags, const struct itimerspec *value, struct itimerspec *old)
{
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

void fault_clock_advance(long seconds)
{
    ahead_s += seconds;
}
