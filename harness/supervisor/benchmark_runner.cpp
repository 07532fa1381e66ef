#include "harness/supervisor/benchmark_runner.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "harness/ranks/message.hpp"

namespace assay {
namespace {

// Beyond this many runs, some releases accept a series that is shorter than the minimum time.
constexpr benchmark::IterationCount most_calibrated_runs = 1'000'000'000;

// Google Benchmark would give the supervisor's own CPU time, so the worker's travels as a counter.
constexpr const char* cpu_counter = "worker_cpu_time";

Result row_of(const benchmark::BenchmarkReporter::Run& run) {
  const double unit = benchmark::GetTimeUnitMultiplier(run.time_unit) / 1e9;
  const bool is_fraction = !run.aggregate_name.empty() && run.aggregate_unit != benchmark::kTime;
  Result row{
      .aggregate = run.aggregate_name,
      .repetition = std::max<std::int64_t>(run.repetition_index, 0),
      .time_ns = is_fraction ? run.real_accumulated_time : run.GetAdjustedRealTime() / unit,
      .iterations = static_cast<double>(run.iterations),
  };
  for (const auto& [key, counter] : run.counters) {
    if (std::isfinite(counter.value)) row.numbers.set(key, counter.value);
  }
  row.cpu_time_ns = row.numbers[cpu_counter];
  row.numbers.erase(cpu_counter);
  return row;
}

/// What the lead is about to do.
struct Order {
  enum class Kind { series, finish, dismiss } kind = Kind::dismiss;
  std::size_t job = 0;
  std::size_t runs = 0;
  /// A shorter series is discarded as a calibration step, so it is not checked.
  double kept_from_seconds = 0;
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Order, kind, job, runs, kept_from_seconds)

/// What every rank does for an order.
class OrderFollower {
 public:
  OrderFollower(std::vector<Job>& jobs, const Effort& effort, Team& team, const JobEvents& events)
      : jobs_(&jobs), effort_(&effort), team_(&team), events_(&events) {}

  /// The lead's order.
  Order announce(const Order& own = {}) { return broadcast_value(*team_, own); }

  /// `timed` is given the number of runs, and the part of the series that Google Benchmark should
  /// see, which returns its seconds. The result has the numbers of a series that is kept.
  std::optional<Result> run_series(
      const Order& order,
      const std::function<void(std::size_t, const std::function<double()>&)>& timed) {
    Job& job = jobs_->at(order.job);
    Measurement& measurement = *job.measurement;
    if (current_ != &job && !job.is_finished) {
      release_current();
      current_ = &job;
      events_->opening(job);
      measurement.open_device();
      events_->started(job);
      measurement.prepare();
    }
    measurement.begin_series();
    double seconds = 0;
    // Google Benchmark would start from one run, and take nearly twice the minimum time.
    const std::size_t runs = std::max(
        order.runs, job.most_runs > 0
                        ? std::min(measurement.runs_to_fill(job.min_seconds), job.most_runs)
                        : measurement.runs_to_fill(order.kept_from_seconds));
    timed(runs, [&] { return seconds = measurement.time_runs(runs, events_->progressed); });
    auto repetition =
        seconds < order.kept_from_seconds ? std::nullopt : measurement.conclude_series();
    if (!measurement.is_sound()) finish(job);
    return repetition;
  }

  void finish(const Order& order, std::vector<Result> rows = {}) {
    finish(jobs_->at(order.job), std::move(rows));
  }

  void follow() {
    for (Order order = announce(); order.kind != Order::Kind::dismiss; order = announce()) {
      if (order.kind == Order::Kind::finish) {
        finish(order);
      } else {
        run_series(order, [](std::size_t, const auto& series) { series(); });
      }
    }
  }

 private:
  void finish(Job& job, std::vector<Result> rows = {}) {
    if (std::exchange(job.is_finished, true)) return;
    if (current_ == &job) release_current();
    events_->finished(job, job.measurement->finish(std::move(rows), effort_->repetitions));
  }

  void release_current() {
    Job* const job = std::exchange(current_, nullptr);
    if (job == nullptr) return;
    job->measurement->release();
    if (!job->measurement->is_sound()) finish(*job);
  }

  std::vector<Job>* jobs_;
  const Effort* effort_;
  Team* team_;
  const JobEvents* events_;
  Job* current_ = nullptr;
};

/// Google Benchmark calls `enter` for each calibration step and repetition, and reports a case
/// after its last repetition.
class LeadReporter final : public benchmark::BenchmarkReporter {
 public:
  LeadReporter(std::vector<Job>& jobs, const Effort& effort, OrderFollower& follower,
               const JobEvents& events)
      : jobs_(&jobs),
        effort_(&effort),
        events_(&events),
        follower_(&follower),
        kept_(jobs.size()) {}

