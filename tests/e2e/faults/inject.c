#include "inject.h"

#include <dlfcn.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <locale.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void *must(void *result, const char *what)
{
    if (!result) {
        fprintf(stderr, "faults: cannot get %s\n", what);
        abort();
    }
    return result;
}

long fault_setting(const char *name, long fallback)
{
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : fallback;
}

static void trace(const fault_call *call)
{
    static FILE *file;
    const char *folder = getenv("FAULT_TRACE");
    if (!folder)
        return;
    if (!file) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%d", folder, call->rank);
        file = must(fopen(path, "w"), path);
    }
    fprintf(file, "%s %d %zu %" PRIuPTR " %" PRIuPTR " %lu\n", call->name, call->peer, call->bytes,
            (uintptr_t)call->local, call->remote, fault_clock_reads());
}

static bool is_hit(const fault_call *call)
{
    static atomic_long seen;
    const char *name = getenv("FAULT_CALL");
    if (!name || strcmp(name, call->name) != 0 || fault_setting("FAULT_RANK", call->rank) != call->rank ||
        fault_setting("FAULT_BYTES", (long)call->bytes) != (long)call->bytes ||
        (long)call->bytes <= fault_setting("FAULT_OVER", -1))
        return false;
    const long past_first = seen++ - fault_setting("FAULT_FIRST", 0), every = fault_setting("FAULT_EVERY", 1);
    return past_first == 0 || (past_first > 0 && every > 0 && past_first % every == 0);
}

static void delay(long wait_ms)
{
    struct timespec left = {wait_ms / 1000, wait_ms % 1000 * 1000000};
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

static void hang(void)
{
    const char *stuck = getenv("FAULT_STUCK");
    if (stuck)
        fclose(must(fopen(stuck, "w"), stuck));
    for (;;)
        pause();
}

static fault_action act(void)
{
    const char *action = must(getenv("FAULT_ACTION"), "FAULT_ACTION");
    if (strcmp(action, "corrupt") == 0)
        return FAULT_CORRUPT;
    if (strcmp(action, "drop") == 0)
        return FAULT_DROP;
    if (strcmp(action, "swap") == 0)
        return FAULT_SWAP;
    if (strcmp(action, "delay") == 0) {
        delay(fault_setting("FAULT_MS", 0));
        return FAULT_NONE;
    }
    if (strcmp(action, "age") == 0) {
        fault_clock_advance(100 * INT64_C(1000000000));
        return FAULT_NONE;
    }
    if (strcmp(action, "skip") == 0) {
        fault_skip(fault_setting("FAULT_MS", 0) * INT64_C(1000000));
        return FAULT_NONE;
    }
    if (strcmp(action, "stop") == 0) {
        raise(SIGSTOP);
        return FAULT_NONE;
    }
    if (strcmp(action, "hang") == 0)
        hang();
    if (strcmp(action, "crash") == 0)
        raise(SIGSEGV);
    else
        fprintf(stderr, "faults: there is no action '%s'\n", action);
    abort();
}

fault_action fault_at(fault_call call)
{
    trace(&call);
    return is_hit(&call) ? act() : FAULT_NONE;
}

void fault_in(const char *name)
{
    const long rank = fault_setting("OMPI_COMM_WORLD_RANK", fault_setting("PMI_RANK", -1));
    if (is_hit(&(fault_call){.name = name, .rank = (int)rank}))
        act();
}

__attribute__((constructor)) static void set_locale(void)
{
    const char *name = getenv("FAULT_LOCALE");
    if (name)
        must(setlocale(LC_NUMERIC, name) ? strchr(localeconv()->decimal_point, ',') : NULL, "a decimal comma");
}

void fault_flip(void *data)
{
    ((unsigned char *)data)[fault_setting("FAULT_OFFSET", 0)] ^= 0x80;
}

void *fault_scratch(size_t bytes)
{
    /* A transfer may still be using it, so none is freed. The list keeps leak checkers quiet. */
    static struct scratch {
        struct scratch *earlier;
        unsigned char data[];
    } * _Atomic latest;

    struct scratch *scratch = must(malloc(sizeof *scratch + bytes), "memory");
    scratch->earlier = atomic_exchange(&latest, scratch);
    return scratch->data;
}

const void *fault_source(fault_action action, const void *source, size_t bytes)
{
    static const void *_Atomic earlier;
    if (action == FAULT_SWAP) {
        const void *other = atomic_exchange(&earlier, source);
        return other ? other : source;
    }
    if (action != FAULT_CORRUPT)
        return source;
    void *copy = memcpy(fault_scratch(bytes), source, bytes);
    fault_flip(copy);
    return copy;
}

void *fault_next(const char *name)
{
    return must(dlsym(RTLD_NEXT, name), name);
}
