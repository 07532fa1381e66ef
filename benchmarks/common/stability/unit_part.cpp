// One arithmetic unit under test: it poses problems, and tells where the answers were wrong.
#include <fmt/format.h>

#include "base/text.hpp"
#include "benchmarks/common/stability/part.hpp"
#include "benchmarks/common/stability/problems.hpp"
#include "fixtures/device/old_compilers.hpp"
#include "fixtures/device/sm90a.hpp"

namespace assay::burn_in {

// More than any device has multiprocessors.
constexpr std::size_t places = 512;

/// As in stability_log.h.
struct LoggedPlace {
  u32 groups, wrong, low_bits, high_bits;
};

struct UnitPlan {
  Limit unit;
  Kernel kernel;
  Grid grid;
  u32 rounds;
  std::size_t problem_bytes;
  double result_bytes_of_a_group;
  std::function<Bytes(Engine&)> draw;
};

class UnitPart final : public Part {
 public:
  UnitPart(Setup& s, UnitPlan plan)
      : plan_(std::move(plan)),
        knows_multiprocessors_(s.info().compute_capability > 0),
        problems_(s.buffer<u8>(plan_.problem_bytes)),
        log_(s.buffer<LoggedPlace>(places)) {}

  void reset() override {
    counts = {};
    by_place_.clear();
    awaited_ = 0;
    groups_lost_ = 0;
    log_.zero();
  }

  void renew() override {
    const Bytes next = plan_.draw(engine_);  // while the device is still busy
    collect();
    problems_.write(next);
  }

  void launch() override {
    plan_.kernel(plan_.grid, problems_, plan_.rounds, log_);
    awaited_ += plan_.grid.groups[0];
  }

  void collect() override {
    const bool was_right = counts.errors == 0;
    read_log();
    if (!was_right || counts.errors == 0) return;
    // The same problems again show whether the error repeats.
    for (int again = 0; again < 2; ++again) {
      launch();
      read_log();
    }
  }

  std::string evidence() const override {
    std::vector<std::pair<std::size_t, Record>> wrong(by_place_.begin(), by_place_.end());
    std::erase_if(wrong, [](const auto& one) { return one.second.wrong_runs == 0; });
    if (wrong.empty()) {
      return groups_lost_ > 0 ? fmt::format("{}: {:.0f} work-groups did not run",
                                            name_of(plan_.unit), groups_lost_)
                              : "";
    }
    const auto& [place, worst] =
        *std::ranges::max_element(wrong, {}, [](const auto& one) { return one.second.wrong; });
    return fmt::format("{} on {} {}{}: {:.0f} wrong, in bits {:#x}; it {} there ({} of {} runs)",
                       name_of(plan_.unit),
                       knows_multiprocessors_ ? "multiprocessor" : "work-group", place,
                       wrong.size() > 1 ? " and " + count_of(wrong.size() - 1, "other") : "",
                       worst.wrong, worst.bits, worst.wrong_runs > 1 ? "repeats" : "did not repeat",
                       worst.wrong_runs, worst.runs);
  }

  std::optional<std::size_t> multiprocessors() const override {
    return knows_multiprocessors_ ? std::optional(by_place_.size()) : std::nullopt;
  }

 private:
  struct Record {
    std::size_t runs = 0, wrong_runs = 0;
    double wrong = 0;
    std::uint64_t bits = 0;
  };

  void read_log() {
    if (awaited_ == 0) return;
    const std::vector<LoggedPlace> log = log_.read();
    log_.zero();
    double groups = 0;
    for (std::size_t place = 0; place < places; ++place) {
      const LoggedPlace& logged = log[place];
      const std::uint64_t bits = std::uint64_t{logged.high_bits} << 32 | logged.low_bits;
      if (logged.groups == 0 && bits == 0) continue;
      groups += logged.groups;
      Record& record = by_place_[place];
      ++record.runs;
      if (bits == 0 && logged.wrong == 0) continue;
      const double wrong = std::max(logged.wrong, 1U);  // the count can wrap around
      ++record.wrong_runs;
      record.wrong += wrong;
      record.bits |= bits;
      counts.errors += wrong;
    }
    const double lost = std::abs(static_cast<double>(std::exchange(awaited_, 0)) - groups);
    groups_lost_ += lost;
    counts.errors += lost;
    counts.checked_bytes += groups * plan_.result_bytes_of_a_group;
  }

