/*
 * MPICH's JSON selection. A file replaces the library's whole tree of choices, so it is the present tree with new
 * branches. An object's keys are tried in order, and a search never turns back: every new test has the present branch
 * as its other outcome. The device ch4 has a tree of its own, which comes first.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/tune/rules.h"
#include "common/plan/collective.h"

enum { ALGORITHMS, DEVICE };
#define INTRA "comm_type=intra"

/* The library reads a size as an int. */
#define MAX_BYTES ((uint64_t)INT32_MAX)

static void free_trees(void *present)
{
    json_t **trees = present;
    json_decref(trees[ALGORITHMS]);
    json_decref(trees[DEVICE]);
    free(present);
}

static ht_status read_present(ht_selection_rules *self, const char *key, const char *value, ht_error *error)
{
    const bool is_device = ht_starts_with(key, "device"), is_file = strstr(key, "-file");
    if (!is_device && !ht_starts_with(key, "rules"))
        return HT_OK;
    if (!self->present)
        self->present = ht_new(HT_MAX_RULE_FILES, sizeof(json_t *));
    json_t **tree = (json_t **)self->present + (is_device ? DEVICE : ALGORITHMS);
    json_error_t cause;
    json_decref(*tree);
    *tree = is_file ? json_load_file(value, 0, &cause) : json_loads(value, 0, &cause);
    return *tree ? HT_OK
                 : ht_fail(error, HT_FAILED, "cannot read MPICH's present rules in %.400s: %s",
                           is_file ? value : "its library", cause.text);
}

/* It takes over `key` and `taken`. */
static void add_branch(json_t *node, char *key, json_t *taken)
{
    json_object_set_new(node, key, taken);
    free(key);
}

static json_t *either(const char *test, json_t *if_so, const char *other, json_t *if_not)
{
    return ht_must(json_pack("{s:o,s:o}", test, if_so, other, if_not));
}

static json_t *leaf_of(const ht_contender *algorithm)
{
    json_t *leaf = json_object(), *parameters = json_object();
    for (size_t i = 0; i < algorithm->parameters.count; i++) {
        const char *key = algorithm->parameters.items[i];
        const bool is_name = ht_starts_with(key, "algorithm=");
        json_object_set_new(is_name ? leaf : parameters, key, is_name ? json_incref(parameters) : json_object());
    }
    json_decref(parameters);
    return leaf;
}

/* What the device does with a communicator that it cannot divide by hosts: it leaves it to the algorithms' tree. */
static json_t *last_leaf(json_t *node)
{
    const char *key = NULL;
    json_t *branch = NULL, *last = NULL;
    for (; node; node = last) {
        last = NULL;
        json_object_foreach(node, key, branch)
        {
            if (ht_starts_with(key, "composition="))
                return node;
            last = branch;
        }
    }
    return NULL;
}

/* `device_leaf` is NULL in the algorithms' tree. */
static json_t *by_size(const ht_rules *rules, ht_collective collective, json_t *present, json_t *device_leaf)
{
    const ht_shape *shape = &HT_COLLECTIVES[collective].shape;
    const bool by_total = collective != HT_COLLECTIVE_ALLTOALL && shape->receives != HT_PART_ONE;
    const char *size = by_total ? "total_msg_size" : "avg_msg_size";
    const int ranks = by_total ? rules->ranks : 1;
    json_t *node = json_object(), *rest = json_incref(present);
    uint64_t next = 0;
    for (const ht_rule *rule = rules->items; rule < rules->items + rules->count; rule++) {
        const uint64_t from = ht_rule_total_bytes(collective, rule->min_bytes, ranks),
                       end = ht_rule_total_bytes(collective, ht_add(rule->max_bytes, 1), ranks);
        if (rule->collective != collective || from > MAX_BYTES)
            continue;
        json_t *leaf = device_leaf ? json_incref(device_leaf) : leaf_of(rule->algorithm);
        if (from > next)
            add_branch(node, ht_format("%s<=%" PRIu64, size, from - 1), json_incref(present));
        if (end == UINT64_MAX || shape->sends == HT_PART_NOTHING) {
            json_decref(rest);
            rest = leaf;
        } else {
            add_branch(node, ht_format("%s<=%" PRIu64, size, ht_min(end - 1, MAX_BYTES)), leaf);
            next = end;
        }
    }
    if (json_object_size(node) == 0) {
        json_decref(node);
        return rest;
    }
    add_branch(node, ht_format("%s=any", size), rest);
    return node;
}

