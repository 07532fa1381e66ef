// NVML comes with the driver, and toolkits may lack its header. So it is loaded at run time, and
// the few queries used, whose signatures NVIDIA keeps stable, are typed here. None changes a
// setting.
#include <dlfcn.h>

#include <utility>
#include <vector>

#include "harness/telemetry/sensors.hpp"

namespace assay {
namespace {

using Card = void*;
using Wide = unsigned long long;

constexpr int not_found = 13;
constexpr int list_too_short = 7;
constexpr int card_is_lost = 15;

class Nvml {
 public:
  explicit Nvml(const char* library) : library_(dlopen(library, RTLD_NOW)) {}

  template <class... Args>
  int status(const char* name, Args... args) const {
    void* const function = library_ != nullptr ? dlsym(library_, name) : nullptr;
    return function != nullptr ? reinterpret_cast<int (*)(Args...)>(function)(args...) : not_found;
  }
  template <class... Args>
  bool operator()(const char* name, Args... args) const {
    return status(name, args...) == 0;
  }

 private:
  void* library_;
};

constexpr int multiprocessor_clock = 1;
constexpr int core_temperature = 0;
constexpr int corrected_errors = 0;
constexpr int uncorrected_errors = 1;
constexpr int since_driver_load = 0;
constexpr unsigned most_nvlinks = 18;
constexpr Wide xid_events = 0x8;

// Bits of the reasons for a lower clock. Idling and clocks set by the user are no throttling.
constexpr Wide power_cap = 0x4;
constexpr Wide any_hardware_slowdown = 0x8;
constexpr Wide thermal_slowdown = 0x20 | 0x40;
constexpr Wide power_brake = 0x80;

struct NvmlField {
  unsigned id = 0, scope = 0;
  long long time_stamp = 0, latency = 0;
  int type = 0, status = not_found;
  Wide value = 0;
};

struct NvmlEvent {
  Card card = nullptr;
  Wide type = 0, data = 0;
  unsigned gpu_instance = 0, compute_instance = 0;
};

struct NvmlMemory {
  unsigned version = 40 | 2U << 24;  // its size, and the second version
  Wide total = 0, reserved = 0, free = 0, used = 0;
};

class NvmlSensors final : public Sensors {
 public:
  NvmlSensors(Nvml nvml, Card card, const DeviceInfo& device)
      : call_(nvml), card_(card), sysfs_(sysfs_sensors(device)) {}
  ~NvmlSensors() override {
    if (events_ != nullptr) call_("nvmlEventSetFree", events_);
  }

  Reading read(bool with_energy) override {
    Reading reading{
        .clock_mhz = query<unsigned>("nvmlDeviceGetClockInfo", 1, multiprocessor_clock),
        .temperature_c = query<unsigned>("nvmlDeviceGetTemperature", 1, core_temperature),
        .watts = query<unsigned>("nvmlDeviceGetPowerUsage", 1e-3),
        .pcie_generation = query<unsigned>("nvmlDeviceGetCurrPcieLinkGeneration", 1),
        .pcie_width = query<unsigned>("nvmlDeviceGetCurrPcieLinkWidth", 1),
        .throttled = throttling(),
    };
    if (with_energy) reading.joules = query<Wide>("nvmlDeviceGetTotalEnergyConsumption", 1e-3);
    return reading;
  }

  DeviceState state() override {
    DeviceState state;
    state.set(field::sensors, "nvml");
    state.set(field::xids, new_xids());
    unsigned replays = 0;
    const int status = call_.status("nvmlDeviceGetPcieReplayCounter", card_, &replays);
    if (status == card_is_lost) state.set(field::fell_off_bus, true);
    if (status == 0) state.count(field::pcie_replays, replays);
    state.set(field::pcie_generation_max, query<unsigned>("nvmlDeviceGetMaxPcieLinkGeneration", 1));
    state.set(field::pcie_width_max, query<unsigned>("nvmlDeviceGetMaxPcieLinkWidth", 1));
    state.set(field::numa_node, sysfs_->state()[field::numa_node]);
    state.set(field::power_limit_watts, query<unsigned>("nvmlDeviceGetEnforcedPowerLimit", 1e-3));
    state.set(field::power_limit_default_watts,
              query<unsigned>("nvmlDeviceGetPowerManagementDefaultLimit", 1e-3));
    count_memory_errors(state);
    count_nvlinks(state);
    return state;
  }

  Occupancy occupancy() override {
    NvmlMemory memory;
    struct {
      unsigned multiprocessors = 0, memory = 0;
    } busy;
    call_("nvmlDeviceGetUtilizationRates", card_, &busy);
    return {.processes = length_of("nvmlDeviceGetComputeRunningProcesses_v3").value_or(0),
            .has_display = length_of("nvmlDeviceGetGraphicsRunningProcesses_v3") > 0,
            .used_bytes = call_("nvmlDeviceGetMemoryInfo_v2", card_, &memory)
                              ? static_cast<double>(memory.used)
                              : 0,
            .busy_share = busy.multiprocessors / 100.0};
  }

