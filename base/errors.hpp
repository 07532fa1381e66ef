// The exceptions that say whose failure they are. Any other that a case throws is its workload's.
#pragma once

#include <stdexcept>
#include <string>

namespace assay {

/// The command cannot be carried out as typed: exit status 2, and no file is touched.
class UsageError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A user's file cannot be read, or is not what its workload takes. The message names it.
class BadInput : public UsageError {
  using UsageError::UsageError;
};

/// This device cannot run the case; the message says why.
class Skip : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// A Skip for a work-group that is beyond the device, which other values of the knobs may mend.
class Misfit : public Skip {
 public:
  explicit Misfit(const std::string& message, std::size_t group_limit_of_kernel = 0)
      : Skip(message), kernel_limit(group_limit_of_kernel) {}
  std::size_t kernel_limit;  ///< work-items, if it is a built kernel that allows too few
};

/// A driver or a vendor's library has refused a call.
class DriverError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Another process has the device to itself, so nothing can be said of it.
class DeviceBusy : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The host lacks something, which is no fault of the device's.
class HostTrouble : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Ends a wait for a rank that has given the case up. The case is lost, but not by this rank.
class Abandoned : public std::runtime_error {
 public:
  Abandoned() : std::runtime_error("another rank left the case") {}
};

}  // namespace assay
