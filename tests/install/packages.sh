#!/usr/bin/env bash
# The .deb and the tarball, unpacked away from the checkout.
# shellcheck source=tests/install/common.sh
source "$SOURCE_DIR/tests/install/common.sh"

cpack --config "$BUILD_DIR/CPackConfig.cmake" -B "$PWD/packages"
dpkg-deb --extract packages/bloomlab_*.deb deb
mkdir tarball
tar -xf packages/bloomlab-*.tar.gz -C tarball --strip-components=1
diff -r deb/usr tarball
dpkg-deb --field packages/bloomlab_*.deb Depends >depends
for package in gnuplot libbenchmark libglib 'libstdc++6'; do
    expect_text depends "$package"
done

prefix=$PWD/deb/usr
shared=$(find "$prefix" -name libbloomlab.so)
libraries=$(dirname "$shared")
for file in share/man/man1/bloomlab.1 share/bash-completion/completions/bloomlab; do
    [[ -s $prefix/$file ]] || fail "$file is missing"
done

# The program needs no run-time library that came with the compiler.
system=(env LD_BIND_NOW=1 "LD_LIBRARY_PATH=/usr/lib/$(dpkg-architecture -q DEB_HOST_MULTIARCH)")
"${system[@]}" ldd "$prefix/bin/bloomlab" >loaded
expect_status 1 grep -E '=> (not found|/[^ul]|/usr/local)' loaded
expect_status 1 grep -E 'RPATH|RUNPATH' <(readelf -d "$prefix/bin/bloomlab" "$shared")
check_bench "${system[@]}" "$prefix/bin/bloomlab"

# The shared library exports what the headers declare and nothing else, and needs only libc and libm.
nm -D --defined-only --format=just-symbols "$shared" | sort >exported
cat "$prefix"/include/bloomlab{,/variant,/inline}.h | grep -v '^ *\(/\?\*\|static\|return\)' |
    grep -oE '\bbl_[a-z0-9_]+\(' | tr -d '(' | grep -v '^bl_inline_' | sort -u | diff - exported
expect_status 1 grep -vE 'libc\.|libm\.|ld-linux' <(readelf -d "$shared" | grep NEEDED)

export PKG_CONFIG_PATH=$libraries/pkgconfig
read -ra flags < <(pkg-config --cflags --libs --static bloomlab)
strict=(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers -Werror)
"$CC" -std=c23 "${strict[@]}" "$example" "${flags[@]}" -o dynamic
check_example env LD_LIBRARY_PATH="$libraries" ./dynamic
"$CC" -std=c23 -static "$example" "${flags[@]}" -o static
check_example ./static
"$CXX" -std=c++23 "${strict[@]}" -include bloomlab/variant.h -x c++ "$example" "${flags[@]}" -o cxx
check_example env LD_LIBRARY_PATH="$libraries" ./cxx
for standard in c11 c17; do
    "$CC" -std=$standard "${strict[@]}" -fsyntax-only "${flags[0]}" -x c "$prefix"/include/bloomlab/*.h
done
"$CXX" -std=c++17 "${strict[@]}" -fsyntax-only "${flags[0]}" -x c++ "$prefix"/include/bloomlab/*.h
abi=$(awk '$2 == "BL_ABI_VERSION" && $1 == "#define" { print $3 }' "$prefix/include/bloomlab/variant.h")
expect_text <(readelf -d "$shared") "[libbloomlab.so.$abi]"

# Linking the target leaves the standard of the user's project alone.
cmake -S "$SOURCE_DIR/tests/install/consumer" -B c11 -G Ninja -DEXAMPLE="$example" \
    -DCMAKE_PREFIX_PATH="$PWD/tarball" -DCMAKE_C_STANDARD=11
expect_text c11/build.ninja -std=gnu11
check_consumer -DCMAKE_PREFIX_PATH="$PWD/tarball"
