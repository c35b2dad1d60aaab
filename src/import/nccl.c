/* Logs of nccl-tests and rccl-tests. Each line holds a row of two tables: out of place, and in place. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "import/formats.h"

enum { FIGURES = 4, PLACES = 2, MOST_LISTED_HOSTS = 4096 };

static const ht_log_head US = {"time", HT_CELL_TIME, 1e3}, MS = {"time", HT_CELL_TIME, 1e6},
                         RATE = {"algbw", HT_CELL_RATE, 1}, BUS = {"busbw", HT_CELL_BUS_RATE, 1},
                         WRONG = {"wrong", HT_CELL_CHECK, 1}, ERROR = {"error", HT_CELL_OTHER, 1};

static const struct {
    const char *program;
    ht_test test;
} PROGRAMS[] = {
    {"all_reduce_perf", HT_TEST_ALLREDUCE}, {"all_gather_perf", HT_TEST_ALLGATHER},
    {"broadcast_perf", HT_TEST_BCAST},      {"reduce_scatter_perf", HT_TEST_REDUCE_SCATTER},
    {"alltoall_perf", HT_TEST_ALLTOALL},    {"scatter_perf", HT_TEST_SCATTER},
    {"gather_perf", HT_TEST_GATHER},        {"reduce_perf", HT_TEST_REDUCE},
    {"alltoallv_perf", HT_TEST_ALLTOALLV},  {"sendrecv_perf", HT_TEST_NONE},
    {"hypercube_perf", HT_TEST_NONE},
};
static const ht_names PROGRAM_NAMES = HT_NAMES(PROGRAMS);

static const char *const REDUCTIONS[] = {"none", "sum", "prod", "max", "min", "avg", "mulsum"};

/* How far a launch has come. A line of an earlier stage than the last one starts the next launch. */
typedef enum { NOTHING, VERSION, NAME, OPTIONS, DEVICES, HEADS, SUMMARY } stage;

typedef struct {
    stage stage;
    const char *program;
    const ht_log_head *heads[FIGURES];
    size_t places, trailing; /* groups of figures in a row; the columns after them */
    int64_t iterations;
    bool checks, all_right, failed, is_rccl;
    double mean_bus;
    char waiting[HT_LOG_TEXT_BYTES]; /* the start of a row that a message of NCCL's has split */
    size_t waiting_line;
} nccl;

static stage stage_of(const ht_log_line *line)
{
    const char *text = line->text;
    if (ht_log_after(text, "nccl-tests version ") || ht_log_after(text, "rccl-tests version "))
        return VERSION;
    if (ht_log_after(text, "Collective test starting: "))
        return NAME;
    if (ht_log_after(text, "nThread 9 nGpus 9") || ht_log_after(text, "nThreads: 9 nGpus: 9"))
        return OPTIONS;
    if (line->comment && ht_text_is(text, "Using devices"))
        return DEVICES;
    if ((ht_log_after(text, "size count ") || ht_log_after(text, "bytes N ")) && strstr(text, "time algbw busbw"))
        return HEADS;
    return NOTHING;
}

static bool opens(const ht_log_launch *present, const ht_log_line *line)
{
    const stage found = stage_of(line);
    return found && (!present || found <= ((const nccl *)present->state)->stage);
}

static void take_version(ht_log_launch *launch, const ht_log_line *line)
{
    nccl *self = launch->state;
    const int64_t code = ht_log_count_after(line->text, "ccl-library=");
    self->is_rccl = line->text[0] == 'r';
    launch->run.imported_from = ht_log_keep(launch, "%s %s", line->words[0], line->words[2]);
    if (code >= 10000)
        launch->run.library = ht_log_keep(launch, "%s %d.%d.%d", self->is_rccl ? "RCCL" : "NCCL",
                                          (int)(code / 10000 % 1000), (int)(code / 100 % 100), (int)(code % 100));
}

static void take_options(nccl *self, const char *text)
{
    const char *warm_ups = strstr(text, "ters: ");
    self->is_rccl |= ht_log_after(text, "nThreads: ") != NULL;
    self->checks = ht_log_count_after(text, "validation: ") > 0;
    if (warm_ups)
        self->iterations = ht_log_count_after(warm_ups, " iters: ");
}

