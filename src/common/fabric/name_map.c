#include "common/fabric/name_map.h"

#include <ctype.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"

struct ht_name_slot {
    char *name;
    uint32_t hash;
    int number;
};

/* FNV-1a, with its halves folded together. */
static uint32_t hash_of(const char *name)
{
    uint64_t hash = 0xcbf29ce484222325U;
    for (; *name; name++)
        hash = (hash ^ (uint64_t)tolower((unsigned char)*name)) * 0x100000001b3U;
    return (uint32_t)(hash ^ hash >> 32);
}

static struct ht_name_slot *slot_for(const ht_name_map *map, const char *name, uint32_t hash)
{
    for (size_t i = hash;; i++) {
        struct ht_name_slot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->name || (slot->hash == hash && strcasecmp(slot->name, name) == 0))
            return slot;
    }
}

static void grow(ht_name_map *map)
{
    const ht_name_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->slots = ht_new(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].name)
            *slot_for(map, old.slots[i].name, old.slots[i].hash) = old.slots[i];
    free(old.slots);
}

int ht_name_map_get(const ht_name_map *map, const char *name)
{
    const struct ht_name_slot *slot = map->count ? slot_for(map, name, hash_of(name)) : NULL;
    return slot && slot->name ? slot->number : -1;
}

int *ht_name_map_at(ht_name_map *map, const char *name)
{
    if (2 * map->count >= map->capacity)
        grow(map);
    const uint32_t hash = hash_of(name);
    struct ht_name_slot *slot = slot_for(map, name, hash);
    if (!slot->name) {
        *slot = (struct ht_name_slot){ht_must(strdup(name)), hash, -1};
        map->count++;
    }
    return &slot->number;
}

void ht_name_map_free(ht_name_map *map)
{
    for (size_t i = 0; i < map->capacity; i++)
        free(map->slots[i].name);
    free(map->slots);
    *map = (ht_name_map){0};
}
