/*
 * What ibnetdiscover prints: a line for each node, and under it one for each port that has a cable.
 *
 *     Switch 36 "S-0002c90300001000"   # "leaf1" base port 0 lid 3 lmc 0
 *     [1]  "H-0002c90300002000"[1](2c90300002001)   # "node17 mlx5_2" lid 9 4xEDR
 *     Ca 1 "H-0002c90300002000"   # "node17 mlx5_2"
 *     [1](2c90300002001)  "S-0002c90300001000"[1]   # lid 9 lmc 0 "leaf1" lid 3 4xEDR
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/alloc.h"
#include "common/base/arith.h"
#include "common/fabric/topology_file.h"

#define BLANKS " \t"

enum { MAX_TEXT = 255, MAX_NODES = 1 << 21 };

typedef enum { UNDESCRIBED, SWITCH, ADAPTER, ROUTER } node_kind;

typedef struct {
    node_kind kind;
    char *id, *description;
    size_t line; /* where it is described, or else first named */
    int index;   /* of a switch, in the topology */
} node;

typedef struct {
    int from, port, to;
} cable;

typedef struct {
    node *nodes;
    cable *cables;
    size_t node_count, cable_count, text_bytes;
    ht_name_map node_by_id;
    int current; /* the node whose ports follow, or -1 */
} reader;

static const struct {
    const char *word;
    node_kind kind;
} NODE_WORDS[] = {{"Switch", SWITCH}, {"Ca", ADAPTER}, {"Hca", ADAPTER}, {"Rt", ROUTER}};

/* Identifiers, the headings that -g adds, and the library's warnings. */
static const char *const OTHER_LINES[] = {"vendid=", "devid=",   "sysimgguid=", "switchguid=",       "caguid=",
                                          "rtguid=", "Chassis ", "Hostname:",   "Non-Chassis Nodes", "ibwarn:"};

/* A node keeps its maker's description until its host sets one. A switch's aggregation node has one too. */
static const char *const MAKERS[] = {"Mellanox Technologies", "Aggregation Node", "Infiniband HCA"};

static node_kind kind_of(const char *line)
{
    const size_t length = strcspn(line, BLANKS);
    for (size_t i = 0; i < HT_COUNT(NODE_WORDS); i++)
        if (length == strlen(NODE_WORDS[i].word) && strncasecmp(line, NODE_WORDS[i].word, length) == 0)
            return NODE_WORDS[i].kind;
    return UNDESCRIBED;
}

static bool is_other_line(const char *line)
{
    for (size_t i = 0; i < HT_COUNT(OTHER_LINES); i++)
        if (strncasecmp(line, OTHER_LINES[i], strlen(OTHER_LINES[i])) == 0)
            return true;
    return false;
}

bool ht_is_ibnetdiscover(const char *line)
{
    return is_other_line(line) || (kind_of(line) != UNDESCRIBED && strchr(line, '"'));
}

static ht_status keep_text(reader *self, const char *text, char **kept, ht_error *error)
{
    if (strlen(text) > MAX_TEXT)
        return ht_fail(error, HT_USAGE, "'%.60s' is longer than %d bytes", text, MAX_TEXT);
    self->text_bytes += strlen(text);
    if (self->text_bytes > 2 * HT_MIB * HT_MAX_NAME_MIB)
        return ht_fail(error, HT_USAGE, "the nodes' names take more than %d MiB", 2 * HT_MAX_NAME_MIB);
    *kept = ht_must(strdup(text));
    return HT_OK;
}

/* The node whose identifier is the first text in quotes. `rest` is what follows that. */
static ht_status find_node(reader *self, const ht_topology_file *file, int *index, char **rest, ht_error *error)
{
    char *id = file->line + strcspn(file->line, "\"#");
    char *end = *id == '"' ? strchr(++id, '"') : NULL;
    if (!end || end == id)
        return ht_fail(error, HT_USAGE, "it lacks a node's identifier in quotes");
    *end = '\0';
    *rest = end + 1;
    *index = self->nodes ? ht_name_map_get(&self->node_by_id, id) : -1;
    if (*index >= 0)
        return HT_OK;
    if (self->node_count == MAX_NODES)
        return ht_fail(error, HT_USAGE, "there are more than %d nodes", MAX_NODES);
    node added = {.line = file->number};
    if (keep_text(self, id, &added.id, error))
        return HT_USAGE;
    self->nodes = ht_grow(self->nodes, self->node_count, sizeof *self->nodes);
    *index = *ht_name_map_at(&self->node_by_id, id) = (int)self->node_count++;
    self->nodes[*index] = added;
    return HT_OK;
}

static ht_status read_node(reader *self, const ht_topology_file *file, node_kind kind, ht_error *error)
{
    char *rest;
    if (find_node(self, file, &self->current, &rest, error))
        return HT_USAGE;
    node *found = &self->nodes[self->current];
    if (found->kind != UNDESCRIBED)
        return ht_fail(error, HT_USAGE, "the node %.60s is already described, on line %zu", found->id, found->line);
    found->kind = kind;
    found->line = file->number;

    char *open = strchr(rest, '"'), *close = strrchr(rest, '"');
    if (!open)
        return keep_text(self, found->id, &found->description, error);
    if (close == open)
        return ht_fail(error, HT_USAGE, "the quote before the node's description is not closed");
    while (strchr(BLANKS, close[-1]))
        close--;
    *close = '\0';
    return keep_text(self, open + 1 + strspn(open + 1, BLANKS), &found->description, error);
}

