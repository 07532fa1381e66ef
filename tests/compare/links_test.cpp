// Which link fleet names, on made-up clusters whose faults are known.
#include <functional>
#include <numeric>
#include <set>

#include "analysis/json/reader.hpp"
#include "tests/compare/synthetic.hpp"
#include "tests/support/process.hpp"
#include "tools/compare/commands.hpp"
#include "tools/compare/export.hpp"
#include "tools/compare/health_documents.hpp"
#include "tools/compare/host_list.hpp"

namespace assay::compare::links {

using Texts = std::vector<std::string>;
/// How many times as long as by design a link takes, by its ranks.
using Harm = std::function<double(std::size_t from, std::size_t to)>;

constexpr double at_70_percent = 1 / 0.7;

Harm to_ranks(std::set<std::size_t> ranks, double factor = at_70_percent) {
  return [=](std::size_t from, std::size_t to) {
    return ranks.contains(from) || ranks.contains(to) ? factor : 1;
  };
}
Harm to_link(std::size_t sender, std::size_t receiver, double factor = at_70_percent) {
  return [=](std::size_t from, std::size_t to) {
    return from == sender && to == receiver ? factor : 1;
  };
}
const Harm none = to_ranks({});

struct Cluster {
  std::size_t hosts = 4;
  std::size_t each = 1;                 ///< devices
  std::size_t rack = 1000, pod = 1000;  ///< hosts
  double between_racks = 2;
  double noise = 0.02;
  unsigned seed = 1;

  /// All pairs of a few hosts. Of many, the neighbours and twelve more for each.
  std::set<std::pair<std::size_t, std::size_t>> host_pairs(Noise& random) const {
    std::set<std::pair<std::size_t, std::size_t>> pairs;
    for (std::size_t host = 0; host < hosts; ++host) {
      for (std::size_t other = host + 1; other < (hosts <= 32 ? hosts : std::min(hosts, host + 3));
           ++other)
        pairs.emplace(host, other);
      for (int i = 0; i < 6; ++i)
        pairs.insert(std::minmax({host, (host + 1 + random.below(hosts - 1)) % hosts}));
    }
    return pairs;
  }

