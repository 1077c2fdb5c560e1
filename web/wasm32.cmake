# Compiles for WebAssembly with Clang and Debian's wasi-libc.
set(CMAKE_SYSTEM_NAME WASI)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(CMAKE_C_COMPILER clang-22)
set(CMAKE_C_COMPILER_TARGET wasm32-wasi)
# Debian's libc is filed under this name of the target, which Clang calls deprecated.
set(CMAKE_C_FLAGS_INIT "--sysroot=/usr -Wno-deprecated")
# Clang would run wasm-opt where it finds one, and the bytes would differ between machines.
set(CMAKE_EXE_LINKER_FLAGS_INIT --no-wasm-opt)
