// Atomic additions in global and in local memory, all to one counter or each item to its own.
#include "fixtures/workload.hpp"

namespace assay::atomic {

enum class Space { global, local };

Trial additions(Setup& s, Space space, bool is_contended) {
  const std::size_t group = s.knob("group");
  const std::size_t n = round_up(s.size("n"), group);
  const auto steps = static_cast<u32>(s.size("steps"));
  // So many neighbouring items can reach the same counters.
  const std::size_t reach = space == Space::global ? n : group;
  const std::size_t sharers = is_contended ? reach : 1;
  const auto values = s.input<u32>(n, integers(1, 1 << 30));
  const Buffer<u32> sums = space == Space::global
                               ? Buffer<u32>(s.updated<u32>(n / sharers, integers(0, 0)))
                               : s.output<u32>(n / sharers);
  const auto kernel =
      s.kernel("atomic.cl", space == Space::global ? "add_in_global" : "add_in_local", {"GROUP"});
  const auto expected = [=](std::size_t counter) {
    std::uint64_t sum = 0;
    for (std::size_t i = counter * sharers; i < (counter + 1) * sharers; ++i) {
      sum += steps * std::uint64_t{values.at(i)} + std::uint64_t{steps} * (steps - 1) / 2;
    }
    return static_cast<u32>(sum);
  };
  return {.work = {.items = static_cast<double>(n * steps)},
          .limit = Limit::throughput,
          .run =
              [=] {
                kernel(Grid::covering(n, group), sums, values, steps,
                       static_cast<u32>(reach / sharers));
              },
          .check = [=] { expect_all("sums", sums, expected); }};
}

Declaration variant(const std::string& name, Space space, bool is_contended, std::uint64_t steps) {
  return declare("atomic/" + name + "/u32",
                 [=](Setup& s) { return additions(s, space, is_contended); })
      .role(Role::probe)
      .axis("n",
            sizes(256, 16_Ki, 1_Mi).swept(1_Ki, 1_Mi, 4).tested({1, 1031}).within(between(1, 1_Gi)))
      .axis("steps", sizes(4, steps, steps).tested({1, 19}).within(between(1, 64_Ki)))
      .knob("group", "work-items in a group", between(1, 1024), 256);
}

ASSAY_WORKLOADS {
  variant("global_spread", Space::global, false, 256)
      .describe("Adds atomically in global memory, each work-item to a counter of its own.");
  variant("global_contended", Space::global, true, 8)
      .describe("Adds atomically in global memory, all work-items to one counter.");
  variant("local_spread", Space::local, false, 1024)
      .describe("Adds atomically in local memory, each work-item to a counter of its own.");
  variant("local_contended", Space::local, true, 256)
      .describe("Adds atomically in local memory, all of a group to one counter.");
}

}  // namespace assay::atomic
