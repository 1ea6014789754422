/* Puts the files of html/ together with the data that their scripts draw. */
#ifndef ENGINE_REPORT_FORMATS_PAGE_H
#define ENGINE_REPORT_FORMATS_PAGE_H

#include "base/json.h"

typedef enum { PAGE_OF_REPORT, PAGE_OF_HISTORY } PageKind;

/* Releases the data. */
void write_page(Text *out, json_t *data, PageKind kind);

#endif
