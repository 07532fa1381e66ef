#include "harness/telemetry/monitor.hpp"

#include <fmt/format.h>

#include <chrono>

#include "analysis/verdicts/health_state.hpp"
#include "base/text.hpp"
#include "fixtures/device/host.hpp"

namespace assay {
namespace {

std::string listed(const std::set<std::string>& words) {
  return join({words.begin(), words.end()}, ",");
}

}  // namespace

Monitor::Monitor(std::unique_ptr<Sensors> sensors, Settings settings)
    : sensors_(std::move(sensors)), settings_(settings) {
  recount();
  const Reading first = sensors_->read(settings_.energy);
  can_measure_energy_ = settings_.energy && (first.joules || first.watts);
  if (can_measure_energy_ || first.clock_mhz || first.temperature_c || first.pcie_width) {
    thread_ = std::thread([this] { sample_until_stopped(); });
  }
}

Monitor::~Monitor() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  if (thread_.joinable()) thread_.join();
}

double Monitor::shortest_window() const { return can_measure_energy_ ? energy_window_seconds : 0; }

void Monitor::sample_until_stopped() {
  // The energy counter's steps must be placed to within a small part of the window.
  const int usual_milliseconds = can_measure_energy_ ? 10 : 25;
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    const std::size_t window = window_;
    const auto changed = [&] { return stopping_ || window_ != window; };
    if (window == 0) wake_.wait(lock, changed);
    const bool is_early = settings_.is_hurried && samples_.size() < 16;
    const std::chrono::milliseconds interval(is_early ? 4 : usual_milliseconds);
    // Waiting first means that every sample is taken under load.
    if (window == 0 || wake_.wait_for(lock, interval, changed)) continue;
    lock.unlock();
    const Reading reading = [&] {
      const std::lock_guard reading_alone(sensors_mutex_);
      return sensors_->read(can_measure_energy_);
    }();
    const double now = host_seconds();
    lock.lock();
    if (window_ == window) samples_.push_back({now, reading});
  }
}

void Monitor::begin() {
  const std::lock_guard lock(mutex_);
  samples_.clear();
  window_ = ++windows_opened_;
  wake_.notify_one();
}

void Monitor::end(const Work& work, Figures& figures) {
  WindowSummary window;
  {
    const std::lock_guard lock(mutex_);
    window_ = 0;
    forget_earlier_power_limit(samples_, at_power_limit_until_);
    window = summarise(samples_);
  }
  if (host_seconds() > ratings_read_at_ + 1) {  // for the error counts
    const std::lock_guard lock(sensors_mutex_);
    enter_ratings();
  }
  if (window.median_clock_mhz) {
    figures.numbers["clock_mhz"] = *window.median_clock_mhz;
    clocks_.push_back(*window.median_clock_mhz);
  }
  if (window.peak_temperature_c) figures.numbers["temperature_c"] = *window.peak_temperature_c;
  // Over a short window the gauge still shows what came before.
  if (window.mean_watts && window.peak_watts) figures.numbers["peak_watts"] = *window.peak_watts;
  if (!window.throttled.empty()) figures.texts["throttled"] = listed(window.throttled);
  if (const std::string harmful = harmful_throttling(listed(window.throttled)); !harmful.empty())
    figures.warnings.push_back("throttled (" + harmful + ")");
  add_energy(work, window, figures);

  raise_to(overall_.peak_temperature_c, window.peak_temperature_c);
  raise_to(overall_.pcie_generation, window.pcie_generation);
  raise_to(overall_.pcie_width, window.pcie_width);
  overall_.throttled.merge(window.throttled);
}

void Monitor::enter_ratings() {
  const Ratings now = sensors_->ratings();
  // A card that has fallen off the bus answers nothing.
  if (ratings_read_at_ == 0 || now.power_limit_watts || !ratings_.power_limit_watts) ratings_ = now;
  ratings_read_at_ = host_seconds();
  if (now.ecc_corrected) ledger_.enter(Counters{{"ecc_corrected", *now.ecc_corrected}});
  if (now.ecc_uncorrected) ledger_.enter(Counters{{"ecc_uncorrected", *now.ecc_uncorrected}});
  ledger_.enter(sensors_->new_xids());
}

