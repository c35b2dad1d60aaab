/* The algorithms of Open MPI's component `tuned`. */
#include <stdlib.h>
#include <string.h>

#include "engines/mpi/algorithms.h"
#include "engines/mpi/open_mpi_stack.h"

static ht_cvar variable_of(const char *collective)
{
    return ht_cvar_find("coll_tuned_%s_algorithm", collective);
}

static void name(const char *collective, ht_cvar variable, ht_words *names)
{
    (void)collective;
    ht_cvar_value_names(variable, names);
}

static bool has_chains(const char *collective)
{
    return strcmp(collective, "bcast") == 0 || strcmp(collective, "reduce") == 0;
}

/* MPI_T gives every collective a segment size, but only chains, trees and one ring use it. */
static bool takes_segments(const char *collective, const char *algorithm)
{
    const bool is_tree = strstr(algorithm, "chain") || strstr(algorithm, "pipeline") || strstr(algorithm, "binary") ||
                         strstr(algorithm, "nomial");
    return strstr(algorithm, "segmented") || (is_tree && has_chains(collective));
}

/* The caller frees it. It is empty where none is in force. */
static char *rules_file(void)
{
    const bool is_read = ht_cvar_number(ht_cvar_find("coll_tuned_use_dynamic_rules")) != 0;
    return ht_cvar_text(is_read ? ht_cvar_find("coll_tuned_dynamic_rules_filename") : HT_NO_CVAR);
}

/* From Open MPI 5, it is the other way round. */
static ht_status check_rules_do_not_outrank(ht_error *error)
{
    ht_status status = HT_OK;
#if defined(OMPI_MAJOR_VERSION) && OMPI_MAJOR_VERSION < 5
    char *path = rules_file();
    if (*path)
        status = ht_fail(error, HT_FAILED,
                         "in Open MPI 4 the rules in %.400s outrank a forced algorithm\n"
                         "  set OMPI_MCA_coll_tuned_dynamic_rules_filename to nothing, or use --algorithm auto",
                         path);
    free(path);
#else
    (void)error;
#endif
    return status;
}

static ht_status prepare(const char *collective, ht_algorithm *algorithm, ht_error *error)
{
    ht_mpi_algorithm *state = algorithm->state;
    ht_mpi_overrides *overrides = &state->overrides;
    /* `basic` runs the same functions as `tuned`, so a stack cannot tell the two apart. */
    state->is_outranked =
        ht_cvar_number(ht_cvar_find("coll_basic_priority")) >= ht_cvar_number(ht_cvar_find("coll_tuned_priority"));
    const ht_cvar segment = ht_cvar_find("coll_tuned_%s_algorithm_segmentsize", collective);
    if (!ht_mpi_overrides_add(overrides, variable_of(collective), algorithm->number) ||
        (segment != HT_NO_CVAR && !ht_mpi_overrides_add(overrides, segment, (int)algorithm->segment_bytes)))
        return ht_fail(error, HT_FAILED,
                       "Open MPI does not let coll_tuned_%s_algorithm be set while it runs\n"
                       "  give --algorithm one name, and compare launches",
                       collective);
    const ht_cvar fan_out =
        ht_cvar_find("coll_tuned_%s_algorithm_%s_fanout", collective, has_chains(collective) ? "chain" : "tree");
    ht_mpi_algorithm_describe(algorithm, "fanout", ht_format("%d", ht_cvar_number(fan_out)));
    ht_mpi_algorithm_describe(algorithm, "segment", ht_format("%d", (int)algorithm->segment_bytes));
    return check_rules_do_not_outrank(error);
}

/* Where a word of an algorithm's name is another in its function's. */
static const char *const SPELLINGS[][2] = {{"rabenseifner", "redscat"}, {"modified", "bruck"}, {"binary", "bin"}};

/* Each word of the name is in the function: recursive_doubling is intra_recursivedoubling. */
static bool is_named_by(const char *function, const char *algorithm)
{
    char words[HT_ALGORITHM_NAME_BYTES];
    snprintf(words, sizeof words, "%.*s", (int)strcspn(algorithm, ":"), algorithm);
    for (char *rest = words; rest;) {
        const char *word = strsep(&rest, "_-");
        for (size_t i = 0; i < HT_COUNT(SPELLINGS); i++)
            word = strcmp(word, SPELLINGS[i][0]) == 0 ? SPELLINGS[i][1] : word;
        if (!strstr(function, word))
            return false;
    }
    return true;
}

static bool is_linear_scatter(const char *collective, const char *algorithm)
{
    return strcmp(collective, "scatter") == 0 && strstr(algorithm, "linear");
}

/*
 * A function that ends in a call leaves the stack. Only algorithms that never fall back may be known by that call
 * alone: a tree or a chain by the loop that they share, and a linear scatter by a plain receive.
 */
static bool has_run(const ht_open_mpi_call *call, const char *collective, const char *algorithm)
{
    if (!call->function[0])
        return call->has_waited && is_linear_scatter(collective, algorithm);
    if (strstr(call->function, "generic"))
        return takes_segments(collective, algorithm) && !strstr(algorithm, "split");
    return is_named_by(call->function, algorithm);
}

/* A broadcast that is cut up by elements is cut at other places by a rank that has passed another datatype. */
static const char *needs_of(const ht_job *job)
{
    const ht_algorithm *algorithm = job->algorithm;
    ht_mpi_algorithm *state = algorithm->state;
    if (job->plan->collective == HT_COLLECTIVE_BCAST)
        return algorithm->segment_bytes > 0 || strstr(algorithm->name, "scatter") || strstr(algorithm->name, "split")
                   ? "same-types"
                   : "";
    if (job->plan->reduction && state->operand_order == HT_ORDER_NOT_TRIED)
        state->operand_order = ht_mpi_keeps_operand_order(job) ? HT_ORDER_KEPT : HT_ORDER_LOST;
    return state->operand_order == HT_ORDER_LOST ? "commutative" : "";
}

static ht_observation observe(ht_job *job, const char *collective)
{
    const bool is_forced = job->algorithm->number > 0;
    ht_open_mpi_call call =
        ht_open_mpi_watch(job, collective, is_forced && !is_linear_scatter(collective, job->algorithm->name));
    if (is_forced && ((const ht_mpi_algorithm *)job->algorithm->state)->is_outranked)
        snprintf(call.component, sizeof call.component, "basic");
    if (call.failed)
        return ht_not_in_force("the library refuses it on %d ranks", job->team->size);
    if (is_forced && call.component[0])
        return ht_not_in_force(
            "the component %s outranks tuned; to put tuned first, set OMPI_MCA_coll_tuned_priority=100",
            call.component);
    if (is_forced && !has_run(&call, collective, job->algorithm->name))
        return call.function[0] ? ht_not_in_force("the library fell back to %s_%s", collective, call.function)
                                : ht_not_in_force("no algorithm of tuned's was seen to run");

    ht_observation seen = {.is_in_force = true};
    snprintf(seen.ran, sizeof seen.ran, "%s", call.component[0] ? call.component : call.function);
    snprintf(seen.needs, sizeof seen.needs, "%s", is_forced ? needs_of(job) : "");
    return seen;
}

static ht_status print_selection(ht_error *error)
{
    (void)error;
    char *path = rules_file();
    printf("library: open-mpi\n%s%s%s", *path ? "rules: " : "", path, *path ? "\n" : "");
    free(path);
    return HT_OK;
}

const ht_mpi_chooser HT_OPEN_MPI_CHOOSER = {true, variable_of, name, takes_segments, prepare, observe, print_selection};
