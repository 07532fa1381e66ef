#include "harness/tuner/autotune.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/case_name.hpp"
#include "analysis/support/user_files.hpp"
#include "base/errors.hpp"
#include "fixtures/device/host.hpp"
#include "harness/tuner/case_tuner.hpp"

namespace assay {
namespace {

std::string outcome_of(const TunedCase& tuned) {
  if (!tuned.obstacle.empty()) return "not tuned: " + tuned.obstacle;
  if (tuned.tried.empty()) return "not tuned: no other setting was timed";
  const std::string others = count_of(tuned.tried.size(), "other setting");
  if (tuned.best == tuned.start) {
    return fmt::format("no gain over {}, from {}", format_seconds(tuned.start_seconds), others);
  }
  return fmt::format("{:.3f} x as fast{}, {} against {}, from {}\n  {}",
                     tuned.start_seconds / tuned.best_seconds,
                     tuned.is_confirmed ? "" : " (no time was left to confirm it)",
                     format_seconds(tuned.best_seconds), format_seconds(tuned.start_seconds),
                     others, tune_flag(tuned.best));
}

std::string log_of(const TunedCase& tuned) {
  std::string log;
  for (const auto& [knobs, seconds] : tuned.tried)
    log += fmt::format("  timed {}: {}\n", tune_flag(knobs), format_seconds(seconds));
  return log;
}

/// The file is whole and current after every round, so an interruption loses nothing.
class Gains {
 public:
  Gains(const Options& options, const DevicesUnderTest& devices, const std::vector<Case>& cases)
      : options_(&options), earlier_(options.tuned) {
    if (has_content(options.tuning_out))
      add_stored(read_tuning_file(options.tuning_out, "--tuning-out"), devices);
    file_ = earlier_;
    // Settings that this search leaves alone still stand on the driver and kernels of their day.
    auto untouched = earlier_.cases;
    for (const Case& which : cases) untouched.erase(which.name());
    for (const auto& [backend, device] : devices) {
      const auto is_its = [&backend = backend](const auto& one) {
        return backend_of(one.first) == backend;
      };
      if (std::ranges::none_of(untouched, is_its))
        file_.devices[backend] = tuning_basis(device.info, options.kernels.edited);
    }
  }

  void keep(const Case& which, const DeviceInfo& device, const TunedCase& tuned) {
    const std::string name = which.name();
    const auto& earlier = earlier_.cases;
    file_.cases.erase(name);
    if (tuned.best != tuned.start) {
      const bool for_cpu = which.params(device, options_->tuning_for(name)).for_cpu();
      file_.cases[name] = {
          {for_cpu, tuned.best}, tuned.start_seconds / tuned.best_seconds, tuned.is_confirmed};
    } else if (earlier.contains(name)) {
      file_.cases[name] = earlier.at(name);
    }
    if (tuned.start_seconds > 0) keep_times(which, device, tuned);
    if (!options_->tuning_out.empty()) write_tuning_file(options_->tuning_out, file_);
  }

 private:
  /// After those of earlier searches.
  void keep_times(const Case& which, const DeviceInfo& device, const TunedCase& tuned) {
    const std::string name = which.name();
    const bool for_cpu = which.params(device, options_->tuning_for(name)).for_cpu();
    const TuningBasis basis = tuning_basis(device, options_->kernels.edited);
    std::vector<TimedSetting>& timed = file_.timed[name] = earlier_.timed[name];
    const auto add = [&](const KnobValues& knobs, double seconds) {
      const auto check = tuned.checked.find(knobs);
      const char* answer = check == tuned.checked.end() ? "unchecked"
                           : check->second              ? "right"
                                                        : "wrong";
      timed.push_back(
          {for_cpu ? "cpu" : "gpu", knobs, 1e9 * seconds, answer, basis.driver, basis.kernel_hash});
    };
    add(tuned.start, tuned.start_seconds);
    for (const auto& [knobs, seconds] : tuned.tried) add(knobs, seconds);
  }

  void add_stored(TuningFile stored, const DevicesUnderTest& devices) {
    for (const auto& [backend, device] : devices) {
      const auto basis = stored.devices.find(backend);
      if (basis == stored.devices.end() || basis->second.device == device.info.name) continue;
      throw UsageError(fmt::format(
          "--tuning-out={} holds the settings of {}; choose another name for those of {}",
          options_->tuning_out, basis->second.device, device.info.name));
    }
    // Where --tuning has the case too, the search starts from that.
    earlier_.devices.merge(stored.devices);
    earlier_.cases.merge(stored.cases);
    for (auto& [name, timed] : stored.timed) earlier_.timed[name] = std::move(timed);
  }

  const Options* options_;
  TuningFile earlier_;
  TuningFile file_;
};

}  // namespace

int autotune(const std::vector<Case>& cases, DevicesUnderTest& devices, Workers& workers,
             Report& report, double deadline) {
  const Options& options = workers.options();
  Gains gains(options, devices, cases);
  for (auto& [backend, device] : devices) device.close();
  std::optional<WorkerPool> pool;
  std::size_t failures = 0;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const Case& which = cases[i];
    DeviceUnderTest& device = devices.at(which.backend);
    TunedCase tuned{.obstacle = "no time was left"};
    if (host_seconds() < deadline) {
      if (i == 0 || which.backend != cases[i - 1].backend) pool.emplace(workers, device);
      const double share = (deadline - host_seconds()) / static_cast<double>(cases.size() - i);
      const auto progressed = [&](const TunedCase& so_far) {
        gains.keep(which, device.info, so_far);
        report.status(fmt::format("[{}/{}, {:.0f} s left] {}: {:.3f} x after {}", i + 1,
                                  cases.size(), deadline - host_seconds(), which.name(),
                                  so_far.start_seconds / so_far.best_seconds,
                                  count_of(so_far.tried.size(), "setting")),
                      /*interval=*/10);
      };
      tuned = tune_case(which, device.info, options.tuning_for(which.name()), *pool,
                        {host_seconds() + share, deadline, options.timeout}, progressed);
    }
    std::string text = fmt::format("{}: {}\n", which.name(), outcome_of(tuned));
    if (options.effort.verbosity > 0) text += log_of(tuned);
    for (const std::string& failure : tuned.failures) text += "  FAILED with " + failure + "\n";
    for (const std::string& timeout : tuned.timeouts) text += "  dropped " + timeout + "\n";
    failures += tuned.failures.size();
    report.print(printable(text));
    gains.keep(which, device.info, tuned);
  }
  if (failures == 0) return report.exit_status();
  report.note(count_of(failures, "setting") + " failed: a fault in the driver or in a kernel",
              "warning");
  return 1;
}

}  // namespace assay