  void enter(std::size_t index, benchmark::State& state) {
    const Job& job = jobs_->at(index);
    // For a repetition it asks what it asked before, though that series may have been lengthened.
    Series& kept = kept_[index];
    const bool is_repetition = kept.asked == state.max_iterations;
    auto runs = is_repetition ? kept.made : state.max_iterations;
    const bool is_kept = job.runs > 0 || runs >= most_calibrated_runs || is_repetition;
    const Order order =
        follower_->announce({Order::Kind::series, index, static_cast<std::size_t>(runs),
                             is_kept ? 0 : job.min_seconds});

    // A failure is never raised in Google Benchmark, where good and failed repetitions of one case
    // crash the statistics. An endless time ends its calibration, and the rows are then dropped.
    constexpr double endless = 1e9;
    const auto repetition = follower_->run_series(order, [&](std::size_t made, const auto& series) {
      runs = static_cast<benchmark::IterationCount>(made);
      while (state.KeepRunningBatch(runs)) {
        const double seconds = series();
        state.SetIterationTime(job.measurement->is_sound() ? seconds : endless);
      }
    });
    if (!repetition) return;
    kept = {state.max_iterations, runs};
    if (effort_->repetitions > 1) events_->repeated(job, *repetition);
    state.counters[cpu_counter] = repetition->cpu_time_ns;
    for (const auto& [key, value] : repetition->numbers) state.counters[std::string(key)] = value;
  }

  bool ReportContext(const Context& /*context*/) override { return true; }

  // The repetitions come in one call and their statistics, if there are any, in a second.
  void ReportRuns(const std::vector<Run>& runs) override {
    if (runs.empty()) return;
    for (const auto& run : runs) rows_.push_back(row_of(run));
    if (effort_->repetitions > 1 && runs.front().aggregate_name.empty()) return;
    const auto index = static_cast<std::size_t>(runs.front().family_index);
    follower_->finish(follower_->announce({Order::Kind::finish, index}), std::exchange(rows_, {}));
  }

 private:
  struct Series {
    benchmark::IterationCount asked = 0, made = 0;
  };

  std::vector<Job>* jobs_;
  const Effort* effort_;
  const JobEvents* events_;
  OrderFollower* follower_;
  std::vector<Series> kept_;
  std::vector<Result> rows_;
};

// From the release that has this function, the minimum time needs a unit. Before it, it takes none.
template <class State = benchmark::State>
constexpr bool min_time_has_unit = requires(State& state) {
  state.SkipWithMessage("");
};

// Every flag is set, because Google Benchmark has already read its variables from the environment.
void set_flags(const Effort& effort) {
  static std::vector<std::string> words;  // it keeps a pointer to the first
  words = {"assay",
           "--benchmark_out=",
           "--benchmark_format=console",
           "--benchmark_time_unit=ns",
           "--benchmark_color=false",
           "--benchmark_dry_run=false",
           "--benchmark_repetitions=1",
           min_time_has_unit<> ? "--benchmark_min_time=0.5s" : "--benchmark_min_time=0.5",
           "--benchmark_out_format=json",
           "--benchmark_list_tests=false",
           "--benchmark_report_aggregates_only=false",
           "--benchmark_display_aggregates_only=false",
           fmt::format("--benchmark_enable_random_interleaving={}", effort.interleave),
           fmt::format("--benchmark_min_warmup_time={}", effort.warmup_seconds),
           "--benchmark_perf_counters=" + effort.perf_counters,
           fmt::format("--v={}", effort.verbosity)};
  std::vector<char*> pointers;
  pointers.reserve(words.size());
  for (auto& word : words) pointers.push_back(word.data());
  int count = static_cast<int>(pointers.size());
  benchmark::Initialize(&count, pointers.data());
}

}  // namespace

void run_jobs(std::vector<Job>& jobs, const Effort& effort, Team& team, const JobEvents& events) {
  OrderFollower follower(jobs, effort, team, events);
  if (!team.is_lead()) return follower.follow();

  set_flags(effort);
  LeadReporter reporter(jobs, effort, follower, events);
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    const Job& job = jobs[index];
    const std::string& name = job.measurement->row().name;
    auto* registered = benchmark::RegisterBenchmark(
        name.substr(0, name.rfind('/')).c_str(),
        [&reporter, index](benchmark::State& state) { reporter.enter(index, state); });
    registered->UseManualTime()->Repetitions(effort.repetitions);
    if (job.runs > 0) {
      registered->Iterations(static_cast<benchmark::IterationCount>(job.runs));
    } else {
      registered->MinTime(job.min_seconds);
      if (effort.warmup_seconds > 0) registered->MinWarmUpTime(effort.warmup_seconds);
    }
  }
  benchmark::RunSpecifiedBenchmarks(&reporter, std::string("."));
  benchmark::ClearRegisteredBenchmarks();
  follower.announce({Order::Kind::dismiss});
}

}  // namespace assay
