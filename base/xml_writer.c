#include "base/xml_writer.h"

#include <libxml/xmlwriter.h>
#include <stdlib.h>

#include "base/number.h"

static int append(void *out, const char *bytes, int length)
{
    text_add_bytes(out, bytes, (size_t)length);
    return length;
}

XmlWriter xml_begin(Text *out)
{
    const XmlWriter xml = {.writer = xmlNewTextWriter(xmlOutputBufferCreateIO(append, NULL, out, NULL))};
    if (!xml.writer)
        abort();
    xmlTextWriterSetIndent(xml.writer, 1);
    xmlTextWriterSetIndentString(xml.writer, BAD_CAST "  ");
    xmlTextWriterStartDocument(xml.writer, NULL, "UTF-8", NULL);
    return xml;
}

static const xmlChar *printable(XmlWriter *xml, const char *text)
{
    text_truncate(&xml->scratch, 0);
    text_add_printable(&xml->scratch, text);
    return BAD_CAST text_string(&xml->scratch);
}

void xml_open(XmlWriter *xml, const char *name)
{
    xmlTextWriterStartElement(xml->writer, BAD_CAST name);
}

void xml_attribute(XmlWriter *xml, const char *name, const char *value)
{
    if (value)
        xmlTextWriterWriteAttribute(xml->writer, BAD_CAST name, printable(xml, value));
}

void xml_number(XmlWriter *xml, const char *name, double value)
{
    text_truncate(&xml->scratch, 0);
    text_add_number(&xml->scratch, value);
    xmlTextWriterWriteAttribute(xml->writer, BAD_CAST name, BAD_CAST text_string(&xml->scratch));
}

void xml_text(XmlWriter *xml, const char *text)
{
    xmlTextWriterWriteString(xml->writer, printable(xml, text));
}

void xml_close(XmlWriter *xml)
{
    xmlTextWriterEndElement(xml->writer);
}

void xml_end(XmlWriter *xml)
{
    xmlTextWriterEndDocument(xml->writer);
    xmlFreeTextWriter(xml->writer);
    text_free(&xml->scratch);
}
