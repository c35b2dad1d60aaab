/* A hash table from names, in any letter case, to numbers. */
#ifndef HT_COMMON_FABRIC_NAME_MAP_H
#define HT_COMMON_FABRIC_NAME_MAP_H

#include <stddef.h>

/* It starts zeroed. */
typedef struct {
    struct ht_name_slot *slots;
    size_t count, capacity;
} ht_name_map;

/* The name's number, or -1. */
int ht_name_map_get(const ht_name_map *map, const char *name);
/* Where the name's number is kept, until the next call. That of a new name, which is copied, is -1. */
int *ht_name_map_at(ht_name_map *map, const char *name);
void ht_name_map_free(ht_name_map *map);

#endif
