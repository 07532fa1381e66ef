// A card's sensors, read by a worker of their own, since any query of a driver may never return.
#pragma once

#include "harness/cli/options.hpp"
#include "harness/devices/worker_link.hpp"
#include "harness/telemetry/sensors.hpp"

namespace assay {

/// Once a query has had no answer in time, they read nothing more, and their
/// state says so.
std::unique_ptr<Sensors> remote_sensors(std::unique_ptr<WorkerLink> worker,
                                        const DeviceInfo& device, const Options& options);

}  // namespace assay
