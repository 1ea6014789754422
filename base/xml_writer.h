/* Writes indented XML into a Text through libxml2, which escapes the markup. Control characters become visible. */
#ifndef BASE_XML_WRITER_H
#define BASE_XML_WRITER_H

#include "base/text.h"

typedef struct {
    void *writer;
    Text scratch;
} XmlWriter;

XmlWriter xml_begin(Text *out);
void xml_open(XmlWriter *xml, const char *name);
/* Does nothing if the value is NULL. */
void xml_attribute(XmlWriter *xml, const char *name, const char *value);
void xml_number(XmlWriter *xml, const char *name, double value);
void xml_text(XmlWriter *xml, const char *text);
void xml_close(XmlWriter *xml);
void xml_end(XmlWriter *xml);

#endif
