/* Groups the sources' measurements by the job that they do. Only those of one job are ranked against each other. */
#include <stdlib.h>
#include <string.h>

#include "analysis/rank/steps.h"
#include "common/base/quote.h"

enum { MAX_IN_ERROR = 3 };

#define USE_PINGPONG                                                                                              \
    "latency is half a round trip with send, and a whole operation with put or get; pingpong is the same job on " \
    "every engine"

typedef struct {
    ht_ranking *ranking;
    ht_words keys, keys_without_ranks; /* by job */
    bool has_latency[2];               /* by whether it is a ping-pong */
} grouping;

static bool states_ranks(const ht_series *series)
{
    return series->test->run->ranks >= 0;
}

/* A log that does not state its ranks joins a job, if only one fits. */
static size_t find_job(const grouping *self, const ht_series *series, const char *key)
{
    const ht_words *keys = states_ranks(series) ? &self->keys : &self->keys_without_ranks;
    size_t found = keys->count, fitting = 0;
    for (size_t i = 0; i < keys->count; i++) {
        if (ht_text_is(self->keys.items[i], key))
            return i;
        if (ht_text_is(keys->items[i], key) && fitting++ == 0)
            found = i;
    }
    return fitting == 1 ? found : keys->count;
}

static void add_entry(grouping *self, ht_rank_source *source, const ht_series *series)
{
    ht_ranking *ranking = self->ranking;
    char *key = ht_job_key(series->test, true), *without_ranks = ht_job_key(series->test, false);
    const size_t index = find_job(self, series, key);
    if (index == ranking->job_count) {
        ranking->jobs = ht_grow(ranking->jobs, ranking->job_count++, sizeof *ranking->jobs);
        ranking->jobs[index] = (ht_ranked_job){0};
        ht_words_add(&self->keys, "%s", key);
        ht_words_add(&self->keys_without_ranks, "%s", without_ranks);
    }
    ht_ranked_job *job = &ranking->jobs[index];
    job->entries = ht_grow(job->entries, job->count, sizeof *job->entries);
    job->entries[job->count++] = (ht_rank_entry){source, .series = series};
    if (ht_text_is(series->test->test, "latency"))
        self->has_latency[strstr(key, "pingpong") != NULL] = true;
    free(without_ranks);
    free(key);
}

static void leave_out(ht_ranking *self, const ht_rank_source *source, const ht_series *series, const char *reason)
{
    char *label = ht_series_label(series->test);
    ht_words_add(&self->unranked, "%s: %s (%s).", ht_rank_source_name(source), label, reason);
    free(label);
}

static void add_entries(grouping *self, bool with_ranks)
{
    ht_ranking *ranking = self->ranking;
    for (ht_rank_source *source = ranking->sources; source < ranking->sources + ranking->source_count; source++) {
        if (source->series.count == 0 && with_ranks)
            ht_words_add(&ranking->unranked, "%s: it has no measurement of its own.", ht_rank_source_name(source));
        for (size_t i = 0; i < source->series.count; i++) {
            const ht_series *series = &source->series.items[i];
            if (states_ranks(series) != with_ranks)
                continue;
            if (ht_text_is(series->test->test, "links") || (series->count && series->cells->first->from))
                leave_out(ranking, source, series, "link scans are compared two at a time");
            else
                add_entry(self, source, series);
        }
    }
}

/* Programs reduce their timings in different ways. An entry that lacks the kind of time that the others have goes. */
static void use_one_kind_of_time(ht_ranking *self, ht_ranked_job *job)
{
    const ht_series **all = ht_new(job->count, sizeof(const ht_series *));
    ht_estimator common = {0};
    while (job->count > 1) {
        for (size_t i = 0; i < job->count; i++)
            all[i] = job->entries[i].series;
        common = ht_common_estimator(all, (int)job->count);
        if (common.lacking_side < 0)
            break;
        ht_rank_entry *lacking = &job->entries[common.lacking_side];
        leave_out(self, lacking->source, lacking->series,
                  "it does not record the kind of time that another side gives");
        memmove(lacking, lacking + 1, (--job->count - (size_t)common.lacking_side) * sizeof *lacking);
    }
    free(all);
    if (job->count < 2 || !common.time_of)
        return;
    for (ht_rank_entry *entry = job->entries; entry < job->entries + job->count; entry++) {
        entry->view = ht_new(1, sizeof *entry->view);
        *entry->view = ht_series_view(entry->series, common.time_of);
        entry->series = entry->view;
    }
    ht_words_add(&job->notes, "The sides are from different programs, so each side's time here is %s.", common.name);
}