  UnitPlan plan_;
  bool knows_multiprocessors_;
  Buffer<u8> problems_;
  Buffer<LoggedPlace> log_;
  Engine engine_;  // NOLINT(cert-msc32-c,cert-msc51-cpp): a failure must come back in the next run
  std::map<std::size_t, Record> by_place_;
  std::size_t awaited_ = 0;
  double groups_lost_ = 0;
};

/// UNIT_F32 and so on.
std::string macro_of(Limit unit) {
  std::string name = fmt::format("unit_{}", name_of(unit));
  for (char& c : name) c = static_cast<char>(std::toupper(c));
  return name;
}

std::shared_ptr<Part> lane_part(Setup& s, const LaneUnit& unit) {
  const std::size_t rounds = s.size("rounds");
  const std::size_t problems = std::bit_ceil(std::clamp<std::size_t>(rounds, 64, 2048));
  const std::size_t group = s.knob("group");
  const Kernel kernel = s.kernel(
      "stability_lanes.cl", "solve",
      {{"UNIT", macro_of(unit.unit)}, {"PROBLEMS", problems}, {"PLACES", places}, "GROUP"});
  return std::make_shared<UnitPart>(
      s, UnitPlan{unit.unit, kernel, Grid::of_groups(8 * s.info().compute_units, group),
                  static_cast<u32>(rounds), problem_bytes(unit, problems),
                  bytes_of<u8>(group, rounds, unit.results_of_a_problem * unit.word_bytes),
                  [=](Engine& engine) { return unit.draw(engine, problems); }});
}

std::shared_ptr<Part> tensor_part(Setup& s, const tensor_cores::Type& type, const char* file,
                                  std::size_t columns) {
  constexpr std::size_t products = 7;
  constexpr std::size_t warpgroups = 2;
  constexpr std::size_t group = 128 * warpgroups;
  constexpr std::size_t waves = 4;
  const std::size_t rounds = ceil_div(s.size("rounds"), waves);
  const Kernel kernel = s.kernel(file, "solve",
                                 {{"OPERANDS", type.macro},
                                  {"COLUMNS", columns},
                                  {"PRODUCTS", products},
                                  {"PLACES", places},
                                  {"GROUP", group}});
  return std::make_shared<UnitPart>(
      s, UnitPlan{
             type.unit, kernel, Grid::of_groups(waves * s.info().compute_units, group),
             static_cast<u32>(rounds), problem_bytes(type, columns),
             bytes_of<u8>(rounds * products * warpgroups, product_rows * columns, sum_bytes(type)),
             [=](Engine& engine) { return draw_product(engine, type, columns); }});
}

/// Null if the device has no such unit, or its compiler cannot reach it.
std::shared_ptr<Part> tensor_part(Setup& s, const tensor_cores::Type& type) {
  if (!tensor_cores::has_unit(type, s.info().compute_capability)) return nullptr;
  try {
    if (s.knob_or("matrix_path", 2) == 1 && type.unit != Limit::tensor_f64)
      return tensor_part(s, type, "stability_wgmma.cl", 128);
  } catch (const NoSm90a&) {  // NOLINT(bugprone-empty-catch): mma.sync reaches the same cores
  }
  try {
    return tensor_part(s, type, "stability_mma.cl", 64);
  } catch (const CompilerTooOld&) {
    return nullptr;
  }
}

Parts arithmetic_parts(Setup& s) {
  Parts parts;
  for (const LaneUnit& one : lane_units) {
    const bool lacks_it = (one.unit == Limit::f64 && !s.info().has_f64) ||
                          (one.unit == Limit::f16 && !s.info().has_f16);
    if (!lacks_it) parts.push_back(lane_part(s, one));
  }
  for (const tensor_cores::Type& type : tensor_cores::types) {
    if (auto part = tensor_part(s, type)) parts.push_back(std::move(part));
  }
  return parts;
}

std::shared_ptr<Part> heaviest_unit(Setup& s) {
  const auto on_tensor_cores = tensor_part(s, tensor_cores::types.front());
  return on_tensor_cores ? on_tensor_cores : lane_part(s, lane_units.front());
}

}  // namespace assay::burn_in
