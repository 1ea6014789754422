/* Numbers as text, for files and for people, independent of the locale. */
#ifndef BASE_NUMBER_H
#define BASE_NUMBER_H

#include <locale.h>

#include "base/text.h"

locale_t c_locale(void);

/* Reads a finite decimal number from the start of string. Returns where it ends, or NULL if there is none. */
const char *scan_number(const char *string, double *number);
/* True if the whole string is one such number. */
bool parse_number(const char *string, double *number);
int scan_line_number(const char *string); /* from its start; 0 unless that is a possible one */
/* From 0 to 1, as in 0.05 or 5%. */
bool parse_share(const char *string, double *share);
/* How many of a time unit (ns, us, ms, s, in any letter case) make a second; 0 for other words. */
double units_per_second(const char *unit);

void text_add_integer(Text *text, int64_t integer);
/* For programs: nine significant digits at most. */
void text_add_number(Text *text, double number);

/* For people: about three significant digits. */
void text_add_rounded(Text *text, double number);
void text_add_count(Text *text, double count);
void text_add_seconds(Text *text, double seconds);
void text_add_percent(Text *text, double share);
void text_add_byte_count(Text *text, double bytes);

#endif
