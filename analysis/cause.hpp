// Why a case failed, and whose failure that is.
#pragma once

#include <optional>
#include <string_view>

namespace assay {

enum class Cause {
  driver_error,  ///< a call was refused
  build_error,   ///< the kernel did not compile
  wrong_answer,
  false_clock,  ///< the device's clock disagrees with the host's
  crash,        ///< of the worker that held the device
  hang,         ///< that worker stopped answering
  too_slow,     ///< it kept answering, but used up its time
  busy,         ///< another program holds the device
  host,         ///< the host lacked memory, files, processes or room on a disk
  workload,     ///< the workload's own code is at fault
  input,        ///< a user's file could not be read, or was refused
};

enum class Party { device, driver, host, workload };

constexpr Party party_of(Cause cause) {
  if (cause == Cause::wrong_answer || cause == Cause::hang) return Party::device;
  if (cause == Cause::too_slow || cause == Cause::busy || cause == Cause::host) return Party::host;
  return cause == Cause::workload || cause == Cause::input ? Party::workload : Party::driver;
}

/// As result files spell it.
std::string_view name_of(Cause cause);
std::optional<Cause> cause_named(std::string_view name);

}  // namespace assay
