/* What a program tells the probe through aslcheck/regions.h. */
#include "collector/probe/user/annotations.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "collector/probe/core/attach.h"
#include "collector/probe/core/index.h"
#include "collector/probe/core/names.h"
#include "collector/probe/core/scopes.h"
#include "collector/probe/core/serial.h"

/* Apart, so that no arithmetic moves out from between the saving and the restoring of the program's flags. */
__attribute__((noinline)) static void note_value(Thread *thread, Site name, double value)
{
    if (!isfinite(value))
        return;
    const uint64_t path = present_user_region(thread), hash = mix(mix(name, ANNOTATION_VALUE), path);
    ValueRecord *record = index_find(thread, hash);
    if (!record && (record = index_add(thread, hash, sizeof *record))) {
        *record = (ValueRecord){.path = path, .name = name, .minimum = value, .maximum = value};
        process_link(thread->process, &thread->process->first_value, &record->next, record);
    }
    if (!record)
        return;
    record->count++;
    record->sum += value;
    record->minimum = value < record->minimum ? value : record->minimum;
    record->maximum = value > record->maximum ? value : record->maximum;
    record->last = value;
    record->last_time = clock_now();
}

void annotate(Annotation annotation, const char *name, size_t length, double value, const void *caller)
{
    HOLD(thread, thread_attach());
    if (!thread)
        return;
    const int saved = errno;
    const Site id =
        annotation <= ANNOTATION_VALUE ? name_publish(thread, hash_of_text(name, length), name, length, caller) : 0;
    if (annotation == ANNOTATION_BEGIN)
        scope_enter(thread, ROW_USER, id, (StackCall){0});
    else if (annotation == ANNOTATION_END && !scope_leave(thread, ROW_USER, id, &(Scope){0}))
        thread->process->unbegun_region = id;
    else if (annotation == ANNOTATION_VALUE && !is_paused)
        KEEPING_FLOAT_STATE(note_value(thread, id, value));
    else if (annotation == ANNOTATION_PAUSE || annotation == ANNOTATION_RESUME)
        serial_set_paused(thread, annotation == ANNOTATION_PAUSE);
    errno = saved;
}

/* With a negative length, the name ends in a zero. */
EXPORTED void aslcheck_annotate(int annotation, const char *name, int length, double value)
{
    annotate((Annotation)annotation, name ? name : "",
             !name        ? 0
             : length < 0 ? strlen(name)
                          : (size_t)length,
             value, CALLER);
}
