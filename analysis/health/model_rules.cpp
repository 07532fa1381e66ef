// Is the card what it claims, or what the user expects?
#include <fmt/format.h>

#include <algorithm>

#include "analysis/health/hardware.hpp"
#include "analysis/health/rules.hpp"
#include "analysis/support/wording.hpp"
#include "base/text.hpp"

namespace assay {
namespace {

// The most that any kernel was seen on. 0 if none told.
double multiprocessors_that_ran(const DeviceRecord& device) {
  const Hardware hardware(device.state);
  double most = 0;
  for (const CaseReading& reading : device.readings) {
    // A small launch need not reach them all.
    if (hardware.bound_on_cycles(reading))
      most = std::max(most, reading.own("multiprocessors_covered"));
  }
  return most;
}

// More than the model has is no loss to its owner. Its bandwidth is judged as a speed.
std::string shortfall_from(const Model& model, const DeviceRecord& device) {
  const DeviceState& state = device.state;
  std::string text;
  const std::string& architecture = state[field::architecture];
  if (!architecture.empty() && architecture != model.architecture)
    text = fmt::format("the instructions of {}, not {}", architecture, model.architecture);
  const double ran = multiprocessors_that_ran(device);
  const double units = ran > 0 ? ran : state[field::compute_units].value_or(model.units);
  if (units < (model.source.ends_with('?') ? 0.9 : 1) * model.units)
    append(text, ", ", fmt::format("{:.0f} of {:.0f} compute units", units, model.units));
  // ECC and the driver take up to a tenth, and makers round up.
  const double bytes = state[field::memory_bytes].value_or(INFINITY);
  if (bytes < 0.85 * model.gibibytes * 0x1p30)
    append(text, ", ", fmt::format("{} of {:.0f} GiB", format_bytes(bytes), model.gibibytes));
  const double rate = state[field::peak_bytes_per_second].value_or(INFINITY);
  if (rate < 0.9e9 * model.gigabytes_per_second)
    append(text, ", ",
           fmt::format("memory for {:.0f} of {:.0f} GB/s", rate / 1e9, model.gigabytes_per_second));
  return text;
}

Findings is_not(std::string_view model, const std::string& shortfall) {
  if (shortfall.empty()) return {};
  return {
      {Health::unhealthy, Trouble::faulty, fmt::format("it is no {}: it has {}", model, shortfall),
       "another card under that name, or one with parts turned off", "ask whoever supplied it"}};
}

}  // namespace

Findings not_its_model(const DeviceRecord& device, const Peers& peers) {
  const Hardware hardware(device.state);
  const std::string& name =
      device.state[device.state.has(field::model) ? field::model : field::device];
  const std::string wanted = peers.expectations->model.empty()
                                 ? fact(device.first().run->context, "assay_expected_model")
                                 : peers.expectations->model;
  if (!wanted.empty()) {
    const std::vector<const Model*> meant = models_meant_by(wanted);
    if (hardware.is_partition && !has_words(wanted, "mig"))
      return is_not("whole " + wanted, "a partition of a card");
    // A driver may not know a card's name, but one that it does know is no mistake.
    if (hardware.named != nullptr && !meant.empty() ? std::ranges::count(meant, hardware.named) == 0
                                                    : meant.empty() && !has_words(name, wanted))
      return is_not(wanted, "the name " + name);
    std::vector<std::string> each(meant.size());
    std::ranges::transform(meant, each.begin(),
                           [&](const Model* one) { return shortfall_from(*one, device); });
    if (hardware.named == nullptr && !meant.empty())
      return is_not(wanted, std::ranges::min(each, {}, &std::string::size));
  }
  if (hardware.named == nullptr || hardware.is_partition) return {};
  return is_not(hardware.named->name(), shortfall_from(*hardware.named, device));
}

}  // namespace assay
