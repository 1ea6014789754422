# Writes the profile's XSD. With -v is_extended=1, it lets the attributes of a user's own classes pass.

function extends(class, ancestor) {
    while (class != "" && class != ancestor)
        class = base[class]
    return class != ""
}

# An element may name a subclass, so it may have the attributes of those too.
function applies(attribute, class) {
    return extends(class, owner[attribute]) || extends(owner[attribute], class)
}

function is_member_of_sets(class,    i) {
    for (i = 1; i <= nr_attributes; i++)
        if (is_set[i] && type[i] == class && !extends(class, "Region"))
            return 1
    return 0
}

# In a set, one element stands for as many objects as its lists are long.
function schema_type(attribute, takes_lists,    scalar) {
    if (type[attribute] == "string" || type[attribute] in base)
        return "xs:string"
    scalar = type[attribute] == "time" ? "Time" : type[attribute] == "bool" ? "Truth" : "Number"
    return takes_lists || is_set[attribute] ? scalar "s" : scalar
}

function write_scalar(scalar, pattern) {
    print "  <xs:simpleType name=\"" scalar "\">"
    print "    <xs:restriction base=\"xs:token\"><xs:pattern value=\"\\-|" pattern "\"/></xs:restriction>"
    print "  </xs:simpleType>"
    print "  <xs:simpleType name=\"" scalar "s\"><xs:list itemType=\"" scalar "\"/></xs:simpleType>"
}

function write_class(class,    i, takes_lists, written) {
    takes_lists = is_member_of_sets(class)
    print "\n  <xs:complexType name=\"" class "\">"
    print "    <xs:choice minOccurs=\"0\" maxOccurs=\"unbounded\">"
    for (i = 1; i <= nr_attributes; i++)
        if (applies(i, class) && (is_set[i] || type[i] in base))
            print "      <xs:element name=\"" (name[i] == "profile" ? "summary" : name[i]) "\" type=\"" \
                (type[i] in base ? type[i] : "Value") "\"/>"
    print "    </xs:choice>"
    for (i = 1; i <= nr_attributes; i++)
        if (applies(i, class) && !written[name[i]]++)
            print "    <xs:attribute name=\"" name[i] "\" type=\"" schema_type(i, takes_lists) "\"" \
                (is_marked(i, "Required") ? " use=\"required\"" : "") "/>"
    print "    <xs:attributeGroup ref=\"OfAnyObject\"/>\n  </xs:complexType>"
}

END {
    print "<?xml version=\"1.0\" encoding=\"UTF-8\"?>"
    print "<!-- The profile, version 1, generated from model.asl. The manual's profile-format.md explains it. -->"
    print "<xs:schema xmlns:xs=\"http://www.w3.org/2001/XMLSchema\">"
    print "  <xs:element name=\"profile\">\n    <xs:complexType>\n      <xs:choice maxOccurs=\"unbounded\">"
    count = split("region Region path CallPath object xs:anyType experiment Experiment", top)
    for (i = 1; i < count; i += 2)
        print "        <xs:element name=\"" top[i] "\" type=\"" top[i + 1] "\"/>"
    print "      </xs:choice>"
    print "      <xs:attribute name=\"version\" type=\"xs:positiveInteger\" use=\"required\" fixed=\"1\"/>"
    print "    </xs:complexType>\n  </xs:element>\n"
    print "  <xs:attributeGroup name=\"OfAnyObject\">"
    print "    <xs:attribute name=\"id\" type=\"xs:token\"/>\n    <xs:attribute name=\"class\" type=\"xs:token\"/>"
    if (is_extended)
        print "    <xs:anyAttribute processContents=\"skip\"/>"
    print "  </xs:attributeGroup>\n"
    print "  <!-- A time is whole nanoseconds or a number with a unit, and - is a value that was not measured. -->"
    write_scalar("Time", "[0-9]+(\\.0*)?|([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE][\\-+]?[0-9]+(ns|us|ms|s)?|ns|us|ms|s)")
    write_scalar("Number", "\\-?([0-9]+\\.?[0-9]*|\\.[0-9]+)([eE][\\-+]?[0-9]+)?")
    write_scalar("Truth", "true|false|1|0")
    print "\n  <xs:complexType name=\"Value\">"
    print "    <xs:attribute name=\"value\" type=\"xs:string\" use=\"required\"/>"
    print "    <xs:attributeGroup ref=\"OfAnyObject\"/>\n  </xs:complexType>"
    for (c = 1; c <= nr_classes; c++)
        write_class(classes[c])
    print "</xs:schema>"
}
