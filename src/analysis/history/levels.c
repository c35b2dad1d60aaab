#include "analysis/history/levels.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/history/lasting.h"
#include "common/base/alloc.h"
#include "common/stats/stats.h"

/* A sudden change is of a few nights at most, and is set against so many of the latest. */
enum { MAX_SUDDEN_NIGHTS = 6, REFERENCE_NIGHTS = 60, POLISHES = 3 };

/* For hosts, and again for other figures. It is under their share, since a level and its noise are only estimates. */
#define SUDDEN_RATE (HT_HISTORY_FALSE_ALARM_RATE / 6)

/* Of sorted normal values, those that are a share s apart in rank lie about 2.9 s standard deviations apart. */
#define SPACING 2.9

/* Noise under this share of the threshold, or under a float's precision, is taken to be that much. */
#define MIN_NOISE_SHARE 0.1
#define MIN_NOISE 1e-5

/* Copies those that are not NaN. The caller frees them. */
static double *known_values(const float *values, size_t first, size_t end, size_t *count)
{
    double *known = ht_new(end - first, sizeof *known);
    *count = 0;
    for (size_t night = first; night < end; night++)
        if (!isnan(values[night]))
            known[(*count)++] = values[night];
    return known;
}

double ht_median_of_nights(const float *values, size_t first, size_t end)
{
    size_t count = 0;
    double *known = known_values(values, first, end, &count);
    const double median = ht_stats_median(known, count);
    free(known);
    return median;
}

/* Tukey's median polish: a value is its host's part, plus its night's, plus noise. */
void ht_split_common(ht_track *hosts, size_t count, size_t nights, float *common)
{
    double *of_host = ht_new(count, sizeof *of_host), *of_night = ht_new(nights, sizeof *of_night),
           *rest = ht_new(count + nights, sizeof *rest);
    for (int polish = 0; polish < POLISHES; polish++) {
        for (size_t host = 0; host < count; host++) {
            for (size_t night = 0; night < nights; night++)
                rest[night] = hosts[host].log_times[night] - of_night[night];
            of_host[host] = ht_stats_median(rest, nights);
        }
        for (size_t night = 0; night < nights; night++) {
            for (size_t host = 0; host < count; host++)
                rest[host] = hosts[host].log_times[night] - of_host[host];
            of_night[night] = ht_stats_median(rest, count);
        }
    }
    const double typical = ht_stats_median(of_host, count);
    for (size_t night = 0; night < nights; night++) {
        common[night] = (float)(typical + of_night[night]);
        for (size_t host = 0; host < count; host++)
            hosts[host].log_times[night] -= (float)of_night[night];
    }
    free(rest);
    free(of_night);
    free(of_host);
}

/* From how closely the values crowd, which a step does not hide as it would their distances from the median. */
static double own_noise(ht_track *track, size_t nights)
{
    double *known = known_values(track->log_times, 0, nights, &track->nights);
    double *sorted = ht_stats_sorted(known, track->nights), noise = NAN;
    if (track->nights >= HT_MIN_NIGHTS) {
        const size_t apart = track->nights / 4;
        for (size_t i = 0; i + apart < track->nights; i++)
            known[i] = sorted[i + apart] - sorted[i];
        noise = ht_stats_median(known, track->nights - apart) / (SPACING * (double)apart / (double)(track->nights + 1));
    }
    free(sorted);
    free(known);
    return noise;
}

/* One for each figure that has nights enough. A few nights may look quiet by luck, so none is quieter than its group.
 */
static ht_stretches whole_stretches(ht_track *tracks, size_t count, size_t nights, double threshold)
{
    ht_stretches stretches = {ht_new(count, sizeof(ht_stretch)), 0};
    double *noises = ht_new(count, sizeof *noises);
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && tracks[end].group == tracks[first].group; end++)
            noises[end] = own_noise(&tracks[end], nights);
        const double least =
            fmax(ht_stats_median(noises + first, end - first), fmax(MIN_NOISE_SHARE * threshold, MIN_NOISE));
        for (size_t i = first; i < end; i++) {
            tracks[i].now = tracks[i].visible = NAN;
            if (tracks[i].nights >= HT_MIN_NIGHTS)
                stretches.items[stretches.count++] = (ht_stretch){&tracks[i], fmax(noises[i], least), 0, nights};
        }
    }
    free(noises);
    return stretches;
}

/* A stretch's level, and its last nights if they lie off that level by about as much as the very last. */
typedef struct {
    double level;
    size_t tail_first, tail_nights;
    double last, least; /* how far off: the last night, and the nearest of the tail */
} departure;

