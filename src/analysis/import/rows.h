/* Reads a table's heads, and its rows by them. */
#ifndef HT_ANALYSIS_IMPORT_ROWS_H
#define HT_ANALYSIS_IMPORT_ROWS_H

#include "analysis/import/launch.h"

/* A row in which all is absent. */
ht_log_row ht_log_row_blank(void);

/* A plain decimal from 0 up, times `scale`. */
bool ht_log_cell_read(const char *word, double scale, ht_log_cell *cell);

/* A head that is not in `known` is a column too, which is skipped. */
ht_log_layout ht_log_layout_read(const ht_log_line *line, const ht_log_head *known);
void ht_log_layout_add(ht_log_layout *layout, const ht_log_head *head);
bool ht_log_layout_has(const ht_log_layout *layout, ht_log_role role);

/* Whether the line starts as a row with a size does, and not as "3 more processes" or a lone exit status. */
bool ht_log_starts_row(const ht_log_line *line);

/* Whether the line has so many cells, and after them at most a remark. */
bool ht_log_has_cells(const ht_log_line *line, size_t count);

/* Whether the last of so many cells has lost its end. If so, the launch gets a note; if not, the layout is updated. */
bool ht_log_row_is_truncated(ht_log_launch *launch, const ht_log_line *line, size_t count);

/* Where heads repeat, it reads the group of columns numbered `repeat`. A row that cannot be read gets a note. */
bool ht_log_row_read(ht_log_launch *launch, const ht_log_line *line, size_t repeat, ht_log_row *row);
void ht_log_row_refuse(ht_log_launch *launch, const ht_log_line *line);

void ht_log_row_add(ht_log_launch *launch, ht_log_table *table, const ht_log_row *row);

/* The same, in a table whose sizes rise. One that does not is another job's, so the table is closed. */
void ht_log_row_add_rising(ht_log_launch *launch, ht_log_table *table, const ht_log_row *row, const ht_log_line *line);

/* Another job has printed into the launch, and no row can be trusted. */
void ht_log_leave_out_all(ht_log_launch *launch, const ht_log_line *line);

/* The size of the last row, or HT_ABSENT. */
int64_t ht_log_last_size(const ht_log_table *table);

#endif
