# Writes model_lists.h, from which engine/model/model.h and engine/accounting/times.h make their enumerations.

function add(list, item) {
    lists[list] = lists[list] " \\\n    X(" item ")"
}

# "A bucket, shown as no CPU." gives NO_CPU.
function group_of(attribute,    group) {
    if (!match(documentation[attribute], /\nA bucket, shown as [^.]*/))
        return "NOT_SHOWN"
    group = toupper(substr(documentation[attribute], RSTART, RLENGTH))
    sub(/.*SHOWN AS /, "", group)
    gsub(/ /, "_", group)
    gsub(/[^A-Z_]/, "", group)
    return group
}

END {
    for (i = 1; i <= nr_classes; i++)
        add("CLASSES", classes[i])
    for (i = 1; i <= nr_attributes; i++) {
        if (!seen[name[i]]++)
            add("ATTRIBUTES", name[i])
        if (owner[i] != "SmSums" || type[i] != "time")
            continue
        add(is_marked(i, "Derived") ? "DERIVED_METRICS" : "MEASURED_METRICS", name[i])
        if (is_marked(i, "A bucket"))
            add("BUCKETS", name[i] ", " group_of(i))
    }
    print "/* Generated from properties/model.asl. */"
    count = split("CLASSES ATTRIBUTES MEASURED_METRICS DERIVED_METRICS BUCKETS", order)
    for (i = 1; i <= count; i++)
        print "#define MODEL_" order[i] "(X)" lists[order[i]]
}
