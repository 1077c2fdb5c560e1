# shellcheck shell=bash
# shellcheck source=tests/support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

example=$SOURCE_DIR/examples/quickstart.c

check_example() {
    rm -f fruit.bloom
    expect_equal "$("$@")" $'apple: maybe\npear: no'
    expect_equal "$(bloomlab query fruit.bloom <<<apple)" apple
}

# check_consumer CMAKE_OPTION...
check_consumer() {
    cmake -S "$SOURCE_DIR/tests/install/consumer" -B consumer -G Ninja -DEXAMPLE="$example" "$@"
    cmake --build consumer
    check_example consumer/with_bloomlab
    check_example consumer/with_shared
}

# check_bench COMMAND...: it makes its report with nothing from the checkout.
check_bench() {
    "$@" bench --variant simd -n 1000 --fpr 1% --out run >bench.txt
    expect_text "$(find run -name report.html)" 'data:image/svg+xml'
}

# Makes ./repository from the sources as they are now, committed or not.
make_repository() {
    git init --quiet --initial-branch=main repository
    cp -r "${@/#/$SOURCE_DIR/}" repository
    git -C repository add .
    git -C repository -c user.name=test -c user.email=test@localhost commit --quiet -m Sources
}
