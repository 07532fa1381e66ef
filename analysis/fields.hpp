// Every field of a device, declared once. The reader, the writer, the merging of runs, the exports
// and `assay-compare fields` follow from this table.
#pragma once

#include <deque>

#include "analysis/device_state.hpp"

namespace assay::field {

using Text = const Field<std::string>;
using Number = const Field<double>;
using Flag = const Field<bool>;
/// Its meaning is the thing that it counts, in the singular.
using Counter = const Field<Count>;
inline constexpr Lifetime of_run = Lifetime::of_run;

// clang-format off
// What the device is.
inline Text device{"device", "The name that the driver gives it"};
inline Text model{"model", "The board's name, where that is only the architecture's"};
inline Text device_type{"device_type", "gpu, cpu or accelerator"};
inline Text architecture{"architecture", "Such as sm_90, gfx942 or intel-12.55"};
inline Text selector{"selector", "The value of --device that picks it"};
inline Text uuid{"uuid", "The same on both back ends"};
inline Text pci_address{"pci_address", "The same on both back ends"};
inline Text serial{"serial", "The board's serial number"};
inline Text vbios{"vbios", "The version of its firmware"};
inline Flag partitioned{"partitioned", "The card is divided by MIG"};
inline Number compute_units{"compute_units", "Multiprocessors, compute units or cores"};
inline Number memory_bytes{"memory_bytes", "Its memory"};
inline Number cache_bytes{"cache_bytes", "Its last cache"};
inline Number cache_bytes_at_most{"cache_bytes_at_most", "In place of that, where the driver does not say"};
inline Number clock_mhz{"clock_mhz", "The top clock that it reports"};
inline Number memory_clock_mhz{"memory_clock_mhz", "The top clock of its memory"};
inline Number peak_bytes_per_second{"peak_bytes_per_second", "The memory's specified peak"};
/// In the order of `arithmetic_units`.
inline const auto unit_peaks = [] {
  std::deque<Field<double>> all;
  for (const Limit unit : arithmetic_units)
    all.emplace_back("peak_flops_" + std::string(name_of(unit)), "That unit's specified peak, at the top clock");
  return all;
}();

// Its software.
inline Text driver{"driver", "The driver's version"};
inline Text platform{"platform", "The platform's name"};
inline Text platform_version{"platform_version", "Its full version, in which PoCL names its LLVM"};
inline Text libraries{"libraries", "PATH BUILD_ID; ... of the driver's libraries that the run loaded; the ID may be none"};
inline Text compiler{"compiler", "The kernel compiler"};
inline Text build_options{"build_options", "Its options"};
inline Text kernel_hash{"kernel_hash", "Of the kernel sources"};
inline Text edited_kernels{"edited_kernels", "The files that --kernels changed"};

// How it is set up.
inline Number numa_node{"numa_node", "The host's node that it is near"};
inline Number power_limit_watts{"power_limit_watts", "The enforced power limit"};
inline Number power_limit_default_watts{"power_limit_default_watts", "The default one"};
inline Number pcie_generation{"pcie_generation", "Of the link, under load"};
inline Number pcie_generation_max{"pcie_generation_max", "What card and slot could do"};
inline Number pcie_width{"pcie_width", "The link's lanes, under load"};
inline Number pcie_width_max{"pcie_width_max", "What card and slot could do"};
inline Number nvlinks{"nvlinks", "The NVLinks that it has"};
inline Number nvlinks_up{"nvlinks_up", "Those that are up"};

// What its sensors saw.
inline Text sensors{"sensors", "nvml or amdgpu where that was read, and so the counters and other programs were looked for"};
inline Text unread{"unread", "What the driver would not tell, with commas"};
inline Number watched_seconds{"watched_seconds", "From the first reading of the counters to the last"};
inline Number loaded_clock_mhz{"loaded_clock_mhz", "The median clock during the cases"};
inline Number peak_temperature_c{"peak_temperature_c", "The highest during the cases", of_run};
inline const Field<Throttling> throttled{"throttled", "Any of hardware, power and thermal, with commas", of_run};
inline const Field<Xids> xids{"xids", "The driver's Xid events during the run, with commas", of_run};
inline Text other_programs{"other_programs", "The evidence of another program on it, if there is any", of_run};
inline Text unusable{"unusable", "Why it could not be opened or asked, if that is its own or its driver's fault", of_run};
inline Text host_trouble{"host_trouble", "The same, if the fault is the host's", of_run};
inline Number nvlinks_lost{"nvlinks_lost", "NVLinks that went down during the run", of_run};
inline Flag fell_off_bus{"fell_off_bus", "The driver has lost it", of_run};
inline Number recovery_action{"recovery_action", "What the driver asks for: 0 nothing, 1 a reset, 2 a reboot, 3 no peer traffic, 4 draining and a reset, 5 recovery of the IMEX domain"};
inline Number fabric_state{"fabric_state", "Joining the NVLink fabric: 0 there is none, 1 not begun, 2 under way, 3 done"};
inline Flag fabric_failed{"fabric_failed", "It could not join the fabric, or that is unhealthy"};
inline Flag fabric_limited{"fabric_limited", "The fabric has lost some of its capacity"};
inline Flag reset_required{"reset_required", "The driver refused a query until it is reset", of_run};
inline Flag power_cable_missing{"power_cable_missing", "The driver refused a query for that", of_run};
inline Flag interrupt_trouble{"interrupt_trouble", "The driver refused a query for that", of_run};
inline Flag inforom_corrupt{"inforom_corrupt", "The board's own record of itself is damaged"};
inline Flag ecc_off{"ecc_off", "ECC is off, though it is on by default"};
inline Flag memory_unrepairable{"memory_unrepairable", "Some of its memory is beyond repair"};
inline Flag sram_threshold_exceeded{"sram_threshold_exceeded", "It has had more errors in its on-chip memory than NVIDIA allows"};
inline Flag repair_pending{"repair_pending", "A memory channel or a pair of multiprocessors is waiting to be replaced by a spare"};
inline Flag remap_pending{"remap_pending", "A memory row is waiting to be remapped"};
inline Flag remap_failed{"remap_failed", "A memory row could not be remapped"};
inline Flag retirement_pending{"retirement_pending", "A memory page is waiting to be retired"};
inline Counter ecc_corrected{"ecc_corrected", "corrected memory error"};
inline Counter ecc_uncorrected{"ecc_uncorrected", "uncorrected memory error"};
inline Number lifetime_ecc_corrected{"lifetime_ecc_corrected", "Corrected memory errors over its whole life"};
inline Number lifetime_ecc_uncorrected{"lifetime_ecc_uncorrected", "Uncorrected ones"};
inline Counter remapped_rows{"remapped_rows", "remapped memory row"};
inline Counter retired_pages{"retired_pages", "retired memory page"};
inline Counter bad_pages{"bad_pages", "bad memory page"};
inline Counter pcie_replays{"pcie_replays", "PCIe replay"};
inline Counter nvlink_errors{"nvlink_errors", "NVLink error"};
inline Counter nvlink_replays{"nvlink_replays", "NVLink replay"};
inline Counter nvlink_breakdowns{"nvlink_breakdowns", "NVLink breakdown"};
inline Counter nvlink_symbol_errors{"nvlink_symbol_errors", "NVLink symbol error"};
inline Counter c2c_errors{"c2c_errors", "C2C link error"};
inline Counter xgmi_errors{"xgmi_errors", "XGMI link error"};
inline Counter software_thermal_ms{"software_thermal_ms", "millisecond of slowdown at the target temperature"};
inline Counter hardware_thermal_ms{"hardware_thermal_ms", "millisecond of emergency slowdown for heat"};
inline Counter power_brake_ms{"power_brake_ms", "millisecond under the power supply's brake"};

// Of a rank of a job.
inline Number shared_by{"shared_by", "The ranks on the device"};
inline Number like_devices{"like_devices", "The devices of its model that the rank could see"};
inline Number ranks_per_cpu{"ranks_per_cpu", "Only if above 1"};
inline Text bound_cpus{"bound_cpus", "The rank's CPUs, only if it is bound away from its device"};
inline Text near_cpus{"near_cpus", "The device's CPUs, in that case"};
// clang-format on

/// Of memory or of an arithmetic unit.
inline Number& peak_of(Limit limit) {
  if (!is_arithmetic(limit)) return peak_bytes_per_second;
  return unit_peaks.at(static_cast<std::size_t>(limit) - static_cast<std::size_t>(Limit::f32));
}

}  // namespace assay::field
