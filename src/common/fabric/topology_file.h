/* The lines of a topology's file, and the readers of its two formats. */
#ifndef HT_COMMON_FABRIC_TOPOLOGY_FILE_H
#define HT_COMMON_FABRIC_TOPOLOGY_FILE_H

#include <stdbool.h>
#include <stdio.h>

#include "common/fabric/graph.h"

enum { HT_MAX_LINE_MIB = 16 };

typedef struct {
    FILE *stream;
    const char *path;
    char *line; /* without the blanks around it; NULL at the end of the file */
    size_t number;
    char *buffer;
    size_t capacity;
} ht_topology_file;

/* It keeps `path`, and reads the first line. Close it even if this fails. */
ht_status ht_topology_file_open(ht_topology_file *file, const char *path, ht_error *error);
ht_status ht_topology_file_next(ht_topology_file *file, ht_error *error);
void ht_topology_file_close(ht_topology_file *file);

/* Puts the place before the message, and returns HT_USAGE. */
ht_status ht_wrong_line(const char *path, size_t number, ht_error *error);

/* They start at the file's current line. */
bool ht_is_ibnetdiscover(const char *line);
ht_status ht_read_ibnetdiscover(ht_topology_file *file, ht_topology *topology, ht_error *error);
ht_status ht_read_slurm_topology(ht_topology_file *file, ht_topology *topology, ht_error *error);

#endif
