#include "common/plan/grid.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/arith.h"

ht_status ht_grid_parse(const char *text, ht_grid *grid, ht_error *error)
{
    *grid = (ht_grid){0};
    char *end = (char *)text - 1;
    do {
        const char *start = end + 1;
        const unsigned long side = strspn(start, "0123456789") > 0 ? strtoul(start, &end, 10) : 0;
        if (side == 0 || side > INT32_MAX || grid->dims == HT_MAX_DIMS || (*end && *end != 'x'))
            return ht_fail(error, HT_USAGE, "'%.60s' is neither 1, 2 or 3 dimensions, nor up to 3 sides as in 4x4x2",
                           text);
        grid->sides[grid->dims++] = (int)side;
    } while (*end);
    if (grid->dims > 1)
        return HT_OK;
    *grid = (ht_grid){.dims = grid->sides[0]};
    return grid->dims <= HT_MAX_DIMS
               ? HT_OK
               : ht_fail(error, HT_USAGE, "a grid has 1, 2 or 3 dimensions; a ring of all ranks is --dims 1");
}

int ht_grid_dims(const ht_grid *grid, int ranks)
{
    return grid->dims ? grid->dims : ranks >= 8 ? 3 : ranks >= 4 ? 2 : 1;
}

/* The descending sides with the least sum, which have the least surface too. */
static void spread(ht_grid *grid, int ranks)
{
    int64_t least = INT64_MAX;
    for (int64_t third = 1; third * third * third <= ranks && (third == 1 || grid->dims > 2); third++) {
        for (int64_t second = third; second * second * third <= ranks && (second == 1 || grid->dims > 1); second++) {
            const int64_t first = ranks / (second * third);
            if (first * second * third == ranks && first + second + third < least) {
                least = first + second + third;
                *grid = (ht_grid){grid->dims, {(int)first, (int)second, (int)third}};
            }
        }
    }
}

ht_status ht_grid_complete(ht_grid *grid, int ranks, ht_error *error)
{
    grid->dims = ht_grid_dims(grid, ranks);
    if (!grid->sides[0])
        spread(grid, ranks);
    uint64_t product = 1;
    for (int dim = 0; dim < grid->dims; dim++)
        product = ht_mul(product, (uint64_t)grid->sides[dim]);
    if (product == (uint64_t)ranks)
        return HT_OK;
    return ht_fail(error, HT_USAGE, "a grid of %s does not have this job's %d ranks\n  --dims %d spreads them evenly",
                   ht_grid_label(grid).text, ranks, grid->dims);
}

int ht_grid_neighbour(const ht_grid *grid, int rank, int face)
{
    int step = 1;
    for (int dim = grid->dims - 1; dim > face / 2; dim--)
        step *= grid->sides[dim];
    const int side = grid->sides[face / 2], place = rank / step % side;
    const int next = face % 2 ? (place + 1) % side : (place > 0 ? place : side) - 1;
    return rank + (next - place) * step;
}

ht_label ht_grid_label(const ht_grid *grid)
{
    ht_label label = {""};
    for (int dim = 0, used = 0; dim < grid->dims; dim++)
        used += snprintf(label.text + used, sizeof label.text - (size_t)used, "%s%d", dim ? "x" : "", grid->sides[dim]);
    return label;
}
