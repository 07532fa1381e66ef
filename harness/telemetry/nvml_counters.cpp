// What NVIDIA's driver already knows of a card's health. The numbers of fields are nvml.h's.
#include <array>

#include "analysis/support/wording.hpp"
#include "harness/telemetry/nvml.hpp"

namespace assay::nvml {
namespace {

constexpr int corrected = 0;
constexpr int uncorrected = 1;
constexpr int since_driver_load = 0;
constexpr int over_its_life = 1;

struct RepairStatus {
  unsigned version = version_of<RepairStatus>(1), of_channel = 0, of_texture_cluster = 0;
};

struct SramStatus {
  unsigned version = version_of<SramStatus>(1);
  std::array<Wide, 11> counts{};
  unsigned is_over_threshold = 0;
};

struct FabricInfo {
  unsigned version = version_of<FabricInfo>(3);
  std::array<unsigned char, 16> cluster{};
  int status = success;
  unsigned clique = 0;
  unsigned char state = 0;
  unsigned health_mask = 0;
  unsigned char summary = 0;
};

void set_flag(DeviceState& state, field::Flag& flag, std::optional<double> value) {
  if (value) state.set(flag, *value != 0);
}

void read_ecc(Card& card, DeviceState& state) {
  const auto errors = [&](int kind, int since) {
    return card.number<Wide>("nvmlDeviceGetTotalEccErrors", kind, since);
  };
  state.count(field::ecc_corrected, errors(corrected, since_driver_load));
  state.count(field::ecc_uncorrected, errors(uncorrected, since_driver_load));
  state.set(field::lifetime_ecc_corrected, errors(corrected, over_its_life));
  state.set(field::lifetime_ecc_uncorrected, errors(uncorrected, over_its_life));
  int is_on = 0;
  int will_be_on = 0;
  // A workstation card is sold with ECC off.
  if (card("nvmlDeviceGetEccMode", &is_on, &will_be_on))
    state.set(field::ecc_off, is_on == 0 && card.number<int>("nvmlDeviceGetDefaultEccMode") == 1);
  if (SramStatus sram; card("nvmlDeviceGetSramEccErrorStatus", &sram))
    state.set(field::sram_threshold_exceeded, sram.is_over_threshold != 0);
}

// Cards since the A100 remap rows, and earlier ones retire pages.
void read_repairs(Card& card, DeviceState& state) {
  unsigned for_corrected = 0;
  unsigned for_uncorrected = 0;
  unsigned pending = 0;
  unsigned failed = 0;
  if (card("nvmlDeviceGetRemappedRows", &for_corrected, &for_uncorrected, &pending, &failed)) {
    state.count(field::remapped_rows, for_corrected + for_uncorrected);
    state.set(field::remap_pending, pending != 0);
    state.set(field::remap_failed, failed != 0);
  }
  for (const int cause : {corrected, uncorrected}) {
    // Given no room for a list, NVML says how long it is.
    unsigned pages = 0;
    const int status = card.status("nvmlDeviceGetRetiredPages", cause, &pages, nullptr);
    if (status == success || status == list_too_short) state.count(field::retired_pages, pages);
  }
  set_flag(state, field::retirement_pending,
           card.number<int>("nvmlDeviceGetRetiredPagesPendingStatus"));
  set_flag(state, field::memory_unrepairable,
           card.number<unsigned>("nvmlDeviceGetUnrepairableMemoryFlag_v1"));
  if (RepairStatus repair; card("nvmlDeviceGetRepairStatus", &repair))
    state.set(field::repair_pending, repair.of_channel + repair.of_texture_cluster != 0);
}

void read_nvlinks(Card& card, DeviceState& state) {
  constexpr unsigned most_links = 36;
  std::vector<unsigned> up;
  for (unsigned link = 0; link < most_links; ++link) {
    const auto is_up = card.number<int>("nvmlDeviceGetNvLinkState", link);
    if (!is_up) continue;
    if (*is_up != 0) up.push_back(link);
    state.set(field::nvlinks, state[field::nvlinks].value_or(0) + 1);
    state.set(field::nvlinks_up, static_cast<double>(up.size()));
  }
  if (up.empty()) return;
  // Up to Hopper, a link counts replays, recoveries and bad checksums. NVLink 5 counts malformed
  // and overrun packets, other bad ones, and recoveries that worked or failed.
  const auto errors = card.sum_of({162, 163, 206, 207, 208, 209, 210, 211, 213}, up);
  // Before Hopper there are only totals.
  state.count(field::nvlink_errors, errors ? errors : card.sum_of({38, 45, 59}));
  state.count(field::nvlink_replays, card.sum_of({161}, up));
  state.count(field::nvlink_breakdowns, card.sum_of({162, 214}, up));
  state.count(field::nvlink_symbol_errors, card.sum_of({219, 221}, up));
}

// Grace's link to its GPU.
void read_host_link(Card& card, DeviceState& state) {
  state.count(field::pcie_replays, card.number<unsigned>("nvmlDeviceGetPcieReplayCounter"));
  std::vector<unsigned> links;
  for (const double count = std::min(card.sum_of({170}).value_or(0), 64.0);
       static_cast<double>(links.size()) < count;)
    links.push_back(static_cast<unsigned>(links.size()));
  state.count(field::c2c_errors, card.sum_of({231, 232, 233}, links));
}

void read_fabric(Card& card, DeviceState& state) {
  constexpr int done = 3;
  FabricInfo fabric;
  if (!card("nvmlDeviceGetGpuFabricInfoV", &fabric)) return;
  state.set(field::fabric_state, static_cast<double>(fabric.state));
  if (fabric.state != done) return;
  state.set(field::fabric_failed, fabric.status != success || fabric.summary == 2);
  state.set(field::fabric_limited, fabric.summary == 3);
}

void read_time_slowed(Card& card, DeviceState& state) {
  const auto milliseconds = [&](unsigned id) {
    const auto nanoseconds = card.sum_of({id});
    return nanoseconds ? std::optional(*nanoseconds / 1e6) : std::nullopt;
  };
  state.count(field::software_thermal_ms, milliseconds(269));
  state.count(field::hardware_thermal_ms, milliseconds(270));
  state.count(field::power_brake_ms, milliseconds(271));
}

std::string what_is_unread(const DeviceState& state) {
  const auto unless = [](bool was_read, const char* what) { return was_read ? "" : what; };
  return join_nonempty(
      {unless(state.has(field::ecc_uncorrected), "ECC counts"),
       unless(state.has(field::remapped_rows) || state.has(field::retired_pages), "memory repairs"),
       unless(state.has(field::memory_unrepairable), "unrepairable memory"),
       unless(state.has(field::sram_threshold_exceeded), "the SRAM threshold"),
       unless(state.has(field::recovery_action), "the recovery action"),
       unless(state.has(field::fabric_state) || !state.has(field::nvlinks), "the fabric's state"),
       unless(state.has(field::nvlink_errors) || state[field::nvlinks_up].value_or(0) == 0,
              "NVLink counts"),
       unless(state.has(field::pcie_replays), "PCIe replays"),
       unless(state.has(field::hardware_thermal_ms), "the time spent slowed")},
      ", ");
}

}  // namespace

void read_counters(Card& card, DeviceState& state) {
  state.set(field::recovery_action, card.sum_of({230}));
  read_ecc(card, state);
  read_repairs(card, state);
  read_nvlinks(card, state);
  read_host_link(card, state);
  read_fabric(card, state);
  read_time_slowed(card, state);
  state.set(field::unread, what_is_unread(state));
}

}  // namespace assay::nvml
