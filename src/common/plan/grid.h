/* A periodic grid of ranks, numbered as MPI numbers a Cartesian communicator's: the last dimension runs fastest. */
#ifndef HT_COMMON_PLAN_GRID_H
#define HT_COMMON_PLAN_GRID_H

#include "common/base/units.h"

enum { HT_MAX_DIMS = 3, HT_MAX_FACES = 2 * HT_MAX_DIMS };

/* What has not been given is 0, until the ranks are known. */
typedef struct {
    int dims;
    int sides[HT_MAX_DIMS];
} ht_grid;

/* Reads a number of dimensions, or sides as in 4x4x2. */
ht_status ht_grid_parse(const char *text, ht_grid *grid, ht_error *error);

/* The given number; or as many as the ranks can fill with sides of 2 or more, were they a power of two. */
int ht_grid_dims(const ht_grid *grid, int ranks);

/* Spreads the ranks evenly where no sides were given, and refuses sides that are for another number of ranks. */
ht_status ht_grid_complete(ht_grid *grid, int ranks, ht_error *error);

/* Face 2d looks down dimension d, and face 2d + 1 up. So what leaves by one face arrives by `face ^ 1`. */
int ht_grid_neighbour(const ht_grid *grid, int rank, int face);

ht_label ht_grid_label(const ht_grid *grid);

#endif