static ht_status read_port(reader *self, const ht_topology_file *file, ht_error *error)
{
    char *rest;
    const long port = strtol(file->line + 1, &rest, 10);
    if (!isdigit((unsigned char)file->line[1]) || *rest != ']' || port > UINT16_MAX)
        return ht_fail(error, HT_USAGE, "'%.20s' does not start with a port's number, as in [1]", file->line);
    if (self->current < 0)
        return ht_fail(error, HT_USAGE, "a port comes before any Switch or Ca line");
    if (self->cable_count == 2 * (size_t)HT_MAX_CONNECTIONS)
        return ht_fail(error, HT_USAGE, "there are more than %d connections", HT_MAX_CONNECTIONS);
    int to;
    if (find_node(self, file, &to, &rest, error))
        return HT_USAGE;
    self->cables = ht_grow(self->cables, self->cable_count, sizeof *self->cables);
    self->cables[self->cable_count++] = (cable){self->current, (int)port, to};
    return HT_OK;
}

static ht_status read_line(reader *self, const ht_topology_file *file, ht_error *error)
{
    if (!*file->line || *file->line == '#' || is_other_line(file->line))
        return HT_OK;
    if (*file->line == '[')
        return read_port(self, file, error);
    const node_kind kind = kind_of(file->line);
    if (kind != UNDESCRIBED)
        return read_node(self, file, kind, error);
    return ht_fail(error, HT_USAGE, "ibnetdiscover prints no line like '%.60s'", file->line);
}

/* A switch is named by its description, with its identifier where others have the same. */
static ht_status add_switches(reader *self, ht_topology *topology, const node **wrong, ht_error *error)
{
    ht_name_map repeats = {0};
    for (size_t i = 0; i < self->node_count; i++)
        if (self->nodes[i].kind == SWITCH)
            ++*ht_name_map_at(&repeats, self->nodes[i].description);

    ht_status status = HT_OK;
    for (size_t i = 0; !status && i < self->node_count; i++) {
        node *each = &self->nodes[i];
        *wrong = each;
        if (each->kind == UNDESCRIBED)
            status = ht_fail(error, HT_USAGE, "no line describes the node %.60s; is the file cut short?", each->id);
        if (each->kind != SWITCH || (status = ht_graph_switch(topology, each->id, &each->index, error)) ||
            !*each->description)
            continue;
        char **name = &topology->switches[each->index].name;
        free(*name);
        *name = ht_name_map_get(&repeats, each->description) > 0 ? ht_format("%s (%s)", each->description, each->id)
                                                                 : ht_format("%s", each->description);
    }
    ht_name_map_free(&repeats);
    return status;
}

/* A host describes its adapter as "node17 mlx5_2", "node17 HCA-1" or "node17". */
static ht_status attach(ht_topology *topology, const char *description, int port, int to, ht_error *error)
{
    for (size_t i = 0; i < HT_COUNT(MAKERS); i++)
        if (strcasestr(description, MAKERS[i]) && strpbrk(description, BLANKS))
            return HT_OK;
    char words[MAX_TEXT + 1], *rest;
    snprintf(words, sizeof words, "%s", description);
    const char *host = strtok_r(words, BLANKS, &rest);
    return host ? ht_graph_attach(topology, to, host, strtok_r(NULL, BLANKS, &rest), port, error) : HT_OK;
}

/* Each cable is listed from both its ends, and is taken from one. Routers lead to other subnets, and are left out. */
static ht_status add_cables(const reader *self, ht_topology *topology, const node **wrong, ht_error *error)
{
    ht_status status = HT_OK;
    for (size_t i = 0; !status && i < self->cable_count; i++) {
        const node *from = &self->nodes[self->cables[i].from], *to = &self->nodes[self->cables[i].to];
        *wrong = from;
        if (from->kind == SWITCH && to->kind == SWITCH && from < to)
            status = ht_graph_join(topology, from->index, to->index, error);
        else if (from->kind == ADAPTER && to->kind == SWITCH)
            status = attach(topology, from->description, self->cables[i].port, to->index, error);
    }
    return status;
}

ht_status ht_read_ibnetdiscover(ht_topology_file *file, ht_topology *topology, ht_error *error)
{
    reader self = {.current = -1};
    ht_status status = HT_OK;
    while (!status && file->line)
        status = read_line(&self, file, error) ? ht_wrong_line(file->path, file->number, error)
                                               : ht_topology_file_next(file, error);
    const node *wrong = NULL;
    if (!status && (add_switches(&self, topology, &wrong, error) || add_cables(&self, topology, &wrong, error)))
        status = ht_wrong_line(file->path, wrong->line, error);

    for (size_t i = 0; i < self.node_count; i++) {
        free(self.nodes[i].id);
        free(self.nodes[i].description);
    }
    free(self.nodes);
    free(self.cables);
    ht_name_map_free(&self.node_by_id);
    return status;
}
