#!/usr/bin/env bash
# A small real sweep gives every figure, and a page that needs nothing else.
# shellcheck source=tests/support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

bloomlab bench --preset quick --variant classic --variant cuckoo --variant exact -n 2k,4k \
    --repetitions 3 --probes 20k --no-plots >/dev/null 2>stderr
run=$(echo results/*)
sha256sum "$run"/* >sums
bloomlab plot "$run" >tables 2>stderr
sha256sum --check --quiet sums
plots=plots/${run#results/}
expect_text stderr "Report: $plots/report.html"
expect_text tables "No false negative"
expect_equal "$(LC_ALL=C.UTF-8 wc -L <tables | awk '{print $1 <= 100}')" 1

for figure in fpr-vs-bits fpr-vs-k overfill speed-vs-size speed-vs-hit-rate memory pareto; do
    expect_equal "$(sed -n '/<\/svg>/,$p' "$plots/$figure.svg")" "</svg>"
    expect_equal "$(file --brief --mime-type "$plots/$figure.png")" image/png
    expect_text "$plots/report.html" "$(base64 --wrap=0 "$plots/$figure.svg" | tail -c 3000)"
    expect_text "$plots/report.html" "$figure.svg, .png"
done
expect_text "$plots/fpr-vs-bits.svg" "information bound"
expect_text "$plots/pareto.svg" "Pareto front"
# Memory means nothing without the FPR that it buys.
grep -qE 'FPR' "$plots/memory.svg" || fail "the memory plot names no FPR"
expect_text "$plots/report.html" "$(jq -r .machine.compiler "$run/run.json")"
! grep -oE '(src|href)="[^"]{0,20}' "$plots/report.html" | grep -vE '="(#|data:)' ||
    fail "the page refers to something outside it"

# A figure's script stands alone, and draws a PDF too.
gnuplot -c "$plots/overfill.gp" pdf overfill.pdf
expect_equal "$(file --brief --mime-type overfill.pdf)" application/pdf

# gnuplot exits with 0 after some errors. The earlier picture must survive one.
mkdir broken
# shellcheck disable=SC2016 # for the script that this writes
printf '#!/bin/sh\necho half >"$5"\necho "warning: no such column" >&2\n' >broken/gnuplot
chmod +x broken/gnuplot
expect_error "no such column" env PATH="$PWD/broken" "$BLOOMLAB" plot "$run"
expect_text "$plots/fpr-vs-bits.svg" "</svg>"
expect_equal "$(find "$plots" -name '*.part')" ""

expect_error "gnuplot" env PATH=/nowhere "$BLOOMLAB" plot "$run"
expect_error "is not a run" bloomlab plot .
expect_error "cannot create the directory" bloomlab plot "$run" --out sums/plots
