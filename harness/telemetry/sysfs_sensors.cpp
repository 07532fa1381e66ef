// The PCI, hwmon, cpufreq and powercap (RAPL) files of Linux.
#include <glob.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <vector>

#include "fixtures/device/host.hpp"
#include "harness/telemetry/sensors.hpp"

namespace assay {
namespace {

std::vector<std::string> paths_matching(const std::string& pattern) {
  glob_t found{};
  std::vector<std::string> paths;
  if (glob(pattern.c_str(), 0, nullptr, &found) == 0) {
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  globfree(&found);
  return paths;
}

/// Drivers write 0 for a quantity that they do not know.
std::optional<double> positive(const std::string& path, double scale = 1) {
  const auto value = read_system_number(path);
  return value && *value > 0 ? std::optional(*value * scale) : std::nullopt;
}

/// From a file that reads like "16.0 GT/s PCIe".
std::optional<double> link_generation(const std::string& path) {
  constexpr std::array gigatransfers{2.5, 5.0, 8.0, 16.0, 32.0, 64.0, 128.0};
  const auto speed = read_system_number(path);
  for (std::size_t i = 0; i < gigatransfers.size(); ++i) {
    if (speed == gigatransfers[i]) return static_cast<double>(i + 1);
  }
  return std::nullopt;
}

/// Radeon, Instinct and Arc sit behind a switch of their own, whose upstream port has the slot's
/// link.
std::filesystem::path end_of_link(const std::string& folder) {
  std::error_code unreadable;
  const auto device = std::filesystem::weakly_canonical(folder, unreadable);
  const auto upstream = device.parent_path().parent_path();
  const auto vendor_of = [](const std::filesystem::path& one) {
    return read_system_file(one / "vendor");
  };
  const auto vendor = vendor_of(device);
  const bool has_switch =
      vendor && vendor_of(device.parent_path()) == vendor && vendor_of(upstream) == vendor;
  return has_switch ? upstream : device;
}

/// What both ends can do.
template <class Read>
std::optional<double> link_limit(const std::filesystem::path& end, const char* file, Read read) {
  const std::optional<double> of_card = read(end / file);
  const std::optional<double> of_slot = read(end.parent_path() / file);
  return of_card && of_slot ? std::min(of_card, of_slot) : of_card;
}

class PciSensors final : public Sensors {
 public:
  explicit PciSensors(std::string folder)
      : folder_(std::move(folder)), link_(end_of_link(folder_)) {
    const auto monitors = paths_matching(folder_ + "/hwmon/hwmon*");
    hwmon_ = monitors.empty() ? folder_ : monitors.front();
  }

  Reading read(bool with_energy) override {
    const auto average = positive(hwmon_ + "/power1_average", 1e-6);
    return {.clock_mhz = positive(hwmon_ + "/freq1_input", 1e-6),
            .temperature_c = positive(hwmon_ + "/temp1_input", 1e-3),
            .watts = average ? average : positive(hwmon_ + "/power1_input", 1e-6),
            .joules = with_energy ? positive(hwmon_ + "/energy1_input", 1e-6) : std::nullopt,
            .pcie_generation = link_generation(link_ / "current_link_speed"),
            .pcie_width = positive(link_ / "current_link_width")};
  }

  DeviceState state() override {
    DeviceState state;
    state.set(field::pcie_generation_max, link_limit(link_, "max_link_speed", link_generation));
    state.set(field::pcie_width_max,
              link_limit(link_, "max_link_width",
                         [](const std::string& path) { return positive(path); }));
    state.set(field::power_limit_watts, positive(hwmon_ + "/power1_cap", 1e-6));
    const auto node = read_system_number(folder_ + "/numa_node");  // -1 without NUMA
    if (node >= 0) state.set(field::numa_node, node);
    state.set(field::power_limit_default_watts, positive(hwmon_ + "/power1_cap_default", 1e-6));
    if (read_system_number(folder_ + "/mem_info_vram_used")) read_amdgpu(state);
    return state;
  }

  // Of AMD's cards. Their driver lists no processes, and itself takes some hundred MiB.
  Occupancy occupancy() override {
    const double used = read_system_number(folder_ + "/mem_info_vram_used").value_or(0);
    return {.has_display = read_system_file(folder_ + "/class").value_or("").starts_with("0x0300"),
            .used_bytes = used > 0x1p30 ? used : 0,
            .busy_share = read_system_number(folder_ + "/gpu_busy_percent").value_or(0) / 100};
  }

 private:
  void read_amdgpu(DeviceState& state) const {
    state.set(field::sensors, "amdgpu");
    state.set(field::serial, read_system_file(folder_ + "/serial_number").value_or(""));
    state.set(field::vbios, read_system_file(folder_ + "/vbios_version").value_or(""));
    state.count(field::pcie_replays, read_system_number(folder_ + "/pcie_replay_count"));
    // Each block of the chip has a file with the lines "ue: N" and "ce: N".
    for (const std::string& path : paths_matching(folder_ + "/ras/*_err_count")) {
      const bool is_link = path.ends_with("/xgmi_wafl_err_count");
      std::ifstream file(path);
      std::string kind;
      for (double count = 0; file >> kind >> count;) {
        if (kind == "ue:")
          state.count(is_link ? field::xgmi_errors : field::ecc_uncorrected, count);
        if (kind == "ce:") state.count(is_link ? field::xgmi_errors : field::ecc_corrected, count);
      }
    }
    // A line for each page, which ends in R if it is retired, P if it will be, F if it cannot be.
    if (std::ifstream pages(folder_ + "/ras/gpu_vram_bad_pages"); pages) {
      std::map<char, double> counts;
      for (std::string line; std::getline(pages, line);) ++counts[line.empty() ? ' ' : line.back()];
      state.count(field::bad_pages, counts['R'] + counts['P'] + counts['F']);
      state.set(field::retirement_pending, counts['P'] > 0);
      state.set(field::memory_unrepairable, counts['F'] > 0);
    }
    if (!state.has(field::ecc_uncorrected)) state.set(field::unread, "ECC counts");
  }

  std::string folder_;
  std::filesystem::path link_;
  std::string hwmon_;
};

class CpuSensors final : public Sensors {
 public:
  explicit CpuSensors(const std::string& root)
      : clock_(root + "/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq") {
    // The other zones are parts of a package, or the whole platform, and would count twice.
    for (const auto& zone : paths_matching(root + "/class/powercap/intel-rapl:*")) {
      if (read_system_file(zone + "/name").value_or("").starts_with("package")) {
        packages_.push_back({zone});
      }
    }
    for (const auto& monitor : paths_matching(root + "/class/hwmon/hwmon*")) {
      const auto name = read_system_file(monitor + "/name");
      if (name == "coretemp" || name == "k10temp") temperature_ = monitor + "/temp1_input";
    }
  }

  Reading read(bool with_energy) override {
    return {.clock_mhz = positive(clock_, 1e-3),
            .temperature_c = positive(temperature_, 1e-3),
            .joules = with_energy ? joules() : std::nullopt};
  }

  DeviceState state() override {
    double watts = 0;
    for (const auto& package : packages_) {
      watts += positive(package.folder + "/constraint_0_power_limit_uw", 1e-6).value_or(0);
    }
    DeviceState state;
    if (watts > 0) state.set(field::power_limit_watts, watts);
    return state;
  }

 private:
  struct Package {
    std::string folder;
    double last = 0;
    double wrapped = 0;
  };

  std::optional<double> joules() {
    double microjoules = 0;
    for (auto& package : packages_) {
      const auto now = read_system_number(package.folder + "/energy_uj");  // often root's alone
      if (!now) return std::nullopt;
      if (*now < package.last) {
        package.wrapped += positive(package.folder + "/max_energy_range_uj").value_or(0);
      }
      package.last = *now;
      microjoules += package.wrapped + *now;
    }
    return packages_.empty() ? std::nullopt : std::optional(1e-6 * microjoules);
  }

  std::string clock_;
  std::string temperature_;
  std::vector<Package> packages_;
};

}  // namespace

std::unique_ptr<Sensors> sysfs_sensors(const DeviceInfo& device, const std::string& root) {
  if (device.kind == DeviceKind::cpu) return std::make_unique<CpuSensors>(root);
  return std::make_unique<PciSensors>(root + "/bus/pci/devices/" + device.pci_address);
}

}  // namespace assay