void Monitor::recount() {
  const std::lock_guard lock(sensors_mutex_);
  enter_ratings();
  ledger_.enter(sensors_->counters());
}

void Monitor::note_others(const std::string& evidence) { others_ = evidence; }

void Monitor::look_for_others(std::size_t own) {
  if (has_seen_others()) return;
  const std::lock_guard lock(sensors_mutex_);
  others_ = others_beside(own, sensors_->occupancy());
  others_came_later_ = has_seen_others();
}

std::string Monitor::warning_of_others() const {
  return fmt::format("another program is using the device ({}), so it will seem slower than it is",
                     others_);
}

void Monitor::add_energy(const Work& work, const WindowSummary& window, Figures& figures) const {
  const auto rated = settings_.rated_watts ? settings_.rated_watts : ratings_.power_limit_watts;
  if ((settings_.energy || settings_.rated_watts) && rated && work.flops > 0) {
    figures.numbers["flops_per_rated_watt"] = work.flops / figures.seconds / *rated;
  }
  if (!can_measure_energy_) return;
  if (!window.mean_watts) {
    figures.notes.emplace_back("too short for the energy sensor");
    return;
  }
  const double joules = *window.mean_watts * figures.seconds;
  figures.numbers["watts"] = *window.mean_watts;
  figures.numbers["joules"] = joules;
  figures.notes.push_back(fmt::format("{:.0f} W, {} J", *window.mean_watts, format_figure(joules)));
  const auto per_joule = [&](double amount, const char* field, const char* unit) {
    if (amount <= 0) return;
    figures.numbers[field] = amount / joules;
    figures.notes.back() += fmt::format(", {} {}", format_figure(amount / joules / 1e9), unit);
  };
  per_joule(work.flops, "flops_per_joule", "GFLOP/s/W");
  per_joule(work.bytes, "bytes_per_joule", "GB/s/W");
}

std::map<std::string, std::string> Monitor::state() const {
  std::map<std::string, std::string> state = ledger_.state();
  const auto add = [&](const char* key, std::optional<double> value) {
    if (value) state[key] = fmt::format("{:.0f}", *value);
  };
  add("pcie_generation", overall_.pcie_generation);
  add("pcie_width", overall_.pcie_width);
  add("pcie_generation_max", ratings_.pcie_generation_max);
  add("pcie_width_max", ratings_.pcie_width_max);
  add("numa_node", ratings_.numa_node);
  add("power_limit_watts", ratings_.power_limit_watts);
  add("power_limit_default_watts", ratings_.power_limit_default_watts);
  add("loaded_clock_mhz", median_of(clocks_));
  add("peak_temperature_c", overall_.peak_temperature_c);
  if (!overall_.throttled.empty()) state["throttled"] = listed(overall_.throttled);
  if (ratings_.is_from_nvml) state["sensors"] = "nvml";
  if (has_seen_others()) state["other_programs"] = others_;
  return state;
}

std::vector<std::string> Monitor::notes() const {
  std::vector<std::string> notes;
  if (has_seen_others()) notes.push_back(warning_of_others());
  if (settings_.energy && !can_measure_energy_)
    notes.emplace_back(
        "no energy sensor is readable (NVML, hwmon or RAPL), so energy is not measured");
  return notes;
}

std::vector<std::string> Monitor::warnings() const {
  std::vector<std::string> warnings;
  const auto below = [&](std::optional<double> seen, std::optional<double> most, const char* what) {
    if (!seen || !most || *seen >= *most) return;
    warnings.push_back(fmt::format(
        "the PCIe link ran at {0}{1} under load, and could run at {0}{2}", what, *seen, *most));
  };
  below(overall_.pcie_width, ratings_.pcie_width_max, "width x");
  below(overall_.pcie_generation, ratings_.pcie_generation_max, "generation ");
  if (const double errors = ratings_.ecc_uncorrected.value_or(0); errors > 0) {
    warnings.push_back(fmt::format("{} uncorrected memory errors since the driver loaded", errors));
  }
  if (others_came_later_) warnings.push_back(warning_of_others());
  return warnings;
}

}  // namespace assay
