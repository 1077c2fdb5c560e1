#include "harness/measure/google_benchmark.h"

#include <benchmark/benchmark.h>

#include <ranges>
#include <string>
#include <vector>

namespace {

class silent_reporter final : public benchmark::BenchmarkReporter {
  public:
    bool ReportContext(const Context & /*context*/) override {
        return true;
    }
    void ReportRuns(const std::vector<Run> & /*runs*/) override {}
};

// BENCHMARK_* environment variables act as flags, and some would prevent the run.
bool override_environment() {
    static std::vector<std::string> words = {"bloomlab",
                                             "--benchmark_list_tests=false",
                                             "--benchmark_min_warmup_time=0",
                                             "--benchmark_out=",
                                             "--benchmark_perf_counters=",
                                             "--benchmark_format=console",
                                             "--benchmark_out_format=json",
                                             "--benchmark_color=false",
                                             "--benchmark_time_unit=ns",
                                             "--v=0"};
    auto pointers = words | std::views::transform([](std::string &word) { return word.data(); });
    std::vector arguments(pointers.begin(), pointers.end());
    int count = static_cast<int>(arguments.size());
    benchmark::Initialize(&count, arguments.data());
    return true;
}

} // namespace

uint64_t run_iterations(iteration_function *iterate, void *context, uint64_t iterations,
                        double min_seconds) {
    [[maybe_unused]] static const bool is_initialized = override_environment();
    uint64_t index = 0;
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it.
    auto *entry = benchmark::RegisterBenchmark("repetition", [&](benchmark::State &state) {
        for (index = 0; state.KeepRunning(); index++) {
            state.SetIterationTime(iterate(context, index));
        }
    });
    entry->UseManualTime()->Repetitions(1);
    if (iterations != 0) {
        entry->Iterations(static_cast<benchmark::IterationCount>(iterations));
    } else {
        entry->MinTime(min_seconds);
    }
    silent_reporter reporter;
    benchmark::RunSpecifiedBenchmarks(&reporter, "all");
    benchmark::ClearRegisteredBenchmarks();
    return index;
}
