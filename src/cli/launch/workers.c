#include "cli/launch/workers.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/launch/process.h"
#include "common/environment/launch_note.h"

/* The path of an engine's worker, which the caller frees, or NULL. */
static char *locate(size_t engine)
{
    char self[PATH_MAX], *found = NULL;
    if (realpath("/proc/self/exe", self)) {
        char *beside = ht_format("%s/%s", dirname(self), HT_ENGINES[engine].worker);
        found = ht_find_program(beside);
        free(beside);
    }
    return found ? found : ht_find_program(HT_ENGINES[engine].worker);
}

uint64_t ht_engines_built(void)
{
    uint64_t built = 0;
    for (size_t engine = 1; engine < HT_ENGINE_NAMES.count; engine++) {
        char *path = locate(engine);
        built |= path ? HT_BIT(engine) : 0;
        free(path);
    }
    return built;
}

uint64_t ht_worker_engines(size_t engine)
{
    uint64_t engines = 0;
    for (size_t other = 1; other < HT_ENGINE_NAMES.count; other++)
        if (strcmp(HT_ENGINES[other].worker, HT_ENGINES[engine].worker) == 0)
            engines |= HT_BIT(other);
    return engines & (HT_BIT(engine) - 1) ? 0 : engines;
}

static ht_status locate_or_explain(ht_engine_id engine, char path[PATH_MAX], ht_error *error)
{
    const uint64_t built = ht_engines_built();
    if (!engine)
        engine = built ? (ht_engine_id)__builtin_ctzll(built) : HT_ENGINE_MPI;
    char *found = locate(engine);
    snprintf(path, PATH_MAX, "%s", found ? found : "");
    free(found);
    if (*path)
        return HT_OK;
    ht_error_set(error,
                 "engine %s needs %s, which is neither beside halftrip nor on PATH\n"
                 "  put its compiler wrapper on PATH and build again; the configure step lists what it builds",
                 HT_ENGINES[engine].name, HT_ENGINES[engine].worker);
    if (built)
        ht_error_append(error, "\n  the engines here are %s", ht_names_join(&HT_ENGINE_NAMES, built, ", ").text);
    return HT_FAILED;
}

/* A worker that is a site's wrapper script has no note, and is left with an empty family. */
static void read_note(ht_worker *worker)
{
    worker->family[0] = worker->launcher[0] = '\0';
    FILE *file = fopen(worker->path, "rb");
    if (!file)
        return;
    char *string = NULL;
    size_t capacity = 0;
    while (getdelim(&string, &capacity, '\0', file) > 0) {
        char *note = strstr(string, HT_LAUNCH_NOTE_START);
        if (!note)
            continue;
        note += strlen(HT_LAUNCH_NOTE_START);
        snprintf(worker->family, sizeof worker->family, "%s", strsep(&note, " "));
        snprintf(worker->launcher, sizeof worker->launcher, "%s", note ? note : "");
        break;
    }
    free(string);
    fclose(file);
}

ht_status ht_worker_find(ht_engine_id engine, ht_worker *worker, ht_error *error)
{
    const ht_status status = locate_or_explain(engine, worker->path, error);
    if (!status)
        read_note(worker);
    return status;
}

ht_status ht_worker_exec(ht_engine_id engine, char *const *arguments, ht_error *error)
{
    char path[PATH_MAX];
    const ht_status status = locate_or_explain(engine, path, error);
    if (status)
        return status;

    ht_words words = {0};
    ht_words_add(&words, "%s", path);
    ht_words_extend(&words, arguments);
    execv(path, words.items);
    ht_error_set(error, "cannot start %s: %s", path, strerror(errno));
    ht_words_free(&words);
    return HT_FAILED;
}
