#include "harness/telemetry/monitor.hpp"

#include <fmt/format.h>

#include <chrono>

#include "base/text.hpp"
#include "fixtures/device/host.hpp"

namespace assay {

Monitor::Monitor(std::unique_ptr<Sensors> sensors, Settings settings)
    : sensors_(std::move(sensors)), settings_(settings) {
  recount();
  const Reading first = sensors_->read(settings_.energy);
  overall_.throttled = first.throttled.harmful();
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
  if (host_seconds() > last_counted_at_ + 5) recount();  // for a run that is killed
  if (window.median_clock_mhz) {
    figures.numbers["clock_mhz"] = *window.median_clock_mhz;
    clocks_.push_back(*window.median_clock_mhz);
  }
  if (window.peak_temperature_c) figures.numbers["temperature_c"] = *window.peak_temperature_c;
  // Over a short window the gauge still shows what came before.
  if (window.mean_watts && window.peak_watts) figures.numbers["peak_watts"] = *window.peak_watts;
  if (window.throttled) figures.texts["throttled"] = window.throttled.text();
  if (const Throttling harmful = window.throttled.harmful())
    figures.warnings.push_back("throttled (" + harmful.text() + ")");
  add_energy(work, window, figures);

  raise_to(overall_.peak_temperature_c, window.peak_temperature_c);
  raise_to(overall_.pcie_generation, window.pcie_generation);
  raise_to(overall_.pcie_width, window.pcie_width);
  overall_.throttled |= window.throttled;
}

std::map<std::string, double> Monitor::latest() {
  const std::lock_guard lock(mutex_);
  std::map<std::string, double> numbers;
  if (samples_.empty()) return numbers;
  const Reading& last = samples_.back().reading;
  for (const auto& [name, value] : {std::pair("clock_mhz", last.clock_mhz),
                                    {"watts", last.watts},
                                    {"temperature_c", last.temperature_c}}) {
    if (value) numbers[name] = *value;
  }
  return numbers;
}

void Monitor::recount() {
  const std::lock_guard lock(sensors_mutex_);
  // What a lost card no longer answers stays as it was.
  last_.merge(sensors_->state(), /*is_later=*/true);
  last_counted_at_ = host_seconds();
  if (first_counted_at_ > 0) return;
  first_ = last_;
  first_counted_at_ = last_counted_at_;
}

void Monitor::look_before_opening() {
  const std::lock_guard lock(sensors_mutex_);
  others_ = others_before_opening(sensors_->occupancy());
}

void Monitor::look_for_others(std::size_t own) {
  if (has_seen_others()) return;
  const std::lock_guard lock(sensors_mutex_);
  others_ = others_beside(own, sensors_->occupancy());
}

void Monitor::add_energy(const Work& work, const WindowSummary& window, Figures& figures) const {
  const auto rated =
      settings_.rated_watts ? settings_.rated_watts : last_[field::power_limit_watts];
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

DeviceState Monitor::state() const {
  DeviceState state = last_;
  for (const auto& [field, value] : first_) {
    if (const auto* before = std::get_if<Count>(&value)) {
      const double now = last_[static_cast<field::Counter&>(*field)].total;
      state.put(*field, Count{now, std::max(now - before->total, 0.0)});
      state.set(field::watched_seconds, last_counted_at_ - first_counted_at_);
    }
  }
  const double lost = first_[field::nvlinks_up].value_or(0) - last_[field::nvlinks_up].value_or(0);
  if (lost > 0) state.set(field::nvlinks_lost, lost);
  state.set(field::pcie_generation, overall_.pcie_generation);
  state.set(field::pcie_width, overall_.pcie_width);
  if (!settings_.has_link) {
    state.erase({&field::pcie_generation, &field::pcie_generation_max, &field::pcie_width,
                 &field::pcie_width_max, &field::pcie_replays});
  }
  state.set(field::loaded_clock_mhz, median_of(clocks_));
  state.set(field::peak_temperature_c, overall_.peak_temperature_c);
  // The driver's own count of the time misses nothing between two samples.
  const auto rose = [&](field::Counter& time) { return state[time].rise >= 1; };
  Throttling reasons{
      .thermal = rose(field::software_thermal_ms) || rose(field::hardware_thermal_ms),
      .hardware = rose(field::power_brake_ms)};
  reasons |= overall_.throttled;
  if (reasons) state.set(field::throttled, reasons);
  if (has_seen_others()) state.set(field::other_programs, others_);
  return state;
}

std::vector<std::string> Monitor::notes() const {
  std::vector<std::string> notes;
  if (has_seen_others())
    notes.push_back(fmt::format(
        "another program is using the device ({}), so it will seem slower than it is", others_));
  if (settings_.energy && !can_measure_energy_)
    notes.emplace_back(
        "no energy sensor is readable (NVML, hwmon or RAPL), so energy is not measured");
  return notes;
}

}  // namespace assay
