#include "import/rows.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_DIGITS = 24, USUAL_DECIMALS = 2 };

static const struct {
    const char *word, *verified;
} VERDICTS[] = {{"pass", "passed"},   {"passed", "passed"}, {"fail", "failed"},
                {"failed", "failed"}, {"n/a", "unchecked"}, {"skipped", "unchecked"}};

ht_log_row ht_log_row_blank(void)
{
    ht_log_row row = {HT_ABSENT, .verified = "unchecked"};
    for (size_t i = 0; i < HT_CELL_COUNT; i++)
        row.cells[i].value = NAN;
    return row;
}

static size_t decimals_of(const char *word)
{
    const char *point = strchr(word, '.');
    return point ? strspn(point + 1, "0123456789") : 0;
}

bool ht_log_cell_read(const char *word, double scale, ht_log_cell *cell)
{
    const char *end = ht_log_after(word, "9.9");
    end = end ? end : ht_log_after(word, "9");
    if (!end || end - word > MOST_DIGITS)
        return false;
    long exponent = 0;
    if (ht_log_after(end, "e+9") || ht_log_after(end, "e-9"))
        exponent = strtol(end + 1, (char **)&end, 10);
    if (*end || exponent < -MOST_DIGITS || exponent > MOST_DIGITS)
        return false;
    *cell =
        (ht_log_cell){strtod(word, NULL) * scale, 0.5 * pow(10, (double)exponent - (double)decimals_of(word)) * scale};
    return true;
}

static const char *after_head(const char *text, const char *head)
{
    for (; *head && text; head++) {
        if (*head == ' ')
            continue;
        text += strspn(text, " #");
        if (*head == '*')
            text = ht_log_after(text, "9");
        else
            text = tolower((unsigned char)*text) == tolower((unsigned char)*head) ? text + 1 : NULL;
    }
    return text;
}

ht_log_layout ht_log_layout_read(const ht_log_line *line, const ht_log_head *known)
{
    ht_log_layout layout = {.width = line->width, .decimals = USUAL_DECIMALS};
    for (const char *at = line->text; *at && !layout.open;) {
        const ht_log_head *head = known;
        while (head->text && !after_head(at, head->text))
            head++;
        layout.open = !head->text || layout.count == HT_LOG_WORDS - 1;
        if (!layout.open) {
            at = after_head(at, head->text);
            layout.heads[layout.count++] = head;
        }
    }
    return layout;
}

bool ht_log_layout_has(const ht_log_layout *layout, ht_log_role role)
{
    for (size_t i = 0; i < layout->count; i++)
        if (layout->heads[i]->role == role)
            return true;
    return false;
}

static bool read_check(ht_log_row *row, const char *word)
{
    ht_log_cell wrong;
    const char *verified = NULL;
    if (ht_log_cell_read(word, 1, &wrong))
        verified = wrong.value > 0 ? "failed" : "passed";
    for (size_t i = 0; !verified && i < HT_COUNT(VERDICTS); i++)
        verified = strcasecmp(word, VERDICTS[i].word) == 0 ? VERDICTS[i].verified : NULL;
    row->verified = verified ? verified : row->verified;
    return verified;
}

/* What a division by a time of 0 leaves. */
static bool is_no_number(const char *word)
{
    word += word[0] == '-';
    return strcasecmp(word, "inf") == 0 || strcasecmp(word, "nan") == 0;
}

static bool read_cell(ht_log_row *row, const ht_log_head *head, const char *word)
{
    if (head->role == HT_CELL_SIZE) {
        row->bytes = ht_log_count(word);
        return ht_log_is_count(word);
    }
    if (head->role == HT_CELL_CHECK)
        return read_check(row, word);
    if (head->role == HT_CELL_OTHER || is_no_number(word))
        return true;

    ht_log_cell *cell = &row->cells[head->role];
    const ht_log_cell before = *cell;
    if (!ht_log_cell_read(word, head->scale, cell))
        return false;
    if (head->role == HT_CELL_CALLS && isfinite(before.value))
        *cell = (ht_log_cell){before.value + cell->value, before.slack + cell->slack};
    return head->role != HT_CELL_ITERATIONS || ht_log_is_count(word);
}

