// The links between the devices of a host. The receiver does the work of each transfer.
#include "fixtures/workload.hpp"
#include "fixtures/workload/link_log.hpp"
#include "fixtures/workload/routes.hpp"

namespace assay::peer {

enum class Means { copy, kernel };
enum class Traffic { one_way, both_ways, all_pairs };

constexpr std::size_t vector_words = 4;

/// One device, with what it sends and a place for each transfer that it can get at once.
class End {
 public:
  End(const Peer& peer, std::size_t words, std::size_t inboxes)
      : rank(peer.rank),
        device(peer.device),
        words_(words),
        program_(&device->compile("peer.cl")),
        make_(program_->kernel("make_words")),
        fetch_(program_->kernel("fetch_words")),
        count_(program_->kernel("count_right_words")),
        outbox_(*device, words),
        right_(*device, 1) {
    for (std::size_t i = 0; i < inboxes; ++i) inboxes_.emplace_back(*device, words);
  }

  /// New words each time: OpenCL would otherwise keep a copy of the old ones on the receiver.
  void renew(std::uint64_t seed) {
    seed_ = seed;
    make_(grid(words_), outbox_, words_, seed_);
  }
  void clear(std::size_t inbox) const { inboxes_[inbox].poison(); }

  /// Each inbox has a queue of its own.
  void fetch(const End& sender, std::size_t inbox, Means means) const {
    Queue& queue = device->queue(inbox);
    const std::size_t vectors = words_ / vector_words;
    if (means == Means::copy) queue.copy(inboxes_[inbox].region(), sender.outbox_.region());
    if (means == Means::kernel) fetch_(grid(vectors), inboxes_[inbox], sender.outbox_, vectors);
  }

  /// What is wrong with the words that came, if anything. The device counts them, and the host
  /// looks only at a bad lot.
  std::string inspect(const End& sender, std::size_t inbox) const {
    right_.zero();
    count_(grid(words_), right_, inboxes_[inbox], words_, sender.seed_);
    const std::size_t right = right_.read().front();
    if (right == words_) return "";
    const auto sent = [&](std::size_t i) {
      return random_bits(Seed{sender.seed_}, i) % 0xffffffffU;
    };
    try {
      expect_all("word", inboxes_[inbox], sent);
    } catch (const WrongAnswer& wrong) {
      return wrong.detail();
    }
    throw WrongAnswer("count of right words", 0, static_cast<double>(right),
                      static_cast<double>(words_));
  }

  std::size_t rank;
  Device* device;

 private:
  // On a CPU, a work-item that strides through memory would miss the cache at each step.
  Grid grid(std::size_t items) const {
    const DeviceInfo& info = device->info();
    const std::size_t group = std::min<std::size_t>(256, info.max_group_size);
    const std::size_t most = info.kind == DeviceKind::cpu ? items : 8 * group * info.compute_units;
    return Grid::covering(std::clamp<std::size_t>(most, 1, items), group);
  }

  std::size_t words_;
  const Program* program_;
  Kernel make_, fetch_, count_;
  Buffer<u32> outbox_, right_;
  std::vector<Buffer<u32>> inboxes_;
  std::uint64_t seed_ = 0;
};

struct Transfer {
  std::size_t from, to, inbox;
  std::string path;
};
/// Those that go on at the same time.
using Burst = std::vector<Transfer>;

std::vector<Burst> plan_bursts(std::size_t devices, Routes& routes, Means means, Traffic traffic) {
  std::vector<Burst> bursts(1);
  const bool are_all_at_once = traffic == Traffic::all_pairs;
  for (const auto& [one, other] : pairs_in_rounds(devices)) {
    if (!are_all_at_once) bursts.emplace_back();
    for (const auto& [from, to] : {DevicePair(one, other), DevicePair(other, one)}) {
      const Route route =
          are_all_at_once ? routes.open_beside_the_others(from, to) : routes.open(from, to);
      if (means == Means::kernel && !route.carries_kernels) continue;
      if (traffic == Traffic::one_way) bursts.emplace_back();
      bursts.back().push_back(
          {from, to, are_all_at_once ? from - (from > to ? 1 : 0) : 0, route.description});
    }
  }
  std::erase_if(bursts, [](const Burst& burst) { return burst.empty(); });
  if (bursts.empty()) throw Skip("no device can address another's memory");
  return bursts;
}

struct Host {
  Routes routes;
  std::vector<End> ends;
  LinkLog log;
  std::uint64_t seeds = 0;

  void finish(const Burst& burst) const {
    for (const Transfer& one : burst) ends[one.to].device->finish();
  }

