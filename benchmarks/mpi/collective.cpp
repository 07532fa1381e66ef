#include "benchmarks/mpi/collective.hpp"

#include <functional>

#include "base/text.hpp"
#include "fixtures/workload/link_log.hpp"

namespace assay::mpi::collective {

/// What a rank gives and should get.
class Problem {
 public:
  Problem(Operation operation, std::size_t bytes, const Channel& channel)
      : operation_(operation), rank_(channel.rank()), ranks_(channel.size()) {
    const bool is_split = operation != Operation::allreduce && operation != Operation::broadcast;
    count = std::max<std::size_t>(bytes / sizeof(f32) / (is_split ? ranks_ : 1), 1);
    whole = is_split ? count * ranks_ : count;
    for (std::size_t rank = 0; rank < ranks_; ++rank) all_weights_ += weight(rank);
  }

  std::size_t inputs() const { return operation_ == Operation::allgather ? count : whole; }
  std::size_t outputs() const { return operation_ == Operation::reduce_scatter ? count : whole; }
  double bus_factor() const {
    const double share = 1 - 1 / static_cast<double>(ranks_);
    return operation_ == Operation::broadcast   ? 1
           : operation_ == Operation::allreduce ? 2 * share
                                                : share;
  }

  f32 input(std::size_t i) const { return value(1, weight(rank_), i); }
  f32 output(std::size_t i) const {
    switch (operation_) {
      case Operation::allreduce:
        return value(ranks_, all_weights_, i);
      case Operation::reduce_scatter:
        return value(ranks_, all_weights_, rank_ * count + i);
      case Operation::alltoall:
        return value(1, weight(i / count), rank_ * count + i % count);
      default:
        return value(1, weight(i / count), i % count);
    }
  }
  /// The rank that an output comes from; for a sum, this one.
  int sender(std::size_t i) const {
    const bool is_sum =
        operation_ == Operation::allreduce || operation_ == Operation::reduce_scatter;
    return static_cast<int>(is_sum ? rank_ : i / count);
  }

  std::size_t count, whole;

 private:
  static std::size_t weight(std::size_t rank) { return rank % 127 + 1; }
  // The sum over some ranks, which is exact in any order for up to 65,000 of them.
  static f32 value(std::size_t ranks, std::size_t weights, std::size_t i) {
    const std::uint32_t bits = random_bits(Seed{1}, i);
    return static_cast<f32>(ranks * (bits % 128) + weights * (bits / 128 % 2 + 1));
  }

