#!/bin/sh
# Runs test programs on libomp with a probe that ThreadSanitizer watches: thread_sanitizer.sh BUILD_FOLDER
# Archer tells it of the locks and tasks, but itself crashes on teams and undeferred dependences. libgomp has no such tool.
set -eu
source=$(cd "$(dirname "$0")/.." && pwd)
build=$(cd "$1" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
make -s -C "$1" install DESTDIR="$scratch" >/dev/null 2>&1
aslcheck=$(find "$scratch" -path '*/bin/aslcheck')
probe=$(find "$scratch" -path '*/aslcheck/libaslcheck-probe.so')
cd "$scratch"

# shellcheck disable=SC2046 # one word for each file
clang -O1 -g -fsanitize=thread -D_GNU_SOURCE -I"$source" -I"$build" -fPIC -shared -fvisibility=hidden -o "$probe" \
    $(find "$source/collector/probe" -name '*.c' ! -name linked_in.c ! -name counters.c ! -path '*/memory/*' ! -path '*/wrappers/*') \
    "$source/tests/programs/known_order.c" \
    -Wl,--wrap=team_fork,--wrap=team_begin,--wrap=team_join,--wrap=barrier_arrive,--wrap=barrier_leave,--wrap=frame_leave

# A symboliser that the program started would get the probe too, so reports are symbolised afterwards.
export OMP_NUM_THREADS=4 TSAN_OPTIONS="ignore_noninstrumented_modules=1 symbolize=0"
OMP_TOOL_LIBRARIES=$(clang -print-resource-dir)/../../libarcher.so
export OMP_TOOL_LIBRARIES
status=0
for program in constructs marked "brief within" "lookalikes awaited" "lookalikes convoy" "hazards threads" "hazards cancel" \
    "hazards wide" "hazards deep-regions" "hazards deep-tasks"; do
    # shellcheck disable=SC2086 # the name, and then its arguments
    set -- $program
    clang -O1 -g -fopenmp -I"$source/include" -c "$source/tests/programs/$1.c" # only the probe is watched
    clang -fopenmp -fsanitize=thread "$1.o" -o "$1" -lm -latomic
    for option in --sampling=perf --trace; do
        echo "$program $option"
        # shellcheck disable=SC2086
        "$aslcheck" record "$option" -- ./$program >/dev/null 2>log || status=1
        grep -E '^(WARNING|ERROR)|  (Previous|Read|Write|Atomic)|#[01] .*probe.so' log | while read -r line; do
            address=$(echo "$line" | sed -n 's/.*probe.so+\(0x[0-9a-f]*\).*/\1/p')
            if [ -n "$address" ]; then addr2line -spfe "$probe" "$address"; else echo "$line"; fi
        done
    done
done
exit $status
