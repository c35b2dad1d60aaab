#include "common/survey/answers.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/arith.h"

/* An engine is faster than another only by more than this, and with no overlap of their intervals. */
#define MIN_LEAD 1.1

typedef struct {
    ht_survey_row rows[HT_MAX_SURVEY_ROWS];
    size_t count;
    const char *within;
    uint64_t bytes[HT_SURVEY_SIZES]; /* the largest that any engine has in that place */
    bool pingpong_unread;
} table;

static ht_label label(const char *text)
{
    ht_label made;
    snprintf(made.text, sizeof made.text, "%s", text ? text : "");
    return made;
}

static ht_label value_cell(const table *self, const ht_estimate *estimate)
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

static bool has_size(const table *self, const ht_survey_row *row, size_t size)
{
    return row->pingpong_bytes[size] == self->bytes[size];
}

static void fill_cells(const table *self, ht_answers *answers)
{
    const char *const heads[2][HT_SURVEY_COLUMNS] = {
        {"Engine and", "Ping-pong (us)", "", "", "Stream peak", "Size at", "Size at half", "Million", "Library"},
        {"stream --op", "", "", "", "(10^6 B/s)", "peak", "of peak", "messages/s", ""},
    };
    for (size_t column = 0; column < HT_SURVEY_COLUMNS; column++)
        for (size_t line = 0; line < 2; line++)
            answers->cells[line][column] = label(heads[line][column]);
    for (size_t size = 0; size < HT_SURVEY_SIZES; size++)
        snprintf(answers->cells[1][1 + size].text, sizeof(ht_label), "at %.20s",
                 ht_label_bytes(self->bytes[size]).text);

    for (size_t i = 0; i < self->count; i++) {
        const ht_survey_row *row = &self->rows[i];
        ht_label *cell = answers->cells[2 + i];
        snprintf(cell++->text, sizeof cell->text, "%s %s", HT_ENGINES[row->engine].name, row->op ? row->op : "");
        for (size_t size = 0; size < HT_SURVEY_SIZES; size++)
            *cell++ = has_size(self, row, size) ? value_cell(self, &row->pingpong_us[size]) : label("-");
        *cell++ = value_cell(self, &row->peak_mb_per_s);
        *cell++ = row->peak_bytes ? ht_label_bytes(row->peak_bytes) : label("-");
        snprintf(cell++->text, sizeof cell->text, "%s%.20s", row->half_is_a_bound ? "<= " : "",
                 row->half_bytes ? ht_label_bytes(row->half_bytes).text : "-");
        *cell++ = value_cell(self, &row->millions_per_s);
        *cell = label(row->library);
    }
}

static char *legend_of(const table *self)
{
    size_t min_launches = SIZE_MAX, max_launches = 0;
    bool unchecked = false;
    ht_error wrong = {""};
    for (const ht_survey_row *row = self->rows; row < self->rows + self->count; row++) {
        min_launches = ht_min(min_launches, row->launches);
        max_launches = ht_max(max_launches, row->launches);
        unchecked |= row->unchecked;
        if (row->corrupt)
            ht_error_append(&wrong, "%s%s", wrong.message[0] ? ", " : "DATA ARRIVED WRONG on ",
                            HT_ENGINES[row->engine].name);
    }
    const char *data = wrong.message[0] ? wrong.message : unchecked ? "DATA NOT CHECKED" : "Data checked";
    if (max_launches == 1)
        return ht_format("%s. %s covers the 95%% interval of one launch; launches differ by more.", data, self->within);
    /* Up to 8 launches, the 95% interval is their whole range. */
    const char *covered =
        ht_stats_interval_rank(max_launches) > 1 ? ht_pool_interval_name(max_launches) : "all of them";
    if (min_launches == max_launches)
        return ht_format("%s. Medians of %zu launches; %s covers %s.", data, max_launches, self->within, covered);
    return ht_format("%s. Medians of %zu to %zu launches; %s covers %s.", data, min_launches, max_launches,
                     self->within, covered);
}

/* How many times as fast `one` is. */
static double lead(const ht_estimate *one, const ht_estimate *other)
{
    return other->median / one->median;
}