 private:
  template <class Result, class... Selectors>
  std::optional<double> query(const char* name, double scale, Selectors... selectors) const {
    Result result = 0;
    if (!call_(name, card_, selectors..., &result)) return std::nullopt;
    return scale * static_cast<double>(result);
  }

  /// Given no room for a list, NVML says how long it is.
  template <class... Selectors>
  std::optional<double> length_of(const char* name, Selectors... selectors) const {
    unsigned length = 0;
    const int status =
        call_.status(name, card_, selectors..., &length, static_cast<void*>(nullptr));
    return status == 0 || status == list_too_short ? std::optional<double>(length) : std::nullopt;
  }

  // The first call starts the watch.
  Xids new_xids() {
    if (events_ == nullptr && call_("nvmlEventSetCreate", &events_))
      call_("nvmlDeviceRegisterEvents", card_, xid_events, events_);
    Xids xids;
    constexpr int most_events = 1000;  // a failing card may never stop
    NvmlEvent event;
    for (int i = 0; i < most_events && events_ != nullptr; ++i) {
      if (!call_("nvmlEventSetWait_v2", events_, &event, 0U)) break;
      xids.insert(static_cast<int>(event.data));
    }
    return xids;
  }

  Throttling throttling() {
    Wide reasons = 0;
    if (!call_("nvmlDeviceGetCurrentClocksEventReasons", card_, &reasons))
      call_("nvmlDeviceGetCurrentClocksThrottleReasons", card_, &reasons);
    // That bit is also set for a moment while the clocks change.
    const bool lasts =
        (std::exchange(last_reasons_, reasons) & reasons & any_hardware_slowdown) != 0;
    return {.power = (reasons & power_cap) != 0,
            .thermal = (reasons & thermal_slowdown) != 0,
            .hardware = lasts || (reasons & power_brake) != 0};
  }

  // Cards since the A100 remap rows, and earlier ones retire pages.
  void count_memory_errors(DeviceState& state) const {
    const auto errors = [&](int kind) {
      return query<Wide>("nvmlDeviceGetTotalEccErrors", 1, kind, since_driver_load);
    };
    state.count(field::ecc_corrected, errors(corrected_errors));
    state.count(field::ecc_uncorrected, errors(uncorrected_errors));
    unsigned corrected = 0;
    unsigned uncorrected = 0;
    unsigned pending = 0;
    unsigned failed = 0;
    if (call_("nvmlDeviceGetRemappedRows", card_, &corrected, &uncorrected, &pending, &failed)) {
      state.count(field::remapped_rows, corrected + uncorrected);
      state.set(field::remap_pending, pending != 0);
      state.set(field::remap_failed, failed != 0);
    }
    for (const int cause : {corrected_errors, uncorrected_errors})
      state.count(field::retired_pages, length_of("nvmlDeviceGetRetiredPages", cause));
    if (const auto waiting = query<int>("nvmlDeviceGetRetiredPagesPendingStatus", 1))
      state.set(field::retirement_pending, *waiting != 0);
  }

  std::optional<double> sum_of(std::vector<NvmlField> fields) const {
    std::optional<double> sum;
    if (!call_("nvmlDeviceGetFieldValues", card_, static_cast<int>(fields.size()), fields.data()))
      return sum;
    for (const NvmlField& field : fields) {
      if (field.status == 0) sum = sum.value_or(0) + static_cast<double>(field.value);
    }
    return sum;
  }

  void count_nvlinks(DeviceState& state) const {
    // Recoveries and CRC errors: of one link, and of all as cards before the H100 give them.
    constexpr unsigned recoveries = 162;
    constexpr unsigned bad_checksums = 163;
    const std::vector<NvmlField> totals{{38}, {45}, {59}};
    std::vector<NvmlField> by_link;
    for (unsigned link = 0; link < most_nvlinks; ++link) {
      const auto is_up = query<int>("nvmlDeviceGetNvLinkState", 1, link);
      if (!is_up) continue;
      state.set(field::nvlinks, state[field::nvlinks].value_or(0) + 1);
      state.set(field::nvlinks_up, state[field::nvlinks_up].value_or(0) + *is_up);
      if (*is_up > 0) by_link.insert(by_link.end(), {{recoveries, link}, {bad_checksums, link}});
    }
    if (by_link.empty()) return;
    const auto errors = sum_of(by_link);
    state.count(field::nvlink_errors, errors ? errors : sum_of(totals));
  }

  Nvml call_;
  Card card_;
  std::unique_ptr<Sensors> sysfs_;
  void* events_ = nullptr;
  Wide last_reasons_ = 0;
};

}  // namespace

void start_nvml() { Nvml{nvml_library}("nvmlInit_v2"); }

std::unique_ptr<Sensors> nvml_sensors(const DeviceInfo& device, const char* library) {
  if (device.compute_capability == 0) return nullptr;
  const Nvml call(library);
  Card card = nullptr;
  const std::string uuid = "GPU-" + device.uuid;
  const bool is_known =
      call("nvmlInit_v2") &&
      (call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &card) ||
       call("nvmlDeviceGetHandleByPciBusId_v2", device.pci_address.c_str(), &card));
  return is_known ? std::make_unique<NvmlSensors>(call, card, device) : nullptr;
}

}  // namespace assay