static void take_device(ht_log_launch *launch, const ht_log_line *line)
{
    launch->run.ranks = launch->run.ranks > 0 ? launch->run.ranks + 1 : 1;
    for (size_t i = 0; i + 2 < line->count; i++) {
        if (!ht_text_is(line->words[i], "on"))
            continue;
        /* A host's ranks mostly follow one another, so the search starts from the last. */
        size_t host = launch->hosts.count;
        while (host > 0 && strcmp(launch->hosts.items[host - 1], line->words[i + 1]) != 0)
            host--;
        if (host == 0 && launch->hosts.count < MOST_LISTED_HOSTS)
            ht_words_add(&launch->hosts, "%s", line->words[i + 1]);
        return;
    }
}

/* The layout of 2017, whose first head is "bytes", has its times in milliseconds. */
static void take_heads(ht_log_launch *launch, const ht_log_line *line)
{
    nccl *self = launch->state;
    size_t last = 0;
    for (size_t i = 0; i < line->count; i++) {
        if (ht_text_is(line->words[i], "busbw")) {
            self->places++;
            last = i;
        }
    }
    self->places = ht_clamp(self->places, 1, PLACES);
    self->trailing = line->count > last + 2 ? line->count - last - 2 : 0;
    self->heads[0] = line->text[0] == 'b' ? &MS : &US;
    self->heads[1] = &RATE;
    self->heads[2] = &BUS;
    self->heads[3] = strstr(line->text, "wrong") ? &WRONG : &ERROR;
    launch->layout = (ht_log_layout){.count = 2 + self->places * FIGURES};
}

typedef struct {
    const char *type, *reduction, *root;
} variant;

static bool is_same(const char *a, const char *b)
{
    return a ? ht_text_is(b, a) : !b;
}

/* Versions differ in which of these they print, and some leave a column blank. */
static variant variant_of(const ht_log_line *line, size_t end)
{
    variant found = {0};
    for (size_t i = 2; i < end; i++) {
        const char *word = line->words[i];
        if (ht_log_is_count(word))
            found.root = word;
        else if (!found.type && word[0] != '-')
            found.type = word;
        else if (word[0] != '-' && !ht_text_is(word, "none"))
            found.reduction = word;
    }
    return found;
}

/* The first of the variant's tables. A size below the last one starts another cycle of -N. */
static ht_log_table *tables_for(ht_log_launch *launch, const ht_log_line *line, variant wanted, int64_t bytes)
{
    const nccl *self = launch->state;
    for (size_t end = launch->table_count; end > 0; end -= self->places) {
        ht_log_table *table = &launch->tables[end - self->places];
        const ht_test_record *test = &table->test;
        if (!is_same(test->type, wanted.type) || !is_same(test->reduction, wanted.reduction) ||
            !is_same(test->root, wanted.root))
            continue;
        /* Sizes are rounded down to whole elements, so they may repeat; but they also do when a second job prints. */
        if (bytes > ht_log_last_size(table) ||
            (bytes == ht_log_last_size(table) && (bytes == 0 || !launch->follows_unfinished)))
            return table;
        if (launch->follows_unfinished || bytes != table->rows[0].bytes)
            return NULL;
        break;
    }
    for (size_t place = 0; place < self->places; place++) {
        ht_log_table *table = ht_log_table_add(launch, line->number, NULL);
        table->test.type = wanted.type ? ht_log_keep(launch, "%s", wanted.type) : NULL;
        table->test.reduction = wanted.reduction ? ht_log_keep(launch, "%s", wanted.reduction) : NULL;
        table->test.root = wanted.root ? ht_log_keep(launch, "%s", wanted.root) : NULL;
        table->test.in_place = place > 0;
        table->unit = 1e3;
    }
    return &launch->tables[launch->table_count - self->places];
}

static void leave_out_all(ht_log_launch *launch, const ht_log_line *line)
{
    for (size_t i = 0; i < launch->table_count; i++) {
        launch->tables[i].count = 0;
        launch->tables[i].closed = true;
    }
    ((nccl *)launch->state)->stage = SUMMARY;
    ht_log_break(launch, line->number, HT_LOG_MIXED);
}

