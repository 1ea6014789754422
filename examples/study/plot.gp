set terminal svg size 640,400 background "white"
set output "chunks.svg"
set datafile separator comma
set key autotitle columnhead
set logscale x 2
set xlabel "chunk size"
set ylabel "seconds"
set yrange [0:*]
plot for [column = 2:4] "chunks.csv" using 1:column with linespoints