  Operation operation_;
  std::size_t rank_, ranks_;
  std::size_t all_weights_ = 0;
};

void compare(const Problem& problem, const HostBuffer<f32>& got, const Channel& channel,
             LinkLog& log) {
  for (std::size_t first = 0; first < got.size(); first += problem.count) {
    const std::size_t start = first % problem.outputs();
    try {
      expect_all(
          "out", std::span<const f32>(got.data() + first, problem.count),
          [&](std::size_t i) { return problem.output(i); }, start);
    } catch (const WrongAnswer& wrong) {
      log.fail({channel.job_rank(problem.sender(start)), channel.job_rank(channel.rank()),
                wrong.detail()});
    }
  }
}

Trial time_calls(Setup& s, Operation operation, Library (*open)(Setup&)) {
  const SharedChannel channel = s.channel();
  require_two_ranks(*channel);
  const Problem problem(operation, s.size("bytes"), *channel);
  const Library library = open(s);
  // Short calls follow each other, each with an output of its own, so that all can be checked.
  const std::size_t repeats = std::clamp<std::size_t>(1_Mi / problem.whole, 1, 20);
  const MessageMemory<f32> in(s, problem.inputs(), library.uses_device);
  const MessageMemory<f32> out(s, repeats * problem.outputs(), library.uses_device);
  in.fill_with([&](std::size_t i) { return problem.input(i); });
  std::vector<Call> calls;
  for (std::size_t i = 0; i < repeats; ++i) {
    calls.push_back({operation, in.part(0, problem.inputs()),
                     out.part(i * problem.outputs(), problem.outputs()), problem.count});
  }
  const auto log = std::make_shared<LinkLog>();
  const auto run = [=] {
    log->begin_run();
    out.poison();
    // MPI's broadcast has one buffer, which at the root is the input.
    if (operation == Operation::broadcast && channel->rank() == 0 && !library.uses_device)
      out.fill_with([&](std::size_t i) { return in.values()[i % problem.count]; });
    channel->barrier();
    const double start = host_seconds();
    library.carry_out(calls);
    log->add({.time_ns = 1e9 * (host_seconds() - start) / static_cast<double>(repeats)});
    channel->barrier();
    compare(problem, out.fetch(), *channel, *log);
  };
  const double bytes = bytes_of<f32>(problem.whole);
  const auto report = [=](Figures& figures) {
    const double rate = problem.bus_factor() * bytes / figures.seconds;
    figures.numbers["bus_bytes_per_second"] = rate;
    figures.texts["clock"] = "host";
    figures.notes.push_back("bus " + format_figure(rate / 1e9) + " GB/s");
  };
  return {.work = {bytes},
          .limit = Limit::bus,
          .clock = Clock::reported,
          .reset = [=] { log->reset(); },
          .run = run,
          .check = [=] { log->check(); },
          .label = out.label() + library.label,
          .reported_seconds = [=] { return log->mean_seconds(); },
          .report = report};
}

void declare_all(const std::string& prefix, const char* backend, Library (*open)(Setup&)) {
  const auto add = [&](const char* name, Operation operation, const char* sentence) {
    declare("collective/" + prefix + "_" + name,
            [=](Setup& s) { return time_calls(s, operation, open); })
        .describe(sentence)
        .role(Role::link)
        .across_ranks()
        .only_on(backend)
        .fixed_runs(5)
        .axis("bytes", sizes(16_Ki, 4_Mi, 256_Mi).swept(1_Ki, 1_Gi, 4).within(between(1, 4_Gi)));
  };
  add("allreduce", Operation::allreduce, "Gives every rank the sum of all ranks' arrays.");
  add("allgather", Operation::allgather, "Gives every rank the parts of all ranks.");
  add("reduce_scatter", Operation::reduce_scatter, "Gives each rank one part of that sum.");
  add("alltoall", Operation::alltoall, "Sends one part of each rank's array to each rank.");
  add("broadcast", Operation::broadcast, "Gives every rank the first rank's array.");
}

void begin_mpi_call(const Call& call, MPI_Comm all, MPI_Request* request) {
  const void* const in = call.in.data;
  void* const out = call.out.data;
  const auto count = static_cast<int>(call.count);
  switch (call.operation) {
    case Operation::allreduce:
      MPI_Iallreduce(in, out, count, MPI_FLOAT, MPI_SUM, all, request);
      break;
    case Operation::allgather:
      MPI_Iallgather(in, count, MPI_FLOAT, out, count, MPI_FLOAT, all, request);
      break;
    case Operation::reduce_scatter:
      MPI_Ireduce_scatter_block(in, out, count, MPI_FLOAT, MPI_SUM, all, request);
      break;
    case Operation::alltoall:
      MPI_Ialltoall(in, count, MPI_FLOAT, out, count, MPI_FLOAT, all, request);
      break;
    case Operation::broadcast:
      MPI_Ibcast(out, count, MPI_FLOAT, 0, all, request);
      break;
  }
}

// The calls do not block, so that a rank can say whom it is waiting for. Few libraries take device
// memory in those.
Library open_mpi(Setup& s) {
  return {[channel = s.channel()](const std::vector<Call>& calls) {
    for (const Call& call : calls) {
      channel->start(std::make_shared<Call>(call), std::bind_front(begin_mpi_call, std::cref(call)))
          .wait(INFINITY);
    }
  }};
}

ASSAY_WORKLOADS { declare_all("mpi", "", open_mpi); }

}  // namespace assay::mpi::collective
