// mpi_reduction and mpi_scan: one array, of which each rank holds n consecutive elements.
#include <numeric>

#include "benchmarks/common/algorithms/scan.hpp"
#include "benchmarks/mpi/parallel_trial.hpp"

namespace assay::mpi::sums {

/// A rank's share of the array, and its sum. Making it allocates all that has been stated.
template <class Real>
struct Share {
  explicit Share(Setup& s)
      : channel(s.channel()),
        n(s.size("n")),
        first(n * channel->rank()),
        values(reduction::summands<Real>(n * channel->size())),
        in(s.buffer<Real>(n)),
        device_sum(s.output<Real>(1)),
        host_sum(s.host_output<Real>(1)),
        reduce(s, n) {
    share_filler(s, in, values, {.rows = 1, .columns = n, .whole_origin = first})();
  }

  double sum(Parts& parts) const {
    parts.kernels([&] { reduce(in, device_sum); });
    parts.transfers([&] {
      in.device().queue().download(host_sum.data(), device_sum.region());
      in.device().queue().finish();
    });
    return host_sum[0];
  }

  /// The sum of the first ranks' shares, as the hosts compute it. A rank whose device disagrees
  /// throws first, so that the others are not blamed for what it passed on.
  double checked_sum_of(int ranks) const {
    const double exact = reduction::exact_sum(values, first, n);
    expect("this rank's sum", 0, host_sum[0], exact);
    const std::vector<double> all = channel->collect(exact);
    return std::accumulate(all.begin(), all.begin() + ranks, 0.0);
  }

  SharedChannel channel;
  std::size_t n, first;
  Random<Real> values;
  Buffer<Real> in, device_sum;
  HostBuffer<Real> host_sum;
  reduction::TwoPass<Real> reduce;
};

template <class Real>
Trial allreduce(Setup& s) {
  const auto total = s.host_output<f64>(1, Pages::pageable);
  const Share<Real> share(s);
  const Trial trial{
      .work = {.bytes = bytes_of<Real>(share.n + 1), .flops = static_cast<double>(share.n - 1)},
      .check = [=] { expect("total", 0, total[0], share.checked_sum_of(share.channel->size())); }};
  return run_in_parts(s, trial, [=](Parts& parts) {
    const double own = share.sum(parts);
    parts.messages([&] { total[0] = share.channel->sum(own); });
  });
}

template <class Real>
Trial exscan(Setup& s) {
  const std::size_t n = s.size("n");
  const auto out = s.output<Real>(n);
  const scan::SinglePass<Real> local_scan(s, n);
  const Share<Real> share(s);
  const auto check = [=] {
    const double offset = share.checked_sum_of(share.channel->rank());
    scan::expect_prefix_sums(out, share.values, share.first, offset);
  };
  const Trial trial{.work = {.bytes = bytes_of<Real>(2, n), .flops = static_cast<double>(n - 1)},
                    .check = check};
  return run_in_parts(s, trial, [=](Parts& parts) {
    const double own = share.sum(parts);
    double offset = 0;
    parts.messages([&] { offset = share.channel->sum_before(own); });
    parts.kernels([&] { local_scan(share.in, out, static_cast<Real>(offset)); });
    // Rank 0 needs nothing from the others, and would otherwise run ahead and seem faster.
    share.channel->barrier();
  });
}

ASSAY_WORKLOAD("mpi_reduction/allreduce", allreduce, f32, f64)
    .describe("Sums an array that is spread over the ranks' devices.")
    .role(Role::parallel)
    .across_ranks()
    .with(reduction::size_axis)
    .with(reduction::knobs);

ASSAY_WORKLOAD("mpi_scan/exscan", exscan, f32, f64)
    .describe("Inclusive prefix sums of an array that is spread over the ranks' devices.")
    .role(Role::parallel)
    .across_ranks()
    .with(reduction::size_axis)
    .with(reduction::knobs)
    .with(scan::knobs);

}  // namespace assay::mpi::sums
