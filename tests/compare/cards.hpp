// Made-up cards, and what a health check records on them.
#pragma once

#include "analysis/health/assessment.hpp"
#include "tests/compare/synthetic.hpp"

namespace assay::compare::cards {

struct Model {
  std::string name;
  double units, clock_mhz, gibibytes, bytes_per_second, f32_per_clock, bf16_per_clock, watts;
  std::string architecture;
};

inline const Model h100{"NVIDIA H100 80GB HBM3", 132, 1980, 79.2, 3352e9, 256, 4096, 700};
inline const Model a100{"NVIDIA A100-SXM4-80GB", 108, 1410, 79.2, 2039e9, 128, 2048, 400};
inline const Model t4{"Tesla T4", 40, 1590, 14.6, 320e9, 128, 0, 70};
inline const Model rtx4090{"NVIDIA GeForce RTX 4090", 128, 2520, 23.5, 1008e9, 256, 512, 450};
inline const Model radeon_xtx{"gfx1100", 48, 2498, 24, 960e9, 512, 0, 0, "gfx1100"};
inline const Model radeon_xt{"gfx1100", 42, 2394, 20, 800e9, 512, 0, 0, "gfx1100"};

/// Speeds are shares of what a sound card reaches at its clock.
struct Card {
  Model model = h100;
  std::string host = "n1";
  int slot = 0;
  int day = 1;
  double memory = 1, arithmetic = 1, tensor = 1, bus = 1;
  double clock_mhz = 0;  ///< under load, if not the model's top clock
  Facts state;
  std::string backend = "cuda";

  OneRun run() const {
    const double clock = clock_mhz > 0 ? clock_mhz : model.clock_mhz;
    const double per_clock = 1e6 * model.units;
    OneRun run = run_of({}, {{"host_name", host}, {"date", fmt::format("2026-10-{:02}", day)}});
    Facts facts{{"device", model.name},
                {"device_type", "gpu"},
                {"selector", fmt::format("{}:{}", backend, slot)},
                {"uuid", fmt::format("{}-{}", host, slot)},
                {"pci_address", fmt::format("0000:{:02x}:00.0", 0x17 + slot)},
                {"architecture", model.architecture},
                {"sensors", model.architecture.empty() ? "nvml" : ""}};
    const std::map<std::string, double> numbers{
        {"compute_units", model.units},
        {"clock_mhz", model.clock_mhz},
        {"loaded_clock_mhz", clock},
        {"memory_bytes", model.gibibytes * 0x1p30},
        {"peak_bytes_per_second", model.bytes_per_second},
        {"peak_flops_f32", per_clock * model.clock_mhz * model.f32_per_clock},
        {"peak_flops_tensor_bf16", per_clock * model.clock_mhz * model.bf16_per_clock},
        {"power_limit_watts", model.watts},
        {"power_limit_default_watts", model.watts},
        {"pcie_generation", 5},
        {"pcie_generation_max", 5},
        {"pcie_width", 16},
        {"pcie_width_max", 16}};
    for (const auto& [key, number] : numbers) {
      if (number > 0) facts[key] = fmt::format("{:.0f}", number);
    }
    for (const auto& [key, value] : state) facts[key] = value;
    for (const auto& [key, value] : facts) run.context[backend + "_" + key] = value;

    const auto add = [&](const char* name, Role role, Limit limit, double rate) {
      const double work = is_arithmetic(limit) ? 1e13 : 1e10;
      Result& row = run.cases.emplace_back(
          timed(fmt::format("{}/{}/manual_time", backend, name), work / rate * 1e9,
                {{is_arithmetic(limit) ? "flops" : "bytes", work}}));
      row.state(role);
      row.state(limit);
      row.numbers.set("clock_mhz", clock);
    };
    add("bus/download_pinned/bytes:33554432", Role::link, Limit::bus, 6e9 * bus);
    add("stream/triad/f32/n:268435456", Role::ceiling, Limit::memory,
        0.92 * model.bytes_per_second * memory);
    add("flops/fma/f32/n:8388608/steps:2048", Role::ceiling, Limit::f32,
        0.99 * per_clock * clock * model.f32_per_clock * arithmetic);
    if (model.bf16_per_clock > 0) {
      add("flops/tensor/bf16/rounds:4096", Role::ceiling, Limit::tensor_bf16,
          0.89 * per_clock * clock * model.bf16_per_clock * tensor);
    }
    return run;
  }
};

inline Runs runs_of(const std::vector<Card>& cards) {
  Runs runs;
  for (const Card& card : cards) runs.push_back(card.run());
  return runs;
}

/// The verdict's line, and then every finding.
inline std::string verdict_on(const Runs& runs, const Runs& expected = {},
                              const Expectations& wanted = {}) {
  const Assessment assessment = assess(runs, expected, wanted);
  std::string text = assessment.line();
  for (const Finding* finding : assessment.findings()) text += "\n" + finding->in_words();
  for (const std::string& note : assessment.notes) text += "\n" + note;
  return text;
}

inline testing::AssertionResult says(const std::string& text, std::string_view verdict,
                                     std::string_view part = "") {
  return text.starts_with(verdict) ? has(text, part) : testing::AssertionFailure() << text;
}

}  // namespace assay::compare::cards
