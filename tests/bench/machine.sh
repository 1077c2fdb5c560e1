# shellcheck shell=bash source=../support/script.sh
# What bench reads about the machine, from mock files in the scratch directory.
source "$SOURCE_DIR/tests/support/script.sh"

# write_mock_file PATH TEXT
write_mock_file() {
    mkdir -p "root$(dirname "$1")"
    echo "$2" >"root$1"
}

run_bench() {
    MOCK_ROOT=$PWD/root LD_PRELOAD=$BUILD_DIR/tests/bench/libmock_system.so \
        bloomlab bench --variant simd --operation accuracy --probes 1k --no-plots "$@"
}

# Slurm and systemd limit the memory of a parent cgroup, and not of the process's own.
write_mock_file /proc/self/cgroup 0::/job/step/task
write_mock_file /sys/fs/cgroup/job/step/task/memory.max max
write_mock_file /sys/fs/cgroup/job/memory.max 50000000
expect_error "not enough memory" run_bench -n 100M
expect_status 0 run_bench -n 1k

write_mock_file /proc/self/cgroup 4:memory:/job/step
write_mock_file /sys/fs/cgroup/memory/job/memory.limit_in_bytes 50000000
expect_error "not enough memory" run_bench -n 100M

# All CPUs are SMT siblings, and the cache sizes are missing.
for cpu in /sys/devices/system/cpu/cpu[0-9]*; do
    write_mock_file "$cpu/topology/thread_siblings_list" 0-1023
done
for index in {0..7}; do
    write_mock_file "/sys/devices/system/cpu/cpu0/cache/index$index/size" ""
done
expect_status 0 run_bench -n 1k --out run
expect_json run/run.json '.machine | .physical_cores == 1 and .l2_bytes == 0'
expect_text stdout "are unknown"
