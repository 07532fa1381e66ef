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
inline Text device_type{"device_type", "gpu, cpu or accelerator"};
inline Text architecture{"architecture", "AMD's or Intel's, such as gfx942"};
inline Text selector{"selector", "The value of --device that picks it"};
inline Text uuid{"uuid", "The same on both back ends"};
inline Text pci_address{"pci_address", "The same on both back ends"};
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
inline Text sensors{"sensors", "nvml where that was read, and so the counters and other programs were looked for"};
inline Number watched_seconds{"watched_seconds", "From the first reading of the counters to the last"};
inline Number loaded_clock_mhz{"loaded_clock_mhz", "The median clock during the cases"};
inline Number peak_temperature_c{"peak_temperature_c", "The highest during the cases", of_run};
inline const Field<Throttling> throttled{"throttled", "Any of hardware, power and thermal, with commas", of_run};
inline const Field<Xids> xids{"xids", "The driver's Xid events during the run, with commas", of_run};
inline Text other_programs{"other_programs", "The evidence of another program on it, if there is any", of_run};
inline Number nvlinks_lost{"nvlinks_lost", "NVLinks that went down during the run", of_run};
inline Flag fell_off_bus{"fell_off_bus", "The driver has lost it", of_run};
inline Flag remap_pending{"remap_pending", "A memory row is waiting to be remapped"};
inline Flag remap_failed{"remap_failed", "A memory row could not be remapped"};
inline Flag retirement_pending{"retirement_pending", "A memory page is waiting to be retired"};
inline Counter ecc_corrected{"ecc_corrected", "corrected memory error"};
inline Counter ecc_uncorrected{"ecc_uncorrected", "uncorrected memory error"};
inline Counter remapped_rows{"remapped_rows", "remapped memory row"};
inline Counter retired_pages{"retired_pages", "retired memory page"};
inline Counter pcie_replays{"pcie_replays", "PCIe replay"};
inline Counter nvlink_errors{"nvlink_errors", "NVLink error"};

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
