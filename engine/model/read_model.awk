# Reads the classes of properties/model.asl for the scripts that write the C ids and the schema. It runs before anything
# is compiled, so it cannot use the real parser, and wants one declaration on a line. A unit test compares the two.

/^ *\/\/\// {
    comment = comment "\n" substr($0, index($0, "///") + 4)
    next
}

$1 == "CLASS" {
    classes[++nr_classes] = class = $2
    base[class] = $3 == "EXTENDS" ? $4 : ""
}

$1 == "}" { class = "" }

class != "" && $1 != "CLASS" && NF > 0 {
    n = ++nr_attributes
    is_set[n] = $1 == "setof"
    owner[n] = class
    type[n] = $(1 + is_set[n])
    name[n] = $(2 + is_set[n])
    documentation[n] = comment
    if (NF != 2 + is_set[n] || !sub(/;$/, "", name[n])) {
        print FILENAME ":" FNR ": error: write one attribute on a line, as in \"time work;\"" > "/dev/stderr"
        has_failed = 1
        exit
    }
}

{ comment = "" }

END {
    if (has_failed)
        exit 1
}

# Whether a line of the attribute's comment begins with these words.
function is_marked(attribute, words) {
    return index(documentation[attribute], "\n" words) > 0
}
