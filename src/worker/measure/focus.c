#include "worker/measure/focus.h"

#include <stdlib.h>

#include "common/base/alloc.h"
#include "common/files/result_file.h"
#include "worker/measure/rounds.h"

static bool includes(const ht_sizes *sizes, uint64_t bytes)
{
    for (size_t i = 0; i < sizes->count; i++)
        if (sizes->bytes[i] == bytes)
            return true;
    return false;
}

ht_focus ht_focus_of(const ht_plan *plan)
{
    const char *given = getenv(HT_OPEN_SIZES_VARIABLE), *list = given ? given : getenv("OMPI_" HT_OPEN_SIZES_VARIABLE);
    const size_t rounds = ht_rounds_of(plan), count = plan->sizes.count;
    ht_focus focus = {0};
    if (!list || !*list || rounds == 1 || plan->counts.iterations != HT_AUTO)
        return focus;
    ht_sizes *open = ht_new(1, sizeof *open);
    if (ht_sizes_parse(list, open, &(ht_error){""}) == HT_OK) {
        size_t settled = 0;
        focus.settled = ht_new(count, sizeof *focus.settled);
        for (size_t i = 0; i < count; i++)
            settled += focus.settled[i] = !includes(open, plan->sizes.bytes[i]);
        focus.extra_rounds = ht_min(settled * (rounds - 1) / ht_max(count - settled, 1), HT_MAX_ROUNDS - rounds);
    }
    free(open);
    return focus;
}
