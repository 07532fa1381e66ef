// Chooses the setting of a case's knobs to try next. It walks outwards from the fastest so far, and
// expects a change of one knob to do what it did elsewhere.
#pragma once

#include <set>

#include "fixtures/workload/params.hpp"

namespace assay {

class KnobSearch {
 public:
  /// All the knobs that the case has once these are set; nothing if it cannot take them.
  using Completion = std::function<std::optional<KnobValues>(const KnobValues&)>;

  KnobSearch(const std::vector<Knob>& knobs, Completion complete);

  /// Infinity for a setting that gave no time. It may correct an earlier record, but the first
  /// must keep its time.
  void record(const KnobValues& setting, double seconds);
  /// One that was neither recorded nor given before; nothing once none is left.
  std::optional<KnobValues> next();

 private:
  struct Move {
    std::string key;
    std::uint64_t value;
    bool is_fine;   ///< to the next rung, where the others go by a factor of two or four
    double effect;  ///< expected, on the logarithm of the time
  };
  struct Guess {
    double log_time;
    KnobValues setting;
  };

  std::vector<Move> moves_from(const KnobValues& setting) const;
  void add_neighbours(const KnobValues& setting, double log_time, std::vector<Guess>& to) const;
  std::vector<Guess> guesses() const;

  std::map<std::string, Values> ladders_;
  Completion complete_;
  std::map<KnobValues, double> log_times_;
  std::set<KnobValues> seen_;
  /// The latest effect of changing a knob from one value to another.
  std::map<std::tuple<std::string, std::uint64_t, std::uint64_t>, double> effects_;
};

}  // namespace assay