/* What all entries share. One-sided and two-sided tests can share only `pingpong`. */
static char *title_of(const ht_ranked_job *job)
{
    const ht_series *first = job->entries->series;
    bool same_name = true;
    for (size_t i = 1; i < job->count; i++)
        same_name &= ht_text_is(job->entries[i].series->test->test, first->test->test);
    ht_text title;
    FILE *out = ht_text_open(&title);
    fputs(same_name ? first->test->test : "pingpong", out);
    for (size_t row = 1; row < HT_PARAMETER_COUNT; row++) {
        bool is_shared = ht_measurement_is_unusual(&first->measurement, row);
        for (size_t i = 1; is_shared && i < job->count; i++) {
            const ht_series *series = job->entries[i].series;
            const char *value = series->measurement.values[row];
            is_shared = ht_text_is(value, first->measurement.values[row]);
        }
        if (is_shared)
            fprintf(out, ", %s%s", HT_PARAMETERS[row].label ? HT_PARAMETERS[row].label : "",
                    first->measurement.values[row]);
    }
    return ht_text_close(&title);
}

/* Returns whether the job has two entries or more. If not, it is freed. */
static bool settle_job(ht_ranking *self, ht_ranked_job *job)
{
    use_one_kind_of_time(self, job);
    if (job->count < 2) {
        leave_out(self, job->entries->source, job->entries->series, "no other side did the same job");
        free(job->entries);
        return false;
    }
    job->title = title_of(job);
    for (size_t i = 0; i < job->count; i++)
        job->entries[i].source->is_ranked = true;
    return true;
}

static ht_status refuse(const ht_ranking *self, bool mixes_latencies, ht_error *error)
{
    ht_text text;
    FILE *out = ht_text_open(&text);
    const bool is_one_side = self->source_count == 1 && !mixes_latencies;
    fputs(is_one_side ? "there is only one side: no test was run in two ways"
                      : "no two sides did the same job, so none can be ranked",
          out);
    for (size_t i = 0; i < self->unranked.count && i < MAX_IN_ERROR; i++) {
        char *line = ht_format("%.200s", self->unranked.items[i]);
        fputs("\n  ", out);
        ht_quote_terminal(out, line);
        free(line);
    }
    fprintf(out, "\n  %s",
            mixes_latencies ? USE_PINGPONG
            : is_one_side   ? "give two sides or more, or launches with different --label, --engine or --algorithm"
                          : "sides must share the test, the number of ranks, the completion, --start and --verify all");
    ht_error_set(error, "%s", ht_text_close(&text));
    free(text.data);
    return HT_USAGE;
}

ht_status ht_rank_find_jobs(ht_ranking *ranking, ht_error *error)
{
    size_t measurements = 0;
    for (size_t i = 0; i < ranking->source_count; i++)
        measurements += ranking->sources[i].series.count;
    if (measurements > HT_MAX_MEASUREMENTS)
        return ht_fail(error, HT_USAGE, "the sides hold %zu measurements, and a ranking takes at most %d", measurements,
                       HT_MAX_MEASUREMENTS);
    grouping self = {.ranking = ranking};
    add_entries(&self, true);
    add_entries(&self, false);
    ht_words_free(&self.keys);
    ht_words_free(&self.keys_without_ranks);

    size_t kept = 0;
    for (size_t i = 0; i < ranking->job_count; i++)
        if (settle_job(ranking, &ranking->jobs[i]))
            ranking->jobs[kept++] = ranking->jobs[i];
    ranking->job_count = kept;
    const bool mixes_latencies = self.has_latency[false] && self.has_latency[true];
    if (mixes_latencies)
        ht_words_add(&ranking->notes, "Two-sided and one-sided tests are kept apart: " USE_PINGPONG ".");
    return kept ? HT_OK : refuse(ranking, mixes_latencies, error);
}
