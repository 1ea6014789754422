/* What a wrapper in kmp.c has learnt for the OMPT event that follows within its call. */
#ifndef COLLECTOR_PROBE_OPENMP_LLVM_KMP_H
#define COLLECTOR_PROBE_OPENMP_LLVM_KMP_H

#include "collector/probe/host/basics.h"

extern PER_THREAD const void *noted_caller, *noted_outlined;
extern PER_THREAD Registers noted_fork;
extern PER_THREAD bool will_hear_release; /* of the critical or ordered block that is being entered */

#endif
