// NVIDIA's cards, as NVML lists and watches them.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <future>
#include <utility>

#include "analysis/support/wording.hpp"
#include "base/errors.hpp"
#include "harness/telemetry/nvml.hpp"
#include "harness/telemetry/sensors.hpp"

namespace assay {
namespace {

using nvml::Wide;

constexpr int multiprocessor_clock = 1;
constexpr int core_temperature = 0;
constexpr Wide xid_events = 0x8;

// Bits of the reasons for a lower clock. Idling and clocks set by the user are no throttling.
constexpr Wide power_cap = 0x4;
constexpr Wide any_hardware_slowdown = 0x8;
constexpr Wide thermal_slowdown = 0x20 | 0x40;
constexpr Wide power_brake = 0x80;

struct NvmlEvent {
  void* card = nullptr;
  Wide type = 0, data = 0;
  unsigned gpu_instance = 0, compute_instance = 0;
};

struct NvmlMemory {
  unsigned version = nvml::version_of<NvmlMemory>(2);
  Wide total = 0, reserved = 0, free = 0, used = 0;
};

struct NvmlProcess {
  unsigned id = 0;
  Wide bytes = 0;
  unsigned gpu_instance = 0, compute_instance = 0;
};

struct NvmlPci {
  std::array<char, 16> short_name{};
  unsigned domain = 0, bus = 0, device = 0, id = 0, subsystem = 0;
  std::array<char, 32> name{};
};

std::optional<double> in_thousands(std::optional<double> value) {
  return value ? std::optional(*value / 1e3) : std::nullopt;
}

class NvmlSensors final : public Sensors {
 public:
  /// `own` is the card, or one MIG instance of it.
  NvmlSensors(const nvml::Card& card, const nvml::Card& own, const DeviceInfo& device)
      : card_(card), own_(own), sysfs_(sysfs_sensors(device)) {}
  ~NvmlSensors() override {
    if (events_ != nullptr) card_.library("nvmlEventSetFree", events_);
  }

  Reading read(bool with_energy) override {
    Reading reading{
        .clock_mhz = card_.number<unsigned>("nvmlDeviceGetClockInfo", multiprocessor_clock),
        .temperature_c = card_.number<unsigned>("nvmlDeviceGetTemperature", core_temperature),
        .watts = in_thousands(card_.number<unsigned>("nvmlDeviceGetPowerUsage")),
        .pcie_generation = card_.number<unsigned>("nvmlDeviceGetCurrPcieLinkGeneration"),
        .pcie_width = card_.number<unsigned>("nvmlDeviceGetCurrPcieLinkWidth"),
        .throttled = throttling(),
    };
    if (with_energy)
      reading.joules = in_thousands(card_.number<Wide>("nvmlDeviceGetTotalEnergyConsumption"));
    return reading;
  }

  DeviceState state() override {
    if (inforom_.valid()) await_inforom();
    if (!lasting_.has(field::sensors)) read_once();
    DeviceState state = lasting_;
    state.set(field::xids, new_xids());
    state.set(field::power_limit_watts,
              in_thousands(card_.number<unsigned>("nvmlDeviceGetEnforcedPowerLimit")));
    nvml::read_counters(card_, state);
    state.set(field::unread, join_nonempty({state[field::unread], lasting_[field::unread]}, ", "));
    state.merge(card_.raised, /*is_later=*/true);
    return state;
  }

  Occupancy occupancy() override {
    const auto computing = processes("nvmlDeviceGetComputeRunningProcesses_v3");
    // Under WSL the Windows desktop's memory counts as used, and no process is listed.
    if (!computing || access("/dev/dxg", F_OK) == 0) return {};
    const auto drawing =
        processes("nvmlDeviceGetGraphicsRunningProcesses_v3").value_or(std::vector<NvmlProcess>());
    const bool drives_a_screen = card_.number<int>("nvmlDeviceGetDisplayActive") == 1;
    // A compositor may compute too. A renderer with no screen and much memory is somebody's job.
    const auto is_desktop = [&](const NvmlProcess& one) {
      return std::ranges::count(drawing, one.id, &NvmlProcess::id) > 0 &&
             (one.bytes < (drives_a_screen ? 2ULL : 1ULL) << 30U);
    };
    std::array<unsigned, 2> busy_percent{};
    own_("nvmlDeviceGetUtilizationRates", busy_percent.data());
    NvmlMemory memory;
    own_("nvmlDeviceGetMemoryInfo_v2", &memory);
    // Memory that is a NUMA node stays used after its process has gone.
    if (busy_percent[0] == 0 && card_.number<unsigned>("nvmlDeviceGetNumaNodeId")) memory.used = 0;
    return {.processes =
                static_cast<double>(std::ranges::count_if(*computing, std::not_fn(is_desktop))),
            .has_display = drives_a_screen || !drawing.empty(),
            .used_bytes = static_cast<double>(memory.used),
            .busy_share = busy_percent[0] / 100.0};
  }

