/* What the title of an OSU program says. */
#ifndef HT_ANALYSIS_IMPORT_OSU_TITLES_H
#define HT_ANALYSIS_IMPORT_OSU_TITLES_H

#include "analysis/import/launch.h"
#include "common/osu/programs.h"

typedef struct {
    const char *words;       /* between "OSU" and "Test", without the accelerator */
    const char *version;     /* or NULL */
    const char *accelerator; /* as a kind of memory, or NULL */
    const char *engine;      /* where it is one that halftrip lacks */
    char key[HT_LOG_TEXT_BYTES];
} ht_osu_title;

bool ht_osu_is_title(const ht_log_line *line);

/* The launch owns the texts. */
ht_osu_title ht_osu_title_read(ht_log_launch *launch, const ht_log_line *line);

/* False where it has no version. */
bool ht_osu_title_is_since(const ht_osu_title *title, long major, long minor);

/* NULL where halftrip has none. Of programs that share a title, the columns or the command tell which ran. */
const ht_osu_program *ht_osu_title_program(const ht_osu_title *title, bool overlaps, const char *command);

#endif
