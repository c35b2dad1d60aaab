#include "common/records/fields.h"

#include <math.h>
#include <string.h>

/* Each table defines OWNER, the structure that it describes. A key is its member's name. */
#define FIELD(member, kind) .key = #member, .offset = offsetof(OWNER, member), .type = HT_FIELD_##kind

#define OWNER ht_gpu_record
static const ht_field GPU[] = {{FIELD(index, INTEGER)}, {FIELD(name, TEXT)}, {FIELD(pci_bus_id, TEXT)}, {0}};
#undef OWNER

#define OWNER ht_place_record
static const ht_field PLACE[] = {
    {FIELD(host, TEXT)}, {FIELD(cpus, TEXT)}, {FIELD(numa, INTEGER)}, {FIELD(gpu, OBJECT), .members = GPU}, {0}};
#undef OWNER

#define OWNER ht_clock_record
static const ht_field CLOCK[] = {{FIELD(name, TEXT)}, {FIELD(cost_ns, REAL)}, {FIELD(resolution_ns, REAL)}, {0}};
#undef OWNER

#define OWNER ht_tuning_difference
static const ht_field DIFFERENCE[] = {{FIELD(name, TEXT)}, {FIELD(value, TEXT)}, {FIELD(ranks, TEXT)}, {0}};
#undef OWNER

#define OWNER ht_run_record
static const ht_field RUN[] = {
    {FIELD(schema, INTEGER), .required = true},
    {FIELD(version, TEXT)},
    {FIELD(started, TEXT)},
    {FIELD(command, TEXT)},
    {FIELD(library, TEXT)},
    {FIELD(conduit, TEXT)},
    {FIELD(imported_from, TEXT)},
    {FIELD(ranks, INTEGER)},
    {FIELD(hosts, TEXT), .item_bytes = sizeof(const char *)},
    {FIELD(binding, TEXT)},
    {FIELD(placement, OBJECT), .item_bytes = sizeof(ht_place_record), .members = PLACE},
    {FIELD(clock, OBJECT), .members = CLOCK},
    {FIELD(tuning, VARIABLES)},
    {FIELD(tuning_differences, OBJECT), .item_bytes = sizeof(ht_tuning_difference), .members = DIFFERENCE},
    {0},
};
#undef OWNER

#define OWNER ht_test_record
static const ht_field TEST[] = {
    {FIELD(id, INTEGER), .required = true},
    {FIELD(test, TEXT), .required = true},
    {FIELD(engine, TEXT)},
    {FIELD(op, TEXT)},
    {FIELD(sync, TEXT)},
    {FIELD(alloc, TEXT)},
    {FIELD(origin_memory, TEXT)},
    {FIELD(target_memory, TEXT)},
    {FIELD(staged, BOOL)},
    {FIELD(collective, TEXT)},
    {"datatype", offsetof(OWNER, type), .type = HT_FIELD_TEXT},
    {FIELD(reduction, TEXT)},
    {FIELD(root, TEXT)},
    {FIELD(in_place, BOOL)},
    {FIELD(granularity, TEXT)},
    {FIELD(streams, TEXT)},
    {FIELD(order, TEXT)},
    {FIELD(stands_in_for, TEXT)},
    {FIELD(part_of, TEXT)},
    {FIELD(program, TEXT)},
    {FIELD(line, INTEGER)},
    {FIELD(mean_bus_mb_per_s, REAL)},
    {FIELD(time_means, TEXT)},
    {FIELD(completion, TEXT)},
    {FIELD(transport, TEXT)},
    {FIELD(pairs, TEXT)},
    {FIELD(pair_count, INTEGER)},
    {FIELD(endpoints, INTEGER)},
    {FIELD(rounds, INTEGER)},
    {FIELD(tolerance, REAL)},
    {FIELD(min_mb_per_s, REAL)},
    {FIELD(max_latency_ns, REAL)},
    {FIELD(peers, INTEGER)},
    {FIELD(idle_ranks, INTEGER), .item_bytes = sizeof(int64_t)},
    {FIELD(messages, INTEGER)},
    {FIELD(window, INTEGER)},
    {FIELD(buffers, TEXT)},
    {FIELD(send_offset, INTEGER)},
    {FIELD(recv_offset, INTEGER)},
    {FIELD(precision, REAL)},
    {FIELD(budget_ns, REAL)},
    {FIELD(iterations, INTEGER)},
    {FIELD(warmup, INTEGER)},
    {FIELD(tails, BOOL)},
    {FIELD(visits, INTEGER)},
    {FIELD(verify, TEXT)},
    {FIELD(seed, INTEGER)},
    {FIELD(sizes, INTEGER), .item_bytes = sizeof(int64_t)},
    {0},
};
#undef OWNER

