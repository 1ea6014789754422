#ifndef COLLECTOR_PROBE_USER_ANNOTATIONS_H
#define COLLECTOR_PROBE_USER_ANNOTATIONS_H

#include "collector/probe/host/basics.h"

/* Programs have these numbers built in, from aslcheck/regions.h and regions.f90. */
typedef enum { ANNOTATION_BEGIN, ANNOTATION_END, ANNOTATION_VALUE, ANNOTATION_PAUSE, ANNOTATION_RESUME } Annotation;

void annotate(Annotation annotation, const char *name, size_t length, double value, const void *caller);

#endif
