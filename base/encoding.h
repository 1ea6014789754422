/* Turns text, as editors and shells save it, into UTF-8. */
#ifndef BASE_ENCODING_H
#define BASE_ENCODING_H

#include "base/text.h"

/* In the first, bytes that are not UTF-8 are taken as Windows-1252, which includes Latin-1. */
typedef enum { ENCODING_8_BIT, ENCODING_UTF16_LITTLE, ENCODING_UTF16_BIG } Encoding;

Encoding detect_encoding(const char *start, size_t length);
/* Returns how many bytes it took. Unless these are the last, it leaves a character that may be cut short. */
size_t decode(Text *text, Encoding encoding, const char *bytes, size_t length, bool are_last);

#endif
