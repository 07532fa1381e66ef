#include "analysis/health/hardware.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/case_name.hpp"
#include "base/text.hpp"

namespace assay {
namespace {

// The sizes at which --health runs its probes. Others need not come near a peak.
bool is_full_probe(const CaseReading& reading) {
  constexpr std::array<std::string_view, 9> names{
      "stream/triad/f32/n:268435456",          "stream/triad/f32/n:67108864",
      "flops/fma/f32/n:8388608/steps:2048",    "flops/fma/f64/n:8388608/steps:2048",
      "flops/fma/f64/n:8388608/steps:128",     "flops/fma/f16/n:2097152/steps:2048",
      "flops/fma/i32/n:2097152/steps:2048",    "flops/dot/i8/n:2097152/steps:2048",
      "flops/special/f32/n:2097152/steps:2048"};
  if (!reading.as_shipped || !reading.probed()) return false;
  const std::string name = CaseName(reading.row->name).portable();
  return std::ranges::count(names, name) > 0 ||
         (name.starts_with("flops/tensor/") && name.ends_with("/rounds:4096"));
}

bool is_near(double value, double wanted, double tolerance) {
  return std::abs(value - wanted) <= tolerance * wanted;
}

}  // namespace

Hardware::Hardware(const DeviceState& state)
    : architecture(state[field::architecture]), state_(&state) {
  const std::string& name = state[state.has(field::model) ? field::model : field::device];
  const double units = state[field::compute_units].value_or(0);
  // A MIG instance has its card's name, and then its own.
  const std::size_t instance = name.find(" MIG ");
  like_ = named = model_named(name.substr(0, instance));
  if (architecture.empty() && named != nullptr) architecture = named->architecture;
  for (const Model& model : known_models()) {
    const double bandwidth = 1e9 * model.gigabytes_per_second;
    if (like_ == nullptr && model.architecture == architecture && model.units == units &&
        is_near(state[field::memory_bytes].value_or(0), model.gibibytes * 0x1p30, 0.1) &&
        is_near(state[field::peak_bytes_per_second].value_or(bandwidth), bandwidth, 0.02) &&
        is_near(state[field::clock_mhz].value_or(0), model.clock_mhz, 0.02))
      like_ = &model;
  }
  // AMD's dies can be devices of their own, under the whole card's name.
  const bool is_some_dies =
      named != nullptr && (architecture == "gfx942" || architecture == "gfx950") &&
      (named->units == 2 * units || named->units == 4 * units || named->units == 8 * units);
  is_partition = instance != std::string::npos || state[field::partitioned] || is_some_dies;
}

double Hardware::peak(Limit limit) const {
  const DeviceState& state = *state_;
  const double stored = state[field::peak_of(limit)].value_or(0);
  if (limit == Limit::memory)
    return is_partition ? 0 : like_ != nullptr ? 1e9 * like_->gigabytes_per_second : stored;
  if (architecture.empty()) return stored;
  return operations_per_cycle(architecture, state[field::device], limit) *
         state[field::compute_units].value_or(0) * 1e6 * state[field::clock_mhz].value_or(0);
}

// What no sound card of any model is known to fall below.
double Hardware::widest_share(const CaseReading& reading) const {
  const Limit unit = reading.probed().value_or(Limit::memory);
  const bool is_nvidia = architecture.empty() || architecture.starts_with("sm_");
  // ECC takes its room from GDDR's bandwidth, and has its own in HBM.
  if (unit == Limit::memory)
    return !is_nvidia ? 0.45 : like_ != nullptr && like_->has_hbm ? 0.68 : 0.55;
  // The others' peaks count packed instructions, which a compiler may not use.
  if (!is_nvidia) return 0.2;
  if (unit == Limit::f32) return 0.72;
  if (!is_power_hungry(unit)) return unit == Limit::f64 ? 0.6 : 0.35;
  // Blackwell widens f8 for mma.sync, and reaches its peak only by another instruction.
  const bool is_second_best =
      reading.row->texts["label"].find("not this card's fastest") != std::string::npos;
  return is_second_best ? 0.03 : 0.35;
}

std::optional<Bound> Hardware::bound_on_rate(const CaseReading& reading) const {
  const Limit unit = reading.probed().value_or(Limit::memory);
  if (!is_full_probe(reading) || peak(unit) <= 0) return std::nullopt;
  const double widest = widest_share(reading);
  if (!has_run() || widest < 0.1) return Bound{1, widest};
  const double typical = unit == Limit::memory   ? 0.92
                         : is_power_hungry(unit) ? 0.895
                         : unit == Limit::f16    ? 0.965
                                                 : 0.99;
  return Bound{typical, 0.93 * typical, true};
}

std::optional<Bound> Hardware::bound_on_cycles(const CaseReading& reading) const {
  if (!is_full_probe(reading)) return std::nullopt;
  const double widest = widest_share(reading);
  const auto has_run_it = [&](const Model& model) {
    return model.has_run && model.architecture == architecture;
  };
  const bool is_measured = widest >= 0.1 && std::ranges::any_of(known_models(), has_run_it);
  return Bound{1, is_measured ? 0.94 : widest, is_measured};
}

std::optional<Cycles> cycles_of(const CaseReading& reading) {
  const double slowest_share = reading.own("slowest_multiprocessor_share");
  if (slowest_share <= 0 || !reading.probed()) return std::nullopt;
  return Cycles{reading.own("cycle_share") / slowest_share, slowest_share,
                reading.own("slowest_multiprocessor")};
}

}  // namespace assay
