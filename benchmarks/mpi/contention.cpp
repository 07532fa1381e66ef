// What two activities cost each other when they share a host: downloads against MPI messages, and
// the devices of a host against each other. Each is timed alone, and then while the rest go on.
#include <fmt/format.h>

#include "base/text.hpp"
#include "benchmarks/mpi/pairing.hpp"
#include "fixtures/mpi/channel.hpp"
#include "fixtures/workload.hpp"

namespace assay::mpi::contention {

constexpr std::size_t rounds = 5;
constexpr int warm_up_trips = 10;
constexpr int most_repeats = 1000;
constexpr double longest_timing = 0.02;

using Action = std::function<void()>;

/// Seconds for one action, over `most_repeats` or as many as fit in `longest_timing`.
double time_each(const Action& action) {
  const double start = host_seconds();
  double elapsed = 0;
  int count = 0;
  while (count < most_repeats && elapsed < longest_timing) {
    action();
    ++count;
    elapsed = host_seconds() - start;
  }
  return elapsed / count;
}

/// Repeats `action` from before any rank starts timing until after the last has finished.
/// Returns its time if `is_timed`, else 0.
double keep_busy(Channel& channel, const Action& action, bool is_timed) {
  const auto until_all_are_here = [&] {
    for (Pending barrier = channel.start_barrier(); !barrier.is_done();) action();
  };
  action();
  until_all_are_here();
  const double seconds = is_timed ? time_each(action) : 0;
  until_all_are_here();
  return seconds;
}

/// Passes both barriers of `keep_busy` without holding anyone up, doing `meanwhile` if given.
void stand_by(Channel& channel, const Action& meanwhile = {}) {
  Pending started = channel.start_barrier();
  Pending finished = channel.start_barrier();
  if (meanwhile) meanwhile();
  started.wait();
  finished.wait();
}

/// One rank's times for one action, summed over the rounds in which it had a part.
struct Score {
  double alone = 0;
  double together = 0;
  double rounds = 0;
  double latest = 0;

  void add(double alone_seconds, double together_seconds) {
    latest = together_seconds;
    if (together_seconds <= 0) return;
    alone += alone_seconds;
    together += together_seconds;
    ++rounds;
  }
};

/// The trial around `play`, which adds one round to the score.
Trial scored(const SharedChannel& channel, Trial trial, const std::function<void(Score&)>& play) {
  const auto score = std::make_shared<Score>();
  trial.clock = Clock::reported;
  trial.reset = [score, reset = trial.reset] {
    *score = {};
    if (reset) reset();
  };
  trial.run = [=] { play(*score); };
  trial.reported_seconds = [=] { return score->latest; };
  trial.report = [=, is_latency = trial.limit == Limit::latency](Figures& figures) {
    const double players = channel->sum(score->rounds > 0 ? 1 : 0);
    // Rates add up, so their times have a harmonic mean.
    const auto mean = [&](double total) {
      const double own = score->rounds > 0 ? total / score->rounds : 0;
      return is_latency ? channel->sum(own) / players
                        : players / channel->sum(own > 0 ? 1 / own : 0);
    };
    const double alone = mean(score->alone);
    const double together = mean(score->together);
    figures.numbers["alone_time"] = 1e9 * alone;
    figures.numbers["together_time"] = 1e9 * together;
    figures.numbers["penalty"] = 1 - alone / together;
    figures.texts["clock"] = "host";
    figures.notes.push_back(fmt::format("alone {}, together {}, penalty {:.1f}%",
                                        format_seconds(alone), format_seconds(together),
                                        100 * (1 - alone / together)));
  };
  return trial;
}

/// A single-device trial on the ranks that play, and on the others one that does nothing. All
/// describe the same work, since any may be the one that reports.
Trial load_for(Setup& s, bool plays, const Prepare& prepare_load) {
  Channel& channel = *s.channel();
  Trial load = plays ? prepare_load(s) : Trial{.run = [] {}, .check = [] {}};
  load.work = {channel.max(load.work.bytes), channel.max(load.work.flops)};
  load.limit = static_cast<Limit>(channel.max(plays ? static_cast<double>(load.limit) : 0));
  return load;
}

Action run_and_wait(const Trial& load, Device& device) {
  return [run = load.run, &device] {
    run();
    device.finish();
  };
}

/// One end of a ping-pong. The lower rank of a pair sends, and the higher returns what it gets.
class PingPong {
 public:
  PingPong(Setup& s, std::size_t bytes)
      : channel_(s.channel()),
        sent_(s.host_input<u8>(bytes,
                               Random<u8>::integers(Seed(channel_->rank()), 0, poison_byte - 1),
                               Pages::pageable)),
        received_(s.host_output<u8>(bytes, Pages::pageable)),
        seconds_(s.host_output<f64>(1, Pages::pageable)),
        out_(Payload::of(sent_, 0, bytes)),
        in_(Payload::of(received_, 0, bytes)) {}

  /// Half a trip's seconds if `is_timed`, else 0. Both ends give the same.
  double play(int partner, bool is_timed) const {
    if (partner < channel_->rank()) {
      stand_by(*channel_, [&] {
        while (channel_->receive(partner, Channel::any_tag, in_).wait() == ping) {
          channel_->send(partner, ping, in_).wait();
        }
        channel_->receive(partner, stop, Payload::of(seconds_, 0, 1)).wait();
      });
      return seconds_[0];
    }
    received_.poison();
    const auto trip = [&] {
      Pending back = channel_->receive(partner, ping, in_);
      channel_->send(partner, ping, out_).wait();
      back.wait();
    };
    for (int i = 0; i < warm_up_trips; ++i) trip();
    seconds_[0] = keep_busy(*channel_, trip, is_timed) / 2;
    channel_->send(partner, stop, {}).wait();
    channel_->send(partner, stop, Payload::of(seconds_, 0, 1)).wait();
    expect_all("returned message", received_, [&](std::size_t i) { return sent_[i]; });
    return seconds_[0];
  }