static void take_row(ht_log_launch *launch, const ht_log_line *line)
{
    const nccl *self = launch->state;
    const size_t figures = self->places * FIGURES + self->trailing;
    bool fits = line->count >= 2 + figures && line->count <= 5 + figures && ht_log_is_count(line->words[1]);
    const size_t first = fits ? line->count - figures : 0;
    ht_log_row rows[PLACES] = {ht_log_row_blank(), ht_log_row_blank()};
    for (size_t place = 0; fits && place < self->places; place++) {
        rows[place].bytes = ht_log_count(line->words[0]);
        rows[place].cells[HT_CELL_ITERATIONS].value = (double)self->iterations;
        const char *const *words = line->words + first + place * FIGURES;
        fits = ht_log_cells_read(&rows[place], self->heads, words, FIGURES) && !ht_log_is_count(words[1]) &&
               !ht_log_is_count(words[2]) &&
               !(self->heads[3] == &WRONG && strchr(words[3], '.') && !strchr(words[3], 'e'));
        /* Until the summary has been read, that is all that is known of a row with an `error`. */
        if (self->heads[3] == &ERROR && !ht_text_is(words[3], "N/A"))
            rows[place].verified = "passed";
    }
    if (!fits) {
        ht_log_row_refuse(launch, line);
        return;
    }
    ht_log_table *tables = tables_for(launch, line, variant_of(line, first), rows[0].bytes);
    for (size_t place = 0; tables && place < self->places; place++)
        ht_log_row_add(launch, &tables[place], &rows[place]);
    if (!tables)
        leave_out_all(launch, line);
}

/* The message's host name follows the row's last word with no space. */
static void keep_start(nccl *self, const ht_log_line *line)
{
    size_t end = 2;
    while (end < line->count && !strchr(line->words[end], ':'))
        end++;
    if (end == line->count || end > 4)
        return;
    self->waiting_line = line->number;
    const char *glued = line->words[end];
    size_t kept = glued[0] == '-' ? 2 : (size_t)(ht_log_count(glued) >= 0);
    for (size_t i = 0; i < HT_COUNT(REDUCTIONS); i++)
        kept = ht_log_after(glued, REDUCTIONS[i]) ? strlen(REDUCTIONS[i]) : kept;
    const size_t length = (size_t)(glued - line->words[0]) + kept;
    if (kept > 0 && length < sizeof self->waiting)
        snprintf(self->waiting, sizeof self->waiting, "%.*s", ht_log_fit(line->text, length), line->text);
}

static bool take_figures(ht_log_launch *launch, const ht_log_line *line)
{
    nccl *self = launch->state;
    if (self->waiting[0] && line->count == self->places * FIGURES + self->trailing && ht_log_count(line->text) >= 0) {
        ht_log_line *whole = ht_new(1, sizeof *whole);
        char *text = ht_format("%s %s", self->waiting, line->text);
        whole->number = self->waiting_line;
        ht_log_line_set(whole, text);
        take_row(launch, whole);
        free(text);
        free(whole);
        self->waiting[0] = '\0';
        return true;
    }
    if (!ht_log_is_count(line->words[0]) || (line->count > 1 ? ht_log_count(line->words[1]) < 0 : !line->unended))
        return false;
    if (self->waiting[0])
        ht_log_break(launch, line->number, "the row before this one lacks its figures, and is left out");
    self->waiting[0] = '\0';
    if (strstr(line->text, " NCCL "))
        keep_start(self, line);
    if (!self->waiting[0])
        take_row(launch, line);
    return true;
}

