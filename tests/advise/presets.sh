#!/bin/bash
# shellcheck source=tests/support/script.sh
source "$SOURCE_DIR/tests/support/script.sh"

# Each preset leads to a working filter by pasting what is printed. All of the C goes into one
# program, in which `keys` has whichever type the call wants.
seq 5000 >keys.txt
cat >pasted.c <<'END'
#include <bloomlab.h>
static uint64_t numbers[5000];
static bl_key strings[5000];
static const size_t count = 5000;
static bool works(bl_status status, bl_filter *filter, bl_keys keys) {
    static uint8_t found[5000];
    bl_info info;
    if (status != BL_OK || (bl_describe(filter, &info), info.can_add && bl_add_keys(filter, keys, nullptr))) {
        return false;
    }
    bl_contains_keys(filter, keys, found);
    return !__builtin_memchr(found, 0, count);
}
int main(void) {
    for (size_t i = 0; i < count; i++) {
        numbers[i] = (i + 1) * 0x9e3779b97f4a7c15;
        strings[i] = (bl_key){&numbers[i], sizeof numbers[i]};
    }
END

for preset in lsm join crawler events cdn blocklist usernames sync; do
    # A few specs, and a lookup that no filter's time can outweigh, keep this quick and certain.
    bloomlab advise --preset "$preset" -n 5000 --lookup-cost 1ms --no-map --variant simd \
        --variant scalable --variant cuckoo:fp_bits=16,bucket=4 --variant fuse:fp_bits=16,arity=3 >advice
    expect_text advice "A false positive"
    expect_text advice "What must stay authoritative"

    rm -f keys.bloom
    bash -c "$(grep '^  bloomlab build' advice)"
    expect_equal "$(bloomlab query --count keys.bloom keys.txt)" 5000

    case $(grep 'bl_status status' advice) in
    *bl_build_u64*) keys=numbers type=BL_KEY_U64 ;;
    *bl_build_hash*) keys=numbers type=BL_KEY_HASH ;;
    *) keys=strings type=BL_KEY_BYTES ;;
    esac
    cat >>pasted.c <<END
    {
        auto keys = $keys;
        $(grep -E '^  bl_' advice)
        if (!works(status, filter, (bl_keys){$type, keys, count})) return 1;
    }
END
done
echo '}' >>pasted.c
"$CC" -std=c23 -Werror -I"$SOURCE_DIR/include" pasted.c "$LIBRARY" -Wl,-rpath,"${LIBRARY%/*}" -lm -o pasted
./pasted
