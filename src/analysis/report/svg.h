/*
 * What every picture shares. Colours are attributes, which any program that reads SVG understands; the page's style
 * sheet overrides them, by class, for a dark screen.
 */
#ifndef HT_ANALYSIS_REPORT_SVG_H
#define HT_ANALYSIS_REPORT_SVG_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define HT_SVG_INK "class=\"ink\" fill=\"#1b1f24\""
#define HT_SVG_MUTED "class=\"muted\" fill=\"#565e69\""
#define HT_SVG_GRID "class=\"grid\" fill=\"none\" stroke=\"#e1e4e8\""
#define HT_SVG_FRAME "class=\"frame\" fill=\"none\" stroke=\"#7d8590\""
#define HT_SVG_ALARM "class=\"alarm\" fill=\"none\" stroke=\"#b3261e\" stroke-width=\"2\""

enum { HT_SVG_WIDTH = 520, HT_SVG_LINE_HEIGHT = 16 };

/* A style is a colour, a marker and a pattern of dashes, so that none of the three is needed to tell lines apart. */
enum { HT_STYLES = 8 };

/* For a page: up to the end of the attributes, so that the caller can add its own and then ">". */
void ht_svg_open_inline(FILE *out, const char *title, int height);
/* A whole file, in which `body`, which is markup, lies under the title. The caller frees it. */
char *ht_svg_document(const char *title, const char *body, int height);

/* Opens a group in the style's colour. */
void ht_svg_open_style(FILE *out, int style);
/* Opens a path in the style's dashes, up to its first coordinate. */
void ht_svg_open_line(FILE *out, int style);
void ht_svg_marker(FILE *out, int style, double x, double y, bool hollow);
/* A short line with its marker, for a legend, 30 wide. */
void ht_svg_sample(FILE *out, int style, double x, double y);

/* Small text, broken into lines that fit. `y` is the first one's; it returns that of the next. */
int ht_svg_paragraph(FILE *out, const char *text, int x, int y, bool muted);

#endif
