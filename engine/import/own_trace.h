/* How aslcheck's own OTF2 archives say what OTF2 has no place for. docs/traces.md describes it. */
#ifndef ENGINE_IMPORT_OWN_TRACE_H
#define ENGINE_IMPORT_OWN_TRACE_H

#define TRACE_ARCHIVE_NAME "traces"
#define TRACE_CREATOR "aslcheck"

/* The archive's properties. */
#define TRACE_ID_PROPERTY "ASLCHECK::ID"
#define TRACE_GAP_PROPERTY "ASLCHECK::GAP" /* why it is no whole picture of the run */
#define TRACE_CUT_PROPERTY "ASLCHECK::CUT" /* present if it ends before the run */

/* A region's canonical name is its fingerprint, and its description is its kind, this, and its function. */
#define TRACE_KIND_SEPARATOR ";"

#endif