  void time(const Burst& burst, Means means) {
    std::set<std::size_t> senders;
    for (const Transfer& one : burst) {
      routes.open(one.from, one.to);
      if (senders.insert(one.from).second) ends[one.from].renew(++seeds % (1 << 20));
      ends[one.to].clear(one.inbox);
    }
    for (const End& end : ends) end.device->finish();
    const double waited_before = cpu_wait_seconds();
    const double start = host_seconds();
    for (const Transfer& one : burst) {
      ends[one.to].fetch(ends[one.from], one.inbox, means);
      // Without the mark, a driver may hold a queue back until it is waited for.
      if (burst.size() > 1) ends[one.to].device->queue(one.inbox).mark();
    }
    finish(burst);
    const double seconds = host_seconds() - start;
    const double waited = std::min(seconds, cpu_wait_seconds() - waited_before);
    for (const auto& [from, to, inbox, path] : burst) {
      log.add({ends[from].rank, ends[to].rank, 1e9 * seconds, 1e9 * waited, path});
      const std::string wrong = ends[to].inspect(ends[from], inbox);
      if (!wrong.empty()) log.fail({ends[from].rank, ends[to].rank, wrong});
    }
  }
};

template <Means means, Traffic traffic>
Trial transfers(Setup& s) {
  const std::vector<Peer>& peers = s.peers();
  const std::size_t words = round_up(ceil_div(s.size("bytes"), sizeof(u32)), vector_words);
  const std::size_t inboxes = traffic == Traffic::all_pairs ? peers.size() - 1 : 1;
  std::vector<Device*> devices;
  std::ranges::transform(peers, std::back_inserter(devices), &Peer::device);
  const auto host = std::make_shared<Host>(Host{Routes(devices)});
  const std::vector<Burst> bursts = plan_bursts(peers.size(), host->routes, means, traffic);
  if (s.info().shares_host_memory)
    s.needs_host_memory(bytes_of<u32>(peers.size() * (inboxes + 1), words));
  for (const Peer& peer : peers) {
    peer.device->reserve({.buffers = std::vector(inboxes + 1, bytes_of<u32>(words))});
    host->ends.emplace_back(peer, words, inboxes);
  }
  const auto run = [=] {
    host->log.begin_run();
    for (const Burst& burst : bursts) host->time(burst, means);
  };
  const auto report = [=](Figures& figures) {
    host->log.report(figures);
    if (traffic == Traffic::all_pairs)
      figures.links.clear();  // they have only one time between them
  };
  return {.work = {bytes_of<u32>(bursts.front().size(), words)},
          .limit = Limit::bus,
          .clock = Clock::reported,
          .reset = [=] { host->log.reset(); },
          .run = run,
          .check = [=] { host->log.check(); },
          .label = std::to_string(peers.size()) + " devices",
          .reported_seconds = [=] { return host->log.mean_seconds(); },
          .report = report};
}

Trial latency(Setup& s) {
  Trial trial = transfers<Means::copy, Traffic::one_way>(s);
  trial.limit = Limit::latency;
  return trial;
}

void between_devices(Declaration benchmark) { benchmark.role(Role::link).among_peers(); }

void in_bulk(Declaration benchmark) {
  benchmark.with(between_devices)
      .fixed_runs(5)
      .axis("bytes", sizes(16_Ki, 16_Mi, 256_Mi)
                         .swept(4_Ki, 1_Gi, 4)
                         .tested({16, 4112})
                         .within(between(16, 8_Gi)));
}

ASSAY_WORKLOAD("peer/copy", (transfers<Means::copy, Traffic::one_way>))
    .describe("Copies from each device of a host to each other one, a pair at a time.")
    .with(in_bulk)
    .in_health_check();
ASSAY_WORKLOAD("peer/copy_bidirectional", (transfers<Means::copy, Traffic::both_ways>))
    .describe("Copies both ways at once between each pair of a host's devices.")
    .with(in_bulk);
ASSAY_WORKLOAD("peer/kernel", (transfers<Means::kernel, Traffic::one_way>))
    .describe("A kernel on each device of a host reads the memory of each other one.")
    .with(in_bulk);
ASSAY_WORKLOAD("peer/kernel_bidirectional", (transfers<Means::kernel, Traffic::both_ways>))
    .describe("Kernels on each pair of a host's devices read each other's memory at once.")
    .with(in_bulk);
ASSAY_WORKLOAD("peer/copy_all_pairs", (transfers<Means::copy, Traffic::all_pairs>))
    .describe("Copies between all the devices of a host at once.")
    .with(in_bulk);
ASSAY_WORKLOAD("peer/latency", latency)
    .describe("Copies a few bytes from one device to another and waits until they are there.")
    .with(between_devices)
    .fixed_runs(20)
    .axis("bytes", sizes(16, 16, 16).within(between(16, 8_Gi)));

}  // namespace assay::peer
