#include "collector/convert/user_code.h"

#include <inttypes.h>

#include "base/files.h"

UserCode find_user_code(Conversion *conversion, const RecordedProcess *process, const Site *sites, size_t count,
                        size_t skipped)
{
    for (const Site *site = sites; site < sites + count && *site; site++) {
        const ModuleRecord *module = module_of(process, *site);
        if (!module || is_system_module(module->path))
            continue;
        const CodeLocation *code = code_at(&conversion->placer, process, *site);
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

const char *user_code_in_words(const Conversion *conversion, UserCode code)
{
    if (code.place.file)
        return intern_format(conversion->interner, "%s:%d", path_basename(code.place.file), code.place.line);
    if (code.place.function)
        return code.place.function;
    return code.code && code.code->module ? intern_format(conversion->interner, "%s+0x%" PRIx64,
                                                          path_basename(code.code->module), code.code->offset)
                                          : "an unknown place";
}

static Value add_place(const Conversion *conversion, ClassId class, UserCode code)
{
    const Value place = store_add(conversion->store, class);
    put_string(conversion->store, place, ATTR_name, user_code_in_words(conversion, code));
    put_string(conversion->store, place, ATTR_function, code.place.function);
    if (code.place.file) {
        put_string(conversion->store, place, ATTR_file, stored_path(conversion, code.place.file));
        put(conversion->store, place, ATTR_line, int_value(code.place.line));
    }
    return place;
}

Value add_code_place(const Conversion *conversion, UserCode code)
{
    return code.code ? add_place(conversion, CLASS_CodePlace, code) : UNDEFINED;
}

Value add_quotable_place(Conversion *conversion, ClassId class, SourcePlace place)
{
    const Value object = add_place(conversion, class, (UserCode){place, NULL});
    if (place.file)
        put_line_digest(conversion, object, source_file_at(&conversion->placer.constructs, place.file), place);
    return object;
}
