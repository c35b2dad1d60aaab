/* The table and the answers of each input that holds a survey. */
#include "report/markup.h"
#include "report/sections.h"
#include "survey/answers.h"

static void tally_table(ht_tally *tally, const ht_saved_launch *launch, const ht_table *table)
{
    ht_tally_add(tally, &(ht_record){.type = HT_RECORD_TEST, .as.test = *table->test});
    for (const ht_figure *figure = table->figures; figure < table->figures + table->count; figure++) {
        const ht_point_record point = {
            .of = table->test,
            .bytes = figure->bytes,
            .time_ns = figure->time_ns,
            .low_ns = figure->low_ns,
            .high_ns = figure->high_ns,
            .mb_per_s = figure->mb_per_s,
            .msgs_per_s = figure->msgs_per_s,
            .verified = figure->verified,
        };
        ht_tally_add(tally, &(ht_record){.type = HT_RECORD_POINT, .as.point = point});
    }
    /* What names no test is what ended the launch. */
    const bool is_last = table == &launch->tables[launch->table_count - 1];
    for (const ht_record *note = launch->notes; note < launch->notes + launch->note_count; note++)
        if (note->type == HT_RECORD_FINDING &&
            (note->as.note.test < 0 ? is_last : note->as.note.test == table->test->id))
            ht_tally_add(tally, note);
}

static ht_answers answers_of(const ht_results *results)
{
    ht_tally *tally = ht_tally_new();
    for (const ht_saved_launch *launch = results->launches; launch < results->launches + results->count; launch++)
        for (size_t i = 0; !launch->is_copy && i < launch->table_count; i++)
            if (launch->tables[i].test->part_of)
                tally_table(tally, launch, &launch->tables[i]);
    const ht_answers answers = ht_answers_of(tally, "±");
    ht_tally_free(tally);
    return answers;
}

static void write_answers(FILE *out, const ht_answers *answers)
{
    fputs("<dl class=\"answers\">\n", out);
    for (size_t i = 0; i < answers->topics.count; i++)
        ht_markup(out, "<dt>%s</dt><dd>%s</dd>\n", answers->topics.items[i], answers->answers.items[i]);
    fputs("</dl>\n<div class=\"scroll\"><table class=\"engines\">\n<thead><tr>", out);
    for (size_t column = 0; column < HT_SURVEY_COLUMNS; column++)
        ht_markup(out, "<th>%s<br>%s</th>", answers->cells[0][column].text, answers->cells[1][column].text);
    fputs("</tr></thead>\n<tbody>\n", out);
    for (size_t row = 0; row < answers->engines; row++) {
        const ht_label *cells = answers->cells[2 + row];
        ht_markup(out, "<tr><th>%s</th>", cells[0].text);
        for (size_t column = 1; column < HT_SURVEY_COLUMNS; column++)
            ht_markup(out, "<td>%s</td>", cells[column].text);
        fputs("</tr>\n", out);
    }
    ht_markup(out, "</tbody></table></div>\n<p class=\"key\">%s</p>\n", answers->legend);
}

void ht_section_survey(ht_page *page, ht_findings *findings)
{
    (void)findings;
    bool opened = false;
    for (const ht_input *input = page->inputs; input < page->inputs + page->count; input++) {
        ht_answers answers = answers_of(&input->results);
        if (answers.engines > 0) {
            if (!opened)
                ht_page_section(page, "Survey");
            opened = true;
            if (page->count > 1)
                ht_markup(page->out, "<h3>%s</h3>\n", input->name);
            write_answers(page->out, &answers);
        }
        ht_answers_free(&answers);
    }
    fputs(opened ? "</section>\n" : "", page->out);
}
