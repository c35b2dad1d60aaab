#include "survey/answers.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"

/* An engine is faster than another only by more than this, and with no overlap of their ranges. */
#define LEAST_LEAD 1.1

typedef struct {
    ht_survey_row rows[HT_MOST_SURVEY_ROWS];
    size_t count;
    const char *within;
} table;

/* A figure in which engines are ranked. */
typedef struct {
    const char *topic, *unit;
    size_t estimate, bytes; /* offsets in a row */
    bool is_time;
} contest;

#define OF(member) offsetof(ht_survey_row, member)

static const contest CONTESTS[] = {
    {"Small, one at a time", "us", OF(latency_us), OF(small_bytes), true},
    {"Small, streamed", "million/s", OF(millions_per_s), OF(small_bytes), false},
    {"Large", "MB/s", OF(large_mb_per_s), OF(large_bytes), false},
};

static ht_label label(const char *text)
{
    ht_label made;
    snprintf(made.text, sizeof made.text, "%s", text ? text : "");
    return made;
}

static ht_label figure(const table *self, const ht_estimate *estimate)
{
    if (!isfinite(estimate->median))
        return label("-");
    ht_label made = ht_label_real(estimate->median, 3);
    const size_t length = strlen(made.text);
    if (isfinite(estimate->low) && isfinite(estimate->high))
        snprintf(made.text + length, sizeof made.text - length, " %s%2.0f%%", self->within,
                 ceil(100 * ht_stats_half_width(estimate)));
    return made;
}

static void fill_cells(const table *self, ht_answers *answers)
{
    const ht_label small = ht_label_bytes(self->rows[0].small_bytes);
    const char *const heads[2][HT_SURVEY_COLUMNS] = {
        {"Engine, and", "Ping-pong (us)", "Peak (MB/s", "Peak", "Half of", "Million", "Library"},
        {"its stream", "", "of 10^6 B)", "at", "it at", "messages/s", ""},
    };
    for (size_t column = 0; column < HT_SURVEY_COLUMNS; column++)
        for (size_t line = 0; line < 2; line++)
            answers->cells[line][column] = label(heads[line][column]);
    snprintf(answers->cells[1][1].text, sizeof small.text, "at %.20s", small.text);

    for (size_t i = 0; i < self->count; i++) {
        const ht_survey_row *row = &self->rows[i];
        ht_label *cells = answers->cells[2 + i];
        snprintf(cells[0].text, sizeof cells[0].text, "%s %s", HT_ENGINES[row->engine].name, row->op ? row->op : "");
        cells[1] = figure(self, &row->latency_us);
        cells[2] = figure(self, &row->peak_mb_per_s);
        cells[3] = row->peak_bytes ? ht_label_bytes(row->peak_bytes) : label("-");
        cells[4] = row->half_bytes ? ht_label_bytes(row->half_bytes) : label("-");
        if (row->half_is_a_bound)
            snprintf(cells[4].text, sizeof cells[4].text, "<= %.20s", ht_label_bytes(row->half_bytes).text);
        cells[5] = figure(self, &row->millions_per_s);
        cells[6] = label(row->library);
    }
}

static char *legend_of(const table *self)
{
    size_t fewest = SIZE_MAX, most = 0;
    bool unchecked = false;
    ht_error wrong = {""};
    for (const ht_survey_row *row = self->rows; row < self->rows + self->count; row++) {
        fewest = ht_min(fewest, row->launches);
        most = ht_max(most, row->launches);
        unchecked |= row->unchecked;
        if (row->corrupt)
            ht_error_append(&wrong, "%s%s", wrong.message[0] ? ", " : "DATA ARRIVED WRONG on ",
                            HT_ENGINES[row->engine].name);
    }
    const char *data = wrong.message[0] ? wrong.message : unchecked ? "DATA NOT CHECKED" : "Data checked";
    if (most == 1)
        return ht_format("%s. %s covers the 95%% interval of one launch; launches differ by more.", data, self->within);
    if (fewest == most)
        return ht_format("%s. Medians of %zu launches; %s covers all of them.", data, most, self->within);
    return ht_format("%s. Medians of %zu to %zu launches; %s covers all of them.", data, fewest, most, self->within);
}

static const ht_estimate *entry_of(const ht_survey_row *row, const contest *of)
{
    return (const ht_estimate *)((const char *)row + of->estimate);
}

static uint64_t bytes_of(const ht_survey_row *row, const contest *of)
{
    return *(const uint64_t *)((const char *)row + of->bytes);
}

/* How many times as fast `one` is. */
static double lead(const ht_estimate *one, const ht_estimate *other, const contest *of)
{
    return of->is_time ? other->median / one->median : one->median / other->median;
}

static bool beats(const ht_estimate *one, const ht_estimate *other, const contest *of)
{
    return lead(one, other, of) > LEAST_LEAD && (one->high < other->low || other->high < one->low);
}

/* The engines that have the figure at the largest size that any has, fastest first. Returns how many. */
static size_t rank_engines(const table *self, const contest *of, const ht_survey_row **ranked)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < self->count; i++)
        bytes = ht_max(bytes, bytes_of(&self->rows[i], of));
    size_t count = 0;
    for (const ht_survey_row *row = self->rows; row < self->rows + self->count; row++) {
        if (row->corrupt || !isfinite(entry_of(row, of)->median) || bytes_of(row, of) != bytes)
            continue;
        size_t place = count++;
        for (; place > 0 && lead(entry_of(row, of), entry_of(ranked[place - 1], of), of) > 1; place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = row;
    }
    return count;
}

