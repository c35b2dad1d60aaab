/* A ranking as JSON. */
#include "analysis/rank/ranking.h"
#include "common/output/json.h"

/* A row takes one line: it is in the order of a size, in the list of a measurement, in the list of the document. */
enum { DIGITS = 7, ROW_DEPTH = 6 };

static void put_side(ht_json *json, const ht_rank_side *side)
{
    ht_json_open(json, NULL, '{');
    ht_json_text(json, "name", side->name);
    if (side->source->label)
        ht_json_text(json, "label", side->source->label);
    ht_json_text(json, "source", side->source->input->results->name);
    ht_json_integer(json, "launches", (int64_t)side->launches);
    ht_json_integer(json, "fastest_at", (int64_t)side->wins);
    ht_json_integer(json, "missing_at", (int64_t)side->missing);
    ht_json_bool(json, "wrong_data", side->has_wrong_data);
    ht_json_tree(json, "set_up", side->set_up);
    ht_json_close(json, '}');
}

static void put_row(ht_json *json, const ht_rank_row *row)
{
    ht_json_open(json, NULL, '{');
    ht_json_text(json, "side", row->entry->side->name);
    ht_json_text(json, "verdict", HT_RANK_VERDICT_NAMES[row->verdict]);
    if (row->pooled.launches == 0) {
        ht_json_text(json, "reason", ht_rank_reason(row));
    } else {
        ht_json_integer(json, "launches", (int64_t)row->pooled.launches);
        ht_json_real(json, "time_ns", row->pooled.time.median);
        ht_json_real(json, "low_ns", row->pooled.time.low);
        ht_json_real(json, "high_ns", row->pooled.time.high);
        ht_json_real(json, "mb_per_s", ht_rank_mb_per_s(row));
        ht_json_real(json, "handoff_ns", row->pooled.handoff_ns);
        ht_json_real(json, "ratio", row->ratio);
        ht_json_real(json, "low", row->low);
        ht_json_real(json, "high", row->high);
    }
    if (row->cores_moved)
        ht_json_bool(json, "cores_moved", true);
    ht_json_close(json, '}');
}

static void put_size(ht_json *json, const ht_ranked_size *size, size_t rows)
{
    ht_json_open(json, NULL, '{');
    ht_json_integer(json, "bytes", size->bytes);
    ht_json_text(json, "verdict", HT_RANK_VERDICT_NAMES[size->rows->verdict]);
    if (size->rows->verdict == HT_RANK_FASTEST)
        ht_json_text(json, "fastest", size->rows->entry->side->name);
    ht_json_open(json, "order", '[');
    for (size_t i = 0; i < size->ranked; i++)
        put_row(json, &size->rows[i]);
    ht_json_close(json, ']');
    ht_json_open(json, "left_out", '[');
    for (size_t i = size->ranked; i < rows; i++)
        put_row(json, &size->rows[i]);
    ht_json_close(json, ']');
    ht_json_close(json, '}');
}

static void put_job(ht_json *json, const ht_ranked_job *job)
{
    ht_json_open(json, NULL, '{');
    ht_json_text(json, "label", job->title);
    ht_json_words(json, "notes", &job->notes);
    ht_json_open(json, "points", '[');
    for (size_t i = 0; i < job->size_count; i++)
        put_size(json, &job->sizes[i], job->count);
    ht_json_close(json, ']');
    ht_json_close(json, '}');
}

void ht_ranking_print_json(FILE *out, const ht_ranking *ranking)
{
    ht_json *json = &(ht_json){out, DIGITS, .line_depth = ROW_DEPTH};
    ht_json_open(json, NULL, '{');
    ht_json_text(json, "verdict",
                 ranking->status == HT_CORRUPT ? "corrupt-data"
                 : ranking->status             ? "inconclusive"
                                               : "ranked");
    ht_json_integer(json, "status", ranking->status);
    ht_json_real(json, "threshold", ranking->criteria.threshold);
    ht_json_real(json, "rule_out", ranking->criteria.rule_out);
    if (ranking->launches_needed)
        ht_json_integer(json, "launches_needed", (int64_t)ranking->launches_needed);
    ht_json_words(json, "differences", &ranking->differences);
    ht_json_open(json, "sides", '[');
    for (size_t i = 0; i < ranking->side_count; i++)
        put_side(json, &ranking->sides[i]);
    ht_json_close(json, ']');
    ht_json_open(json, "measurements", '[');
    for (size_t i = 0; i < ranking->job_count; i++)
        put_job(json, &ranking->jobs[i]);
    ht_json_close(json, ']');
    ht_json_words(json, "not_ranked", &ranking->unranked);
    ht_json_words(json, "notes", &ranking->notes);
    ht_json_text(json, "summary", ranking->summary);
    json->line_depth = 0; /* so that the answer is on the last line, as in the other formats */
    ht_json_close(json, '}');
}
