/* Reads the file of OSU's -N graph:FILE: a directed edge on each line, as SOURCE,DESTINATION. */
#ifndef HT_COMMON_OSU_GRAPH_FILE_H
#define HT_COMMON_OSU_GRAPH_FILE_H

#include <stddef.h>

#include "common/base/status.h"

/* Every rank holds all edges, and matching a rank's blocks with its neighbours' takes the square of its degree. */
enum { HT_OSU_MAX_EDGES = 1000000, HT_OSU_MAX_DEGREE = 4096 };

enum { HT_OSU_SOURCE, HT_OSU_DESTINATION, HT_OSU_ENDS };

typedef struct {
    int ends[HT_OSU_ENDS];
} ht_osu_edge;

/* In the file's order. An edge may recur, or lead from a rank to itself. */
typedef struct {
    ht_osu_edge *items;
    size_t count;
    int max_degree; /* the most that leave or reach one rank */
} ht_osu_edges;

/* Refuses a file with no edge, or with a rank that a job of `ranks` lacks. The caller frees `items` in any case. */
ht_status ht_osu_graph_read(const char *path, int ranks, ht_osu_edges *edges, ht_error *error);

#endif