/* A rule's algorithm gets no check of its conditions, so it gets only calls of the kind that was measured. */
static json_t *guard(json_t *node, const ht_rules *rules, ht_collective collective, json_t *present)
{
    const ht_shape *shape = &HT_COLLECTIVES[collective].shape;
    if (collective == HT_COLLECTIVE_ALLTOALL)
        node = either("is_sendbuf_inplace=no", node, "is_sendbuf_inplace=yes", json_incref(present));
    if (collective == HT_COLLECTIVE_REDUCE_SCATTER)
        node = either("is_block_regular=yes", node, "is_block_regular=no", json_incref(present));
    if (shape->reduces && shape->receives == HT_PART_ONE)
        node = either("is_op_built_in=yes", either("count<pow2", json_incref(present), "count=any", node),
                      "is_op_built_in=no", json_incref(present));
    else if (shape->reduces)
        node = either("is_commutative=yes", node, "is_commutative=no", json_incref(present));
    if (rules->shares_hosts)
        return either("comm_hierarchy=parent", node, "comm_hierarchy=any", json_incref(present));
    return ht_must(json_pack("{s:O,s:O,s:o}", "comm_hierarchy=parent", present, "comm_hierarchy=node", present,
                             "comm_hierarchy=any", node));
}

/* Sets `changed` if it was. */
static ht_status graft(json_t *tree, const ht_rules *rules, ht_collective collective, bool is_device, bool *changed,
                       ht_error *error)
{
    char *key = ht_format("collective=%s", ht_collective_spelling(collective, false).text);
    json_t *kinds = json_object_get(tree, key), *present = json_object_get(kinds, INTRA);
    free(key);
    json_t *device_leaf = is_device ? last_leaf(present) : NULL;
    if (is_device && (!kinds || (present && device_leaf == present)))
        return HT_OK;
    if (!present || (is_device && !device_leaf))
        return ht_fail(error, HT_FAILED, "MPICH's present rules for %s have a form that new ones cannot be added to",
                       HT_COLLECTIVES[collective].name);
    json_t *node = json_object();
    add_branch(node, ht_format("comm_size<%d", rules->ranks), json_incref(present));
    add_branch(node, ht_format("comm_size<=%d", rules->ranks),
               guard(by_size(rules, collective, present, device_leaf), rules, collective, present));
    json_object_set(node, "comm_size=any", present);
    json_object_set_new(kinds, INTRA, node);
    *changed = true;
    return HT_OK;
}

/* The library maps the file and reads it as a string. An odd length leaves a zero after it, in its last page. */
static char *text_of(const json_t *tree)
{
    char *json = ht_must(json_dumps(tree, JSON_INDENT(1))),
         *text = ht_format("%s\n%s", json, strlen(json) % 2 ? "\n" : "");
    free(json);
    return text;
}

static ht_status write_files(const ht_selection_rules *self, const ht_rules *rules, char **texts, ht_error *error)
{
    json_t *const *present = self->present;
    ht_status status =
        present && present[ALGORITHMS] ? HT_OK : ht_fail(error, HT_FAILED, "MPICH's present rules are not known");
    for (int file = 0; !status && file < HT_MAX_RULE_FILES && present[file]; file++) {
        json_t *tree = json_deep_copy(present[file]);
        bool changed = file == ALGORITHMS;
        for (size_t collective = 0; !status && collective < HT_COLLECTIVE_NAMES.count; collective++)
            if (ht_rules_have(rules, (ht_collective)collective))
                status = graft(tree, rules, (ht_collective)collective, file == DEVICE, &changed, error);
        texts[file] = !status && changed ? text_of(tree) : NULL;
        json_decref(tree);
    }
    return status;
}

static char *unforce(ht_collective collective)
{
    return ht_format("MPIR_CVAR_%s_INTRA_ALGORITHM=auto", ht_collective_spelling(collective, true).text);
}

const ht_rule_format HT_MPICH_RULES = {
    .library = "mpich",
    .read = read_present,
    .write = write_files,
    .file_variables = {"MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE", "MPIR_CVAR_CH4_COLL_SELECTION_TUNING_JSON_FILE"},
    .unforce = unforce,
    .free = free_trees,
};
