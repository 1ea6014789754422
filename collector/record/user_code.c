#include "collector/record/user_code.h"

#include <inttypes.h>

#include "base/files.h"

UserCode find_user_code(Scribe *scribe, const RecordedProcess *process, const Site *sites, size_t count, size_t skipped)
{
    for (const Site *site = sites; site < sites + count && *site; site++) {
        const ModuleRecord *module = module_of(process, *site);
        if (!module || is_system_module(module->path))
            continue;
        const CodeLocation *code = code_at(&scribe->placer, process, *site);
        const bool is_library_template =
            code->function && (starts_with(code->function, "std::") || starts_with(code->function, "__gnu_cxx::"));
        if (!code->places.count && !is_library_template && skipped-- == 0)
            return (UserCode){{.function = code->function}, code};
        EACH (place, code->places)
            if (!is_system_header(place->file) && skipped-- == 0)
                return (UserCode){*place, code};
    }
    return (UserCode){0};
}

const char *user_code_in_words(const Scribe *scribe, UserCode code)
{
    if (code.place.file)
        return intern_format(scribe->interner, "%s:%d", path_basename(code.place.file), code.place.line);
    if (code.place.function)
        return code.place.function;
    return code.code && code.code->module
               ? intern_format(scribe->interner, "%s+0x%" PRIx64, path_basename(code.code->module), code.code->offset)
               : "an unknown place";
}

Value add_code_place(const Scribe *scribe, UserCode code)
{
    if (!code.code)
        return UNDEFINED;
    const Value place = add_object(scribe, "CodePlace");
    put_string(scribe->store, place, "name", user_code_in_words(scribe, code));
    put_string(scribe->store, place, "function", code.place.function);
    if (code.place.file) {
        put_string(scribe->store, place, "file", stored_path(scribe, code.place.file));
        put(scribe->store, place, "line", int_value(code.place.line));
    }
    return place;
}
