// What holds for any card, on drawn ones.
#include <nlohmann/json.hpp>

#include "base/text.hpp"
#include "tests/compare/cards.hpp"
#include "tools/compare/export.hpp"
#include "tools/compare/health_documents.hpp"
#include "tools/compare/report/sections.hpp"

namespace assay::compare::cards {
namespace {

constexpr unsigned draws = 300;

double loss(Noise& noise) {
  return noise.below(4) > 0 ? 1 : 1 - 0.95 * std::pow(noise.uniform(), 2);
}

void worsen_state(Card& card, Noise& noise) {
  const AnyField& field = *device_fields()[noise.below(device_fields().size())];
  const auto add = [&](const std::string& key, std::size_t more) {
    card.state[key] =
        fmt::format("{}", numeric_fact(card.state, key).value_or(0) + static_cast<double>(more));
  };
  if (std::holds_alternative<Count>(field.blank)) {
    const std::size_t more = 1 + noise.below(80);
    add(field.name, more);
    if (noise.below(2) == 0) add(field.name + "_new", more);
  } else if (std::holds_alternative<bool>(field.blank)) {
    card.state[field.name] = "1";
  } else if (noise.below(8) == 0) {
    card.state["xids"] += fmt::format(",{}", noise.below(180));
  } else if (noise.below(8) == 0) {
    card.state["throttled"] += noise.below(2) == 0 ? ",thermal" : ",hardware";
  }
}

std::vector<Card> draw_fleet(Noise& noise) {
  const std::array models{h100, a100, t4, rtx4090, radeon_xtx};
  const Model& model = models[noise.below(models.size())];
  std::vector<Card> cards(1 + noise.below(5));
  for (std::size_t i = 0; i < cards.size(); ++i) {
    cards[i] = {model,       fmt::format("n{}", i), 0,
                1,           loss(noise),           loss(noise),
                loss(noise), loss(noise),           std::round(model.clock_mhz * loss(noise))};
    if (noise.below(3) == 0) cards[i].state["throttled"] = "power";
    if (noise.below(3) == 0) worsen_state(cards[i], noise);
  }
  return cards;
}

Health first_verdict(const std::vector<Card>& cards) {
  return assess(runs_of(cards)).devices[0].verdict;
}

// One exception stands: memory and arithmetic that are both halved look like a neighbour.
TEST(HealthProperties, ASlowerCardNeverGetsAMilderVerdict) {
  int sick = 0;
  for (unsigned seed = 0; seed < 3 * draws; ++seed) {
    Noise noise(seed);
    std::vector<Card> cards = draw_fleet(noise);
    const Health before = first_verdict(cards);
    Card& card = cards[0];
    *std::array{&card.memory, &card.arithmetic, &card.tensor, &card.bus,
                &card.clock_mhz}[noise.below(5)] *= 1 - 0.9 * noise.uniform();
    const Health after = first_verdict(cards);
    const bool takes_turns = after == Health::unknown && card.memory < 0.7 &&
                             std::min(card.arithmetic, card.tensor) < 0.7;
    EXPECT_TRUE(after >= before || takes_turns)
        << "seed " << seed << ": " << verdict_on(runs_of(cards));
    sick += before == Health::unhealthy ? 1 : 0;
  }
  EXPECT_GT(sick, 200);
}

TEST(HealthProperties, AWorseCounterNeverGetsAMilderVerdict) {
  int worsened = 0;
  for (unsigned seed = 0; seed < draws; ++seed) {
    Noise noise(seed);
    std::vector<Card> cards = draw_fleet(noise);
    Health before = first_verdict(cards);
    for (int step = 0; step < 4; ++step) {
      worsen_state(cards[0], noise);
      const Health after = first_verdict(cards);
      EXPECT_GE(after, before) << "seed " << seed;
      worsened += after > std::exchange(before, after) ? 1 : 0;
    }
  }
  EXPECT_GT(worsened, 20);
}

std::multiset<std::string> findings_but_on(const std::string& host, const Runs& runs) {
  std::multiset<std::string> all;
  for (const Assessment assessment = assess(runs); const Finding* one : assessment.findings()) {
    if (one->host != host && !one->is_gap())
      all.insert(fmt::format("{} {} {}", one->host, name_of(one->verdict), one->in_words()));
  }
  return all;
}

TEST(HealthProperties, AnUnrelatedFileChangesNothing) {
  for (unsigned seed = 0; seed < draws; ++seed) {
    Noise noise(seed);
    const std::vector<Card> cards = draw_fleet(noise);
    Runs runs = runs_of(cards);
    const auto before = findings_but_on("other", runs);

    Card other = draw_fleet(noise).front();
    other.host = "other";
    other.model.units += 2;
    runs.insert(runs.begin() + noise.below(runs.size()), other.run());
    EXPECT_EQ(findings_but_on("other", runs), before) << "another model, seed " << seed;

    Card later = cards[0];
    later.day = 2;
    runs.push_back(later.run());
    runs.back().cases = {timed("cuda/gemm/tiled/f32/n:64/manual_time", 1e6)};
    runs.back().cases[0].state_as_shipped(noise.below(2) == 0);
    EXPECT_EQ(findings_but_on("other", runs), before) << "another case, seed " << seed;
  }
}

std::multiset<std::string> listed_in(const std::vector<Table>& tables) {
  const auto json = nlohmann::json::parse(printed({.tables = tables}, Format::json));
  std::multiset<std::string> all;
  for (const char* table : {"findings", "warnings"}) {
    for (const auto& one : json.at(table))
      all.insert(one.at("host").dump() + one.value("reason", one.value("warning", "")));
  }
  return all;
}

TEST(HealthProperties, EveryViewGivesTheSameFindings) {
  std::size_t findings = 0;
  for (unsigned seed = 0; seed < draws; ++seed) {
    SCOPED_TRACE(seed);
    Noise noise(seed);
    const Runs runs = runs_of(draw_fleet(noise));
    const Assessment assessment = assess(runs);
    const Document health = describe_health(assessment);
    const Document fleet = describe_fleet(assessment);
    const auto listed = listed_in(health.tables);
    findings += listed.size();
    EXPECT_EQ(listed.size(), assessment.findings().size());
    EXPECT_EQ(listed_in(fleet.tables), listed);
    EXPECT_EQ(listed_in(health_section(assessment).tables), listed);
    EXPECT_EQ(fleet.found, health.found);

    std::ostringstream metrics, xml;
    export_prometheus(assessment, metrics);
    export_junit(assessment, xml);
    EXPECT_TRUE(
        has(metrics.str(), fmt::format("assay_health{{verdict=\"{}\"}} 1", health.verdict)));
    EXPECT_EQ(bool(has(xml.str(), "<failure")), health.verdict == "unhealthy");
    for (const Finding* one : assessment.findings()) EXPECT_TRUE(has(xml.str(), one->evidence));
  }
  EXPECT_GT(findings, draws);
}

}  // namespace
}  // namespace assay::compare::cards
