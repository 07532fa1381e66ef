#include "harness/cli/tuning_file.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "analysis/case_name.hpp"
#include "analysis/json/mending.hpp"
#include "analysis/result_files.hpp"
#include "analysis/support/output_file.hpp"
#include "base/errors.hpp"

namespace assay {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TuningBasis, device, driver, kernel_hash)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TimedSetting, shape, knobs, time_ns, answer, driver, kernel_hash)

namespace {

constexpr int tuning_format = 1;

TunedSetting setting_from(const nlohmann::json& entry) {
  const auto shape = entry.at("shape").get<std::string>();
  if (shape != "cpu" && shape != "gpu") throw UsageError("the shape is neither gpu nor cpu");
  TunedSetting setting{{shape == "cpu"}, entry.value("gain", 1.0), entry.value("confirmed", true)};
  for (const auto& [key, value] : entry.at("knobs").get_ref<const nlohmann::json::object_t&>()) {
    // A script may have saved 4 as 4.0.
    const double number = value.is_number() ? value.get<double>() : 0;
    if (number < 1 || number >= 0x1p64 || number != std::floor(number))
      throw UsageError(fmt::format("the knob {} is not a whole number above zero", key));
    setting.tuning.overrides[key] = value.get<std::uint64_t>();
  }
  return setting;
}

TuningFile tuning_from(const nlohmann::json& document) {
  if (!document.contains("assay_tuning"))
    throw UsageError("it is not a file that --tuning-out wrote");
  if (document["assay_tuning"].get<double>() != tuning_format)
    throw UsageError("its format is that of another release of assay");
  TuningFile file;
  document.at("devices").get_to(file.devices);
  for (const auto& [name, entry] :
       document.at("cases").get_ref<const nlohmann::json::object_t&>()) {
    if (!file.devices.contains(std::string(backend_of(name))))
      throw UsageError("it names no device for " + name);
    file.cases[name] = setting_from(entry);
  }
  if (document.contains("timed")) document["timed"].get_to(file.timed);
  return file;
}

}  // namespace

TuningBasis tuning_basis(const DeviceInfo& device, const KernelFiles& edited) {
  return {device.name, device.driver, kernel_hash(edited)};
}

TuningFile read_tuning_file(const std::string& path, std::string_view flag) {
  std::string bytes = read_bytes(path);
  try {
    convert_to_utf8(bytes);
    return tuning_from(nlohmann::json::parse(bytes, nullptr, true, /*ignore_comments=*/true));
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}={}: {}", flag, path, error.what()));
  } catch (const nlohmann::json::exception& error) {
    const std::string_view text = error.what();  // after the library's code in brackets
    throw UsageError(fmt::format("{}={}: it is damaged, or no tuning file: {}", flag, path,
                                 text.substr(text.find(' ') + 1, 200)));
  }
}

void write_tuning_file(const std::string& path, const TuningFile& file) {
  nlohmann::json cases = nlohmann::json::object();
  for (const auto& [name, setting] : file.cases) {
    cases[name] = {{"shape", setting.tuning.for_cpu == true ? "cpu" : "gpu"},
                   {"knobs", setting.tuning.overrides},
                   {"gain", setting.gain},
                   {"confirmed", setting.is_confirmed}};
  }
  const nlohmann::json document{{"assay_tuning", tuning_format},
                                {"devices", file.devices},
                                {"cases", cases},
                                {"timed", file.timed}};
  OutputFile(path).replace([&](std::ostream& out) {
    out << document.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
  });
}

std::vector<std::string> changes_since_tuning(const TuningFile& file, const DeviceInfo& device,
                                              const KernelFiles& edited) {
  if (!file.devices.contains(device.backend)) return {};
  const TuningBasis& then = file.devices.at(device.backend);
  const TuningBasis now = tuning_basis(device, edited);
  if (then.device != now.device) {
    throw UsageError(fmt::format("--tuning is for {}, and {} is {}; run --autotune on this one",
                                 then.device, device.selector(), now.device));
  }
  std::vector<std::string> changes;
  if (then.driver != now.driver) {
    changes.push_back(fmt::format("--tuning was made with driver {}, and {} has {}", then.driver,
                                  device.selector(), now.driver));
  }
  if (then.kernel_hash != now.kernel_hash)
    changes.emplace_back("the kernels have changed since --tuning was made; run --autotune again");
  return changes;
}

}  // namespace assay