#define OWNER ht_tails_record
static const ht_field TAILS[] = {
    {FIELD(count, INTEGER)}, {FIELD(p50_ns, REAL)}, {FIELD(p99_ns, REAL)},
    {FIELD(p999_ns, REAL)},  {FIELD(max_ns, REAL)}, {0},
};
#undef OWNER

#define OWNER ht_spread_record
static const ht_field SPREAD[] = {{FIELD(min_ns, REAL)}, {FIELD(mean_ns, REAL)}, {FIELD(max_ns, REAL)}, {0}};
#undef OWNER

#define OWNER ht_overlap_record
static const ht_field OVERLAP[] = {{FIELD(communication_ns, REAL)}, {FIELD(computation_ns, REAL)},
                                   {FIELD(percent, REAL)},          {FIELD(low_percent, REAL)},
                                   {FIELD(high_percent, REAL)},     {0}};
#undef OWNER

#define OWNER ht_point_record
static const ht_field POINT[] = {
    {FIELD(test, INTEGER), .required = true},
    {FIELD(bytes, INTEGER)},
    {FIELD(from, TEXT)},
    {FIELD(to, TEXT)},
    {FIELD(from_rank, INTEGER)},
    {FIELD(to_rank, INTEGER)},
    {FIELD(latency_ns, REAL)},
    {FIELD(time_ns, REAL)},
    {FIELD(low_ns, REAL)},
    {FIELD(high_ns, REAL)},
    {FIELD(mean_ns, REAL)},
    {FIELD(per_peer_ns, REAL)},
    {FIELD(rounding, REAL)},
    {FIELD(mb_per_s, REAL)},
    {FIELD(bus_mb_per_s, REAL)},
    {FIELD(msgs_per_s, REAL)},
    {FIELD(samples, INTEGER)},
    {FIELD(iterations, INTEGER)},
    {FIELD(window, INTEGER)},
    {FIELD(stride, INTEGER)},
    {FIELD(verified, TEXT)},
    {FIELD(outcome, TEXT)},
    {FIELD(reason, TEXT)},
    {FIELD(over_ranks, OBJECT), .members = SPREAD},
    {FIELD(tails, OBJECT), .members = TAILS},
    {FIELD(overlap, OBJECT), .members = OVERLAP},
    {FIELD(samples_ns, REAL), .item_bytes = sizeof(double)},
    {0},
};
#undef OWNER

#define OWNER ht_note_record
static const ht_field WARNING[] = {
    {FIELD(code, TEXT), .required = true}, {FIELD(message, TEXT), .required = true}, {0}};
static const ht_field FINDING[] = {{"kind", offsetof(OWNER, code), HT_FIELD_TEXT, .required = true},
                                   {FIELD(message, TEXT), .required = true},
                                   {FIELD(host, TEXT)},
                                   {FIELD(hosts, TEXT), .item_bytes = sizeof(const char *)},
                                   {FIELD(from, TEXT)},
                                   {FIELD(to, TEXT)},
                                   {FIELD(measured_mb_per_s, REAL)},
                                   {FIELD(expected_mb_per_s, REAL)},
                                   {FIELD(measured_ns, REAL)},
                                   {FIELD(expected_ns, REAL)},
                                   {FIELD(test, INTEGER)},
                                   {FIELD(bytes, INTEGER)},
                                   {FIELD(below_ns, REAL)},
                                   {FIELD(above_ns, REAL)},
                                   {0}};
#undef OWNER

#define OWNER ht_retest_record
static const ht_field RETEST[] = {{FIELD(from, TEXT)},       {FIELD(to, TEXT)},       {FIELD(from_rank, INTEGER)},
                                  {FIELD(to_rank, INTEGER)}, {FIELD(mb_per_s, REAL)}, {0}};
