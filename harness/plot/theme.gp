# The look of bloomlab's figures. Each figure's script starts with this text, and holds its own data.
#   gnuplot -c FIGURE.gp svg|png|pdf OUTPUT
# Data columns: x, y, the interval of x, the interval of y.
set encoding utf8
if (ARG1 eq "png") {
    set terminal pngcairo size 2*WIDTH,2*HEIGHT noenhanced font "sans-serif,12" fontscale 1.5 \
        linewidth 2 pointscale 2.3 dashlength 1.4 background "white"
} else { if (ARG1 eq "pdf") {
    PT = PAPER ? 0.6 : 0.5 # points in a pixel
    set terminal pdfcairo size WIDTH*PT/72,HEIGHT*PT/72 noenhanced font "sans-serif,12" \
        fontscale 0.75*PT linewidth PT pointscale 1.45*PT background "white"
} else {
    set terminal svg size WIDTH,HEIGHT noenhanced font "sans-serif,12" background "white"
} }
set output ARG2

TITLE = 'font "sans-serif Bold,16" textcolor rgb "#1A1A1A"'
NOTE = 'font ",11" textcolor rgb "#5F5F5F"'
PANEL = 'font "sans-serif Bold,12" textcolor rgb "#1A1A1A"'
PLAIN = 'textcolor rgb "#1A1A1A"'
AXIS = 'center textcolor rgb "#1A1A1A"'
UPRIGHT = 'center rotate by 90 textcolor rgb "#1A1A1A"'
SMALL = sprintf('font ",%d" front textcolor rgb "#404040"', PAPER ? 12 : 10)
SMALL_BOLD = 'font "sans-serif Bold,12" front textcolor rgb "#1A1A1A"'
TIC_FONT = PAPER ? '",12"' : '",11"'
RULE = 'nohead back lc rgb "#404040" lw 1.1 dt (2,5)'
BOUND = 'head filled size screen 6./WIDTH,25 fixed lw 1.2'
FILL = 'fillstyle solid 0.75 noborder'
AREA = 'with boxxyerror '.FILL
# A point without an interval has NaN there, and the sum leaves it out.
X_INTERVAL = 'using 1:($2+0*$3):3:4 with xerrorbars pt -1 lw 1'
Y_INTERVAL = 'using 1:($2+0*$5):5:6 with yerrorbars pt -1 lw 1'

set border 3 back lc rgb "#505050" lw 1
set tics nomirror out scale 0.6,0.3 font @TIC_FONT textcolor rgb "#404040"
set xtics offset 0,0.3
set grid back lt 1 lc rgb "#E8E8E8" lw 0.8
set errorbars 0.6
set pointintervalbox 0.001 # 0 means the default, which blanks the lines behind each interval
set clip two
unset key
set multiplot
