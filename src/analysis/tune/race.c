#include "analysis/tune/race.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/arith.h"
#include "common/stats/stats.h"

static const char *const ASSUMPTIONS[] = {
    [HT_ASSUMES_COMMUTATIVE] = "commutative", [HT_ASSUMES_SAME_TYPES] = "same-types"};
const ht_names HT_ASSUMPTION_NAMES = HT_NAMES(ASSUMPTIONS);

/* No size is won in fewer launches, and a leader whose gain is that many standard errors from none needs no more. */
enum { MIN_LAUNCHES = 3 };
#define CLEAR_ERRORS 3.0
/* A leader is dropped if, at its present pace, it would fall short of that by more than this. */
#define SLACK_ERRORS 0.5

/* An algorithm that takes this many times as long as the leader is dropped, even after one launch. */
#define HOPELESS 1.5

static ht_contender *contender_of(ht_race *race, const ht_test_record *test)
{
    for (size_t i = 0; i < race->count; i++)
        if (strcmp(race->contenders[i].name, test->algorithm) == 0)
            return &race->contenders[i];
    race->contenders = ht_grow(race->contenders, race->count, sizeof *race->contenders);
    ht_contender *added = &race->contenders[race->count++];
    *added =
        (ht_contender){ht_format("%s", test->algorithm), test->algorithm_number > 0 ? (int)test->algorithm_number : 0,
                       .barred_by = -1, .lanes = ht_new(race->size_count, sizeof *added->lanes)};
    const ht_variable *parameters = test->algorithm_parameters.items;
    for (size_t i = 0; i < test->algorithm_parameters.count; i++)
        ht_words_add(&added->parameters, "%s=%s", parameters[i].name, parameters[i].value);
    return added;
}

static const ht_saved_point *point_at(const ht_table *table, uint64_t bytes)
{
    for (size_t i = 0; i < table->count; i++)
        if (table->points[i].bytes == (int64_t)bytes)
            return &table->points[i];
    return NULL;
}

static void add_table(ht_race *race, const ht_table *table, const ht_table *own_choice)
{
    ht_contender *contender = contender_of(race, table->test);
    for (size_t size = 0; size < race->size_count; size++) {
        const ht_saved_point *point = point_at(table, race->sizes[size]),
                             *own = point_at(own_choice, race->sizes[size]);
        ht_lane *lane = &contender->lanes[size];
        if (point && point->reason && !contender->skipped)
            contender->skipped = ht_format("%s", point->reason);
        if (!point || !own || !(point->time_ns > 0) || !(own->time_ns > 0))
            continue;
        const int needs = point->record->needs ? ht_names_find(&HT_ASSUMPTION_NAMES, point->record->needs) : -1;
        if (needs >= 0 && !(race->assumptions & HT_BIT(needs)))
            contender->barred_by = needs;
        /* No rule can name a composition of other collectives. */
        lane->is_alive |= race->launches == 0 && (contender->number > 0 || (table == own_choice && race->is_blind));
        if (contender->number > 0 && !strchr(contender->name, ':') && !race->is_blind && point->record->ran &&
            !strstr(point->record->ran, "generic") && ht_text_is(own->record->ran, point->record->ran))
            lane->is_alive = false; /* it is what the library chooses by itself */
        lane->gains = ht_grow(lane->gains, lane->count, sizeof *lane->gains);
        lane->gains[lane->count++] = log(own->time_ns / point->time_ns);
        if (!lane->ran && point->record->ran)
            lane->ran = ht_format("%s", point->record->ran);
    }
}

double ht_lane_gain(const ht_lane *lane)
{
    return exp(ht_stats_median(lane->gains, lane->count));
}

/* How many standard errors its mean gain is above none. */
static double errors_above_none(const ht_lane *lane)
{
    const double count = (double)lane->count;
    double mean = 0, squares = 0;
    for (size_t i = 0; i < lane->count; i++)
        mean += lane->gains[i] / count;
    for (size_t i = 0; i < lane->count; i++)
        squares += (lane->gains[i] - mean) * (lane->gains[i] - mean);
    return mean / sqrt(squares / (count - 1) / count);
}

/* Of the living lanes at one size. The two are NULL where there is none. */
typedef struct {
    ht_lane *first, *last;
    size_t count;
} field;

static field field_at(const ht_race *race, size_t size)
{
    field alive = {0};
    for (size_t i = 0; i < race->count; i++) {
        ht_lane *lane = &race->contenders[i].lanes[size];
        if (!lane->is_alive)
            continue;
        alive.count++;
        if (!alive.first || ht_lane_gain(lane) > ht_lane_gain(alive.first))
            alive.first = lane;
        if (!alive.last || ht_lane_gain(lane) <= ht_lane_gain(alive.last))
            alive.last = lane;
    }
    return alive;
}

