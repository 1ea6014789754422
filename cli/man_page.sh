#!/bin/sh
# Prints the man page, with each command's --help in it: man_page.sh ASLCHECK DOC_FOLDER
set -eu

# describe COMMAND, which is empty for ranking
describe() {
    printf '.SS %s\n' "${2:-Ranking}"
    "$1" ${2:+"$2"} --help | sed 's/\\/\\e/g; s/-/\\-/g; s/'\''/\\(aq/g' | awk '
        /^Usage:/ { part = "usage"; next }
        /^Options/ { part = "options"; next }
        /^Example:/ { part = "example"; print ".PP\nExample:"; next }
        /^$/ || /\\-\\-(help|version) / { next }
        part == "usage" && !has_usage++ { split($0, words, /  +/); print "\\fB" words[2] "\\fR\n.br\n" words[3] }
        part == "options" { split($0, words, /  +/); print ".TP\n\\fB" words[2] "\\fR\n" words[3] }
        part == "example" { print ".br\n\\&" $0 }'
}

cat <<END
.TH ASLCHECK 1 "" "$("$1" --version)" "User Commands"
.SH NAME
aslcheck \\- tell why an OpenMP or MPI program is slow
.SH SYNOPSIS
.B aslcheck run \\-\\-
.I COMMAND
.br
.B aslcheck
.RI [ OPTION "...] " PROFILE "... [" FILE.asl ...]
.SH DESCRIPTION
aslcheck records an unmodified program into a profile, and ranks its bottlenecks.
Each finding has a line, the seconds that a fix could win, a confidence from 0 to 1, and advice.
What counts as a bottleneck is written in ASL, the APART property language.
Without an ASL file the shipped properties apply.
A PROFILE may also be from Score\\-P, TAU or ompP, or an OTF2 archive.
.PP
Build the program with \\fB\\-O2 \\-g \\-fopenmp\\fR to get lines, and run it with \\fBOMP_PROC_BIND=true\\fR.
.SH COMMANDS
All take \\fB\\-\\-help\\fR and \\fB\\-\\-version\\fR.
END
for command in '' $("$1" --help | sed -n '/^Usage:/,/^$/s/^  aslcheck \([a-z]\{1,\}\).*/\1/p'); do
    describe "$1" "$command"
done
cat <<END
.SH EXIT STATUS
0 if all is done; 1 if a gate or a test failed; 2 for bad usage or input; 3 if a gate could not decide;
4 if the program that \\fBrun\\fR recorded has failed.
\\fBrecord\\fR exits with the program's status.
.SH ENVIRONMENT
.TP
.B NO_COLOR
Turns colour off.
.TP
.B ASLCHECK_TABLE_KIB
The room for each recorded process's tables, 256 MiB by default.
.SH SEE ALSO
The manual begins at
.IR "$2/README.md" .
END
