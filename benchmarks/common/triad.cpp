// SHOC's triad, c = a + 1.75 b, on vectors that live on the host and cross the bus in blocks.
#include "fixtures/workload.hpp"

namespace assay {
namespace {

constexpr float factor = 1.75F;

/// Room on the device for one block.
struct Slot {
  Slot(Device& device, std::size_t size) : a(device, size), b(device, size), c(device, size) {}
  Buffer<float> a, b, c;
};

/// The three stages that a block goes through. Block k uses slot k modulo their number.
class Blocks {
 public:
  Blocks(Device& device, const Params& params, std::size_t slots)
      : n_(params.size("n")),
        block_(std::min(n_, params.size("block") / sizeof(float))),
        slots_(reserve_slots(device, slots)),
        width_((params.for_cpu() ? 64 : 16) / sizeof(float)),
        kernel_(device
                    .compile("stream.cl",
                             {{"ELEMENT", "float"}, {"WIDTH", width_}, {"OPERATION", "TRIAD"}})
                    .kernel("stream")),
        a_(HostBuffer<float>::pinned(device, n_)),
        b_(HostBuffer<float>::pinned(device, n_)),
        c_(HostBuffer<float>::pinned(device, n_)) {
    fill(a_, a_at_);
    fill(b_, b_at_);
  }

  std::size_t count() const { return ceil_div(n_, block_); }

  void upload(Queue& queue, std::size_t k) const {
    queue.upload(slot(k).a.region(0, length(k)), &a_[k * block_]);
    queue.upload(slot(k).b.region(0, length(k)), &b_[k * block_]);
  }
  void compute(Queue& queue, std::size_t k) const {
    kernel_.on(queue)(Grid::covering(ceil_div(length(k), width_)), slot(k).c, slot(k).a, slot(k).b,
                      factor, length(k));
  }
  void read_back(Queue& queue, std::size_t k) const {
    queue.download(&c_[k * block_], slot(k).c.region(0, length(k)));
  }

  void poison() const {
    c_.poison();
    for (const Slot& each : slots_) poisoning(each.a, each.b, each.c)();
  }
  void check() const {
    expect_all("c", c_, [&](std::size_t i) {
      const double exact = a_at_(i) + double{factor} * b_at_(i);
      return Expected(exact, 2 * epsilon<float> * exact);
    });
  }

 private:
  std::vector<Slot> reserve_slots(Device& device, std::size_t count) const {
    device.reserve({.buffers = std::vector(3 * count, bytes_of<float>(block_)),
                    .host_bytes = bytes_of<float>(3, n_)});
    std::vector<Slot> slots;
    while (slots.size() < count) slots.emplace_back(device, block_);
    return slots;
  }
  const Slot& slot(std::size_t k) const { return slots_[k % slots_.size()]; }
  std::size_t length(std::size_t k) const { return std::min(block_, n_ - k * block_); }

  Random<float> a_at_ = Random<float>::uniform(Seed{1}, 0, 10);
  Random<float> b_at_ = Random<float>::uniform(Seed{2}, 0, 10);
  std::size_t n_, block_;
  std::vector<Slot> slots_;
  std::size_t width_;
  Kernel kernel_;
  HostBuffer<float> a_, b_, c_;
};

/// Each slot has a queue of its own, whose order is all the synchronisation that a block needs.
void run_by_slot(Device& device, const Blocks& blocks, std::size_t slots) {
  for (std::size_t k = 0; k < blocks.count(); ++k) {
    Queue& queue = device.queue(k % slots);
    blocks.upload(queue, k);
    blocks.compute(queue, k);
    blocks.read_back(queue, k);
  }
}

/// Each stage has a queue of its own.
void run_by_stage(Device& device, const Blocks& blocks, std::size_t slots) {
  Queue& uploads = device.queue(1);
  Queue& kernels = device.queue(0);
  Queue& readbacks = device.queue(2);
  std::vector<std::shared_ptr<Event>> computed(slots), returned(slots);
  for (std::size_t k = 0; k < blocks.count(); ++k) {
    if (k >= slots) uploads.wait_for(*computed[k % slots]);
    blocks.upload(uploads, k);
    kernels.wait_for(*uploads.mark());
    if (k >= slots) kernels.wait_for(*returned[k % slots]);
    blocks.compute(kernels, k);
    computed[k % slots] = kernels.mark();
    readbacks.wait_for(*computed[k % slots]);
    blocks.read_back(readbacks, k);
    returned[k % slots] = readbacks.mark();
  }
}

template <bool is_pipelined>
Trial triad(Device& device, const Params& params) {
  const std::size_t n = params.size("n");
  const std::size_t slots = is_pipelined ? params.tune("slots", 2) : 1;
  const bool by_stage = is_pipelined && params.tune("staged", 2) == 2;
  const Blocks blocks(device, params, slots);
  return {
      .work = {.bytes = bytes_of<float>(3, n), .flops = 2 * static_cast<double>(n)},
      .limit = Limit::transfer,
      .clock = Clock::host,
      .reset = poisoning(blocks),
      .run =
          [=, &device] {
            (by_stage ? run_by_stage : run_by_slot)(device, blocks, slots);
            device.finish();  // so that one run's last readback cannot hide behind the next run
          },
      .check = [=] { blocks.check(); },
      .label = device.info().shares_host_memory ? "no bus is crossed" : "",
  };
}

const Registration registration([]() -> std::vector<Benchmark> {
  const std::vector<Axis> axes{{.key = "n",
                                .tiny = {16 * kibi},
                                .small = {8 * mebi},
                                .large = {32 * mebi},
                                .sweep = {32 * mebi},
                                .awkward = {1, 4097, 20011},
                                .held = 32 * mebi},
                               {.key = "block",
                                .tiny = {16 * kibi},
                                .small = {4 * mebi},
                                .large = {4 * mebi},
                                .sweep = geometric(64 * kibi, 16 * mebi),
                                .awkward = {4100},
                                .rule = Rule::multiple_of(sizeof(float), 16 * gibi)}};
  return {{"triad", "serial", "f32", axes, triad<false>},
          {"triad", "pipelined", "f32", axes, triad<true>}};
});

}  // namespace
}  // namespace assay
