/* The graph of osu_neighbor_NAME and osu_ineighbor_NAME: -N, each rank's neighbours, and the lines above the title. */
#ifndef HT_WORKER_COMPAT_OSU_NEIGHBOURS_H
#define HT_WORKER_COMPAT_OSU_NEIGHBOURS_H

#include "common/base/flags.h"
#include "common/plan/plan_list.h"

enum { HT_OSU_PATH_BYTES = 4096 }; /* Linux's PATH_MAX */

/* What -N asks for. Left at zero, it is cart:1:1. */
typedef struct {
    int dims, radius;
    char path[HT_OSU_PATH_BYTES]; /* empty for a grid */
} ht_osu_neighbourhood;

/* A flag's reader, whose field is an ht_osu_neighbourhood. */
ht_status ht_osu_read_neighbourhood(const ht_flag *flag, const char *value, void *field, ht_error *error);

/* Gives the plans their graph, and the list a screen that describes it. */
ht_plan_list_hook ht_osu_find_neighbours;

#endif
