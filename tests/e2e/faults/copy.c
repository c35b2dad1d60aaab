/*
 * UPC++ and UPC are linked statically, so none of their calls can be wrapped. A transfer ends as a memcpy. This sees
 * only those of FAULT_BYTES, and has the process's id in place of its rank.
 */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "inject.h"

void *memcpy(void *into, const void *from, size_t bytes)
{
    static size_t watched;
    if (!watched) {
        const char *text = getenv("FAULT_BYTES");
        watched = text ? strtoul(text, NULL, 10) : SIZE_MAX;
    }
    const fault_action action =
        bytes == watched ? fault_at((fault_call){__func__, getpid(), -1, bytes, into, (uintptr_t)from}) : FAULT_NONE;
    if (action != FAULT_DROP)
        memmove(into, action == FAULT_SWAP ? fault_source(action, from, bytes) : from, bytes);
    if (action == FAULT_CORRUPT)
        fault_flip(into);
    return into;
}
