#include "harness/tuner/case_tuner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/statistics.hpp"
#include "fixtures/device/host.hpp"
#include "harness/tuner/knob_search.hpp"

namespace assay {
namespace {

constexpr double sample_seconds = 0.005;
constexpr double hopeless_ratio = 1.3;
// Of two equal settings, one wins so many of the turns in one case of a hundred.
constexpr std::size_t turns = 10;
constexpr std::size_t turns_to_win = 9;
constexpr double least_gain = 1.005;
constexpr double no_time = INFINITY;

class CaseTuner {
 public:
  CaseTuner(const Case& which, const DeviceInfo& device, Tuning start, WorkerPool& pool,
            const TuningTime& time)
      : case_(&which), device_(&device), start_(std::move(start)), pool_(&pool), time_(time) {}

  TunedCase run(const std::function<void(const TunedCase&)>& progressed) {
    if (!measure_start()) return result_;
    KnobSearch search(case_->benchmark->knobs,
                      [this](const KnobValues& knobs) { return completed(knobs); });
    search.record(result_.start, result_.start_seconds);
    for (double round = load_seconds_; host_seconds() + round + reserve() < time_.share_ends;) {
      const double began = host_seconds();
      if (!try_round(search)) break;
      round = (round + host_seconds() - began) / 2;
      progressed(result_);
    }
    if (result_.best != result_.start) confirm();
    return result_;
  }

 private:
  Tuning with(const KnobValues& knobs) const { return {start_.for_cpu, knobs}; }

  std::optional<KnobValues> completed(const KnobValues& knobs) const {
    try {
      return case_->params(*device_, with(knobs)).knobs();
    } catch (const UsageError&) {
      return std::nullopt;
    }
  }

  /// The time that `confirm` needs.
  double reserve() const {
    const double turn = std::max(result_.start_seconds, sample_seconds) +
                        std::max(result_.best_seconds, sample_seconds) + 2 * overhead_seconds_;
    return 1.2 * turns * turn + load_seconds_ * (pool_size_ > 1 ? 1.5 : turns / 2.0);
  }

  double allow() const { return std::min(time_.budget_ends - host_seconds(), patience_); }

  std::vector<Reply> load(const std::vector<Tuning>& tunings) {
    return pool_->load(*case_, tunings, allow(), time_.budget_ends);
  }

  bool went_well(const Reply& reply, const KnobValues& knobs) {
    if (reply.outcome != Outcome::failed) return reply.outcome == Outcome::measured;
    if (reply.failure.cause != Cause::hang) {
      result_.failures.push_back(tune_flag(knobs) + ": " + reply.failure.message);
    } else if (host_seconds() < time_.budget_ends) {  // the end of the budget shows nothing
      result_.timeouts.push_back(
          fmt::format("{}: no answer within {:.0f} s, so it hangs or is very slow",
                      tune_flag(knobs), patience_));
    }
    return false;
  }

  bool is_right(std::size_t worker, const KnobValues& knobs) {
    const Reply reply = pool_->ask(worker, request::Check(), allow());
    if (reply.outcome == Outcome::measured || reply.failure.cause == Cause::wrong_answer)
      result_.checked[knobs] = reply.outcome == Outcome::measured;
    return went_well(reply, knobs);
  }

  /// Of one run, in a batch of runs that are expected to take so long each.
  double time_of(std::size_t worker, const KnobValues& knobs, double expected) {
    const double runs = runs_singly_ ? 1 : std::ceil(std::min(sample_seconds / expected, 1000.0));
    const double began = host_seconds();
    const Reply reply = pool_->ask(worker, request::Time{static_cast<std::size_t>(runs)}, allow());
    const double seconds = reply.as<Elapsed>().seconds;
    if (!went_well(reply, knobs) || seconds <= 0) return no_time;
    overhead_seconds_ = std::max(host_seconds() - began - seconds, 0.0);
    return seconds / runs;
  }

  /// Noise only adds time, so the least of a few counts.
  double best_time_of(std::size_t worker, const KnobValues& knobs, double to_beat) {
    double best = time_of(worker, knobs, sample_seconds);
    for (int i = 0; i < 3 && std::isfinite(best); ++i) {
      // A short run alone is mostly its launch.
      if (best > hopeless_ratio * to_beat && (i > 0 || best > sample_seconds)) break;
      const double again = time_of(worker, knobs, best);
      best = std::isfinite(again) ? std::min(best, again) : no_time;
    }
    return best;
  }

