speed_of(name) = strcol("variant") eq name ? column("gb_per_s") : 0
stats variants("steps") using (speed_of("large_tile")) nooutput
large_tile_gb_per_s = STATS_max
steps = STATS_records

set output "sizes.svg"
set xlabel "Elements"
set ylabel "Bandwidth (GB/s)"
set logscale x 2
set xtics ("2¹⁰" 2**10, "2¹²" 2**12, "2¹⁴" 2**14, "2¹⁶" 2**16, "2¹⁸" 2**18, "2²⁰" 2**20, \
           "2²²" 2**22, "2²⁴" 2**24, "2²⁶" 2**26, "2²⁸" 2**28, "2³⁰" 2**30)
set yrange [0:*]
set autoscale xfix
set offsets graph 0.02, graph 0.02, 0, 0
plot sweep("sizes", "prefetch") using "x":"gb_per_s":"gb_per_s_low":"gb_per_s_high" \
         with yerrorlines linetype 1 title "prefetch", \
     sweep("sizes", "cub") using "x":"gb_per_s":"gb_per_s_low":"gb_per_s_high" \
         with yerrorlines linetype 4 title "CUB", \
     sweep("sizes", "three_passes") using "x":"gb_per_s":"gb_per_s_low":"gb_per_s_high" \
         with yerrorlines linetype 3 title "three passes", \
     sweep("sizes", "cudaMemcpy") using "x":"gb_per_s":"gb_per_s_low":"gb_per_s_high" \
         with yerrorlines linetype 2 title "cudaMemcpy", \
     peak_gb_per_s linestyle limit title "memory's peak"

set output "distance.svg"
set xlabel "Distance ahead (MiB)"
set xtics 1.0 / 64, 2
set yrange [0:1.05 * peak_gb_per_s]
plot sweep("distance", "prefetch") using "x":"gb_per_s":"gb_per_s_low":"gb_per_s_high" \
         with yerrorlines linetype 1 title "prefetch", \
     large_tile_gb_per_s linestyle predicted title "no prefetch", \
     peak_gb_per_s linestyle limit title "memory's peak"

set output "steps.svg"
unset logscale
unset offsets
unset ylabel
set xlabel "Bandwidth (GB/s), counting 8 bytes for each element"
set xrange [0:1.05 * peak_gb_per_s]
set xtics autofreq
set yrange [steps - 0.4:-0.6]
set ytics scale 0
set grid noytics xtics
set arrow from peak_gb_per_s, graph 0 to peak_gb_per_s, graph 1 nohead linestyle limit front
name(dummy) = strcol("variant") eq "cub" ? "CUB" : spaced(strcol("variant"))
is_ours(dummy) = strcol("variant") ne "cub" && strcol("variant") ne "cudaMemcpy"
plot variants("steps") \
         using (0):0:(0):"gb_per_s":($0 - 0.32):($0 + 0.32):(is_ours(0) ? 1 : 4):ytic(name(0)) \
         with boxxyerror linecolor variable notitle, \
     "" using "gb_per_s":0:"gb_per_s_low":"gb_per_s_high" with xerrorbars linestyle whisker notitle, \
     "" using "gb_per_s_high":0:(sprintf("%.0f", column("gb_per_s"))) \
         with labels left offset 0.5, 0 notitle, \
     keyentry with lines linestyle limit title "memory's peak"