/* One launch can hide a gain, so the bar starts at a loss of the threshold, and is that gain only by the third. */
static void drop_losers(ht_race *race, size_t size)
{
    const double share = fmin((double)(race->launches - 1) / (MIN_LAUNCHES - 1), 1);
    const double bar = race->is_blind ? 0 : pow(1 + race->threshold, 2 * share - 1);
    for (size_t i = 0; i < race->count; i++) {
        ht_lane *lane = &race->contenders[i].lanes[size];
        lane->is_alive &= race->contenders[i].barred_by < 0 && ht_lane_gain(lane) >= bar;
    }
    field alive = field_at(race, size);
    const size_t kept = race->launches >= race->max_launches ? 1 : (alive.count + 1) / 2;
    while (alive.count > 1 &&
           (alive.count > kept || ht_lane_gain(alive.first) >= HOPELESS * ht_lane_gain(alive.last))) {
        alive.last->is_alive = false;
        alive = field_at(race, size);
    }
}

static void settle(ht_race *race, size_t size)
{
    const field alive = field_at(race, size);
    if (alive.first && (race->launches < MIN_LAUNCHES || (alive.count > 1 && race->launches < race->max_launches)))
        return;
    const double errors = !alive.first || race->is_blind ? INFINITY : errors_above_none(alive.first);
    const double pace = CLEAR_ERRORS * sqrt((double)race->launches / (double)race->max_launches);
    const bool is_hopeless = alive.first && !(errors >= pace - SLACK_ERRORS);
    race->is_settled[size] = errors >= CLEAR_ERRORS || is_hopeless || race->launches >= race->max_launches;
    if (is_hopeless)
        alive.first->is_alive = false;
    race->unclear += is_hopeless || !race->count || race->contenders->lanes[size].count == 0;
}

void ht_race_add(ht_race *race, const ht_saved_launch *launch)
{
    if (!race->is_settled)
        race->is_settled = ht_new(race->size_count, sizeof *race->is_settled);
    for (size_t i = 0; i < launch->table_count; i++)
        add_table(race, &launch->tables[i], &launch->tables[0]);
    race->launches++;
    for (size_t size = 0; size < race->size_count; size++) {
        if (race->is_settled[size])
            continue;
        drop_losers(race, size);
        settle(race, size);
    }
}

static bool is_open(const ht_race *race, size_t size)
{
    return race->launches == 0 || !race->is_settled[size];
}

bool ht_race_is_over(const ht_race *race)
{
    for (size_t size = 0; size < race->size_count; size++)
        if (is_open(race, size))
            return false;
    return true;
}

char *ht_race_open_sizes(const ht_race *race)
{
    ht_text text;
    FILE *out = ht_text_open(&text);
    for (size_t size = 0; size < race->size_count; size++)
        if (is_open(race, size))
            fprintf(out, "%s%" PRIu64, ftell(out) > 0 ? "," : "", race->sizes[size]);
    return ht_text_close(&text);
}

char *ht_race_open_contenders(const ht_race *race)
{
    ht_text text;
    FILE *out = ht_text_open(&text);
    fputs(HT_OWN_CHOICE, out);
    for (size_t i = 1; i < race->count; i++) {
        uint64_t min_bytes = UINT64_MAX, max_bytes = 0;
        for (size_t size = 0; size < race->size_count; size++) {
            if (is_open(race, size) && race->contenders[i].lanes[size].is_alive) {
                min_bytes = ht_min(min_bytes, race->sizes[size]);
                max_bytes = race->sizes[size];
            }
        }
        if (min_bytes <= max_bytes)
            fprintf(out, ",%s@%" PRIu64 ":%" PRIu64, race->contenders[i].name, min_bytes, max_bytes);
    }
    return ht_text_close(&text);
}

const ht_contender *ht_race_winner(const ht_race *race, size_t size)
{
    for (size_t i = 0; i < race->count; i++)
        if (race->contenders[i].lanes[size].is_alive)
            return &race->contenders[i];
    return NULL;
}

void ht_race_free(ht_race *race)
{
    for (size_t i = 0; i < race->count; i++) {
        ht_contender *contender = &race->contenders[i];
        for (size_t size = 0; size < race->size_count; size++) {
            free(contender->lanes[size].gains);
            free(contender->lanes[size].ran);
        }
        free(contender->lanes);
        free(contender->name);
        free(contender->skipped);
        ht_words_free(&contender->parameters);
    }
    free(race->contenders);
    free(race->is_settled);
    free(race->sizes);
}
