#include "collector/probe/core/names.h"

#include <string.h>

#include "collector/probe/core/index.h"
#include "collector/probe/core/sites.h"

/* A program that makes names up as it goes must not fill the tables. */
enum { MOST_NAMES = 4096, LONGEST_NAME = 1023 };

Site name_publish(Thread *thread, uint64_t hash, const char *text, size_t length, const void *caller)
{
    NameRecord *name = index_find(thread, hash);
    if (name)
        return name->id;
    length = length < LONGEST_NAME ? length : LONGEST_NAME;
    if (thread->index.nr_names == MOST_NAMES || !(name = index_add(thread, hash, sizeof *name + length + 1)))
        return 0;
    thread->index.nr_names++;
    name->id = SITE_IS_NAMED | hash % SITE_IS_NAMED;
    name->site = caller ? site_of_call(thread, caller) : 0;
    memcpy(name->text, text, length);
    process_link(thread->process, &thread->process->first_name, &name->next, name);
    return name->id;
}
