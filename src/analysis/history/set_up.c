/* Finds what changed in the set-up when a figure or a finding did. */
#include "analysis/history/steps.h"

static const char *value_of(json_t *set_up, const char *name)
{
    return json_string_value(json_object_get(set_up, name));
}

static bool is_same(const char *one, const char *other)
{
    return one ? ht_text_is(other, one) : !other;
}

static void add_change(ht_event *event, ht_set_up_change change)
{
    if (is_same(change.before, change.after))
        return;
    for (size_t i = 0; i < event->set_up_count; i++) {
        ht_set_up_change *known = &event->set_up[i];
        if (is_same(known->name, change.name) && is_same(known->before, change.before) &&
            is_same(known->after, change.after)) {
            known->hosts += change.hosts;
            return;
        }
    }
    event->set_up = ht_grow(event->set_up, event->set_up_count, sizeof change);
    event->set_up[event->set_up_count++] = change;
}

static void add_changes(ht_event *event, json_t *before, json_t *after, size_t night, size_t hosts)
{
    for (void *at = json_object_iter(before); before != after && at; at = json_object_iter_next(before, at)) {
        const char *name = json_object_iter_key(at);
        add_change(event, (ht_set_up_change){name, value_of(before, name), value_of(after, name), night, hosts});
    }
    for (void *at = json_object_iter(after); before != after && at; at = json_object_iter_next(after, at)) {
        const char *name = json_object_iter_key(at);
        if (!value_of(before, name))
            add_change(event, (ht_set_up_change){name, NULL, value_of(after, name), night, hosts});
    }
}

/* That night's reading, if it has the event's host. */
static const ht_reading *reading_with(const ht_event *event, const ht_runs *runs, size_t night)
{
    const ht_reading *reading = ht_reading_of(runs, night, event->measurement);
    for (size_t i = 0; reading && event->subject.host && i < reading->hosts.count; i++)
        if (ht_text_is(reading->hosts.items[i].host, event->subject.host))
            return reading;
    return event->subject.host ? NULL : reading;
}

/* The nearest night before or after that has one; past the last night where none does. */
static size_t neighbour(const ht_event *event, const ht_runs *runs, size_t night, bool later)
{
    while (night < runs->count) {
        night = later ? night + 1 : night - 1; /* it wraps round before the first */
        if (night < runs->count && reading_with(event, runs, night))
            break;
    }
    return night;
}

static bool concerns(const ht_event *event, const ht_host *host)
{
    const ht_subject *subject = &event->subject;
    if (subject->host)
        return ht_text_is(host->host, subject->host) &&
               (!subject->adapter || ht_text_is(host->adapter, subject->adapter));
    return !event->finding.from || ht_text_is(event->finding.from, host->host) ||
           ht_text_is(event->finding.to, host->host);
}

static void compare_with_night_before(ht_event *event, const ht_runs *runs, size_t night)
{
    const size_t earlier = neighbour(event, runs, night, false);
    if (earlier >= runs->count)
        return;
    const ht_reading *before = ht_reading_of(runs, earlier, event->measurement),
                     *after = ht_reading_of(runs, night, event->measurement);
    add_changes(event, before->set_up, after->set_up, night, 0);
    for (size_t i = 0; i < after->hosts.count; i++) {
        const ht_host *host = &after->hosts.items[i];
        const ht_host *old = concerns(event, host) ? ht_hosts_find(&before->hosts, host->host, host->adapter) : NULL;
        if (old && old->set_up && host->set_up)
            add_changes(event, old->set_up, host->set_up, night, 1);
    }
}

/* Noise can put a figure's change a night early or late. */
void ht_event_find_set_up(ht_event *event, const ht_runs *runs)
{
    compare_with_night_before(event, runs, event->night);
    for (int later = 0; later < 2 && event->subject.figure && event->set_up_count == 0; later++)
        compare_with_night_before(event, runs, neighbour(event, runs, event->night, later));
}
