/* Reads an OSU program's arguments. */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/base/alloc.h"
#include "worker/compat/osu.h"

typedef ht_osu_request request;

typedef ht_status flag_reader(request *self, const char *value, ht_error *error);

/* A lone number is the maximum. */
static ht_status read_sizes(request *self, const char *value, ht_error *error)
{
    char *copy = ht_format("%s", value), *max = copy;
    const char *min = strchr(value, ':') ? strsep(&max, ":") : "";
    ht_status status = *min || *max ? HT_OK : ht_fail(error, HT_USAGE, "it takes MAX, MIN:MAX, MIN: or :MAX");
    if (!status && *min)
        status = ht_read_number(min, HT_UNIT_BYTES, 0, HT_MAX_SIZE, &self->min_bytes, error);
    if (!status && *max)
        status = ht_read_number(max, HT_UNIT_BYTES, 0, HT_MAX_SIZE, &self->max_bytes, error);
    free(copy);
    return status;
}

/* A count that is given holds for small and large sizes alike. */
static ht_status read_count(const char *value, uint64_t least, uint64_t most, uint64_t *small, uint64_t *large,
                            ht_error *error)
{
    const ht_status status = ht_read_number(value, HT_UNIT_COUNT, least, most, small, error);
    *large = *small;
    return status;
}

static ht_status read_iterations(request *self, const char *value, ht_error *error)
{
    return read_count(value, 1, HT_MAX_ITERATIONS, &self->plan.counts.iterations, &self->plan.classic.large.iterations,
                      error);
}

static ht_status read_warmup(request *self, const char *value, ht_error *error)
{
    return read_count(value, 0, HT_MAX_ITERATIONS, &self->plan.counts.warmup, &self->plan.classic.large.warmup, error);
}

static ht_status read_window(request *self, const char *value, ht_error *error)
{
    return read_count(value, 1, HT_MAX_WINDOW, &self->plan.counts.window, &self->plan.classic.large.window, error);
}

/* `words` is indexed by the enumeration that `choice` points to. */
static ht_status read_word(const ht_names *words, const char *value, void *choice, ht_error *error)
{
    int row = 0;
    const ht_status status = ht_names_choose(words, "value", value, &row, error);
    if (!status)
        memcpy(choice, &row, sizeof row);
    return status;
}

