/* This process's part of the tables, its settings, and what the probe's own steps cost. */
#ifndef COLLECTOR_PROBE_HOST_PROCESS_H
#define COLLECTOR_PROBE_HOST_PROCESS_H

#include "collector/probe/host/cpu_time.h"

extern int64_t clock_cost;       /* of one reading; every measured interval contains one */
extern int64_t bookkeeping_cost; /* of entering and leaving a frame, besides that */
extern int64_t ordered_clock_cost;
extern _Atomic bool is_paused;
RARE ProcessRecord *process_attach(void); /* NULL if this process cannot be recorded */
ProcessRecord *process_if_attached(void);
bool process_has_room_for_bystander(void);
void process_after_fork(void);
bool process_read_settings(void); /* false if reading them has led through the program's code, and back here */
const ProbeSettings *process_settings(void); /* all zero in a process that is not being recorded */
CpuReading process_first_reading(void);
uint64_t address_space_limit(void);                              /* 0 for none */
void process_note_obstacle(Obstacle obstacle, const char *name); /* also before it attaches; the first name stays */

RARE void *process_allocate(ProcessRecord *process, size_t size); /* zeroed; NULL when the tables are full */
uint32_t process_offset(const ProcessRecord *process, const void *record);
void process_link(ProcessRecord *process, _Atomic uint32_t *first, uint32_t *next, const void *record);

static inline void process_flag(ProcessRecord *process, ProcessFlag flag)
{
    if (process && !(atomic_load_explicit(&process->flags, memory_order_relaxed) & flag))
        atomic_fetch_or(&process->flags, flag);
}

#endif
