/* Writes text that came from outside so that it stays text: in JSON, CSV, HTML, a shell and on a terminal. */
#ifndef HT_COMMON_BASE_QUOTE_H
#define HT_COMMON_BASE_QUOTE_H

#include <stdio.h>

/* The length of the well-formed UTF-8 sequence that starts `text`, or 0. */
size_t ht_utf8_length(const char *text);

/* With its quotes. Bytes that are not valid UTF-8 become U+FFFD. */
void ht_quote_json(FILE *out, const char *text);
/* An RFC 4180 cell. One that a spreadsheet would run as a formula gets a leading apostrophe. */
void ht_quote_csv(FILE *out, const char *text);
/* For HTML and XML, in an element or a quoted attribute. What XML forbids, and invalid UTF-8, become U+FFFD. */
void ht_quote_markup(FILE *out, const char *text);
/* One word of a POSIX shell command. */
void ht_quote_shell(FILE *out, const char *word);
/* The words up to NULL, as one command. */
void ht_quote_command(FILE *out, char *const *words);
/* Control characters become '?'. */
void ht_quote_terminal(FILE *out, const char *text);

#endif
