/* The style sheet and the script, which cmake/Embed.cmake puts into the program. */
#ifndef HT_ANALYSIS_REPORT_ASSETS_H
#define HT_ANALYSIS_REPORT_ASSETS_H

typedef struct {
    const unsigned char *text; /* ends with 0 */
    unsigned char sha256[32];  /* by which the page's security policy admits it */
} ht_asset;

extern const ht_asset HT_ASSET_STYLE, HT_ASSET_SCRIPT;

#endif
