#!/usr/bin/env bash
# A run may come from anyone. Its names stay text in gnuplot, in the page and in the terminal.
# shellcheck disable=SC2016 # nothing here may be expanded
# shellcheck source=tests/report/synthetic.sh
source "$SOURCE_DIR/tests/report/synthetic.sh"

labels=('a`touch ran`' 'b";system("touch ran");"' "c';system 'touch ran" '<script>d</script>&amp;'
    $'e\n!touch ran\nEND' '@TITLE %s %n $s0 x_1^2 #' $'\e[31mred\\' "f'7")
directory='<b>`touch ran`'
create_run "$directory" '.machine.cpu = "<i>`touch ran`" | .command += ["<u>"]'
for variant in "${labels[@]}"; do
    add_timing 1
    add_accuracy 10000
done

bloomlab plot "$directory" --out pictures >tables 2>stderr
bloomlab compare "$directory" "$directory" --out pictures >>tables 2>stderr
expect_equal "$(find . -name ran)" ""
! grep -E '<(script|b|i|u)>' pictures/*.html pictures/*.svg || fail "a name became markup"
! grep -q $'\e' tables || fail "a name reached the terminal as a control code"
expect_text pictures/report.html '&lt;script&gt;d&lt;/script&gt;&amp;amp;'
for label in "${labels[0]}" "${labels[1]}" "${labels[2]}" "${labels[5]}" "${labels[7]}"; do
    expect_text pictures/speed-batch.svg "$label"
done