  bool measure_start() {
    pool_->grow_to(1);
    const double began = host_seconds();
    const Reply reply = load({start_}).front();
    load_seconds_ = host_seconds() - began;
    if (reply.outcome == Outcome::skipped) result_.obstacle = reply.failure.message;
    if (!result_.obstacle.empty()) return false;
    const auto traits = reply.as<TrialTraits>();
    const KnobValues& fitted = traits.fitted_knobs;
    const KnobValues knobs = fitted.empty() ? case_->params(*device_, start_).knobs() : fitted;
    runs_singly_ = traits.runs_singly;
    const bool is_sound = went_well(reply, knobs) && is_right(0, knobs);
    const double sound_seconds = host_seconds() - began;
    const double seconds = is_sound ? best_time_of(0, knobs, no_time) : no_time;
    if (!std::isfinite(seconds)) {
      const bool has_failed = !result_.failures.empty() || !result_.timeouts.empty();
      result_.obstacle = has_failed                           ? "its first setting failed"
                         : host_seconds() > time_.budget_ends ? "no time was left"
                                                              : "its clock did not advance";
      return false;
    }
    result_.start = result_.best = knobs;
    result_.start_seconds = result_.best_seconds = seconds;
    patience_ = time_.timeout.value_or(std::max(10.0, 4 * sound_seconds));
    pool_size_ = pool_->room_for(traits.device_bytes);
    return true;
  }

  /// False once no setting is left.
  bool try_round(KnobSearch& search) {
    pool_size_ = pool_->grow_to(pool_size_);
    std::vector<Tuning> tunings;
    while (tunings.size() < pool_size_) {
      const auto knobs = search.next();
      if (!knobs) break;
      tunings.push_back(with(*knobs));
    }
    const std::vector<Reply> loaded = load(tunings);
    std::vector<bool> is_loaded;
    for (std::size_t i = 0; i < tunings.size(); ++i)
      is_loaded.push_back(went_well(loaded[i], tunings[i].overrides));

    std::multimap<double, std::size_t> fastest_first;
    for (std::size_t i = 0; i < tunings.size(); ++i) {
      const KnobValues& knobs = tunings[i].overrides;
      const double seconds = is_loaded[i] ? best_time_of(i, knobs, result_.best_seconds) : no_time;
      search.record(knobs, seconds);
      fastest_first.emplace(seconds, i);
      if (std::isfinite(seconds)) result_.tried.emplace_back(knobs, seconds);
    }
    for (const auto& [seconds, i] : fastest_first) {
      if (seconds >= result_.best_seconds) break;
      if (is_right(i, tunings[i].overrides)) {
        result_.best = tunings[i].overrides;
        result_.best_seconds = seconds;
      } else {
        search.record(tunings[i].overrides, no_time);
      }
    }
    return !tunings.empty();
  }

  /// The times of the start and of the winner, or fewer if one failed. A lone worker has to load
  /// each again for its turn.
  std::array<std::vector<double>, 2> take_turns() {
    const std::array sides{result_.start, result_.best};
    const std::array expected{result_.start_seconds, result_.best_seconds};
    const bool has_two = pool_->grow_to(pool_size_) > 1;
    std::array<std::vector<double>, 2> times;
    std::vector<Reply> loaded;
    if (has_two) loaded = load({with(sides[0]), with(sides[1])});
    if (has_two && !(went_well(loaded[0], sides[0]) && went_well(loaded[1], sides[1])))
      return times;
    for (std::size_t step = 0; step < 2 * turns; ++step) {
      const std::size_t side = (step + 1) / 2 % 2;  // A B, B A, A B: a drift favours neither
      const KnobValues& knobs = sides.at(side);
      const bool is_held = has_two || (step > 0 && step % 2 == 0);
      if (!is_held && !went_well(load({with(knobs)}).front(), knobs)) break;
      const double seconds = time_of(has_two ? side : 0, knobs, expected.at(side));
      if (!std::isfinite(seconds)) break;
      times.at(side).push_back(seconds);
    }
    return times;
  }

  void confirm() {
    const std::size_t failures = result_.failures.size() + result_.timeouts.size();
    const auto [of_start, of_best] = take_turns();
    const bool is_whole = of_start.size() + of_best.size() == 2 * turns;
    // Out of time, the winner stands as it would after an interruption.
    if (!is_whole && result_.failures.size() + result_.timeouts.size() == failures) return;
    std::size_t wins = 0;
    for (std::size_t i = 0; is_whole && i < turns; ++i) wins += of_best[i] < of_start[i] ? 1 : 0;
    result_.is_confirmed = wins >= turns_to_win && median(of_start) > least_gain * median(of_best);
    if (is_whole) result_.start_seconds = median(of_start);
    result_.best_seconds = result_.is_confirmed ? median(of_best) : result_.start_seconds;
    if (!result_.is_confirmed) result_.best = result_.start;
  }

  const Case* case_;
  const DeviceInfo* device_;
  Tuning start_;
  WorkerPool* pool_;
  TuningTime time_;
  TunedCase result_;
  double patience_ = time_.timeout.value_or(usual_timeout);
  bool runs_singly_ = false;
  double load_seconds_ = 0;
  double overhead_seconds_ = 0;  ///< around a batch, as for restoring what it overwrites
  std::size_t pool_size_ = 1;
};

}  // namespace

std::string tune_flag(const KnobValues& knobs) {
  return "--tune=" + replaced(text_of(knobs), " ", ",");
}

TunedCase tune_case(const Case& which, const DeviceInfo& device, const Tuning& start,
                    WorkerPool& pool, const TuningTime& time,
                    const std::function<void(const TunedCase&)>& progressed) {
  return CaseTuner(which, device, start, pool, time).run(progressed);
}

}  // namespace assay
