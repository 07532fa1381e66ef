#include "harness/supervisor/rates.hpp"

#include "analysis/support/wording.hpp"
#include "base/models.hpp"
#include "fixtures/device/peaks.hpp"

namespace assay {
namespace {

struct Amount {
  std::string name;
  double value;
};

std::vector<Amount> amounts(const Work& work) {
  std::vector<Amount> all{{"bytes", work.bytes}, {"flops", work.flops}, {"items", work.items}};
  std::erase_if(all, [](const Amount& amount) { return amount.value <= 0; });
  return all;
}

const char* cache_remark(const TrialTraits& trial) {
  if (trial.residence != Residence::cache && trial.residence != Residence::partly_cache) return "";
  if (!trial.is_cache_known) return "may be in cache, whose size is unknown";
  return trial.residence == Residence::cache ? "fits in cache" : "partly in cache";
}

std::string label_of(const TrialTraits& trial) {
  return join_nonempty(
      {trial.residence == Residence::unified ? "no bus is crossed" : "", trial.label,
       cache_remark(trial), trial.clock == Clock::host ? "host clock" : ""},
      "; ");
}

/// The least time that the memory's and the arithmetic unit's specified peaks allow one run. It is
/// 0 for a peak that is unknown or does not apply, as the memory's to data that comes from the
/// cache.
struct Floors {
  double memory = 0;
  double arithmetic = 0;
};

Floors floors_of(const TrialTraits& trial, double bytes, const DeviceInfo& device) {
  const auto at = [](double amount, double peak) { return peak > 0 ? amount / peak : 0; };
  const bool is_helped_by_cache =
      trial.residence ? trial.residence != Residence::memory
                      : trial.device_bytes < 4 * static_cast<double>(device.cache_bytes);
  const bool crosses_memory = trial.limit == Limit::memory || is_arithmetic(trial.limit);
  return {crosses_memory && !is_helped_by_cache ? at(bytes, device.peak_bytes_per_second) : 0,
          at(trial.work.flops, specified_flops(device, trial.limit))};
}

}  // namespace

void describe_trial(const TrialTraits& trial, Result& row) {
  for (const auto& [name, value] : amounts(trial.work)) row.numbers.set(name, value);
  if (trial.transfer_bytes > 0) row.numbers.set("transfer_bytes", trial.transfer_bytes);
  row.state(trial.limit);
  if (trial.residence) row.state(*trial.residence);
  row.texts.set("clock", trial.clock == Clock::host ? "host" : "device");
  if (const std::string label = label_of(trial); !label.empty()) row.texts.set("label", label);
}

void add_rates(const TrialTraits& trial, const DeviceInfo& device, Figures& figures) {
  auto& numbers = figures.numbers;
  const double inclusive = figures.seconds + figures.transfer_seconds;
  for (const auto& [name, value] : amounts(trial.work)) {
    numbers[name + "_per_second"] = value / figures.seconds;
    if (figures.transfer_seconds > 0)
      numbers["inclusive_" + name + "_per_second"] = value / inclusive;
  }
  if (figures.transfer_seconds > 0) {
    numbers["transfer_time"] = 1e9 * figures.transfer_seconds;
    numbers["inclusive_time"] = 1e9 * inclusive;
    numbers["parity"] = figures.transfer_seconds / figures.seconds;
  }
  // A format that is smaller than its input may be credited with more than the memory's peak.
  const double moved = numbers.contains("moved_bytes") ? numbers["moved_bytes"] : trial.work.bytes;
  const Floors floors = floors_of(trial, moved, device);
  const double own_floor = trial.limit == Limit::memory ? floors.memory : floors.arithmetic;
  if (own_floor <= 0) return;
  numbers["peak_share"] = own_floor / figures.seconds;
  numbers["roofline_share"] = std::max(floors.memory, floors.arithmetic) / figures.seconds;
  const double own_clock =
      numbers.contains("cycle_share") ? numbers["clock_mhz"] / device.clock_mhz : 1;
  const double boost =
      trial.limit == Limit::memory ? 1 : greatest_boost(device.name) * std::max(own_clock, 1.0);
  if (own_floor > boost * figures.seconds)
    figures.warnings.emplace_back("faster than the specified peak");
}

}  // namespace assay
