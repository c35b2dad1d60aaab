#include "engines/mpi/algorithms.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "common/plan/collective.h"
#include "engines/mpi/p2p.h"

static const ht_mpi_chooser *const CHOOSERS[] = {&HT_OPEN_MPI_CHOOSER, &HT_MPICH_CHOOSER};

static ht_status find_chooser(const ht_mpi_chooser **chooser, ht_error *error)
{
    for (size_t i = 0; i < HT_COUNT(CHOOSERS); i++)
        if ((*chooser = CHOOSERS[i])->variable("bcast") != HT_NO_CVAR)
            return HT_OK;
    return ht_fail(error, HT_FAILED,
                   "this MPI offers no choice of algorithms that halftrip knows\n"
                   "  that takes Open MPI with its component `tuned`, or MPICH 4 or later; `guidelines` works on any");
}

static ht_words names_of(const ht_mpi_chooser *chooser, ht_collective collective)
{
    ht_words names = {0};
    const ht_cvar variable = chooser->variable(ht_collective_spelling(collective, false).text);
    if (variable != HT_NO_CVAR)
        chooser->name(ht_collective_spelling(collective, false).text, variable, &names);
    return names;
}

#define DYNAMIC_RULES "OMPI_MCA_coll_tuned_use_dynamic_rules"

/* By `ht_mpi_algorithms_allow`, and not by the user. */
static bool has_switched_rules_on;

static int forced_number(const ht_mpi_chooser *chooser, ht_collective collective)
{
    const ht_cvar variable = chooser->variable(ht_collective_spelling(collective, false).text);
    return variable == HT_NO_CVAR ? 0 : ht_cvar_number(variable);
}

/* It would pass for the library's own choice. */
static ht_status refuse_dormant(ht_collective collective, ht_error *error)
{
    return ht_fail(
        error, HT_USAGE,
        "coll_tuned_%s_algorithm is set, but Open MPI ignores it until dynamic rules are on, as they must be here\n"
        "  unset it; or if you mean it, set " DYNAMIC_RULES "=1",
        ht_collective_spelling(collective, false).text);
}

static ht_status list(const ht_job *job, ht_algorithm **found, size_t *count, ht_error *error)
{
    const ht_mpi_chooser *chooser = NULL;
    if (find_chooser(&chooser, error))
        return HT_FAILED;
    if (has_switched_rules_on && forced_number(chooser, job->plan->collective) > 0)
        return refuse_dormant(job->plan->collective, error);
    ht_words names = names_of(chooser, job->plan->collective);
    *found = ht_new(names.count, sizeof **found);
    for (*count = 0; *count + 1 < names.count; ++*count) {
        ht_algorithm *algorithm = &(*found)[*count];
        algorithm->number = (int)*count + 1;
        snprintf(algorithm->name, sizeof algorithm->name, "%s", names.items[algorithm->number]);
        algorithm->takes_segments =
            chooser->takes_segments(ht_collective_spelling(job->plan->collective, false).text, algorithm->name);
    }
    ht_words_free(&names);
    return *count > 0 ? HT_OK : ht_fail(error, HT_USAGE, "this library has no algorithms for %s", job->plan->test);
}

/* Open MPI reads these only as it starts. It ignores every forced algorithm without the first. */
void ht_mpi_algorithms_allow(const ht_plan *plan)
{
#ifdef OPEN_MPI
    const char *asked = plan->algorithms;
    if (!asked || strcmp(asked, HT_OWN_CHOICE) == 0)
        return;
    if (plan->collective == HT_COLLECTIVE_ALLGATHERV && strcmp(asked, "all") != 0 && !strpbrk(asked, ",:@^"))
        setenv("OMPI_MCA_coll_tuned_allgatherv_algorithm", asked, 1);
    else
        has_switched_rules_on |= !getenv(DYNAMIC_RULES) || ht_text_is(getenv(DYNAMIC_RULES), "0");
    setenv(DYNAMIC_RULES, "1", 1);
#else
    (void)plan;
#endif
}

static ht_status open_algorithm(const ht_job *job, ht_algorithm *algorithm, ht_error *error)
{
    ht_mpi_algorithm *state = algorithm->state = ht_new(1, sizeof *state);
    state->comm = MPI_COMM_NULL;
    ht_status status = algorithm->number > 0 ? find_chooser(&state->chooser, error) : HT_OK;
    if (!status && state->chooser)
        status = state->chooser->prepare(ht_collective_spelling(job->plan->collective, false).text, algorithm, error);
    if ((status = ht_team_agree(job->team, status, error)))
        return status;

    const bool is_per_comm = state->chooser && state->chooser->is_per_comm;
    ht_mpi_overrides_apply(&state->overrides, is_per_comm);
    MPI_Comm_dup(ht_mpi_comm(job->team), &state->comm);
    ht_mpi_overrides_apply(&state->overrides, false);
    MPI_Comm_set_name(state->comm, algorithm->name);
    return HT_OK;
}

