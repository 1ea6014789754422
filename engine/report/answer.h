/* A query's result: one value, or a table for a set or an object. */
#ifndef ENGINE_REPORT_ANSWER_H
#define ENGINE_REPORT_ANSWER_H

#include "engine/profile/store.h"

typedef enum { ANSWER_TEXT, ANSWER_CSV, ANSWER_JSON } AnswerFormat;

typedef struct {
    const char *heading;
    const Value *cells; /* one for each element of the set */
} ChosenColumn;

typedef VECTOR(ChosenColumn) ChosenColumns;

/* NULL means text. Reports a name that is no format. */
bool answer_format(const char *name, AnswerFormat *format, Diagnostics *diagnostics);
/* Without chosen columns, a table has its objects' attributes. */
void write_answer(Text *out, const Store *store, Value value, ChosenColumns chosen, AnswerFormat format);
/* A string needs no store. */
void add_csv_field(Text *out, const Store *store, Value value);

#endif