bool ht_log_cells_read(ht_log_row *row, const ht_log_head *const *heads, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!read_cell(row, heads[i], words[i]))
            return false;
    return true;
}

bool ht_log_starts_row(const ht_log_line *line)
{
    if (line->comment || !ht_log_is_count(line->words[0]))
        return false;
    if (line->count == 1)
        return line->unended;
    return !isalpha((unsigned char)line->words[1][0]) || is_no_number(line->words[1]);
}

/*
 * These programs right-justify a fixed number of decimals, so a torn row is narrower than the one before, and has
 * fewer. A table that went through a spreadsheet has neither its padding nor its last zeros, and is left alone.
 */
bool ht_log_row_is_torn(ht_log_launch *launch, const ht_log_line *line)
{
    ht_log_layout *layout = &launch->layout;
    const char *last = line->words[line->count - 1];
    const size_t decimals = decimals_of(last);
    const bool is_number = isdigit((unsigned char)last[strlen(last) - 1]), narrower = line->width < layout->width;
    const bool is_whole_number = decimals == 0 && (layout->decimals == 0 || !layout->has_rows);
    bool torn = false;
    if (is_number && is_whole_number)
        torn = narrower && (line->unended || (line->padded && !layout->ragged));
    else if (is_number)
        torn = decimals < layout->decimals && (line->unended || (line->padded && narrower));

    if (torn) {
        ht_log_cut(launch, line->number, "the log is cut short within a row");
        ht_log_leave_out(launch, line, "its last number may have lost digits");
        return true;
    }
    layout->has_rows = true;
    layout->ragged |= line->width != layout->width;
    layout->width = line->width;
    layout->decimals = decimals;
    return false;
}

void ht_log_row_refuse(ht_log_launch *launch, const ht_log_line *line)
{
    if (line->unended || line->count < launch->layout.count)
        ht_log_cut(launch, line->number, "the log is cut short within a row");
    ht_log_leave_out(launch, line, "it does not fit its table's columns");
}

bool ht_log_row_read(ht_log_launch *launch, const ht_log_line *line, ht_log_row *row)
{
    const ht_log_layout *layout = &launch->layout;
    *row = ht_log_row_blank();
    const bool fits = layout->open ? line->count > layout->count : line->count == layout->count;
    if (fits && ht_log_cells_read(row, layout->heads, line->words, layout->count))
        return !ht_log_row_is_torn(launch, line);
    ht_log_row_refuse(launch, line);
    return false;
}

void ht_log_row_add(ht_log_launch *launch, ht_log_table *table, const ht_log_row *row)
{
    table->rows = ht_grow(table->rows, table->count, sizeof *table->rows);
    table->rows[table->count++] = *row;
    launch->row_count++;
}

int64_t ht_log_last_size(const ht_log_table *table)
{
    return table->count ? table->rows[table->count - 1].bytes : HT_ABSENT;
}

static bool has_gap(const ht_log_table *table)
{
    for (size_t i = 1; i < table->count; i++)
        if (table->rows[i - 1].bytes > 0 && table->rows[i].bytes > 2 * table->rows[i - 1].bytes)
            return true;
    return false;
}

void ht_log_row_add_rising(ht_log_launch *launch, ht_log_table *table, const ht_log_row *row, const ht_log_line *line)
{
    if (table->count == 0 || row->bytes > ht_log_last_size(table)) {
        ht_log_row_add(launch, table, row);
        return;
    }
    const bool mixed = launch->follows_unfinished || has_gap(table);
    table->closed = true;
    ht_log_break(launch, line->number,
                 mixed ? HT_LOG_MIXED
                       : "the sizes stop rising here, so the rows from here on are not this table's, and are left out");
    if (mixed)
        table->count = 0;
}
