// Starts workers. Those that listed the devices are used again, since loading a driver takes time.
#pragma once

#include "harness/cli/device_selection.hpp"
#include "harness/cli/options.hpp"
#include "harness/devices/worker_link.hpp"

namespace assay {

class Workers {
 public:
  Workers(const Suite& suite, const Options& options) : suite_(suite), options_(&options) {}

  const Suite& suite() const { return suite_; }
  const Options& options() const { return *options_; }

  /// Asks every back end at once, each in a worker of its own.
  Discovery discover();
  /// The devices of that model and driver that it found.
  std::size_t count_like(const DeviceInfo& device) const;
  /// Ends those that `open` has not taken.
  void dismiss_idle();

  /// One that has loaded no back end. It may have been kept, with NVML started.
  std::unique_ptr<WorkerLink> start_for_sensors();
  void keep_for_sensors(std::unique_ptr<WorkerLink> worker) { spare_.push_back(std::move(worker)); }
  std::unique_ptr<Sensors> sensors_of(const DeviceInfo& device);

  /// A worker that holds the device, and what it said; null if it could not open it.
  std::unique_ptr<WorkerLink> open(const DeviceInfo& device, const DeviceSettings& settings,
                                   bool is_local, Reply& reply);
  /// So many more that hold it, started together. `problem` says why any is missing.
  std::vector<std::unique_ptr<WorkerLink>> open_several(const DeviceInfo& device,
                                                        const DeviceSettings& settings,
                                                        std::size_t count,
                                                        std::string& problem) const;

 private:
  std::unique_ptr<WorkerLink> start(const std::string& backend, bool is_local) const;

  Suite suite_;
  const Options* options_;
  std::map<std::string, std::unique_ptr<WorkerLink>> idle_;
  std::vector<std::unique_ptr<WorkerLink>> spare_;
  std::vector<DeviceInfo> discovered_;
};

}  // namespace assay