static departure departure_of(const ht_stretch *stretch, size_t nights, double threshold)
{
    const float *values = stretch->track->log_times;
    departure self = {ht_median_of_nights(values, stretch->first, stretch->end), stretch->end, .least = INFINITY};
    for (size_t night = stretch->end; stretch->end == nights && night-- > stretch->first;) {
        const double off = values[night] - self.level;
        if (isnan(off))
            continue;
        self.last = self.tail_nights ? self.last : off;
        const bool is_like_last = off / self.last >= 0.5 && off / self.last <= 2 && fabs(off) >= threshold;
        if (self.tail_nights == MAX_SUDDEN_NIGHTS || (self.tail_nights > 0 && !is_like_last))
            break;
        self.tail_first = night;
        self.tail_nights++;
        self.least = fmin(self.least, fabs(off));
    }
    return self;
}

/* The first of the nights that its last are set against, and how many those are. */
static size_t reference_start(const ht_track *track, size_t nights, size_t *count)
{
    size_t first = nights;
    for (*count = 0; first > 0 && *count < REFERENCE_NIGHTS; first--)
        *count += isnan(track->log_times[first - 1]) ? 0 : 1;
    return first;
}

/* A host that left long ago says nothing about tonight's noise. */
static bool is_recent(const ht_track *track, size_t nights)
{
    return !isnan(
        ht_median_of_nights(track->log_times, nights > REFERENCE_NIGHTS ? nights - REFERENCE_NIGHTS : 0, nights));
}

/* In standard deviations. */
static double farthest_before_tail(const ht_stretch *stretch, const departure *own, size_t nights)
{
    const ht_track *track = stretch->track;
    size_t count = 0;
    const size_t start = reference_start(track, nights, &count);
    double farthest = 0;
    for (size_t night = start > stretch->first ? start : stretch->first; night < own->tail_first; night++)
        if (!track->is_blamed || !track->is_blamed[night])
            farthest = fmax(farthest, fabs(track->log_times[night] - own->level) / stretch->noise);
    return farthest;
}

/*
 * Where the chance of exceeding x falls as x^-3, as with Student's t of 3 degrees, one night exceeds the farthest of m
 * others by a factor of k with the chance 1 / (1 + m k^3).
 */
static double sudden_factor(const ht_track *track, size_t nights)
{
    size_t count = 0;
    reference_start(track, nights, &count);
    return cbrt((1 / SUDDEN_RATE - 1) / (double)(count - 1));
}

/* A change under the threshold makes no level, but adds to the next. Returns whether it made one. */
static bool add_level(ht_track *track, size_t first, size_t end, double threshold)
{
    track->now = ht_median_of_nights(track->log_times, first, end);
    if (track->level_count > 0 && !(fabs(track->now - track->levels[track->level_count - 1].log_time) > threshold))
        return false;
    track->levels = ht_grow(track->levels, track->level_count, sizeof *track->levels);
    track->levels[track->level_count++] = (ht_level){first, track->now};
    return true;
}

static void add_last_levels(const ht_stretch *stretch, const departure *own, double farthest, double threshold)
{
    ht_track *track = stretch->track;
    const double factor = sudden_factor(track, stretch->end), reference = fmax(farthest, 1) * stretch->noise;
    track->visible = fmax(factor * reference, threshold);
    /* Two nights in a row are far less likely than one. */
    const bool is_sudden = own->tail_first > stretch->first &&
                           (fabs(own->last) > track->visible ||
                            (own->tail_nights > 1 && own->least > fmax(sqrt(factor) * reference, threshold)));
    add_level(track, stretch->first, is_sudden ? own->tail_first : stretch->end, threshold);
    track->is_sudden = is_sudden && add_level(track, own->tail_first, stretch->end, threshold);
}

void ht_find_levels(ht_track *tracks, size_t count, size_t nights, double threshold)
{
    ht_stretches stretches = whole_stretches(tracks, count, nights, threshold);
    ht_cut_at_lasting_changes(&stretches, nights);

    departure *departures = ht_new(stretches.count, sizeof *departures);
    double farthest[2] = {0}; /* of other figures, and of hosts */
    for (size_t i = 0; i < stretches.count; i++) {
        const ht_stretch *stretch = &stretches.items[i];
        departures[i] = departure_of(stretch, nights, threshold);
        double *of_its_kind = &farthest[stretch->track->is_host];
        if (is_recent(stretch->track, nights))
            *of_its_kind = fmax(*of_its_kind, farthest_before_tail(stretch, &departures[i], nights));
    }
    for (size_t i = 0; i < stretches.count; i++) {
        const ht_stretch *stretch = &stretches.items[i];
        if (stretch->end == nights && is_recent(stretch->track, nights))
            add_last_levels(stretch, &departures[i], farthest[stretch->track->is_host], threshold);
        else
            add_level(stretch->track, stretch->first, stretch->end, threshold);
    }
    free(departures);
    free(stretches.items);
}
