/* Slurm's topology.conf, for the tree and block plugins, and what `scontrol show topology` prints. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/base/alloc.h"
#include "common/base/arith.h"
#include "common/base/names.h"
#include "common/fabric/host_range.h"
#include "common/fabric/topology_file.h"

#define BLANKS " \t"

enum { MAX_INCLUDE_DEPTH = 8, MAX_FILES = 4096 };

typedef enum {
    SWITCH_NAME,
    BLOCK_NAME,
    NODES,
    SWITCHES,
    LINK_SPEED,
    BLOCK_SIZES,
    LEVEL, /* this and the rest are scontrol's */
    BLOCK_INDEX,
    BLOCK_SIZE,
    AGGREGATED_BLOCK,
    KEYS
} key;

static const char *const KEY_NAMES[KEYS] = {"SwitchName", "BlockName", "Nodes",      "Switches",  "LinkSpeed",
                                            "BlockSizes", "Level",     "BlockIndex", "BlockSize", "AggregatedBlock"};

/* Where a switch is defined, or else first named. */
typedef struct {
    const char *path;
    size_t line;
    bool is_defined;
} origin;

typedef struct {
    ht_topology *topology;
    origin *origins; /* by switch */
    ht_words included;
    origin here;
    int current; /* the switch that this line defines */
} reader;

static ht_status find_switch(reader *self, const char *name, int *index, ht_error *error)
{
    const size_t known = self->topology->switch_count;
    const ht_status status = ht_graph_switch(self->topology, name, index, error);
    if (self->topology->switch_count > known) {
        self->origins = ht_grow(self->origins, known, sizeof *self->origins);
        self->origins[known] = self->here;
    }
    return status;
}

static ht_status add_node(void *context, const char *name, ht_error *error)
{
    const reader *self = context;
    return ht_graph_attach(self->topology, self->current, name, NULL, 0, error);
}

static ht_status add_child(void *context, const char *name, ht_error *error)
{
    reader *self = context;
    int child;
    if (find_switch(self, name, &child, error))
        return HT_USAGE;
    if (child == self->current)
        return ht_fail(error, HT_USAGE, "the switch %.60s is among its own Switches", name);
    return ht_graph_join(self->topology, self->current, child, error);
}

static ht_status find_key(const char *word, key *found, ht_error *error)
{
    for (*found = 0; *found < KEYS; (*found)++)
        if (strcasecmp(word, KEY_NAMES[*found]) == 0)
            return HT_OK;
    const char *nearest = ht_names_nearest(&(ht_names)HT_NAMES(KEY_NAMES), word);
    ht_error_set(error, "unknown keyword '%.60s'", word);
    if (nearest)
        ht_error_append(error, "; did you mean '%s'?", nearest);
    return HT_USAGE;
}

static ht_status not_a_setting(const char *word, ht_error *error)
{
    return ht_fail(error, HT_USAGE,
                   "'%.60s' is not of the form Keyword=value\n"
                   "  give topology.conf, or the output of `scontrol show topology` or of ibnetdiscover",
                   word);
}

/* Cuts the line into the values of its keywords. Blanks may surround a =, and quotes a value. */
static ht_status split(char *at, const char *values[KEYS], ht_error *error)
{
    while (*(at += strspn(at, BLANKS))) {
        char *word = at, *end = at + strcspn(at, BLANKS "=");
        at = end + strspn(end, BLANKS);
        if (*at != '=' || end == word)
            return not_a_setting(word, error);
        *end = '\0';
        key which;
        if (find_key(word, &which, error))
            return HT_USAGE;
        if (values[which])
            return ht_fail(error, HT_USAGE, "%s is given twice", KEY_NAMES[which]);

        at += 1 + strspn(at + 1, BLANKS);
        const bool is_quoted = *at == '"';
        values[which] = at += is_quoted;
        at += strcspn(at, is_quoted ? "\"" : BLANKS);
        if (is_quoted && !*at)
            return ht_fail(error, HT_USAGE, "the quote after %s= is not closed", KEY_NAMES[which]);
        if (*at)
            *at++ = '\0';
        if (strchr(values[which], '='))
            return ht_fail(error, HT_USAGE, "%s has no value before '%.60s'", KEY_NAMES[which], values[which]);
    }
    return HT_OK;
}

static bool has_names(const char *list)
{
    return list && *list && strcmp(list, "(null)") != 0;
}

static ht_status define(reader *self, const char *name, ht_error *error)
{
    if (!*name || strlen(name) > HT_MAX_RANGE_NAME || strpbrk(name, "[],"))
        return ht_fail(error, HT_USAGE, "'%.60s' is not the name of one switch", name);
    if (find_switch(self, name, &self->current, error))
        return HT_USAGE;
    origin *first = &self->origins[self->current];
    if (first->is_defined)
        return ht_fail(error, HT_USAGE, "%.60s is already defined, on line %zu of %.300s", name, first->line,
                       first->path);
    *first = (origin){self->here.path, self->here.line, true};
    memcpy(self->topology->switches[self->current].name, name, strlen(name)); /* as it is spelled here */
    return HT_OK;
}

