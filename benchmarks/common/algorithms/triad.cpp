// SHOC's triad, c = a + 1.75 b, on vectors that live on the host and cross the bus in blocks.
#include "fixtures/workload.hpp"

namespace assay::triad {

constexpr f32 factor = 1.75F;

/// Room on the device for one block.
struct Slot {
  Buffer<f32> a, b, c;
};

/// Blocks take the slots in turn, and a slot's own queue puts its blocks in order. With two, one
/// uploads while the other computes and reads back.
template <std::size_t slot_count>
Trial triad(Setup& s) {
  const std::size_t n = s.size("n");
  const std::size_t block = std::min(n, s.size("block") / sizeof(f32));
  std::vector<Slot> slots;
  while (slots.size() < slot_count) {
    slots.push_back({s.scratch<f32>(block), s.scratch<f32>(block), s.scratch<f32>(block)});
  }
  s.needs_host_memory(bytes_of<f32>(3, n));
  const auto a_at = Random<f32>::uniform(Seed{1}, 0, 10);
  const auto b_at = Random<f32>::uniform(Seed{2}, 0, 10);
  const auto a = s.host_input<f32>(n, a_at);
  const auto b = s.host_input<f32>(n, b_at);
  const auto c = s.host_output<f32>(n);
  const auto run = [=, kernel = s.kernel("triad.cl"), &device = s.device()] {
    for (std::size_t first = 0; first < n; first += block) {
      const std::size_t turn = first / block % slot_count;
      const Slot& slot = slots[turn];
      Queue& queue = device.queue(turn);
      const std::size_t length = std::min(block, n - first);
      queue.upload(slot.a.region(0, length), &a[first]);
      queue.upload(slot.b.region(0, length), &b[first]);
      kernel.on(queue)(Grid::covering(length), slot.c, slot.a, slot.b, factor, length);
      queue.download(&c[first], slot.c.region(0, length));
    }
    device.finish();  // so that one run's last readback cannot hide behind the next run
  };
  const auto expected = [=](std::size_t i) {
    const double exact = a_at(i) + double{factor} * b_at(i);
    return Expected(exact, 2 * epsilon<f32> * exact);
  };
  return {.work = {.bytes = bytes_of<f32>(3, n), .flops = 2 * static_cast<double>(n)},
          .limit = Limit::bus,
          .clock = Clock::host,
          .run = run,
          .check = [=] { expect_all("c", c, expected); }};
}

void over_the_bus(Declaration variant) {
  variant.role(Role::link)
      .axis("n", sizes(16_Ki, 8_Mi, 32_Mi).swept({32_Mi}).held_at(32_Mi).tested({1, 4097, 20011}))
      .axis("block", sizes(16_Ki, 4_Mi, 4_Mi)
                         .swept(64_Ki, 16_Mi)
                         .tested({4100})
                         .within(multiples_of(sizeof(f32), 16_Gi)));
}

ASSAY_WORKLOAD("triad/serial/f32", triad<1>)
    .describe("Computes a + 1.75 b on vectors that cross the bus one block at a time.")
    .with(over_the_bus);

ASSAY_WORKLOAD("triad/pipelined/f32", triad<2>)
    .describe("Computes a + 1.75 b on host vectors, uploading one block while another returns.")
    .with(over_the_bus);

}  // namespace assay::triad