static bool take_other(ht_log_launch *launch, const ht_log_line *line)
{
    nccl *self = launch->state;
    const char *value = NULL;
    ht_log_cell mean;
    if ((value = ht_log_after(line->text, "Out of bounds values : "))) {
        self->stage = SUMMARY;
        self->all_right = ht_text_is(value, "0 OK");
        self->failed = strstr(value, "FAILED") || ht_log_count(value) > 0;
        if (ht_log_table_open(launch))
            ht_log_table_open(launch)->closed = true;
    } else if (ht_log_after(line->text, "Avg bus bandwidth : ")) {
        const char *number = line->words[4];
        self->mean_bus = !line->unended && ht_log_cell_read(number, 1e3, &mean) ? mean.value : 0;
    } else if (self->stage == DEVICES &&
               (ht_log_after(line->text, "Rank 9 ") || ht_log_after(line->text, "Device 9 "))) {
        take_device(launch, line);
    } else if (!launch->run.library &&
               (ht_log_after(line->text, "NCCL version 9") || ht_log_after(line->text, "RCCL version 9"))) {
        self->is_rccl = line->text[0] == 'R';
        launch->run.library = ht_log_keep(launch, "%s %s", line->words[0], line->words[2]);
    } else if (!ht_log_after(line->text, "Collective test concluded")) {
        /* Those of 2017 mark their rows as comments. */
        return self->stage == HEADS && (!line->comment || self->heads[0] == &MS) && take_figures(launch, line);
    }
    return true;
}

static bool take(ht_log_launch *launch, const ht_log_line *line)
{
    nccl *self = launch->state;
    const stage found = stage_of(line);
    if (found == VERSION)
        take_version(launch, line);
    else if (found == NAME)
        self->program = ht_log_keep(launch, "%s", line->words[3]);
    else if (found == OPTIONS)
        take_options(self, line->text);
    else if (found == HEADS)
        take_heads(launch, line);
    else if (!found)
        return take_other(launch, line);
    self->stage = found;
    return true;
}

/* Earlier versions do not print their name. The command may; and only allreduce's bus carries more than the data. */
static const char *guess_program(const ht_log_launch *launch)
{
    for (size_t i = 0; launch->mention && i < HT_COUNT(PROGRAMS); i++)
        if (strstr(launch->mention, PROGRAMS[i].program))
            return PROGRAMS[i].program;
    const ht_log_table *table = launch->tables;
    if (table->count == 0 || !table->test.reduction)
        return NULL;
    const ht_log_cell *cells = table->rows[table->count - 1].cells, rate = cells[HT_CELL_RATE],
                      bus = cells[HT_CELL_BUS_RATE];
    if (bus.value - bus.slack > rate.value + rate.slack)
        return "all_reduce_perf";
    if (bus.value + bus.slack < rate.value - rate.slack)
        return "reduce_scatter_perf";
    return table->test.root ? "reduce_perf" : NULL;
}

static void describe(ht_log_launch *launch, ht_log_table *table, const char *program)
{
    const nccl *self = launch->state;
    const int row = program ? ht_names_find(&PROGRAM_NAMES, program) : -1;
    const ht_test kind = row >= 0 ? PROGRAMS[row].test : HT_TEST_NONE;
    ht_test_record *test = &table->test;
    test->program = program ? program : launch->format->tool;
    test->test = test->collective =
        kind ? HT_TESTS[kind].name : ht_log_own_name(launch, "nccl", program ? program : "unnamed");
    test->engine = self->is_rccl ? "rccl" : "nccl";
    test->time_means = "one call of a batch; the size is that of a rank's larger buffer";
    if (kind && !HT_TESTS[kind].shape.reduces)
        test->reduction = NULL;
    if (self->mean_bus > 0)
        test->mean_bus_mb_per_s = self->mean_bus;

    /* Without validation, the log still ends with "0 OK". */
    const bool believed = self->checks && (self->heads[3] == &WRONG || self->all_right);
    for (size_t i = 0; !believed && i < table->count; i++)
        if (ht_text_is(table->rows[i].verified, "passed"))
            table->rows[i].verified = "unchecked";
}

static void finish(ht_log_launch *launch)
{
    const nccl *self = launch->state;
    if (self->stage != SUMMARY || launch->table_count == 0)
        ht_log_cut(launch, launch->last_line, "the log is cut short: the summary of nccl-tests does not follow");
    if (launch->table_count == 0)
        return;
    const char *program = self->program ? self->program : guess_program(launch);
    if (!program)
        ht_log_note_add(launch, (ht_log_note){launch->line, "unknown-test", "the log does not say which collective ran",
                                              .loss = false});
    for (size_t i = 0; i < launch->table_count; i++)
        describe(launch, &launch->tables[i], program);
    if (self->failed)
        ht_log_fail_somewhere(launch);
}

const ht_log_format HT_LOG_NCCL = {"nccl-tests", sizeof(nccl), false, opens, take, finish};