static void use_overrides(const ht_team *team, const ht_mpi_overrides *overrides)
{
    ht_mpi_team *state = team->state;
    if (state->overrides)
        ht_mpi_overrides_apply(state->overrides, false);
    if ((state->overrides = overrides))
        ht_mpi_overrides_apply(overrides, true);
}

void ht_mpi_algorithm_use(const ht_job *job)
{
    const ht_mpi_algorithm *state = job->algorithm ? job->algorithm->state : NULL;
    use_overrides(job->team, state && state->chooser && !state->chooser->is_per_comm ? &state->overrides : NULL);
}

MPI_Comm ht_mpi_algorithm_comm(const ht_algorithm *algorithm)
{
    return ((const ht_mpi_algorithm *)algorithm->state)->comm;
}

static void close_algorithm(const ht_job *job, ht_algorithm *algorithm)
{
    ht_mpi_algorithm *state = algorithm->state;
    use_overrides(job->team, NULL);
    if (state->comm != MPI_COMM_NULL)
        MPI_Comm_free(&state->comm);
    ht_mpi_overrides_free(&state->overrides);
    ht_words_free(&state->values);
    free(state);
}

/* What Open MPI chooses by itself can be seen too, and that needs no MPI_T. */
static ht_observation observe(ht_job *job)
{
    const ht_mpi_chooser *chooser = ((const ht_mpi_algorithm *)job->algorithm->state)->chooser;
#ifdef OPEN_MPI
    if (!job->kernel->composed_of)
        chooser = &HT_OPEN_MPI_CHOOSER;
#endif
    return chooser ? chooser->observe(job, ht_collective_spelling(job->plan->collective, false).text)
                   : (ht_observation){.is_in_force = true};
}

const ht_algorithms HT_MPI_ALGORITHMS = {HT_P2P_COMPOSITIONS, list, open_algorithm, close_algorithm, observe};

void ht_mpi_algorithm_describe(ht_algorithm *algorithm, const char *parameter, char *value)
{
    ht_words *values = &((ht_mpi_algorithm *)algorithm->state)->values;
    ht_words_add(values, "%s", value);
    algorithm->parameters[algorithm->parameter_count++] = (ht_variable){parameter, values->items[values->count - 1]};
    free(value);
}

/* A handler has no argument of its own, so it notes the error in the communicator's name. */
#define FAILED_NAME "failed"

static void note_error(MPI_Comm *comm, int *code, ...) /* NOLINT(readability-non-const-parameter): MPI's type */
{
    (void)code;
    MPI_Comm_set_name(*comm, FAILED_NAME);
}

bool ht_mpi_call_fails(ht_job *job)
{
    MPI_Comm comm = ht_mpi_algorithm_comm(job->algorithm);
    MPI_Errhandler usual = MPI_ERRHANDLER_NULL, noting = MPI_ERRHANDLER_NULL;
    MPI_Comm_get_errhandler(comm, &usual);
    MPI_Comm_create_errhandler(note_error, &noting);
    MPI_Comm_set_errhandler(comm, noting);
    job->kernel->origin(job, 1);
    MPI_Comm_set_errhandler(comm, usual);
    MPI_Errhandler_free(&noting);
    MPI_Errhandler_free(&usual);

    char name[MPI_MAX_OBJECT_NAME] = "";
    int length = 0;
    MPI_Comm_get_name(comm, name, &length);
    MPI_Comm_set_name(comm, job->algorithm->name);
    return strcmp(name, FAILED_NAME) == 0;
}

ht_observation ht_not_in_force(const char *format, ...)
{
    ht_observation seen = {.is_in_force = false};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(seen.reason, sizeof seen.reason, format, arguments);
    va_end(arguments);
    return seen;
}

static void print_collective(const ht_mpi_chooser *chooser, ht_collective collective, bool selection)
{
    ht_words names = names_of(chooser, collective);
    const int forced = names.count > 1 ? forced_number(chooser, collective) : 0;
    if (selection && forced > 0) {
        printf("forced: %s %d\n", HT_COLLECTIVES[collective].name, forced);
    } else if (!selection && names.count > 1) {
        printf("%s:", HT_COLLECTIVES[collective].name);
        for (size_t i = 1; i < names.count; i++)
            printf(" %s", names.items[i]);
        putchar('\n');
    }
    ht_words_free(&names);
}

ht_status ht_mpi_algorithms_print(bool selection, ht_error *error)
{
    const ht_mpi_chooser *chooser = NULL;
    if (find_chooser(&chooser, error) || (selection && chooser->print_selection(error)))
        return HT_FAILED;
    const ht_cvar dynamic_rules = ht_cvar_find("coll_tuned_use_dynamic_rules");
    const bool would_wake = selection && dynamic_rules != HT_NO_CVAR && !ht_cvar_number(dynamic_rules);
    for (size_t collective = 1; would_wake && collective < HT_COLLECTIVE_NAMES.count; collective++)
        if (forced_number(chooser, (ht_collective)collective) > 0)
            return refuse_dormant((ht_collective)collective, error);
    for (size_t collective = 1; collective < HT_COLLECTIVE_NAMES.count; collective++)
        print_collective(chooser, (ht_collective)collective, selection);
    return HT_OK;
}
