#include "harness/tuner/knob_search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace assay {
namespace {

// What an untried move is hoped to do. Strides come first, and two moves at once come last.
constexpr double hope_of_stride = -0.1;
constexpr double hope_of_fine_move = -0.02;
constexpr double hope_of_trade = -0.01;  // one knob doubles and another halves
constexpr double doubt_of_leap = 0.085;
constexpr double doubt_of_pair = 0.06;
// A move that helped or hurt elsewhere does so less surely here.
constexpr double trust_in_effects = 0.5;
// What lies around the fastest setting comes well before what lies around the next.
constexpr double weight_of_lag = 3;
constexpr std::size_t most_origins = 8;

/// Every value of a short rule. Of a long one, those with at most three significant bits.
Values ladder_of(const Rule& rule) {
  Values ladder;
  for (std::uint64_t i = 0; rule.count() <= 16 && i < rule.count(); ++i)
    ladder.push_back(rule.at(i));
  for (std::uint64_t value = 1; rule.count() > 16 && value <= 1_Mi;
       value += std::max<std::uint64_t>(std::bit_floor(value) / 4, 1)) {
    if (rule.allows(value)) ladder.push_back(value);
  }
  std::ranges::sort(ladder);
  return ladder;
}

/// The farthest rung within `factor` of `value`, but at least the next; `value` if there is none.
std::uint64_t rung_from(const Values& ladder, std::uint64_t value, std::uint64_t factor,
                        bool is_up) {
  if (is_up) {
    const auto next = std::ranges::upper_bound(ladder, value);
    if (next == ladder.end()) return value;
    return *std::max(next, std::ranges::upper_bound(ladder, factor * value) - 1);
  }
  const auto own = std::ranges::lower_bound(ladder, value);
  if (own == ladder.begin()) return value;
  return *std::min(own - 1, std::ranges::lower_bound(ladder, value / factor));
}

}  // namespace

KnobSearch::KnobSearch(const std::vector<Knob>& knobs, Completion complete)
    : complete_(std::move(complete)) {
  for (const Knob& knob : knobs) ladders_[knob.key] = ladder_of(knob.rule);
}

void KnobSearch::record(const KnobValues& setting, double seconds) {
  seen_.insert(setting);
  const double log_time = log_times_[setting] = std::log(seconds);
  for (const auto& [key, value] : setting) {
    KnobValues other = setting;
    for (const std::uint64_t rung : ladders_.at(key)) {
      other[key] = rung;
      const auto found = log_times_.find(other);
      if (found == log_times_.end() || found->second == log_time) continue;
      const double effect = std::clamp(log_time - found->second, -1.0, 1.0);
      effects_[{key, rung, value}] = effect;
      effects_[{key, value, rung}] = -effect;
    }
  }
}

std::vector<KnobSearch::Move> KnobSearch::moves_from(const KnobValues& setting) const {
  std::vector<Move> moves;
  for (const auto& knob : setting) {
    const std::uint64_t value = knob.second;
    const auto add = [&](std::uint64_t rung, bool is_fine, double hope) {
      const auto known = effects_.find({knob.first, value, rung});
      const double effect = known == effects_.end() ? hope : trust_in_effects * known->second;
      moves.push_back({knob.first, rung, is_fine, effect});
      return effect;
    };
    for (const bool is_up : {true, false}) {
      const auto rung = [&](std::uint64_t factor) {
        return rung_from(ladders_.at(knob.first), value, factor, is_up);
      };
      if (rung(1) == value) continue;
      const double of_stride = add(rung(2), false, hope_of_stride);
      if (rung(1) != rung(2)) add(rung(1), true, hope_of_fine_move + std::max(of_stride, 0.0) / 2);
      // Where there are few knobs, leaps give a round's spare workers something to learn from.
      if (rung(4) != rung(2)) add(rung(4), false, of_stride + doubt_of_leap);
    }
  }
  return moves;
}

// Some knobs are tied by a constraint, or by a product that matters, and only move together.
void KnobSearch::add_neighbours(const KnobValues& setting, double log_time,
                                std::vector<Guess>& to) const {
  const std::vector<Move> moves = moves_from(setting);
  for (auto first = moves.begin(); first != moves.end(); ++first) {
    KnobValues moved = setting;
    moved[first->key] = first->value;
    if (!seen_.contains(moved)) to.push_back({log_time + first->effect, moved});
    for (auto second = first + 1; second != moves.end(); ++second) {
      if (second->key == first->key || second->is_fine != first->is_fine) continue;
      KnobValues both = moved;
      both[second->key] = second->value;
      if (seen_.contains(both)) continue;
      const bool is_trade =
          (first->value > setting.at(first->key)) != (second->value > setting.at(second->key));
      const double effect = (first->effect + second->effect) / 2 + doubt_of_pair;
      to.push_back(
          {log_time + std::min(effect, is_trade && !first->is_fine ? hope_of_trade : doubt_of_pair),
           std::move(both)});
    }
  }
}

std::vector<KnobSearch::Guess> KnobSearch::guesses() const {
  std::multimap<double, const KnobValues*> fastest_first;
  // Those that failed come last, and still lead to what lies beyond them.
  for (const auto& [setting, log_time] : log_times_) fastest_first.emplace(log_time, &setting);
  std::vector<Guess> all;
  std::size_t origins = 0;
  for (const auto& [log_time, setting] : fastest_first) {
    const std::size_t before = all.size();
    const double best = fastest_first.begin()->first;
    add_neighbours(*setting, best + weight_of_lag * (log_time - best), all);
    if (all.size() > before && ++origins == most_origins) break;
  }
  std::ranges::stable_sort(all, {}, &Guess::log_time);
  return all;
}

std::optional<KnobValues> KnobSearch::next() {
  for (auto all = guesses(); !all.empty(); all = guesses()) {
    for (const Guess& guess : all) {
      auto whole = seen_.contains(guess.setting) ? std::nullopt : complete_(guess.setting);
      const bool is_new = whole && seen_.insert(*whole).second;
      seen_.insert(guess.setting);
      if (is_new) return whole;
    }
  }
  return std::nullopt;
}

}  // namespace assay
