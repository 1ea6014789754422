#!/bin/sh
# Runs the study, and leaves sweep.xml.gz, chunks.csv and chunks.svg in the working folder.
set -eu
here=$(dirname "$0")

cc -O2 -g -fopenmp "$here/rays.c" -o rays -lm
aslcheck record -o sweep.xml.gz --threads 2 --repeat "${REPEATS:-3}" --param chunk=1,16,256,4096,65536,524288 -- ./rays '{chunk}' >/dev/null
aslcheck sweep.xml.gz "$here/chunks.asl"

# Each row is one chunk size, with the median of its repeats.
runs='x IN all AND parameter(x, "chunk") == row'
aslcheck query sweep.xml.gz '{parameter(x, "chunk") WHERE x IN all}' --format csv --sort row --column chunk=row \
    --column "run=MEDIAN(x.wall_time WHERE $runs)" \
    --column "waiting=MEDIAN(SUM(s.sums.region_wait WHERE s IN x.profile) / x.nr_threads WHERE $runs)" \
    --column "runtime=MEDIAN(SUM(s.sums.region_ctrl WHERE s IN x.profile) / x.nr_threads WHERE $runs)" >chunks.csv
gnuplot "$here/plot.gp"
