/* Fills and checks the buffers of a pair, or of a rank and one peer in a one-sided all-to-all. */
#include "worker/buffers/verifier.h"

#include <string.h>

#include "worker/buffers/access.h"
#include "worker/buffers/layout.h"

/* A rank makes the calls that move data, or its peer does, or both. */
static bool acts(const ht_job *job, ht_role role)
{
    return job->role != HT_ROLE_IDLE && (job->role == role || HT_PATTERNS[job->kernel->pattern].two_way);
}

static bool pulls(const ht_job *job)
{
    return ht_flows_to_origin(job->kernel->pattern, job->kernel->op);
}

static bool sends(const ht_job *job)
{
    return acts(job, pulls(job) ? HT_ROLE_TARGET : HT_ROLE_ORIGIN);
}

static bool receives(const ht_job *job)
{
    return acts(job, pulls(job) ? HT_ROLE_ORIGIN : HT_ROLE_TARGET) || (sends(job) && HT_OPS[job->kernel->op].fetches);
}

static bool is_atomic_target(const ht_job *job)
{
    return job->role == HT_ROLE_TARGET && ht_op_is_atomic(job->kernel->op);
}

static ht_payload payload_from(const ht_job *job, int rank, int slot, uint64_t epoch)
{
    return ht_payload_of(job->plan->seed, rank, (uint64_t)slot, epoch);
}

/*
 * What an atomic's target starts with, and the origin fetches. Payloads add up as 64-bit words, so with narrower
 * elements it is the inverse of the origin's: that sum carries nowhere.
 */
static ht_payload held_by_target(const ht_job *job, int slot, uint64_t epoch)
{
    const bool is_target = job->role == HT_ROLE_TARGET;
    if (ht_plan_element_bytes(job->plan) < HT_ELEMENT_BYTES)
        return ht_payload_inverse(payload_from(job, is_target ? job->peer : job->team->rank, slot, epoch));
    return payload_from(job, is_target ? job->team->rank : job->peer, slot, epoch);
}

static ht_payload arriving(const ht_job *job, int slot, uint64_t epoch)
{
    if (ht_op_is_atomic(job->kernel->op) && !is_atomic_target(job))
        return held_by_target(job, slot, epoch);
    return payload_from(job, job->peer, slot, epoch);
}

static ht_payload initial(const ht_job *job, int slot, uint64_t epoch)
{
    return is_atomic_target(job) ? held_by_target(job, slot, epoch) : ht_payload_inverse(arriving(job, slot, epoch));
}

/* An element that is 1, at the start of a word. */
static ht_payload one(const ht_job *job)
{
    ht_payload payload = {job->payload_bytes == HT_ELEMENT_BYTES, 0};
    if (job->payload_bytes == sizeof(uint32_t))
        memcpy(&payload.first, &(uint32_t){1}, sizeof(uint32_t));
    return payload;
}

static ht_payload expected(const ht_job *job, int slot, uint64_t epoch)
{
    switch (is_atomic_target(job) ? HT_OPS[job->kernel->op].effect : HT_EFFECT_PUSH) {
    case HT_EFFECT_ADD:
        return ht_payload_sum(initial(job, slot, epoch), arriving(job, slot, epoch));
    case HT_EFFECT_INCREMENT:
        return ht_payload_sum(initial(job, slot, epoch), one(job));
    case HT_EFFECT_KEEP:
        return initial(job, slot, epoch);
    default:
        return arriving(job, slot, epoch);
    }
}

static char *slot_of(const ht_job *job, char *first, int slot)
{
    return first + (size_t)slot * job->stride;
}

/* Slots that are whole cache lines touch; an overrun then shows after the last of them. */
static size_t guard_after(const ht_job *job, int slot)
{
    return slot + 1 == job->slots ? HT_GUARD_BYTES : ht_min(job->stride - job->extent_bytes, HT_GUARD_BYTES);
}

static void prepare(ht_job *job, uint64_t epoch)
{
    job->comparand = held_by_target(job, 0, epoch).first;
    for (int slot = 0; sends(job) && slot < job->slots; slot++)
        ht_access_write(job, slot_of(job, ht_verifier_sources(job), slot), job->extent_bytes,
                        payload_from(job, job->team->rank, slot, epoch));
    if (!receives(job))
        return;

    ht_verifier_set_guard(job, ht_verifier_destinations(job) - HT_GUARD_BYTES, HT_GUARD_BYTES);
    for (int slot = 0; slot < job->slots; slot++) {
        char *start = slot_of(job, ht_verifier_destinations(job), slot);
        ht_access_write(job, start, job->extent_bytes, initial(job, slot, epoch));
        ht_verifier_set_guard(job, start + job->extent_bytes, guard_after(job, slot));
    }
}

static ht_status check(ht_job *job, uint64_t epoch, ht_error *error)
{
    /* The target now holds this rank's word, so that further swaps succeed too. */
    job->comparand = payload_from(job, job->team->rank, 0, epoch).first;
    if (!receives(job))
        return HT_OK;

    ht_slot slot = {ht_verifier_destinations(job), 0, job->slots, job->peer};
    ht_status status = ht_verifier_check_guard(job, &slot, -HT_GUARD_BYTES, HT_GUARD_BYTES, error);
    for (; !status && slot.index < job->slots; slot.index++, slot.start += job->stride) {
        status = ht_verifier_check_message(job, &slot, initial(job, slot.index, epoch),
                                           expected(job, slot.index, epoch), error);
        if (!status)
            status =
                ht_verifier_check_guard(job, &slot, (int64_t)job->extent_bytes, guard_after(job, slot.index), error);
    }
    return status;
}

/* The same on every rank and in every slot. */
static ht_payload timed_payload(const ht_job *job)
{
    return payload_from(job, 0, 0, 0);
}

static void write_timed_payload(const ht_job *job, char *first)
{
    const ht_payload payload = timed_payload(job);
    for (int slot = 0; slot < job->slots; slot++)
        ht_access_write(job, slot_of(job, first, slot), job->extent_bytes, payload);
}

static void write_sources(const ht_job *job)
{
    if (sends(job))
        write_timed_payload(job, ht_verifier_sources(job));
}

static void prefill(ht_job *job)
{
    job->comparand = timed_payload(job).first;
    write_sources(job);
    if (receives(job))
        write_timed_payload(job, ht_verifier_destinations(job));
}

static void read_destinations(const ht_job *job)
{
    for (int slot = 0; receives(job) && slot < job->slots; slot++)
        ht_access_read(job, slot_of(job, ht_verifier_destinations(job), slot), job->extent_bytes);
}

const ht_verifier HT_PAIR_VERIFIER = {prepare, check, prefill, write_sources, read_destinations};
