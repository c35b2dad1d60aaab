/* Turns the figures' levels into events, and says which figures could not be judged. */
#include <math.h>
#include <stdlib.h>

#include "analysis/history/steps.h"

/* At one distance between cores, a cache line's trips agree within this factor. */
#define STEADY_HANDOFF 1.2

/* In a history this short even a large step may not show, so the level is also set against the first nights. */
enum { SHORT_HISTORY = 30, FIRST_NIGHTS = 3 };

typedef struct {
    ht_history *history;
    const ht_track *track;
    const ht_track_source *source;
    double threshold;
    double last; /* its log time in its measurement's last night; NaN if that is not current */
} figure;

static double level_median(const figure *self, const float *values, size_t level)
{
    const ht_track *track = self->track;
    const size_t end = level + 1 < track->level_count ? track->levels[level + 1].first : self->history->runs->count;
    return values ? ht_median_of_nights(values, track->levels[level].first, end) : NAN;
}

/* A host's level is relative to the other hosts. */
static double measured_level(const figure *self, size_t level)
{
    const float *own = self->source->as_measured;
    return own ? level_median(self, own, level) : self->track->levels[level].log_time;
}

static double rise_of(const figure *self, const float *values, size_t level)
{
    return level_median(self, values, level) - level_median(self, values, level - 1);
}

/* It was the other hosts that moved, or the cores. NaN explains nothing. */
static bool has_other_cause(const figure *self, size_t level, double change)
{
    const ht_track_source *source = self->source;
    const double sign = copysign(1, change);
    return sign * rise_of(self, source->as_measured, level) <= self->threshold / 2 ||
           sign * rise_of(self, source->log_handoffs, level) > log(STEADY_HANDOFF) ||
           sign * (change - rise_of(self, source->log_slowdowns, level)) <= self->threshold / 2;
}

static ht_event_state state_of(const figure *self, double before)
{
    if (self->track->now - before <= self->threshold)
        return HT_OVER;
    if (isnan(self->last))
        return HT_NOT_MEASURED;
    const bool is_back = self->last - before <= self->threshold && self->last < (before + self->track->now) / 2;
    return is_back ? HT_SEEMS_OVER : HT_HOLDS;
}

static double shown(const ht_track_source *source, double log_time)
{
    return source->rate_scale > 0 ? source->rate_scale / exp(log_time) : exp(log_time) / 1e3;
}

static void add_doubt(const figure *self, const char *what)
{
    char *name = ht_subject_name(&self->source->subject);
    ht_words_add(&self->history->doubts, "%s: %s %s", self->history->runs->newest[self->source->measurement]->name,
                 name, what);
    free(name);
}

static void add_events(const figure *self)
{
    const ht_track *track = self->track;
    for (size_t level = 1; level < track->level_count; level++) {
        const double before = track->levels[level - 1].log_time, change = track->levels[level].log_time - before;
        const bool is_last = level + 1 == track->level_count;
        const ht_event_state state = change > 0 ? state_of(self, before) : HT_NO_STATE;
        if (has_other_cause(self, level, change)) {
            if (state == HT_HOLDS && !track->is_host && self->last - before > log1p(self->history->criteria.rule_out))
                add_doubt(self, "is slower, but the cores have moved or are busy too");
            continue;
        }
        if (state == HT_SEEMS_OVER)
            add_doubt(self, "was back at its old level in the last night, which one night does not confirm");
        ht_history_add(self->history, (ht_event){change > 0 ? HT_SLOWER : HT_FASTER, state, track->levels[level].first,
                                                 self->source->measurement, self->source->subject,
                                                 shown(self->source, measured_level(self, level - 1)),
                                                 shown(self->source, measured_level(self, level)),
                                                 self->source->rate_scale > 0 ? "MB/s" : "us",
                                                 .is_sudden = is_last && track->is_sudden});
    }
}