 private:
  void read_once() {
    lasting_.set(field::sensors, "nvml");
    lasting_.set(field::serial, card_.text("nvmlDeviceGetSerial"));
    lasting_.set(field::vbios, card_.text("nvmlDeviceGetVbiosVersion"));
    lasting_.set(field::pcie_generation_max,
                 card_.number<unsigned>("nvmlDeviceGetMaxPcieLinkGeneration"));
    lasting_.set(field::pcie_width_max, card_.number<unsigned>("nvmlDeviceGetMaxPcieLinkWidth"));
    lasting_.set(field::numa_node, sysfs_->state()[field::numa_node]);
    lasting_.set(field::power_limit_default_watts,
                 in_thousands(card_.number<unsigned>("nvmlDeviceGetPowerManagementDefaultLimit")));
    unsigned is_partitioned = 0;
    unsigned will_be = 0;
    card_("nvmlDeviceGetMigMode", &is_partitioned, &will_be);
    if (is_partitioned != 0 || own_.handle != card_.handle) lasting_.set(field::partitioned, true);
    inforom_ = std::async(std::launch::async, [card = card_]() mutable {
      return card.status("nvmlDeviceValidateInforom");
    });
  }

  // That query takes longer than all the others, so its answer comes with the second reading.
  void await_inforom() {
    const int status = inforom_.get();
    if (status == nvml::success || status == nvml::corrupt_inforom) {
      lasting_.set(field::inforom_corrupt, status == nvml::corrupt_inforom);
    } else {
      lasting_.set(field::unread, "the InfoROM");
    }
  }

  std::optional<std::vector<NvmlProcess>> processes(const char* query) {
    std::vector<NvmlProcess> all(1024);
    auto count = static_cast<unsigned>(all.size());
    const int status = own_.status(query, &count, all.data());
    if (status != nvml::success && status != nvml::list_too_short) return std::nullopt;
    all.resize(std::min<std::size_t>(count, all.size()));
    return all;
  }

  // The first call starts the watch.
  Xids new_xids() {
    if (events_ == nullptr && card_.library("nvmlEventSetCreate", &events_) == nvml::success)
      card_("nvmlDeviceRegisterEvents", xid_events, events_);
    Xids xids;
    constexpr int most_events = 1000;  // a failing card may never stop
    NvmlEvent event;
    for (int i = 0; i < most_events && events_ != nullptr; ++i) {
      if (card_.library("nvmlEventSetWait_v2", events_, &event, 0U) != nvml::success) break;
      xids.insert(static_cast<int>(event.data));
    }
    return xids;
  }

  Throttling throttling() {
    Wide reasons = 0;
    if (!card_("nvmlDeviceGetCurrentClocksEventReasons", &reasons))
      card_("nvmlDeviceGetCurrentClocksThrottleReasons", &reasons);
    // That bit is also set for a moment while the clocks change.
    const bool lasts =
        (std::exchange(last_reasons_, reasons) & reasons & any_hardware_slowdown) != 0;
    return {.power = (reasons & power_cap) != 0,
            .thermal = (reasons & thermal_slowdown) != 0,
            .hardware = lasts || (reasons & power_brake) != 0};
  }

  nvml::Card card_, own_;
  std::unique_ptr<Sensors> sysfs_;
  DeviceState lasting_;
  std::future<int> inforom_;
  void* events_ = nullptr;
  Wide last_reasons_ = 0;
};

}  // namespace

std::size_t count_nvml_cards(const char* library) {
  const nvml::Library call(library);
  unsigned count = 0;
  int status = call.start();
  if (status == nvml::success) status = call("nvmlDeviceGetCount_v2", &count);
  if (status == nvml::success || status == nvml::library_not_found) return count;
  throw std::runtime_error(nvml::explain(status));
}

DeviceInfo describe_nvml_card(std::size_t index, const char* library) {
  nvml::Card card(nvml::Library(library), nullptr);
  int status = card.library.start();
  if (status == nvml::success)
    status =
        card.library("nvmlDeviceGetHandleByIndex_v2", static_cast<unsigned>(index), &card.handle);
  if (status == nvml::no_permission) throw Skip("it is another job's");
  NvmlPci pci;
  if (status == nvml::success) status = card.status("nvmlDeviceGetPciInfo_v3", &pci);
  if (status != nvml::success) throw std::runtime_error(nvml::explain(status));
  const std::string uuid = card.text("nvmlDeviceGetUUID");
  std::array<char, 96> driver{};
  card.library("nvmlSystemGetDriverVersion", driver.data(),
               static_cast<unsigned>(driver.size() - 1));
  return {.backend = "cuda",
          .index = index,
          .name = card.text("nvmlDeviceGetName"),
          .driver = driver.data(),
          .uuid = uuid.substr(uuid.find('-') + 1),
          .pci_address = format_pci_address(pci.domain, pci.bus, pci.device, 0)};
}

std::unique_ptr<Sensors> nvml_sensors(const DeviceInfo& device, const char* library) {
  if (device.kind != DeviceKind::gpu) return nullptr;
  const nvml::Library call(library);
  if (call.start() != nvml::success) return nullptr;
  nvml::Card card(call, nullptr);
  // Asking by address touches no other card.
  const auto by_uuid = [&](const char* kind, void** handle) {
    return !device.uuid.empty() &&
           call("nvmlDeviceGetHandleByUUID", (kind + device.uuid).c_str(), handle) == nvml::success;
  };
  if (call("nvmlDeviceGetHandleByPciBusId_v2", device.pci_address.c_str(), &card.handle) !=
          nvml::success &&
      !by_uuid("GPU-", &card.handle))
    return nullptr;
  // The card's own handle would show the processes and the memory of all its MIG instances.
  nvml::Card own = card;
  if (!card.text("nvmlDeviceGetUUID").ends_with(device.uuid) && !by_uuid("MIG-", &own.handle))
    own = card;
  return std::make_unique<NvmlSensors>(card, own, device);
}

}  // namespace assay
