// What the host may lack, so that a device is not blamed for it.
#pragma once

#include "harness/telemetry/awake_clock.hpp"
#include "harness/worker/protocol.hpp"

namespace assay {

/// A limit on this process under which drivers fail, in words. Empty if there is none.
std::string tight_limit(const DeviceInfo& device = {});
/// Why a driver could not keep what it compiles. Empty if it could.
std::string unwritable_cache();

/// Makes the failure the host's, if the host lacks something that can cause its kind. Nothing that
/// it lacks makes a device hang or answer wrongly.
void check_the_host(Failure& failure, const DeviceInfo& device);

/// What the threads of a process did in a fifth of a second.
struct Activity {
  bool is_stopped = false;
  bool is_computing = false;
  bool is_starved = false;  ///< they mostly waited for a CPU
};
Activity activity_of(pid_t process);

/// Opens any of the standard descriptors that is closed, since a driver's file would take its
/// number. Writing to it still fails.
void reserve_standard_descriptors();

}  // namespace assay
