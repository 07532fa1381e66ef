// Workers on one device, each with one setting of a case. They compile at the same time, and then
// stand still while one of them is timed.
#pragma once

#include "harness/devices/device_under_test.hpp"

namespace assay {

class WorkerPool {
 public:
  WorkerPool(const Workers& workers, const DeviceUnderTest& device);

  /// Starts workers until there are so many, and returns how many of those there are: fewer if the
  /// device admits no more. Throws if it admits none.
  std::size_t grow_to(std::size_t count);
  /// How many of them the host's cores and the device's memory have room for.
  std::size_t room_for(double bytes_of_a_case) const;

  /// Worker i prepares the case with `tunings[i]` and runs it once. Each reply has the traits.
  /// The other workers give their memory back. Each step may take `seconds`, but not beyond the
  /// time `limit`.
  std::vector<Reply> load(const Case& which, const std::vector<Tuning>& tunings, double seconds,
                          double limit);
  /// A failure ends that worker.
  Reply ask(std::size_t worker, const Request& request, double seconds);

 private:
  Reply receive(std::size_t worker, double deadline);

  const Workers* workers_;
  const DeviceUnderTest* device_;
  std::vector<std::unique_ptr<WorkerLink>> links_;
  std::size_t most_ = 8;
  double free_bytes_ = 0;
};

}  // namespace assay
