#include "engines/mpi/open_mpi_stack.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

#include "engines/mpi/algorithms.h"

enum { MAX_FRAMES = 64, ATTEMPTS = 10, FIRST_DELAY_US = 500 };

/* These pass a call on to the component below them. */
static const char *const PASSING[] = {"base", "tuned", "cuda", "accelerator", "sync", "monitoring"};
static const ht_names PASSING_NAMES = HT_NAMES(PASSING);

/* A callback has no argument. */
static struct {
    uintptr_t frames[MAX_FRAMES]; /* the innermost first */
    size_t count;
} stack;

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *unused)
{
    (void)unused;
    stack.frames[stack.count++] = _Unwind_GetIP(context) - 1; /* a return address may be past its function's end */
    return stack.count < MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static int read_stack(void)
{
    if (stack.count == 0)
        _Unwind_Backtrace(add_frame, NULL);
    return 0;
}

static void set_callback(const char *function)
{
    int (*set)(int (*)(void)) = NULL;
    *(void **)&set = dlsym(RTLD_DEFAULT, function);
    if (set)
        set(read_stack);
}

/* From a function such as mca_coll_han_bcast_intra, or a file such as mca_coll_han.so. */
static bool note_component(const char *name, ht_open_mpi_call *call)
{
    const char *mark = name ? strstr(name, "mca_coll_") : NULL;
    mark = mark ? mark : name ? strstr(name, "ompi_coll_") : NULL;
    if (!mark)
        return false;
    const char *word = strstr(mark, "coll_") + strlen("coll_");
    snprintf(call->component, sizeof call->component, "%.*s", (int)strcspn(word, "_."), word);
    if (ht_names_find(&PASSING_NAMES, call->component) >= 0)
        call->component[0] = '\0';
    return call->component[0] != '\0';
}

/* An algorithm may itself call other collectives, and whoever serves those. */
static ht_open_mpi_call name_frames(const char *collective)
{
    ht_open_mpi_call call = {0};
    call.has_waited = stack.count > 0;
    char prefix[64];
    const size_t length = (size_t)snprintf(prefix, sizeof prefix, "ompi_coll_base_%s_", collective);
    for (size_t i = stack.count; i-- > 0;) {
        Dl_info frame;
        if (!dladdr((void *)stack.frames[i], &frame)) /* NOLINT(performance-no-int-to-ptr): it is an address */
            continue;
        const char *name = frame.dli_sname;
        if (!call.function[0] && (note_component(name, &call) || note_component(basename(frame.dli_fname), &call)))
            break;
        /* Trees and chains share a `generic` loop, which says less than its caller; but a split tree falls back to it.
         */
        const bool says_more =
            !call.function[0] || strstr(call.function, "split") || (name && !strstr(name, "generic"));
        if (name && strncmp(name, prefix, length) == 0 && says_more)
            snprintf(call.function, sizeof call.function, "%s", name + length);
    }
    return call;
}

static ht_open_mpi_call watch_once(ht_job *job, const char *collective, unsigned delay_us)
{
    const ht_team *team = job->team;
    const ht_root root = HT_COLLECTIVES[job->plan->collective].shape.root;
    /* One that cannot end before it has heard from the others. */
    const int watcher = root == HT_ROOT_NONE ? 0 : (job->root + (root == HT_ROOT_SENDS)) % team->size;
    stack.count = 0;
    team->barrier(team);
    if (team->rank == watcher)
        set_callback("opal_progress_register");
    else if (delay_us > 0)
        usleep(delay_us);
    const bool failed = ht_mpi_call_fails(job);
    if (team->rank == watcher)
        set_callback("opal_progress_unregister");
    ht_open_mpi_call call = name_frames(collective);
    team->broadcast(team, &call, sizeof call, watcher);
    call.failed = ht_team_reduce(team, failed, HT_MAX) > 0;
    return call;
}

/* A watcher that comes late first waits in an algorithm's last call, when the algorithm has left the stack. */
static bool has_seen(const ht_open_mpi_call *call, bool needs_name)
{
    return call->failed || (needs_name ? call->function[0] || call->component[0] : call->has_waited);
}

/* `han` hands a communicator back in its first call, where each host has one rank. */
ht_open_mpi_call ht_open_mpi_watch(ht_job *job, const char *collective, bool needs_name)
{
    ht_open_mpi_call call = watch_once(job, collective, 0);
    if (call.component[0])
        call = watch_once(job, collective, 0);
    for (int attempt = 0; attempt < ATTEMPTS && !has_seen(&call, needs_name); attempt++)
        call = watch_once(job, collective, (unsigned)FIRST_DELAY_US << attempt);
    return call;
}
