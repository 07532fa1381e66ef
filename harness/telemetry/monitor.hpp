// Samples a device's sensors on a thread of its own while a case is timed.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "fixtures/workload/trial.hpp"
#include "harness/telemetry/window.hpp"

namespace assay {

class Monitor {
 public:
  struct Settings {
    bool energy = false;
    std::optional<double> rated_watts;
    /// Samples more often, for cases that are timed very briefly.
    bool is_hurried = false;
    /// An integrated device has none, whatever its sensors say.
    bool has_link = true;
  };

  Monitor(std::unique_ptr<Sensors> sensors, Settings settings);
  Monitor(const Monitor&) = delete;
  Monitor& operator=(const Monitor&) = delete;
  ~Monitor();

  /// How long a case must be timed for its energy to be measured; 0 if it will not be.
  double shortest_window() const;

  /// Opens a window, and drops one that is still open.
  void begin();
  /// Closes it and adds what was seen. `figures.seconds` must be set.
  void end(const Work& work, Figures& figures);

  /// The window's last sample, under the names of a row's fields.
  std::map<std::string, double> latest();

  void look_before_opening();
  void note_others(const std::string& evidence) { others_ = evidence; }
  /// `own` is the most processes that assay can have on the device.
  void look_for_others(std::size_t own);
  bool has_seen_others() const { return !others_.empty(); }
  /// Reads the error counters again, as the end of a run must.
  void recount();

  /// With what all windows so far have seen.
  DeviceState state() const;
  /// What the user should know before the run.
  std::vector<std::string> notes() const;

 private:
  void sample_until_stopped();
  void add_energy(const Work& work, const WindowSummary& window, Figures& figures) const;

  std::unique_ptr<Sensors> sensors_;
  Settings settings_;
  bool can_measure_energy_ = false;
  /// At the first count and at the last.
  DeviceState first_, last_;
  double first_counted_at_ = 0, last_counted_at_ = 0;
  WindowSummary overall_;
  std::vector<double> clocks_;
  std::string others_;
  double at_power_limit_until_ = 0;

  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<Sample> samples_;
  /// 0 while no window is open.
  std::size_t window_ = 0;
  std::size_t windows_opened_ = 0;
  bool stopping_ = false;
  /// Held during a query, so that `mutex_` need not be and `begin` never waits for the driver.
  std::mutex sensors_mutex_;
  std::thread thread_;
};

}  // namespace assay
