// A stable sort of float keys with values on the device, and the problem that every variant solves.
#pragma once

#include "fixtures/workload.hpp"

namespace assay::sort {

struct Pairs {
  Buffer<f32> keys;
  Buffer<u32> values;
};

/// Sorts n pairs in ascending order of key; -0 comes before +0.
class Onesweep {
 public:
  Onesweep(Setup& s, std::size_t n);

  /// Queues the sort. It leaves `in` as it is.
  void operator()(const Pairs& in, const Pairs& out) const;

 private:
  std::size_t group_, tile_, tiles_;
  Pairs between_;
  Buffer<u32> board_;
  Kernel count_digits_, place_digits_, sort_pass_;
};

void size_axis(Declaration benchmark);

struct Problem {
  explicit Problem(Setup& s);
  /// The trial in which `run` sorts `in` into `out`.
  Trial trial(std::function<void()> run) const;
  void check() const;

  std::size_t n;
  Random<f32> key_at;
  Pairs in, out;  ///< each value of `in` is its index
};

}  // namespace assay::sort