#undef OWNER

#define OWNER ht_scan_record
static const ht_field SCAN[] = {
    {FIELD(verdict, TEXT), .required = true},
    {FIELD(message, TEXT)},
    {FIELD(covered, TEXT)},
    {FIELD(healthy_mb_per_s, REAL)},
    {FIELD(threshold_mb_per_s, REAL)},
    {FIELD(detectable_mb_per_s, REAL)},
    {FIELD(retests, OBJECT), .item_bytes = sizeof(ht_retest_record), .members = RETEST},
    {0},
};
#undef OWNER

#define OWNER ht_end_record
static const ht_field END[] = {
    {FIELD(complete, BOOL), .required = true}, {FIELD(reason, TEXT)}, {FIELD(scan, OBJECT), .members = SCAN}, {0}};
#undef OWNER

const ht_record_info HT_RECORDS[] = {
    [HT_RECORD_RUN] = {"run", RUN},
    [HT_RECORD_TEST] = {"test", TEST},
    [HT_RECORD_POINT] = {"point", POINT},
    [HT_RECORD_WARNING] = {"warning", WARNING},
    [HT_RECORD_FINDING] = {"finding", FINDING},
    [HT_RECORD_END] = {"end", END},
};
const ht_names HT_RECORD_NAMES = HT_NAMES(HT_RECORDS);

void ht_fields_clear(const ht_field *fields, void *structure)
{
    for (const ht_field *field = fields; field->key; field++) {
        void *value = (char *)structure + field->offset;
        if (field->item_bytes || field->type == HT_FIELD_VARIABLES)
            *(ht_list *)value = (ht_list){NULL, 0};
        else if (field->type == HT_FIELD_TEXT)
            *(const char **)value = NULL;
        else if (field->type == HT_FIELD_INTEGER)
            *(int64_t *)value = HT_ABSENT;
        else if (field->type == HT_FIELD_REAL)
            *(double *)value = NAN;
        else if (field->type == HT_FIELD_BOOL)
            *(bool *)value = false;
        else
            ht_fields_clear(field->members, value);
    }
}

bool ht_field_is_present(const ht_field *field, const void *structure)
{
    const void *value = (const char *)structure + field->offset;
    if (field->item_bytes || field->type == HT_FIELD_VARIABLES)
        return ((const ht_list *)value)->items != NULL;

    switch (field->type) {
    case HT_FIELD_TEXT:
        return *(const char *const *)value != NULL;
    case HT_FIELD_INTEGER:
        return *(const int64_t *)value >= 0;
    case HT_FIELD_REAL:
        return isfinite(*(const double *)value);
    case HT_FIELD_OBJECT:
        for (const ht_field *member = field->members; member->key; member++)
            if (member->required || ht_field_is_present(member, value))
                return ht_field_is_present(member, value);
        return false;
    default:
        return true;
    }
}

ht_record ht_record_blank(ht_record_type type)
{
    ht_record record;
    memset(&record, 0, sizeof record);
    record.type = type;
    ht_fields_clear(HT_RECORDS[type].fields, &record.as);
    return record;
}

bool ht_finding_is_of_curve(const char *kind)
{
    return ht_text_is(kind, "eager-limit") || ht_text_is(kind, "step");
}

bool ht_finding_covers(const ht_note_record *finding, const char *from, const char *to)
{
    const char *const *group = finding->hosts.items;
    bool crosses = false;
    for (size_t i = 0; i < finding->hosts.count; i++)
        crosses ^= ht_text_is(group[i], from) != ht_text_is(group[i], to);
    return crosses || ht_text_is(finding->code, "slow-fabric") ||
           (ht_text_is(finding->from, from) && ht_text_is(finding->to, to)) ||
           (ht_text_is(finding->host, from) && !ht_text_is(finding->code, "slow-receiver")) ||
           (ht_text_is(finding->host, to) && !ht_text_is(finding->code, "slow-sender"));
}

bool ht_text_is(const char *text, const char *word)
{
    return text && strcmp(text, word) == 0;
}