 private:
  static constexpr int ping = 0;
  static constexpr int stop = 1;

  SharedChannel channel_;
  HostBuffer<u8> sent_, received_;
  HostBuffer<f64> seconds_;
  Payload out_, in_;
};

/// Which of the two activities is timed.
enum class Subject { download, latency };

template <Subject subject>
Trial against_messages(Setup& s, const Prepare& prepare_load) {
  const SharedChannel channel = s.channel();
  const auto& locations = channel->locations();
  int devices = 0;
  for (int rank = 0; rank < channel->size(); ++rank)
    devices += locations[rank].device == rank ? 1 : 0;
  if (channel->size() < devices + 2) {
    throw Skip(fmt::format("needs {} ranks, one for each device and two for messages; there are {}",
                           devices + 2, channel->size()));
  }
  const bool loads = locations[channel->rank()].device == channel->rank();
  Trial load = load_for(s, loads, prepare_load);
  const Action download = run_and_wait(load, s.device());
  const PingPong ping_pong(s, s.size("message"));
  const auto draws = std::make_shared<std::uint64_t>();
  if (subject == Subject::latency) {
    load.work = {};
    load.limit = Limit::latency;
  }
  const auto partners = random_pairs(locations, 0);
  for (int rank = 0; rank < channel->size(); ++rank) {
    if (partners[rank] == Location::none || locations[partners[rank]].host != locations[rank].host)
      continue;
    load.label = "pairs share a host";
  }

  return scored(channel, load, [=](Score& score) {
    const int partner = random_pairs(channel->locations(), ++*draws)[channel->rank()];
    const bool is_subject = loads == (subject == Subject::download);
    const auto phase = [&](bool plays) {
      if (plays && loads) return keep_busy(*channel, download, is_subject);
      if (plays && partner != Location::none) return ping_pong.play(partner, is_subject);
      stand_by(*channel);
      return 0.0;
    };
    const double alone = phase(is_subject);
    channel->barrier();
    score.add(alone, phase(true));
    channel->barrier();
  });
}

Trial against_devices(Setup& s, const Prepare& prepare_load) {
  const SharedChannel channel = s.channel();
  const auto turns = rival_turns(channel->locations());
  const int own_turn = turns[channel->rank()];
  const int last_turn = *std::max_element(turns.begin(), turns.end());
  if (last_turn == Location::none) throw Skip("needs 2 ranks on one host; no host has more than 1");
  const bool plays = own_turn != Location::none;
  const Trial load = load_for(s, plays, prepare_load);
  const Action action = run_and_wait(load, s.device());
  return scored(channel, load, [=](Score& score) {
    double alone = 0;
    for (int turn = 0; turn <= last_turn; ++turn) {
      if (turn == own_turn) {
        action();
        alone = time_each(action);
      }
      channel->barrier();
    }
    if (!plays) stand_by(*channel);
    score.add(alone, plays ? keep_busy(*channel, action, true) : 0);
    channel->barrier();
  });
}

/// A variant whose load is the benchmark `family`, with its type, its knobs and its axes. The sweep
/// leaves those at rest.
Declaration declare_variant(const std::string& variant, const char* family,
                            Trial (*contend)(Setup&, const Prepare&)) {
  const Benchmark load = declared(family);
  const std::string name = "contention/" + variant + (load.type.empty() ? "" : "/" + load.type);
  const Declaration declaration = declare(name, [=](Setup& s) { return contend(s, load.prepare); });
  for (const Axis& axis : load.axes) {
    declaration.axis(axis.key.c_str(), axis.swept({axis.resting(SizeSet::sweep)}));
  }
  return declaration.role(Role::contention).across_ranks().fixed_runs(rounds).knobs_of(load);
}

ASSAY_WORKLOADS {
  Values sweep = geometric(1, 16_Ki);
  sweep.insert(sweep.begin(), 0);
  const Axis message =
      size_lists({1_Ki}, {8, 16_Ki}, {8, 1_Ki, 16_Ki}).swept(sweep).within(between(0, 1_Gi));
  declare_variant("download", "bus/download_pinned", against_messages<Subject::download>)
      .describe("How much messages between other ranks slow the transfers to a device.")
      .axis("message", message);
  declare_variant("latency", "bus/download_pinned", against_messages<Subject::latency>)
      .describe("How much transfers to the devices slow a message between other ranks.")
      .axis("message", message);
  declare_variant("devices_flops", "flops/fma/f32", against_devices)
      .describe("How much the devices of a host slow each other's arithmetic.");
  declare_variant("devices_memory", "stream/triad/f32", against_devices)
      .describe("How much the devices of a host slow each other's memory.");
  declare_variant("devices_download", "bus/download_pinned", against_devices)
      .describe("How much the devices of a host slow each other's transfers from it.");
  declare_variant("devices_readback", "bus/readback_pinned", against_devices)
      .describe("How much the devices of a host slow each other's transfers to it.");
}

}  // namespace assay::mpi::contention