static ht_status read_definition(reader *self, char *line, ht_error *error)
{
    const char *values[KEYS] = {0};
    if (split(line, values, error))
        return HT_USAGE;
    if (values[SWITCH_NAME] && values[BLOCK_NAME])
        return ht_fail(error, HT_USAGE, "it has both SwitchName and BlockName");
    const char *name = values[SWITCH_NAME] ? values[SWITCH_NAME] : values[BLOCK_NAME];
    if (!name && (values[AGGREGATED_BLOCK] || (values[BLOCK_SIZES] && !values[NODES])))
        return HT_OK;
    if (!name)
        return ht_fail(error, HT_USAGE, "it has no SwitchName or BlockName\n  to continue a line, end it with \\");
    if (define(self, name, error))
        return HT_USAGE;

    /* scontrol, which prints a Level, also lists the nodes that are further below a switch. */
    if (has_names(values[SWITCHES]) && has_names(values[NODES]) && !values[LEVEL])
        return ht_fail(error, HT_USAGE, "the switch %.60s has both Nodes and Switches, which Slurm forbids", name);
    if (has_names(values[SWITCHES]))
        return ht_host_range_expand(values[SWITCHES], add_child, self, error);
    if (has_names(values[NODES]))
        return ht_host_range_expand(values[NODES], add_node, self, error);
    if (values[SWITCH_NAME] && !values[NODES] && !values[SWITCHES] && !values[LEVEL])
        return ht_fail(error, HT_USAGE, "the switch %.60s has neither Nodes nor Switches", name);
    return HT_OK;
}

/* The next line without its comment, joined to those that continue it. The caller frees it, after a failure too. */
static ht_status take_line(ht_topology_file *file, char **joined, ht_error *error)
{
    ht_text text;
    FILE *out = ht_text_open(&text);
    ht_status status = HT_OK;
    size_t total = 0;
    for (bool goes_on = true; goes_on && !status && file->line;) {
        size_t length = strcspn(file->line, "#");
        while (length > 0 && strchr(BLANKS, file->line[length - 1]))
            length--;
        goes_on = length > 0 && file->line[length - 1] == '\\';
        length -= goes_on;
        /* An indented line starts a new word, unless it goes on with a list. */
        const bool is_indented = file->line != file->buffer,
                   is_in_list = total && fflush(out) == 0 && text.data[text.length - 1] == ',';
        if (total && is_indented && !is_in_list)
            fputc(' ', out);
        fwrite(file->line, 1, length, out);
        total += length;
        if (total > HT_MAX_LINE_MIB * HT_MIB) {
            ht_error_set(error, "with the lines that it continues, it is longer than %d MiB", HT_MAX_LINE_MIB);
            status = ht_wrong_line(file->path, file->number, error);
        } else {
            status = ht_topology_file_next(file, error);
        }
    }
    *joined = ht_text_close(&text);
    return status;
}

/* The file that an Include line names, or NULL for another line. */
static const char *included_name(const char *line)
{
    const size_t length = strlen("include");
    const bool includes = strncasecmp(line, "include", length) == 0 && strspn(line + length, BLANKS) > 0;
    return includes ? line + length + strspn(line + length, BLANKS) : NULL;
}

/* A relative name starts from the folder of the first file, as Slurm's does from that of its configuration. */
static ht_status open_included(reader *self, const char *name, ht_topology_file *files, int *depth, ht_error *error)
{
    if (*depth == MAX_INCLUDE_DEPTH)
        return ht_fail(error, HT_USAGE, "Include is nested more than %d deep; does a file include itself?",
                       MAX_INCLUDE_DEPTH);
    if (self->included.count == MAX_FILES)
        return ht_fail(error, HT_USAGE, "more than %d files are included", MAX_FILES);
    const char *slash = *name == '/' ? NULL : strrchr(files[0].path, '/');
    ht_words_add(&self->included, "%.*s%s", slash ? (int)(slash + 1 - files[0].path) : 0, files[0].path, name);
    const char *path = self->included.items[self->included.count - 1];
    struct stat about;
    if (stat(path, &about) == 0 && !S_ISREG(about.st_mode))
        return ht_fail(error, HT_USAGE, "%.300s is not a plain file", path);
    return ht_topology_file_open(&files[++*depth], path, error);
}

static ht_status read_line(reader *self, ht_topology_file *files, int *depth, ht_error *error)
{
    char *line;
    self->here = (origin){files[*depth].path, files[*depth].number, false};
    ht_status status = take_line(&files[*depth], &line, error);
    if (!status && line[strspn(line, BLANKS)]) {
        const char *name = included_name(line);
        if (name ? open_included(self, name, files, depth, error) : read_definition(self, line, error))
            status = ht_wrong_line(self->here.path, self->here.line, error);
    }
    free(line);
    return status;
}

static ht_status check_defined(const reader *self, ht_error *error)
{
    for (size_t i = 0; self->origins && i < self->topology->switch_count; i++) {
        if (!self->origins[i].is_defined) {
            ht_error_set(error, "no line defines the switch %.60s", self->topology->switches[i].name);
            return ht_wrong_line(self->origins[i].path, self->origins[i].line, error);
        }
    }
    return HT_OK;
}

ht_status ht_read_slurm_topology(ht_topology_file *file, ht_topology *topology, ht_error *error)
{
    reader self = {.topology = topology};
    ht_topology_file files[1 + MAX_INCLUDE_DEPTH] = {*file};
    ht_status status = HT_OK;
    for (int depth = 0; depth > 0 || (!status && files[0].line);) {
        if (!status && files[depth].line)
            status = read_line(&self, files, &depth, error);
        else
            ht_topology_file_close(&files[depth--]);
    }
    *file = files[0];
    status = status ? status : check_defined(&self, error);
    free(self.origins);
    ht_words_free(&self.included);
    return status;
}
