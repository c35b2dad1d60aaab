#include "support/ranks.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/arith.h"
#include "worker/api/one_sided_team.h"

typedef struct {
    pthread_t thread;
    ht_team team;
    ht_team_buffer buffer;
    rank_main *body;
    void *context;
} rank_state;

static rank_state ranks[MAX_RANKS];
static _Thread_local uint64_t clock_ns, reading_ns;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t released = PTHREAD_COND_INITIALIZER;
static uint64_t barriers, last_arrival_ns, release_ns;
static int waiting;

void spend_ns(uint64_t time_ns)
{
    clock_ns += time_ns;
}

void set_reading_ns(uint64_t time_ns)
{
    reading_ns = time_ns;
}

static uint64_t now_ns(void)
{
    clock_ns += reading_ns;
    return clock_ns;
}

static void barrier(const ht_team *team)
{
    pthread_mutex_lock(&lock);
    const uint64_t passed = barriers;
    last_arrival_ns = ht_max(last_arrival_ns, clock_ns);
    if (++waiting == team->size) {
        release_ns = last_arrival_ns + BARRIER_NS;
        last_arrival_ns = 0;
        waiting = 0;
        barriers++;
        pthread_cond_broadcast(&released);
    }
    while (barriers == passed)
        pthread_cond_wait(&released, &lock);
    clock_ns = release_ns;
    pthread_mutex_unlock(&lock);
}

static void fetch(void *into, int rank, size_t words)
{
    memcpy(into, ranks[rank].buffer.own, words * 8);
}

static void *start(void *argument)
{
    const rank_state *self = argument;
    self->body(&self->team, self->context);
    return NULL;
}

void run_ranks(int size, rank_main *body, void *context)
{
    for (int rank = 0; rank < size; rank++) {
        rank_state *self = &ranks[rank];
        *self = (rank_state){
            .team = {.rank = rank, .size = size, .library = "threads"},
            .buffer = {.own = calloc(1, HT_TEAM_BUFFER_BYTES), .fetch = fetch},
            .body = body,
            .context = context,
        };
        self->team.clock = (ht_clock){.name = "scripted", .now_ns = now_ns};
        snprintf(self->team.host, sizeof self->team.host, "node%d", rank);
        ht_one_sided_team_init(&self->team, &self->buffer, barrier);
        if (!self->buffer.own || pthread_create(&self->thread, NULL, start, self) != 0)
            abort();
    }
    for (int rank = 0; rank < size; rank++)
        pthread_join(ranks[rank].thread, NULL);
    for (int rank = 0; rank < size; rank++)
        free(ranks[rank].buffer.own);
    memset(ranks, 0, sizeof ranks);
}
