// Bandwidth and latency between pairs of ranks on different hosts.
#include <fmt/format.h>

#include <cstring>

#include "benchmarks/mpi/message_memory.hpp"
#include "benchmarks/mpi/schedule.hpp"
#include "fixtures/workload/link_log.hpp"

namespace assay::mpi::network {

enum class Measure { bandwidth, latency };

// Every message is a stretch of one pattern, so a receiver has what it should get. Where it starts
// depends on the sender and on the message.
constexpr std::size_t starts = 251;
constexpr std::size_t start_step = 64;

/// One rank's end of its exchanges.
class Endpoint {
 public:
  Endpoint(Setup& s, Measure measure)
      : channel_(s.channel()),
        measure_(measure),
        bytes_(s.size("bytes")),
        messages_(s.size("messages")),
        slots_(measure == Measure::latency ? 2 * messages_ : messages_),
        pattern_(s, bytes_ + starts * start_step, uses_device(s)),
        inbox_(s, slots_ * bytes_, uses_device(s)),
        cpu_wait_(HostBuffer<f64>::pageable(1)) {
    pattern_.fill_with(Random<u8>::integers(Seed{1}, 0, poison_byte - 1));
    for (std::size_t slot = 0; slot < slots_; ++slot) {
      outgoing_.push_back(pattern_.part(start_of(channel_->rank(), slot), bytes_));
      incoming_.push_back(inbox_.part(slot * bytes_, bytes_));
    }
  }

  /// All ranks call it. Nobody prepares or checks while another is timing.
  void exchange(const Pairing& pairing) {
    const int partner = pairing[channel_->rank()];
    if (partner != Location::none) inbox_.poison();
    channel_->barrier();
    if (partner != Location::none) {
      const bool leads_first = channel_->rank() < partner;
      leads_first ? lead(partner, 0) : follow(partner, 0);
      leads_first ? follow(partner, slots_ - messages_) : lead(partner, slots_ - messages_);
    }
    channel_->barrier();
    if (partner != Location::none) compare(partner);
  }

  const char* label() const { return inbox_.label(); }

  /// Its ranks are the channel's.
  LinkLog log;

 private:
  static constexpr int data = 0;
  static constexpr int signal = 1;

  static bool uses_device(Setup& s) {
    return s.info().traits().has_cuda_pointers && s.channel()->takes_cuda_memory();
  }
  static std::size_t start_of(int sender, std::size_t slot) {
    return (37 * static_cast<std::size_t>(sender) + slot) % starts * start_step;
  }

  void lead(int partner, std::size_t first) {
    std::vector<Pending> sends;
    sends.reserve(messages_);
    channel_->receive(partner, signal, {}).wait();
    const double waited_before = cpu_wait_seconds();
    const double start = host_seconds();
    const double eager_until = start + timed_eager_seconds;
    for (std::size_t slot = first; slot < first + messages_; ++slot) {
      sends.push_back(channel_->send(partner, data, outgoing_[slot]));
      if (measure_ == Measure::latency)
        channel_->receive(partner, data, incoming_[slot]).wait(eager_until);
    }
    if (measure_ == Measure::bandwidth) channel_->receive(partner, signal, {}).wait(eager_until);
    const double seconds = host_seconds() - start;
    const double waited = cpu_wait_seconds() - waited_before;
    for (Pending& send : sends) send.wait();

    channel_->receive(partner, signal, Payload::of(cpu_wait_, 0, 1)).wait();
    const double scale = 1e9 / static_cast<double>(slots_);
    log.add({static_cast<std::size_t>(channel_->rank()), static_cast<std::size_t>(partner),
             scale * seconds, scale * std::min(seconds, std::max(waited, cpu_wait_[0]))});
  }

  void follow(int partner, std::size_t first) {
    std::vector<Pending> receives;
    receives.reserve(messages_);
    for (std::size_t slot = first; slot < first + messages_; ++slot)
      receives.push_back(channel_->receive(partner, data, incoming_[slot]));
    const double waited_before = cpu_wait_seconds();
    const double eager_until = host_seconds() + timed_eager_seconds;
    channel_->send(partner, signal, {}).wait();
    for (std::size_t i = 0; i < messages_; ++i) {
      receives[i].wait(eager_until);
      if (measure_ == Measure::latency)
        channel_->send(partner, data, outgoing_[first + i]).wait(eager_until);
    }
    if (measure_ == Measure::bandwidth) channel_->send(partner, signal, {}).wait();
    cpu_wait_[0] = cpu_wait_seconds() - waited_before;
    channel_->send(partner, signal, Payload::of(cpu_wait_, 0, 1)).wait();
  }

