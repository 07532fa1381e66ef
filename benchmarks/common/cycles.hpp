// The host's side of kernels/arch/cycles.h: what a probe's stamps say of each multiprocessor.
#pragma once

#include "fixtures/workload.hpp"

namespace assay::cycles {

struct Stamp {
  std::uint64_t multiprocessor, cycle, nanosecond;
};

/// One multiprocessor, from its first group's start to its last one's end.
struct Span {
  double groups = 0, cycles = 0, nanoseconds = 0;
  double groups_per_cycle() const { return groups / cycles; }
};
using Spans = std::map<std::size_t, Span>;

/// Each group has a stamp for its start, and then one for its end.
Spans spans_of(std::span<const Stamp> stamps);

/// Adds the clock and, if every multiprocessor had enough to do, their work per cycle. `peak` is
/// the architecture's, in groups, or 0.
void describe(const Spans& spans, double peak, Figures& figures);

/// For a kernel that is launched as so many groups.
Buffer<std::uint64_t> stamps_for(Setup& s, std::size_t groups);
/// Makes the trial report what they say.
Trial counted(Trial trial, const Buffer<std::uint64_t>& stamps);

/// Reads the timer of an NVIDIA card on a queue of its own, beside whatever else runs.
class Watch {
 public:
  explicit Watch(Device& device);
  void start(double seconds) const;
  /// Both wait for its end.
  double clock_mhz() const;
  double share_in_gaps() const;

 private:
  std::vector<std::uint64_t> read() const;

  Kernel kernel_;
  Buffer<std::uint64_t> seen_;
};

}  // namespace assay::cycles