static void append_names(ht_error *text, const ht_survey_row *const *rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ht_error_append(text, "%s%s", i == 0 ? "" : i + 1 == count ? " and " : ", ", HT_ENGINES[rows[i]->engine].name);
}

/* An engine that the fastest does not beat, but which is behind one that it does beat, is in no tie. */
static void answer_contest(const table *self, const contest *of, ht_answers *answers)
{
    const ht_survey_row *ranked[HT_MOST_SURVEY_ROWS], *unsure[HT_MOST_SURVEY_ROWS];
    const size_t count = rank_engines(self, of, ranked);
    if (count < 2)
        return;
    const ht_estimate *best = entry_of(ranked[0], of);
    size_t ties = 1, doubts = 0;
    while (ties < count && !beats(best, entry_of(ranked[ties], of), of))
        ties++;
    for (size_t i = ties; i < count; i++)
        if (!beats(best, entry_of(ranked[i], of), of))
            unsure[doubts++] = ranked[i];

    const ht_estimate *last = entry_of(ranked[ties - 1], of);
    ht_error text = {""};
    append_names(&text, ranked, ties);
    if (doubts > 0) {
        ht_error_append(&text, " %s; ", ties == 1 ? "leads" : "lead");
        append_names(&text, unsure, doubts);
        ht_error_append(&text, " %s too noisy to rank", doubts == 1 ? "is" : "are");
    } else if (ties == 1) {
        ht_error_append(&text, " is fastest, at %s %s: %.1f times as fast as %s", ht_label_real(best->median, 3).text,
                        of->unit, lead(best, entry_of(ranked[1], of), of), HT_ENGINES[ranked[1]->engine].name);
    } else {
        ht_error_append(&text, " tie within %s, at %s to %s %s",
                        lead(best, last, of) > LEAST_LEAD ? "the noise" : "10%",
                        ht_label_real(fmin(best->median, last->median), 3).text,
                        ht_label_real(fmax(best->median, last->median), 3).text, of->unit);
    }
    ht_words_add(&answers->topics, "%s (%s)", of->topic, ht_label_bytes(bytes_of(ranked[0], of)).text);
    ht_words_add(&answers->answers, "%s", text.message);
}

static void append_jump(ht_error *text, const ht_jump *jump)
{
    ht_error_append(text, "%" PRIu64 " B", jump->bytes);
    if (isfinite(jump->below_ns) && isfinite(jump->above_ns))
        ht_error_append(text, " (%s to %s us)", ht_label_real(jump->below_ns / 1000, 2).text,
                        ht_label_real(jump->above_ns / 1000, 2).text);
}

static void answer_protocols(const table *self, ht_answers *answers)
{
    for (const ht_survey_row *row = self->rows; row < self->rows + self->count; row++) {
        if (!row->has_eager_limit && row->engine != HT_ENGINE_MPI)
            continue;
        ht_error text;
        ht_error_set(&text, "%s: %s", HT_ENGINES[row->engine].name,
                     row->has_eager_limit ? ""
                     : row->sought_limit  ? "no limit was found among these sizes"
                                          : "not looked for");
        if (row->has_eager_limit)
            append_jump(&text, &row->eager_limit);
        ht_words_add(&answers->topics, "Largest eager message");
        ht_words_add(&answers->answers, "%s", text.message);
    }

    const char *topic = "Other steps, just past";
    bool sought = false;
    for (const ht_survey_row *row = self->rows; row < self->rows + self->count; row++) {
        sought |= row->sought_steps;
        ht_error text = {""};
        for (size_t i = 0; i < row->step_count; i++) {
            ht_error_append(&text, "%s", i ? ", " : "");
            append_jump(&text, &row->steps[i]);
        }
        if (row->step_count > 0) {
            ht_words_add(&answers->topics, "%s", topic);
            ht_words_add(&answers->answers, "%s: %s", HT_ENGINES[row->engine].name, text.message);
            topic = "";
        }
    }
    if (*topic) {
        ht_words_add(&answers->topics, "Other steps");
        ht_words_add(&answers->answers, "%s", sought ? "none was found" : "not looked for");
    }
}

ht_answers ht_answers_of(const ht_tally *tally, const char *within)
{
    table self = {.within = within};
    for (size_t engine = 1; engine < HT_ENGINE_NAMES.count; engine++)
        self.count += ht_tally_row(tally, (ht_engine_id)engine, &self.rows[self.count]);
    ht_answers answers = {.engines = self.count};
    if (self.count == 0)
        return answers;
    fill_cells(&self, &answers);
    answers.legend = legend_of(&self);
    for (size_t i = 0; i < HT_COUNT(CONTESTS); i++)
        answer_contest(&self, &CONTESTS[i], &answers);
    answer_protocols(&self, &answers);
    return answers;
}

void ht_answers_free(ht_answers *answers)
{
    free(answers->legend);
    ht_words_free(&answers->topics);
    ht_words_free(&answers->answers);
}