/* OSU's flags take their words in either case. */
static ht_status read_any_case(const ht_names *words, const char *value, void *choice, ht_error *error)
{
    char *lower = ht_format("%s", value);
    for (char *letter = lower; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    const ht_status status = read_word(words, lower, choice, error);
    free(lower);
    return status;
}

static ht_status read_window_kind(request *self, const char *value, ht_error *error)
{
    static const char *const WORDS[] = {
        [HT_ALLOC_WIN_ALLOCATE] = "allocate", [HT_ALLOC_WIN_CREATE] = "create", [HT_ALLOC_WIN_DYNAMIC] = "dynamic"};
    return read_any_case(&(ht_names)HT_NAMES(WORDS), value, &self->plan.alloc, error);
}

static ht_status read_sync(request *self, const char *value, ht_error *error)
{
    static const char *const WORDS[] = {[HT_SYNC_FLUSH] = "flush", [HT_SYNC_FLUSH_LOCAL] = "flush_local",
                                        [HT_SYNC_LOCK] = "lock",   [HT_SYNC_LOCK_ALL] = "lock_all",
                                        [HT_SYNC_PSCW] = "pscw",   [HT_SYNC_FENCE] = "fence"};
    return read_any_case(&(ht_names)HT_NAMES(WORDS), value, &self->plan.sync, error);
}

static ht_status read_accelerator(request *self, const char *value, ht_error *error)
{
    static const char *const WORDS[] = {[HT_MEMORY_CUDA] = "cuda", [HT_MEMORY_MANAGED] = "managed"};
    return read_any_case(&(ht_names)HT_NAMES(WORDS), value, &self->accelerator, error);
}

static ht_status read_buffers(request *self, const char *value, ht_error *error)
{
    static const char *const WORDS[] = {[HT_SLOTS_SHARED] = "single", [HT_SLOTS_ALIGNED] = "multiple"};
    return read_any_case(&(ht_names)HT_NAMES(WORDS), value, &self->plan.slots, error);
}

static ht_status read_type(request *self, const char *value, ht_error *error)
{
    static const char *const WORDS[] = {
        [HT_TYPE_NONE] = "all", [HT_TYPE_CHAR] = "mpi_char", [HT_TYPE_INT] = "mpi_int", [HT_TYPE_FLOAT] = "mpi_float"};
    const uint64_t possible =
        HT_BIT(HT_TYPE_CHAR) | HT_BIT(HT_TYPE_INT) | (ht_op_is_atomic(self->plan.op) ? 0 : HT_BIT(HT_TYPE_FLOAT));
    ht_type type = HT_TYPE_NONE;
    const ht_status status = read_any_case(&(ht_names)HT_NAMES(WORDS), value, &type, error);
    if (!status && type && !(possible & HT_BIT(type)))
        return ht_fail(error, HT_USAGE, "halftrip's atomics work on mpi_char and mpi_int, not on %s", WORDS[type]);
    self->types |= type ? HT_BIT(type) : possible;
    return status;
}

static ht_status read_int(const char *value, uint64_t least, uint64_t most, int *field, ht_error *error)
{
    uint64_t number = 0;
    const ht_status status = ht_read_number(value, HT_UNIT_COUNT, least, most, &number, error);
    *field = (int)number;
    return status;
}

static ht_status read_pairs(request *self, const char *value, ht_error *error)
{
    return read_int(value, 1, INT_MAX, &self->plan.pairs.count, error);
}

static ht_status read_print_rate(request *self, const char *value, ht_error *error)
{
    int wanted = 0;
    const ht_status status = read_int(value, 0, 1, &wanted, error);
    self->text->without_rate = !wanted;
    return status;
}

static ht_status read_root(request *self, const char *value, ht_error *error)
{
    static const char FIXED[] = "fixed:";
    if (strncasecmp(value, FIXED, strlen(FIXED)) == 0)
        return read_int(value + strlen(FIXED), 0, INT_MAX, &self->plan.root, error);
    if (strcasecmp(value, "rotate") != 0)
        return ht_fail(error, HT_USAGE, "it takes fixed:RANK or rotate, not '%.60s'", value);
    self->plan.root = HT_ROOT_ROTATING;
    return self->plan.op == HT_OP_PERSISTENT ? ht_fail(error, HT_USAGE, "a persistent request's root cannot rotate")
                                             : HT_OK;
}

static ht_status read_memory_limit(request *self, const char *value, ht_error *error)
{
    return ht_read_number(value, HT_UNIT_BYTES, 0, UINT64_MAX, &self->text->memory_limit_bytes, error);
}

static ht_status read_in_place(request *self, const char *value, ht_error *error)
{
    (void)value, (void)error;
    self->plan.in_place = true;
    return HT_OK;
}

static ht_status read_full(request *self, const char *value, ht_error *error)
{
    (void)value, (void)error;
    self->text->full = true;
    self->plan.classic.phases = true;
    return HT_OK;
}

static ht_status read_validation(request *self, const char *value, ht_error *error)
{
    self->text->validation = true;
    return value ? ht_fail(error, HT_USAGE, "halftrip has no log of validation; a wrong byte is named on stderr")
                 : HT_OK;
}

static ht_status read_percentiles(request *self, const char *value, ht_error *error)
{
    ht_osu_text *text = self->text;
    char *copy = ht_format("%s", value ? value : "50,90,99"), *rest = copy;
    ht_status status = HT_OK;
    for (text->percentile_count = 0; !status && rest;) {
        uint64_t percent = 0;
        status = ht_read_number(strsep(&rest, ","), HT_UNIT_COUNT, 1, 99, &percent, error);
        if (text->percentile_count == HT_OSU_MAX_PERCENTILES)
            status = ht_fail(error, HT_USAGE, "it takes at most %d percentiles", HT_OSU_MAX_PERCENTILES);
        else
            text->percentiles[text->percentile_count++] = (int)percent;
    }
    free(copy);
    self->plan.tails = true;
    return status;
}

static const struct flag {
    char letter;
    int argument;
    const char *name, *value, *help;
    flag_reader *read;
} FLAGS[] = {
    {'m', required_argument, "message-size", "[MIN:]MAX", "Sizes, doubling; a lone number is the maximum", read_sizes},
    {'i', required_argument, "iterations", "N", "Timed iterations", read_iterations},
    {'x', required_argument, "warmup", "N", "Untimed iterations before them", read_warmup},
    {'W', required_argument, "window-size", "N", "Transfers in flight", read_window},
    {'w', required_argument, "win-options", "KIND", "create, allocate or dynamic", read_window_kind},
    {'s', required_argument, "sync-option", "HOW", "flush, flush_local, lock, lock_all, pscw or fence", read_sync},
    {'b', required_argument, "buffer-num", "HOW", "single or multiple buffers for a window", read_buffers},
    {'T', required_argument, "type", "TYPE", "mpi_char, mpi_int, mpi_float or all", read_type},
    {'p', required_argument, "num-pairs", "N", "Pairs of ranks, by default half of the ranks", read_pairs},
    {'R', required_argument, "print-rate", "0|1", "Whether to print messages per second", read_print_rate},
    {'f', no_argument, "full", "", "Add the columns that give detail", read_full},
    {'M', required_argument, "mem-limit", "BYTES", "Leave out sizes that need a larger buffer", read_memory_limit},
    {'l', no_argument, "in-place", "", "Use MPI_IN_PLACE", read_in_place},
    {'k', required_argument, "root-rank", "ROOT", "fixed:RANK or rotate", read_root},
    {'d', required_argument, "accelerator", "KIND",
     "cuda or managed; then two of H, D, MD and MH place each rank's buffers", read_accelerator},
    {'c', optional_argument, "validation", "", "Add the column Validation", read_validation},
    {'z', optional_argument, "tail-lat", "[P,P..]", "Add columns of percentiles, by default 50, 90 and 99",
     read_percentiles},
    {'v', no_argument, "version", "", "Print the version", NULL},
    {'h', no_argument, "help", "", "Print this help", NULL},
};

bool ht_osu_takes(const ht_osu_program *program, char letter)
{
    if (!strchr(program->kind->letters, letter))
        return false;
    const ht_shape *shape = &HT_COLLECTIVES[program->collective].shape;
    if (letter == 'k')
        return shape->root != HT_ROOT_NONE;
    if (letter == 'l')
        return shape->sends != HT_PART_NOTHING && program->collective != HT_COLLECTIVE_BCAST;
    return letter != 'T' || program->collective != HT_COLLECTIVE_BARRIER;
}

static bool takes(const ht_osu_program *program, const struct flag *flag)
{
    return !flag->read || ht_osu_takes(program, flag->letter);
}

static ht_status read_letter(void *state, int letter, const char *value, ht_error *error)
{
    request *self = state;
    self->wants_help |= letter == 'h';
    self->wants_version |= letter == 'v';
    for (size_t i = 0; i < HT_COUNT(FLAGS); i++)
        if (FLAGS[i].letter == letter && FLAGS[i].read)
            return FLAGS[i].read(self, value, error);
    return HT_OK;
}

static ht_status read_flags(const ht_invocation *invocation, request *self, char ***operands, ht_error *error)
{
    char letters[3 * HT_COUNT(FLAGS) + 1] = "", *end = letters;
    struct option longs[HT_COUNT(FLAGS) + 1] = {{0}}, *next = longs;
    for (const struct flag *flag = FLAGS; flag < FLAGS + HT_COUNT(FLAGS); flag++) {
        if (!takes(self->text->program, flag))
            continue;
        *next++ = (struct option){flag->name, flag->argument, NULL, flag->letter};
        *end++ = flag->letter;
        /* The kinds of argument are numbered by their colons. -c takes none when short, so that -cz is two flags. */
        for (int colons = flag->letter == 'c' ? 0 : flag->argument; colons > 0; colons--)
            *end++ = ':';
    }
    return ht_read_letters(invocation, letters, longs, read_letter, self, operands, error);
}

static char *help_or_version(const request *self)
{
    const ht_osu_program *program = self->text->program;
    ht_text text;
    FILE *out = ht_text_open(&text);
    ht_osu_print_title(out, program, false);
    if (!self->wants_help)
        return ht_text_close(&text);

    fprintf(out, "\nUsage: %s [options]%s\n", program->name, program->kind->needs_alloc_word ? " heap|global" : "");
    for (const struct flag *flag = FLAGS; flag < FLAGS + HT_COUNT(FLAGS); flag++)
        if (takes(program, flag))
            fprintf(out, "  -%c, --%-14s %-10s %s\n", flag->letter, flag->name, flag->value, flag->help);
    char *own = ht_text_close(&text), *help = ht_help_text(own);
    free(own);
    return help;
}

static ht_status read_places(char *const *operands, ht_memories *memory, ht_error *error)
{
    static const struct {
        const char *name;
        ht_memory memory;
    } PLACES[] = {{"H", HT_MEMORY_HOST},
                  {"D", HT_MEMORY_CUDA},
                  {"M", HT_MEMORY_MANAGED_HOST},
                  {"MD", HT_MEMORY_MANAGED},
                  {"MH", HT_MEMORY_MANAGED_HOST}};
    const ht_names names = HT_NAMES(PLACES);
    const int origin = ht_names_find(&names, operands[0]),
              target = operands[1] ? ht_names_find(&names, operands[1]) : -1;
    if (origin < 0 || target < 0 || operands[2])
        return ht_fail(error, HT_USAGE,
                       "after the flags come two of H, D, MD and MH, or nothing; not '%.60s' and what follows it",
                       operands[0]);
    *memory = (ht_memories){PLACES[origin].memory, PLACES[target].memory};
    return HT_OK;
}

static ht_memory on_device(ht_memory memory)
{
    return memory == HT_MEMORY_MANAGED_HOST ? HT_MEMORY_MANAGED : memory;
}

/* Harnesses pass "D D" on nodes with no GPU too, so there the letters alone are ignored. */
static ht_status place_buffers(request *self, char *const *operands, ht_error *error)
{
    const ht_osu_program *program = self->text->program;
    ht_plan *plan = &self->plan;
    ht_memories *memory = &plan->memory;
    if (operands[0] && read_places(operands, memory, error))
        return HT_USAGE;
    if (self->accelerator && (!operands[0] || program->collective))
        memory->origin = memory->target = self->accelerator;
    plan->classic.memory_optional = !self->accelerator;
    plan->classic.host_slots = plan->slots;

    /* Only OSU's two-sided programs choose a side for managed memory, and they give each message a buffer. */
    if (program->engine == HT_ENGINE_RMA || program->collective) {
        *memory = (ht_memories){on_device(memory->origin), on_device(memory->target)};
    } else if (ht_memory_is_managed(memory->origin) || ht_memory_is_managed(memory->target)) {
        plan->classic.migrates = true;
        plan->slots = HT_SLOTS_ALIGNED;
    }
    if (program->collective && memory->origin != memory->target)
        return ht_fail(error, HT_USAGE,
                       "a collective has one kind of memory on all ranks\n  give the same letter twice");
    /* It is the default on the host. For a device, OSU too creates the window instead. */
    if (plan->alloc == HT_ALLOC_WIN_ALLOCATE)
        plan->alloc = HT_ALLOC_NONE;
    return HT_OK;
}

static ht_status read_operands(request *self, char *const *operands, ht_error *error)
{
    static const char *const ALLOCS[] = {[HT_ALLOC_HEAP] = "heap", [HT_ALLOC_GLOBAL] = "global"};
    const ht_osu_kind *kind = self->text->program->kind;
    if (strchr(kind->letters, 'd'))
        return place_buffers(self, operands, error);
    if (kind->needs_alloc_word) {
        if (!operands[0])
            return ht_fail(error, HT_USAGE, "say where the buffer lies: heap or global");
        const ht_status status = read_word(&(ht_names)HT_NAMES(ALLOCS), *operands++, &self->plan.alloc, error);
        if (status)
            return status;
    }
    return *operands ? ht_fail(error, HT_USAGE, "unexpected argument '%.60s'", *operands) : HT_OK;
}

ht_status ht_osu_read(const ht_invocation *invocation, request *self, char **answer, ht_error *error)
{
    char **operands = NULL;
    const ht_status status = read_flags(invocation, self, &operands, error);
    if (status || !(self->wants_help || self->wants_version))
        return status ? status : read_operands(self, operands, error);
    *answer = help_or_version(self);
    return HT_OK;
}
