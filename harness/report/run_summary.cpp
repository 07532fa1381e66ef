#include "harness/report/run_summary.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/statistics.hpp"
#include "analysis/support/escape.hpp"
#include "analysis/support/ordered_groups.hpp"
#include "analysis/support/wording.hpp"
#include "analysis/verdicts/backends.hpp"
#include "base/text.hpp"

namespace assay {
namespace {

using Phrases = std::vector<std::string>;

std::string rate_and_share(const Result& row) {
  const Rate rate = row.headline_rate().value_or(Rate{});
  const double share = row.numbers["peak_share"];
  const std::string remark = share > 0             ? fmt::format("{:.0f}%", 100 * share)
                             : row.fits_in_cache() ? "in cache"
                                                   : "";
  return format_si(rate.value, rate.unit) + (remark.empty() ? "" : " (" + remark + ")");
}

std::string ceiling_lines(const std::vector<const Platform*>& platforms) {
  std::map<Limit, const Result*> best;
  const auto merit = [](const Result& row) {
    return std::pair(!row.fits_in_cache(), row.headline_rate().value_or(Rate{}).value);
  };
  for (const Platform* platform : platforms) {
    for (const Result& row : platform->cases) {
      const auto limit = row.limit();
      const bool is_link = row.role() == Role::link && limit == Limit::bus &&
                           row.residence() != Residence::unified && row.texts["clock"] == "device";
      if (limit && row.headline_rate() && (row.role() == Role::ceiling || is_link))
        keep_best(best[*limit], row, merit);
    }
  }
  Phrases bytes, plain, tensor;
  for (const auto& [limit, row] : best) {
    Phrases& line = is_tensor(limit) ? tensor : is_arithmetic(limit) ? plain : bytes;
    line.push_back(replaced(std::string(name_of(limit)), "tensor_", "") + " " +
                   rate_and_share(*row));
  }
  return flowed("Bandwidth", bytes) + flowed("Arithmetic", plain) + flowed("Tensor", tensor);
}

// A token reads every weight once, so the memory's best rate limits them.
Phrases token_rates(const std::vector<const Platform*>& platforms) {
  double memory = 0;
  OrderedGroups<const Result*> best;
  for (const Platform* platform : platforms) {
    for (const Result& row : platform->cases) {
      const bool is_of_the_device = row.role() == Role::ceiling || row.role() == Role::probe;
      if (is_of_the_device && row.residence() == Residence::memory)
        memory = std::max(memory, row.numbers["bytes_per_second"]);
      if (!row.texts["language_model"].empty() && row.headline_rate()) {
        keep_best(best[row.texts["language_model"]], row,
                  [](const Result& one) { return one.numbers["items_per_second"]; });
      }
    }
  }
  Phrases phrases;
  for (const auto& [model, row] : best) {
    const double rate = row->numbers["items_per_second"];
    const double share = row->numbers["peak_share"];
    const double limit = memory > 0 ? memory / row->numbers["bytes"] : share > 0 ? rate / share : 0;
    const int digits = rate < 100 ? 1 : 0;
    const bool is_limited = limit > 0 && row->residence() == Residence::memory;
    phrases.push_back(
        fmt::format("{} {:.{}f}{}", terminal_text(model), rate, digits,
                    is_limited ? fmt::format(" (memory allows {:.{}f})", limit, digits) : ""));
  }
  return phrases;
}

// Each type counts once, by its largest problem's fastest kernel: a smaller problem is there for
// the kernels that do not suit the device.
Phrases against_libraries(const BackendComparison& comparison, const std::string& card) {
  using FlopsAndSpeed = std::pair<double, double>;
  OrderedGroups<std::map<std::string, FlopsAndSpeed>> by_library;
  for (const LibraryPair& pair : comparison.libraries) {
    if (pair.platform->card != card) continue;
    const CaseName library(pair.library->name);
    FlopsAndSpeed& best = by_library[library.workload + " {} x " + library.variant][library.type];
    best = std::max(best, {pair.library->numbers["flops"], pair.speed});
  }
  Phrases phrases;
  for (const auto& [wording, types] : by_library) {
    std::vector<double> speeds;
    for (const auto& [type, best] : types) speeds.push_back(best.second);
    phrases.push_back(replaced(wording, "{}", fmt::format("{:.2f}", median(speeds))));
  }
  return phrases;
}

Phrases against_base(const BackendComparison& comparison, const BackendNames& names,
                     const std::string& card) {
  std::vector<BackendPair> pairs = comparison.pairs;
  std::erase_if(pairs, [&](const BackendPair& pair) {
    return !pair.timed() || pair.backends != names || pair.device != card ||
           pair.base->role() == Role::stress;
  });
  if (pairs.empty()) return {};
  std::ranges::sort(pairs, {}, &BackendPair::ratio);
  const auto extreme = [](const char* word, const BackendPair& pair) {
    return fmt::format("{} {:.2f} ({})", word, pair.ratio(), CaseName(pair.base->name).kernel());
  };
  Phrases phrases{fmt::format("{:.2f} x {}'s time in the median of {}",
                              pairs[pairs.size() / 2].ratio(), names.base_title(),
                              count_of(pairs.size(), "case"))};
  if (pairs.size() > 1)
    phrases.insert(phrases.end(), {extreme("from", pairs.front()), extreme("to", pairs.back())});
  return phrases;
}

}  // namespace

std::string flowed(std::string_view title, const std::vector<std::string>& phrases) {
  constexpr std::size_t width = 100;
  if (phrases.empty()) return "";
  Phrases lines{fmt::format("  {:<12}{}", title, phrases.front())};
  for (const std::string& phrase : std::span(phrases).subspan(1)) {
    const bool fits = lines.back().size() + phrase.size() + 3 <= width;
    lines.back() += fits ? ", " + phrase : ",";
    if (!fits) lines.push_back(fmt::format("{:14}{}", "", phrase));
  }
  return join(lines, "\n") + "\n";
}

std::string headline_figures(const Runs& runs) {
  const std::vector<Platform> platforms = platforms_of(runs);
  const BackendComparison comparison = compare_backends(platforms);
  OrderedGroups<std::vector<const Platform*>> by_card;
  for (const Platform& platform : platforms) by_card[platform.card].push_back(&platform);
  std::string text;
  for (const auto& [card, alike] : by_card) {
    std::string lines = ceiling_lines(alike) + flowed("Tokens/s", token_rates(alike)) +
                        flowed("Libraries", against_libraries(comparison, card));
    for (const BackendNames& names : comparison.compared)
      lines += flowed(names.other_title(), against_base(comparison, names, card));
    if (lines.empty()) continue;
    const bool has_shares = lines.find("%)") != std::string::npos;
    text +=
        terminal_text(card) + (has_shares ? ", with shares of the specified peak\n" : "\n") + lines;
  }
  return text;
}

}  // namespace assay
