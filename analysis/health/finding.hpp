// What a rule finds.
#pragma once

#include "analysis/device_record.hpp"

namespace assay {

/// Of the middle one's work per cycle. A sound card's agree to a tenth of a percent.
inline constexpr double least_share_of_a_multiprocessor = 0.982;

/// From best to worst.
enum class Health { healthy, unknown, unhealthy };
std::string_view name_of(Health health);
int exit_status_for(Health health);

/// In the order they are listed.
enum class Trouble {
  absent,
  failed,
  faulty,
  link,
  host,
  incomplete,
  slow,
  skipped,
  missing,
  unjudged
};
std::string_view name_of(Trouble trouble);

/// What a time is held against, from the weakest to the strongest.
enum class SpeedBasis { specification, like_devices, reference, expected };
std::string_view name_of(SpeedBasis basis);

struct Finding {
  /// What it makes of its device or host. One that leaves it healthy is a warning, or a gap.
  Health verdict = Health::unhealthy;
  Trouble trouble = Trouble::faulty;
  std::string evidence;
  std::string cause;
  std::string action;
  std::string case_name;        ///< empty where it concerns the whole device
  std::optional<double> ratio;  ///< its time over the healthy time
  bool names_its_unit = false;  ///< in the evidence, so that the case's name adds little

  const DeviceRecord* device = nullptr;  ///< none for a link, a job or what is absent
  std::string host;
  std::optional<std::size_t> rank;
  /// The other end, if the finding is about one pair.
  std::string peer;
  std::optional<std::size_t> peer_rank;

  /// Like devices ran something that this one did not. That tells of the run, not of the device.
  bool is_gap() const { return trouble == Trouble::skipped || trouble == Trouble::missing; }
  bool is_warning() const { return verdict == Health::healthy && !is_gap(); }
  bool is_between_hosts() const { return peer_rank && peer != host; }
  /// The evidence, after the name of its case unless it says what it is about.
  std::string headline() const;
  /// That, the cause and the action, on a line each.
  std::string in_words() const;
};
using Findings = std::vector<Finding>;

/// Whether `one` is listed before `other`.
bool is_graver(const Finding& one, const Finding& other);

/// What the user says there should be.
struct Expectations {
  std::optional<double> threshold;  ///< how much slower than healthy a device may be
  std::size_t devices = 0;
  bool allow_missing = false;
  bool is_strict = false;  ///< a warning counts as unhealthy
  std::vector<std::string> hosts;
  std::string model;

  double case_threshold() const { return threshold.value_or(0.10); }
};

}  // namespace assay
