#include "collector/launch/sweep.h"

#include <string.h>

enum { MOST_SWEEP_POINTS = 1000 };

static const char NAME_CHARACTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";

static StringList split_values(Interner *interner, const char *text)
{
    StringList values = {0};
    do {
        Text value = {0};
        for (; *text && *text != ','; text++) {
            text += starts_with(text, "\\,");
            text_add_char(&value, *text);
        }
        PUSH_IN(&interner->arena, values, intern(interner, text_string(&value)));
        text_free(&value);
    } while (*text++);
    return values;
}

static bool is_in_command(const Recording *recording, const char *name)
{
    const char *placeholder = intern_format(recording->spec->interner, "{%s}", name);
    for (char *const *word = recording->command; *word; word++)
        if (strstr(*word, placeholder))
            return true;
    return false;
}

static const char *find_fault(const Recording *recording, SweptParameter parameter)
{
    EACH (earlier, recording->parameters)
        if (earlier->name == parameter.name)
            return "that name is given twice; list its values, as in n=100,200";
    EACH (value, parameter.values)
        if (!**value)
            return "a value is empty";
    if (parameter.values.count * (size_t)count_sweep_points(recording) > MOST_SWEEP_POINTS)
        return intern_format(recording->spec->interner, "a sweep may have %d combinations of values at most",
                             MOST_SWEEP_POINTS);
    return NULL;
}

bool sweep_add(Recording *recording, const char *option)
{
    Interner *interner = recording->spec->interner;
    Diagnostics *diagnostics = recording->spec->diagnostics;
    const size_t length = strspn(option, NAME_CHARACTERS);
    const bool is_named = length && option[length] == '=';
    const SweptParameter parameter = {intern_bytes(interner, option, length),
                                      split_values(interner, option + length + is_named)};
    const char *fault = is_named ? find_fault(recording, parameter) : "expected NAME=VALUE, as in n=1000 or n=100,200";
    if (fault) {
        diagnose(diagnostics, LEVEL_ERROR, NOWHERE, "--param %s: %s", option, fault);
        return false;
    }
    if (parameter.values.count > 1 && !is_in_command(recording, parameter.name)) {
        diagnose(diagnostics, LEVEL_WARNING, NOWHERE,
                 "--param %s: the command has no {%s}, so it is the same for each of these values", option,
                 parameter.name);
        diagnose_hint(diagnostics, "write {%s} where the value belongs; or, if it is one value, write its comma as \\,",
                      parameter.name);
    }
    PUSH_IN(&interner->arena, recording->parameters, parameter);
    return true;
}

int count_sweep_points(const Recording *recording)
{
    int count = 1;
    EACH (parameter, recording->parameters)
        count *= (int)parameter->values.count;
    return count;
}

static char *filled_in(const Recording *point, const char *word)
{
    Text text = {0};
    while (*word) {
        const SweptParameter *named = NULL;
        EACH (parameter, point->parameters)
            if (*word == '{' && starts_with(word + 1, parameter->name) && word[1 + strlen(parameter->name)] == '}')
                named = parameter;
        text_add_bytes(&text, named ? named->values.items[0] : word, named ? strlen(named->values.items[0]) : 1);
        word += named ? strlen(named->name) + 2 : 1;
    }
    char *result = arena_string(&point->spec->interner->arena, text_string(&text), text.length);
    text_free(&text);
    return result;
}

/* The last parameter changes fastest. */
Recording sweep_point(const Recording *recording, int number)
{
    Arena *arena = &recording->spec->interner->arena;
    Recording point = *recording;
    if (!point.parameters.count)
        return point;
    point.parameters.items = arena_copy(arena, point.parameters.items, point.parameters.count * sizeof(SweptParameter));
    for (size_t i = point.parameters.count; i-- > 0;) {
        StringList *values = &point.parameters.items[i].values;
        const int count = (int)values->count;
        *values = (StringList){values->items + number % count, 1, 0};
        number /= count;
    }
    VECTOR(char *) words = {0};
    for (char *const *word = recording->command; *word; word++)
        PUSH_IN(arena, words, filled_in(&point, *word));
    PUSH_IN(arena, words, NULL);
    point.command = words.items;
    return point;
}