  OneRun run(const Harm& harm) const {
    Noise random(seed);
    OneRun job = run_of({timed("cuda/network/bandwidth/bytes:4000000", 1e5, {{"bytes", 4e6}})});
    for (std::size_t rank = 0; rank < hosts * each; ++rank) {
      job.ranks.push_back({{"host", fmt::format("n{}", rank / each)},
                           {"cuda_device", "H100"},
                           {"cuda_selector", fmt::format("cuda:{}", rank % each)}});
    }
    for (const auto& [one, other] : host_pairs(random)) {
      const double design = 1e5 * (one / rack == other / rack ? 1 : between_racks) *
                            (one / pod == other / pod ? 1 : 1.6);
      for (std::size_t a = one * each, b = other * each; a < (one + 1) * each; ++a, ++b) {
        for (const auto& [from, to] : {std::pair(a, b), std::pair(b, a)})
          job.cases[0].links.push_back({from, to, design * random.factor(noise) * harm(from, to)});
      }
    }
    return job;
  }
};

Assessment fleet_of(const Runs& runs, const Runs& expected = {}) {
  Assessment fleet;
  for (const Run& run : runs) fleet.records.runs.push_back(&run);
  examine_links(expected, {}, fleet);
  return fleet;
}

/// "HOST", "HOST/RANK" or "HOST/RANK-PEER/RANK" for each finding.
Texts named(const OneRun& run) {
  Texts all;
  for (const Finding& one : fleet_of({run}).other_findings) {
    EXPECT_EQ(one.trouble, Trouble::link);
    all.push_back(one.host + (one.rank ? fmt::format("/{}", *one.rank) : "") +
                  (one.peer_rank ? fmt::format("-{}/{}", one.peer, *one.peer_rank) : ""));
  }
  std::ranges::sort(all);
  return all;
}

class RacksOfTwoThousand : public testing::TestWithParam<Cluster> {};

TEST_P(RacksOfTwoThousand, HaveEachLinkAt70PercentNamedAndNothingElse) {
  const Cluster cluster = GetParam();
  const std::size_t each = cluster.each;
  EXPECT_EQ(named(cluster.run(none)), Texts{});

  std::set<std::size_t> slow{101 * each + each / 2};
  for (std::size_t rank = 43 * each; rank < 44 * each; ++rank) slow.insert(rank);
  const std::size_t edge = 9 * cluster.rack;  // the first host of a rack
  const Harm within = to_link((edge + 2) * each, (edge + 3) * each);
  const Harm between = to_link(edge * each, (edge - 1) * each);
  const Harm all = [&, ranks = to_ranks(slow)](std::size_t from, std::size_t to) {
    return ranks(from, to) * within(from, to) * between(from, to);
  };
  const auto pair = [&](std::size_t from, std::size_t to) {
    return fmt::format("n{}/{}-n{}/{}", from, from * each, to, to * each);
  };
  Texts expected{"n43", each == 1 ? "n101" : fmt::format("n101/{}", *slow.rbegin()),
                 pair(edge + 2, edge + 3), pair(edge, edge - 1)};
  std::ranges::sort(expected);
  EXPECT_EQ(named(cluster.run(all)), expected);
}

// In the second, a slow link within a rack is as fast as a sound one between racks.
INSTANTIATE_TEST_SUITE_P(
    Links, RacksOfTwoThousand,
    testing::Values(Cluster{250, 8, 8}, Cluster{250, 8, 16, 1000, at_70_percent, 0.02, 2},
                    Cluster{500, 4, 8, 64, 1.25, 0.01, 3}, Cluster{2000, 1, 32, 2000, 4, 0.03, 4}),
    [](const auto& cluster) { return "Seed" + std::to_string(cluster.param.seed); });

TEST(Links, TellASlowHostFromASlowPairAmongFew) {
  for (const std::size_t hosts : {3, 4, 5, 16}) {
    const Cluster cluster{hosts};
    EXPECT_EQ(named(cluster.run(none)), Texts{});
    EXPECT_EQ(named(cluster.run(to_ranks({2}))), Texts{"n2"});
    EXPECT_EQ(named(cluster.run(to_ranks({0}, 10))), Texts{"n0"});
    EXPECT_EQ(named(cluster.run(to_link(2, 1))), Texts{"n2/2-n1/1"});
  }
  EXPECT_EQ(named(Cluster{8}.run(to_ranks({1, 6}))), (Texts{"n1", "n6"}));
  EXPECT_EQ(named(Cluster{2, 8}.run(to_link(3, 11))), Texts{"n0/3-n1/11"});
}

TEST(Links, OfRacksOfAnySizeAreNoFault) {
  for (std::size_t hosts = 4; hosts <= 20; ++hosts) {
    for (std::size_t rack = 2; rack + 2 <= hosts; ++rack) {
      const Cluster cluster{
          .hosts = hosts, .rack = rack, .seed = static_cast<unsigned>(hosts * rack)};
      EXPECT_EQ(named(cluster.run(none)), Texts{}) << hosts << " hosts in racks of " << rack;
    }
  }
  const Assessment fleet = fleet_of({Cluster{8, 1, 4, 8, 2, 0}.run(none)});
  EXPECT_TRUE(has(fleet.notes.at(0), "by design: 40.0 GB/s, 20.0 GB/s"));
  EXPECT_EQ(named(Cluster{8, 1, 4}.run(to_link(0, 1, 2))), Texts{"n0/0-n1/1"});
  EXPECT_EQ(named(Cluster{8, 1, 4}.run(to_ranks({5}))), Texts{"n5"});
}

TEST(Links, OfManySlowHostsDoNotPassForATopology) {
  std::set<std::size_t> slow;
  for (std::size_t host = 3; host < 250; host += 10) slow.insert(host);
  EXPECT_EQ(named(Cluster{250, 1, 8}.run(to_ranks(slow))).size(), slow.size());
  EXPECT_FALSE(fleet_of({Cluster{}.run(to_ranks({2, 3}))}).fully_judged);
}

TEST(Links, OfARackToTheRestAreLaidOnNoHost) {
  const Assessment fleet = fleet_of({Cluster{32, 1, 4}.run(
      [](std::size_t from, std::size_t to) { return (from / 4 == 1) != (to / 4 == 1) ? 2 : 1; })});
  ASSERT_EQ(fleet.other_findings.size(), 1U);
  EXPECT_TRUE(
      has(fleet.other_findings[0].evidence, "n4, n5, n6, n7 reach each other at full speed"));
  EXPECT_TRUE(fleet.hosts_to_drain().empty());
}

TEST(Links, ThatWaitedForACpuAreNeitherNamedNorPassed) {
  OneRun run = Cluster{}.run(to_ranks({2}, 3));
  for (Link& link : run.cases[0].links) link.cpu_wait_ns = link.time_ns - 0.9e5;
  const Assessment fleet = fleet_of({run});
  EXPECT_TRUE(fleet.other_findings.empty());
  EXPECT_FALSE(fleet.fully_judged);
  EXPECT_FALSE(fleet_of({Cluster{2}.run(none)}).fully_judged) << "one pair has no like";
}

TEST(Links, ThatAreAllSlowShowAgainstAnExpectedResult) {
  const Runs good{Cluster{2}.run(none)};
  EXPECT_TRUE(fleet_of({Cluster{8, 1, 2}.run(none)}, good).other_findings.empty());
  const Assessment fleet = fleet_of({Cluster{}.run(to_ranks({0, 1, 2, 3}))}, good);
  EXPECT_TRUE(has(fleet.other_findings.at(0).evidence, "even the fastest link takes 1."));
}

OneRun hosts_with_peers(std::size_t hosts, std::size_t each, const Harm& harm) {
  OneRun run = Cluster{std::max<std::size_t>(hosts, 2), each}.run(none);
  run.cases[0].links.clear();
  for (std::size_t from = 0; from < hosts * each; ++from) {
    for (std::size_t to = from / each * each; to < (from / each + 1) * each; ++to) {
      if (from != to) run.cases[0].links.push_back({from, to, 1e5 * harm(from, to)});
    }
  }
  return run;
}

TEST(Links, WithinAHostMayFormAMesh) {
  const Harm cube = [](std::size_t from, std::size_t to) { return std::popcount(from ^ to); };
  EXPECT_EQ(named(hosts_with_peers(1, 8, cube)), Texts{});
  const Harm bad_device = [&](std::size_t from, std::size_t to) {
    return (from / 4 == to / 4 ? 1 : 3) * to_ranks({6})(from, to);
  };
  EXPECT_EQ(named(hosts_with_peers(1, 8, bad_device)), Texts{"n0/6"});
  // This one is as slow as the mesh's others, but not as its like on the other hosts.
  const OneRun run = hosts_with_peers(4, 8, [&](std::size_t from, std::size_t to) {
    return cube(from, to) * to_link(9, 8, 2)(from, to);
  });
  EXPECT_EQ(named(run), Texts{"n1/9-n1/8"});
  EXPECT_EQ(fleet_of({run}).hosts_to_drain(), std::set<std::string>{"n1"});
}

Document document_of(const OneRun& run, const Expectations& options = {}) {
  std::ostringstream file;
  export_assay({run}, file);
  const Runs runs = parse_results(file.str(), "job.json");
  return describe_fleet(assess(runs, {}, options));
}

TEST(Hosts, ToDrainAreThoseShownToBeAtFault) {
  EXPECT_EQ(printed(document_of(Cluster{}.run(to_ranks({2})), {.hosts = {"N1.lab", "n9"}}),
                    Format::hosts),
            "n2\nn9\n");
  const Document pair = document_of(Cluster{}.run(to_link(2, 1)));
  EXPECT_TRUE(pair.found);
  EXPECT_EQ(printed(pair, Format::hosts), "");
  EXPECT_TRUE(has(printed(pair, Format::json), "\"peer\": \"n1\""));
}

TEST(Hosts, AreNotBlamedForTheNetworkOrForALackOfCpus) {
  OneRun run = Cluster{}.run(none);
  run.cases = {timed("cuda/mpi_scan/exscan", 1), timed("cuda/launch/wait", 1)};
  run.cases[0].state(Role::parallel);
  run.cases[1].texts.set("clock", "host");
  for (Result& row : run.cases) row.rank_times = {100, 100, 900, 100};
  EXPECT_EQ(document_of(run).conclusion, "Findings on 1 of 4 devices: 1 slow case.");
  run.ranks[2]["cuda_ranks_per_cpu"] = "4";
  EXPECT_EQ(document_of(run).conclusion, "No finding, but not every speed could be judged.");
}

TEST(Hosts, WithFewerOrUnusedDevicesOrOneNameAreNoticed) {
  OneRun run = Cluster{3, 2}.run(none);
  run.cases[0].links.clear();
  run.ranks.pop_back();
  EXPECT_TRUE(has(printed(document_of(run)), "has 1 device, where other hosts have 2"));
  EXPECT_EQ(document_of(run).hosts, Texts{"n2"});
  run.ranks.back()["cuda_like_devices"] = "2";
  EXPECT_FALSE(document_of(run).found);
  EXPECT_TRUE(has(printed(document_of(run)), "No rank used 1 of the 2 devices of n2."));
  run.ranks.back().insert_or_assign("host", "n1");
  run.ranks.back()["host_number"] = "2";
  EXPECT_TRUE(has(document_of(run).opening.at(0), "5 devices on 3 hosts"));
}

TEST(Hosts, AreListedAsLaunchersListThem) {
  EXPECT_EQ(parse_hosts("a,r[1-2]n[08-09,12]"),
            (Texts{"a", "r1n08", "r1n09", "r1n12", "r2n08", "r2n09", "r2n12"}));
  const test::ScratchFolder folder;
  test::write_file(folder / "hosts", "\xEF\xBB\xBFn1 slots=8\r\n# n2\r\n\r\nn3:8\r\n");
  EXPECT_EQ(parse_hosts("@" + folder / "hosts"), (Texts{"n1", "n3"}));
  for (const char* bad : {"n[1-", "n]", "n[3-1]", "n[a]", "n[]"})
    EXPECT_TRUE(has(error_of([&] { parse_hosts(bad); }), "cannot take"));
  EXPECT_TRUE(has(error_of([] { parse_hosts(","); }), "names no host"));
  EXPECT_TRUE(has(error_of([&] { parse_hosts("@" + folder / "none"); }), "cannot read"));
}

}  // namespace assay::compare::links
