#include "worker/buffers/host.h"

#include <stdlib.h>

#include "common/base/arith.h"
#include "common/base/units.h"
#include "common/environment/machine.h"

ht_status ht_out_of_memory(const char *from, size_t bytes, ht_error *error)
{
    return ht_fail(error, HT_FAILED, "%s cannot give the %s that the buffers need", from, ht_label_memory(bytes).text);
}

ht_status ht_heap_too_small(const char *kind, const char *remedy, size_t bytes, ht_error *error)
{
    return ht_fail(error, HT_FAILED, "the %s heap is too small: the whole sweep needs %s\n  %s%lluM", kind,
                   ht_label_memory(bytes).text, remedy, (unsigned long long)ht_heap_mib_for(bytes));
}

ht_status ht_host_allocate(size_t bytes, void **memory, ht_error *error)
{
    if (posix_memalign(memory, ht_machine_page_bytes(), bytes) == 0)
        return HT_OK;
    *memory = NULL;
    return ht_out_of_memory("malloc", bytes, error);
}

size_t ht_host_padded(size_t bytes)
{
    return ht_add(bytes, ht_machine_page_bytes());
}

char *ht_host_align(void *memory)
{
    const uintptr_t address = (uintptr_t)memory;
    return (char *)memory + (ht_round_up(address, ht_machine_page_bytes()) - address);
}
