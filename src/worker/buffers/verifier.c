#include "worker/buffers/verifier.h"

#include "worker/buffers/access.h"

static const ht_payload GUARD = {UINT64_C(0xa5a5a5a5a5a5a5a5), 0};

void ht_verifier_set_guard(const ht_job *job, char *start, size_t bytes)
{
    ht_access_write(job, start, bytes, GUARD);
}

static ht_status check_span(const ht_job *job, const ht_slot *slot, int64_t from, size_t bytes, ht_payload payload,
                            ht_error *error)
{
    const char *start = slot->start + from;
    const size_t wrong = ht_access_compare(job, start, bytes, payload);
    if (wrong == bytes)
        return HT_OK;

    ht_error_set(error, "data arrived wrong on rank %d (%s)", ht_team_job_rank(job->team, job->team->rank),
                 job->team->host);
    if (slot->sender >= 0)
        ht_error_append(error, ", from rank %d", ht_team_job_rank(job->team, slot->sender));
    ht_error_append(error, ": size %zu, slot %d of %d, offset %lld: expected 0x%02x, actual 0x%02x\n  ",
                    job->payload_bytes, slot->index, slot->count, (long long)from + (long long)wrong,
                    ht_payload_byte(payload, wrong), ht_access_byte(job, start + wrong));
    return HT_CORRUPT;
}

ht_status ht_verifier_check_guard(const ht_job *job, const ht_slot *slot, int64_t from, size_t bytes, ht_error *error)
{
    const ht_status status = check_span(job, slot, from, bytes, GUARD, error);
    if (status)
        ht_error_append(error, "that byte is outside the message: the transfer overran its buffer");
    return status;
}

ht_status ht_verifier_check_message(const ht_job *job, const ht_slot *slot, ht_payload before, ht_payload after,
                                    ht_error *error)
{
    const ht_status status = check_span(job, slot, 0, job->payload_bytes, after, error);
    if (status && ht_access_compare(job, slot->start, job->payload_bytes, before) == job->payload_bytes)
        ht_error_append(error, "the destination is as it was before: nothing arrived");
    else if (status)
        ht_error_append(error, "suspect the library, the link or the memory; try another transport or pair of hosts");
    return status;
}
