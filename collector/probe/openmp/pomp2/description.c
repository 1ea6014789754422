/* A description reads "LENGTH*regionType=for*sscl=FILE:LINE:LINE*hasSchedule=dynamic,3**". Fortran's has no NUL. */
#include "collector/probe/openmp/pomp2/description.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "collector/probe/core/names.h"

static const char *value_of(const char *description, const char *key)
{
    for (const char *at = strchr(description, '*'); at && at[1] && at[1] != '*'; at = strchr(at + 1, '*'))
        if (strncmp(at + 1, key, strlen(key)) == 0)
            return at + 1 + strlen(key);
    return "*";
}

static int length_of(const char *value)
{
    int length = 0;
    while (value[length] && value[length] != '*')
        length++;
    return length;
}

static void read_schedule(Region *region, const char *value)
{
    static const char *const names[NR_SCHEDULES] = {"", "static", "dynamic", "guided", "auto"};
    region->schedule = *value == '*' ? SCHEDULE_STATIC : SCHEDULE_UNKNOWN;
    for (Schedule schedule = SCHEDULE_STATIC; schedule < NR_SCHEDULES; schedule++)
        if (strncasecmp(value, names[schedule], strlen(names[schedule])) == 0)
            region->schedule = schedule;
    const char *comma = memchr(value, ',', (size_t)length_of(value));
    region->chunk_size = comma ? strtol(comma + 1, NULL, 10) : 0;
}

static void read_name(Region *region, const char *description)
{
    const char *name = value_of(description, "userRegionName="), *place = value_of(description, "sscl=");
    const char *last = memrchr(place, ':', (size_t)length_of(place)),
               *first = last ? memrchr(place, ':', (size_t)(last - place)) : NULL;
    if (*name != '*' || !first)
        snprintf(region->name, sizeof region->name, "%.*s", length_of(name), name);
    else
        snprintf(region->name, sizeof region->name, "%ld:%.*s", strtol(first + 1, NULL, 10), (int)(first - place),
                 place);
}

const Region *region_of(Handle *handle, const char *description, const void *caller)
{
    Region *region = *handle ? NULL : allocate_private(sizeof *region);
    if (!region)
        return *handle;
    const int saved = errno;
    read_name(region, description);
    read_schedule(region, value_of(description, "hasSchedule="));
    region->hash = hash_of_text(region->name, strlen(region->name));
    region->caller = caller;
    region->is_parallel = strncmp(value_of(description, "regionType="), "parallel", strlen("parallel")) == 0;
    region->nr_sections = strtoul(value_of(description, "numSections="), NULL, 10);
    errno = saved;
    *handle = region;
    return region;
}

Site region_site(Thread *thread, const Region *region)
{
    return name_publish(thread, region->hash, region->name, strlen(region->name), region->caller);
}