static double first_level(const ht_track *track)
{
    size_t end = 0;
    for (size_t seen = 0; seen < FIRST_NIGHTS; end++)
        seen += isnan(track->log_times[end]) ? 0 : 1;
    return ht_median_of_nights(track->log_times, 0, end);
}

/* A last night that is much slower is no all-clear, even if chance could have made it. */
static void check_last_night(const figure *self)
{
    const ht_track *track = self->track;
    const bool is_short = track->nights < SHORT_HISTORY && track->level_count == 1;
    const double since_first = is_short ? fmin(self->last, track->now) - first_level(track) : 0;
    const double rise = isnan(self->last) ? 0 : fmax(self->last - track->now, since_first);
    if (!(rise > log1p(self->history->criteria.rule_out)))
        return;
    char *what = ht_format("took %.0f%% longer in the last night, but its nights are too few or too noisy to tell",
                           100 * expm1(rise));
    add_doubt(self, what);
    free(what);
}

static bool is_same_size(const ht_track_source *one, const ht_track_source *other)
{
    return one->measurement == other->measurement && one->subject.bytes >= 0 &&
           one->subject.bytes == other->subject.bytes;
}

/* Of the figures in a measurement's last night. A size is judged if it is at any of its distances. */
static void note_unjudged(ht_history *history, const ht_tracks *all, size_t measurement)
{
    size_t hosts = 0, others = 0, most_nights = 0;
    bool is_measured = false, is_judged = false, has_any = false;
    for (size_t i = 0; i < all->count; i++) {
        const ht_track *track = &all->tracks[i];
        if (all->sources[i].measurement != measurement)
            continue;
        if (!isnan(track->log_times[history->last_night[measurement]])) {
            has_any = is_measured = true;
            is_judged |= track->level_count > 0;
            most_nights =
                track->level_count == 0 && !track->is_host && track->nights > most_nights ? track->nights : most_nights;
        }
        if (i + 1 < all->count && is_same_size(&all->sources[i], &all->sources[i + 1]))
            continue;
        hosts += is_measured && !is_judged && ht_text_is(all->sources[i].subject.figure, "sending");
        others += is_measured && !is_judged && !track->is_host;
        is_measured = is_judged = false;
    }
    const ht_reading *reading = history->runs->newest[measurement];
    if (others > 0)
        ht_words_add(&history->doubts, "%s has too few nights: %zu%s, where %d are needed", reading->name, most_nights,
                     reading->series && reading->series->all_figures ? " with the cores as far apart as in the last"
                                                                     : "",
                     HT_MIN_NIGHTS);
    else if (hosts > 0)
        ht_words_add(&history->notes, "%s: hosts with fewer than %d nights, whose figures are not judged yet: %zu",
                     reading->name, HT_MIN_NIGHTS, hosts);
    if (!has_any && !reading->test->part_of)
        ht_words_add(&history->doubts, "%s has no figure in the last night", reading->name);
}

void ht_history_add_changes(ht_history *history)
{
    const double threshold = log1p(history->criteria.threshold);
    ht_tracks all = ht_tracks_of(history->runs);
    ht_find_levels(all.tracks, all.count, history->runs->count, threshold);
    for (size_t measurement = 0; measurement < history->runs->measurements; measurement++)
        if (history->is_current[measurement])
            note_unjudged(history, &all, measurement);

    double *visible = ht_new(all.count, sizeof *visible);
    for (size_t i = 0; i < all.count; i++) {
        const ht_track *track = &all.tracks[i];
        const size_t measurement = all.sources[i].measurement;
        const figure self = {history, track, &all.sources[i], threshold,
                             history->is_current[measurement] ? track->log_times[history->last_night[measurement]]
                                                              : NAN};
        visible[i] = isnan(self.last) ? NAN : track->visible;
        if (track->level_count == 0)
            continue;
        history->figures++;
        add_events(&self);
        check_last_night(&self);
    }
    history->visible = expm1(ht_stats_median(visible, all.count));
    free(visible);
    ht_tracks_free(&all);
}
