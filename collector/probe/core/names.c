#include "collector/probe/core/names.h"

#include <string.h>

#include "collector/probe/core/index.h"
#include "collector/probe/host/modules.h"
#include "collector/probe/host/process.h"

/* A program that makes names up as it goes must not fill the tables. */
enum { MOST_NAMES = 4096, LONGEST_NAME = 1023 };

uint64_t hash_of_text(const char *text, size_t length)
{
    uint64_t hash = length;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)text[i]) * 0x100000001b3U;
    return mix(hash, 0);
}

Site name_publish(Thread *thread, uint64_t hash, const char *text, size_t length, const void *caller)
{
    NameRecord *name = index_find(thread, hash);
    if (name)
        return name->id;
    length = length < LONGEST_NAME ? length : LONGEST_NAME;
    if (thread->nr_names == MOST_NAMES || !(name = index_add(thread, hash, sizeof *name + length + 1)))
        return 0;
    thread->nr_names++;
    name->id = SITE_IS_NAMED | hash % SITE_IS_NAMED;
    name->site = caller ? site_of_call(thread, caller) : 0;
    memcpy(name->text, text, length);
    process_link(thread->process, &thread->process->first_name, &name->next, name);
    return name->id;
}