  void compare(int sender) {
    const u8* got = inbox_.fetch().data();
    for (std::size_t slot = 0; slot < slots_; ++slot, got += bytes_) {
      const u8* const sent = pattern_.values().data() + start_of(sender, slot);
      if (std::memcmp(got, sent, bytes_) == 0) continue;
      const std::size_t at = std::mismatch(got, got + bytes_, sent).first - got;
      return log.fail({channel_->job_rank(sender), channel_->job_rank(channel_->rank()),
                       fmt::format("byte {} of message {} is {}, but {} was sent", at, slot,
                                   got[at], sent[at])});
    }
  }

  SharedChannel channel_;
  Measure measure_;
  std::size_t bytes_, messages_;
  /// The messages that a rank gets in one exchange. For latency, it gets the replies too.
  std::size_t slots_;
  MessageMemory<u8> pattern_, inbox_;
  HostBuffer<f64> cpu_wait_;
  std::vector<Payload> outgoing_, incoming_;
};

Links links_of_all_ranks(Channel& channel, const Links& own) {
  const auto most = static_cast<std::size_t>(channel.max(static_cast<double>(own.size())));
  std::vector<double> numbers;
  for (const Link& link : own)
    numbers.insert(numbers.end(), {static_cast<double>(link.to), link.time_ns});
  numbers.resize(2 * most);
  numbers = channel.collect(numbers);
  Links all;
  for (std::size_t i = 0; 2 * i < numbers.size(); ++i) {
    if (numbers[2 * i + 1] > 0)
      all.push_back({i / most, static_cast<std::size_t>(numbers[2 * i]), numbers[2 * i + 1]});
  }
  return all;
}

template <Measure measure>
Trial between_hosts(Setup& s) {
  const SharedChannel channel = s.channel();
  require_two_ranks(*channel);
  const auto schedule = std::make_shared<const Schedule>(channel->locations(), s.size("rounds"));
  const auto end = std::make_shared<Endpoint>(s, measure);
  const auto run = [=] {
    end->log.begin_run();
    for (const Pairing& pairing : schedule->pairings()) end->exchange(pairing);
  };
  const auto report = [=](Figures& figures) {
    constexpr int tries = 3;
    for (const Pairing& pairing :
         schedule->retests(links_of_all_ranks(*channel, end->log.best()))) {
      for (int i = 0; i < tries; ++i) end->exchange(pairing);
    }
    end->log.report(figures);
    for (Link& link : figures.links) {
      link.from = channel->job_rank(static_cast<int>(link.from));
      link.to = channel->job_rank(static_cast<int>(link.to));
    }
    std::vector<double> scatters = channel->collect(end->log.scatter());
    std::ranges::sort(scatters);
    figures.numbers["link_scatter"] = scatters[scatters.size() / 2];
    end->log.check();
  };
  return {
      .work = {.bytes = bytes_of<u8>(s.size("bytes"))},
      .limit = measure == Measure::latency ? Limit::latency : Limit::bus,
      .clock = Clock::reported,
      .reset = [=] { end->log.reset(); },
      .run = run,
      .check = [=] { end->log.check(); },
      .label = fmt::format("{}{}{}", end->label(), schedule->crosses_hosts() ? "" : "; one host",
                           schedule->covers_all_pairs() ? "" : "; a sample of the pairs"),
      .reported_seconds = [=] { return end->log.mean_seconds(); },
      .report = report};
}

void in_rounds(Declaration benchmark) {
  benchmark.role(Role::link)
      .across_ranks()
      .fixed_runs(3)
      .axis("rounds", option(16, {}, between(2, 64_Ki)));
}

ASSAY_WORKLOAD("network/bandwidth", between_hosts<Measure::bandwidth>)
    .describe("Streams large messages between pairs of hosts, each way in turn.")
    .axis("bytes", sizes(16_Ki, 1_Mi, 4_Mi).swept(1_Ki, 16_Mi, 4).within(between(1, 1_Gi)))
    .axis("messages", option(16, {}, between(1, 1_Ki)))
    .with(in_rounds);
ASSAY_WORKLOAD("network/latency", between_hosts<Measure::latency>)
    .describe("Half the round trip of a small message between pairs of hosts.")
    .axis("bytes", sizes(8, 8, 8).swept(8, 32_Ki, 8).within(between(1, 1_Gi)))
    .axis("messages", option(64, {}, between(1, 1_Ki)))
    .with(in_rounds);

}  // namespace assay::mpi::network
