/* Untimed messages between two ranks. Unlike a runtime's collectives, they let a rank know whom it waits for. */
#ifndef HT_WORKER_MEASURE_MESSENGER_H
#define HT_WORKER_MEASURE_MESSENGER_H

#include <stdbool.h>
#include <stddef.h>

typedef struct ht_messenger {
    /* Sends or receives. It calls `while_waiting`, unless that is NULL, until the message is through. */
    void (*transfer)(bool sends, int peer, void *data, size_t bytes, void (*while_waiting)(void));

    /* A second channel, on which nobody waits. `data` must last as long as the process. */
    void (*post)(int peer, const void *data, size_t bytes);
    /* Returns whether any rank's posted message had arrived. */
    bool (*take)(void *data, size_t bytes);
} ht_messenger;

#endif