static bool beats(const ht_estimate *one, const ht_estimate *other)
{
    return lead(one, other) > MIN_LEAD && one->high < other->low;
}

/* The engines that have a time at this size, fastest first. Returns how many. */
static size_t rank_engines(const table *self, size_t size, const ht_survey_row **ranked)
{
    size_t count = 0;
    for (const ht_survey_row *row = self->rows; row < self->rows + self->count; row++) {
        if (row->corrupt || !has_size(self, row, size))
            continue;
        size_t place = count++;
        for (; place > 0 && lead(&row->pingpong_us[size], &ranked[place - 1]->pingpong_us[size]) > 1; place--)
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
static void answer_contest(const table *self, size_t size, ht_answers *answers)
{
    static const char *const TOPICS[HT_SURVEY_SIZES] = {"Small", "Medium", "Large"};
    const ht_survey_row *ranked[HT_MAX_SURVEY_ROWS], *unsure[HT_MAX_SURVEY_ROWS];
    const size_t count = rank_engines(self, size, ranked);
    if (count < 2)
        return;
    const ht_estimate *best = &ranked[0]->pingpong_us[size];
    size_t ties = 1, doubts = 0;
    while (ties < count && !beats(best, &ranked[ties]->pingpong_us[size]))
        ties++;
    for (size_t i = ties; i < count; i++)
        if (!beats(best, &ranked[i]->pingpong_us[size]))
            unsure[doubts++] = ranked[i];

    const ht_estimate *last = &ranked[ties - 1]->pingpong_us[size];
    ht_error text = {""};
    append_names(&text, ranked, ties);
    if (doubts > 0) {
        ht_error_append(&text, " %s; ", ties == 1 ? "leads" : "lead");
        append_names(&text, unsure, doubts);
        ht_error_append(&text, " %s too noisy to rank", doubts == 1 ? "is" : "are");
    } else if (ties == 1) {
        ht_error_append(&text, " is fastest, at %s us: %.1f times as fast as %s", ht_label_real(best->median, 3).text,
                        lead(best, &ranked[1]->pingpong_us[size]), HT_ENGINES[ranked[1]->engine].name);
    } else {
        ht_error_append(&text, " tie within %s, at %s to %s us", lead(best, last) > MIN_LEAD ? "the noise" : "10%",
                        ht_label_real(best->median, 3).text, ht_label_real(last->median, 3).text);
    }
    ht_words_add(&answers->topics, "%s (%s)", TOPICS[size], ht_label_bytes(self->bytes[size]).text);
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

ht_answers ht_answers_of(const ht_survey_summary *summary, const char *within)
{
    table self = {.within = within};
    for (size_t engine = 1; engine < HT_ENGINE_NAMES.count; engine++)
        self.count += ht_survey_summary_row(summary, (ht_engine_id)engine, &self.rows[self.count]);
    ht_answers answers = {.engines = self.count};
    if (self.count == 0)
        return answers;
    for (const ht_survey_row *row = self.rows; row < self.rows + self.count; row++) {
        self.pingpong_unread |= row->pingpong_unread;
        for (size_t size = 0; size < HT_SURVEY_SIZES; size++)
            self.bytes[size] = ht_max(self.bytes[size], row->pingpong_bytes[size]);
    }
    fill_cells(&self, &answers);
    answers.legend = legend_of(&self);
    /* Inside a host, a put that nobody reads stays in the origin's cache. A stream's passive target never reads. */
    answers.data_use =
        self.pingpong_unread
            ? "Nobody read the data, which favours puts, so no engine is ranked; --buffers touch reads it."
            : "Ping-pong writes and reads all data, and ranks the engines. Nobody reads streamed puts, which helps "
              "them.";
    for (size_t size = 0; !self.pingpong_unread && size < HT_SURVEY_SIZES; size++)
        if (size == 0 || self.bytes[size] != self.bytes[size - 1])
            answer_contest(&self, size, &answers);
    answer_protocols(&self, &answers);
    return answers;
}

void ht_answers_free(ht_answers *answers)
{
    free(answers->legend);
    ht_words_free(&answers->topics);
    ht_words_free(&answers->answers);
}
