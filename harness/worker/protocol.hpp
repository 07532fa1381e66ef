// What the supervisor asks of a worker, and what it hears back.
#pragma once

#include <variant>

#include "analysis/result.hpp"
#include "fixtures/device/device.hpp"
#include "fixtures/workload/params.hpp"
#include "fixtures/workload/trial.hpp"
#include "harness/telemetry/sensors.hpp"

namespace assay {

/// What the supervisor needs to know of a Trial.
struct TrialTraits {
  Work work;
  Limit limit = Limit::memory;
  std::optional<Residence> residence;
  Clock clock = Clock::device;
  bool uses_device_clock = true;
  /// Each run needs its inputs restored or the cache emptied first.
  bool runs_singly = false;
  std::string label;
  double transfer_bytes = 0;
  double device_bytes = 0;
  bool is_cache_known = true;
  KnobValues fitted_knobs;  ///< if the defaults did not fit the device
};

struct Elapsed {
  double seconds = 0;       ///< on the trial's clock
  double host_seconds = 0;  ///< around it
  double cpu_seconds = 0;   ///< of the worker's thread
};

struct Opened {
  std::string compiler;
  std::vector<std::string> build_options;
};

/// A case, as another process can find it.
struct CaseSpec {
  std::string family;
  Values point;
  Tuning tuning;
  InputFiles files;
};

/// A case on a device that is not opened.
struct DryCase {
  CaseSpec which;
  DeviceInfo device;
  DeviceSettings settings;
};

/// The comment on each says what the reply's answer is, if it has one.
namespace request {

/// A Backend::Inventory.
struct ListDevices {
  std::string backend;
};
/// An Opened.
struct Open {
  DeviceInfo device;
  DeviceSettings settings;
};
/// The device's free bytes.
struct FindRoom {};
/// The TrialTraits.
struct Prepare {
  CaseSpec which;
  std::size_t stress_bytes = 0;
  bool check_only = false;
  std::string code_folder;
  /// For a case among peers: the identity of each of the host's devices, by its first rank.
  std::map<std::size_t, std::string> peers;
  EarlyBuilds early_builds;
};
/// One run. An Elapsed.
struct WarmUp {};
/// Times the runs, or the trial's probe of its clock. An Elapsed.
struct Audit {
  std::size_t runs = 0;
};
/// Poisons the outputs.
struct BeginSeries {};
/// Times the runs as one batch. An Elapsed.
struct Time {
  std::size_t runs = 0;
};
/// Runs for so long, and leaves the device busy. The Figures so far.
struct Sustain {
  double seconds = 0;
};
/// Times the transfers and checks. These Figures with the trial's own, even if the check fails.
struct Conclude {
  Figures figures;
};
/// One untimed run, and its check.
struct Check {};
struct Release {};
/// Writes a reproducer. The command that builds it.
struct Record {
  DryCase dry;
  std::string folder, case_name, message;
  std::vector<std::size_t> wrong_indices;
};
/// The ProgramSources of the case.
struct ListPrograms {
  DryCase dry;
};
/// An EarlyBuild.
struct BuildEarly {
  DeviceInfo device;
  ProgramSource program;
};

/// How many cards NVML has.
struct CountCards {};
/// The DeviceInfo of one of them.
struct DescribeCard {
  std::size_t index = 0;
};
/// Needs no back end, and leaves the device alone.
struct OpenSensors {
  DeviceInfo device;
};
/// A Reading.
struct ReadSensors {
  bool with_energy = false;
};
/// The Facts of a DeviceState.
struct ReadState {};
/// An Occupancy.
struct ReadOccupancy {};

}  // namespace request

using Request =
    std::variant<request::ListDevices, request::Open, request::FindRoom, request::Prepare,
                 request::WarmUp, request::Audit, request::BeginSeries, request::Time,
                 request::Sustain, request::Conclude, request::Check, request::Release,
                 request::Record, request::ListPrograms, request::BuildEarly, request::CountCards,
                 request::DescribeCard, request::OpenSensors, request::ReadSensors,
                 request::ReadState, request::ReadOccupancy>;

using Answer = std::variant<std::monostate, Backend::Inventory, Opened, std::size_t, TrialTraits,
                            Elapsed, Figures, std::string, std::vector<ProgramSource>, EarlyBuild,
                            DeviceInfo, Reading, Facts, Occupancy>;

/// Why a request was not carried out.
struct Failure {
  std::string message;
  Cause cause = Cause::driver_error;
  /// What the worker was doing, if it crashed or hung.
  std::string phase;
  FailedLinks failed_links;
  /// The first and the last element that a check found wrong.
  std::vector<std::size_t> wrong_indices;
};

struct Reply {
  Outcome outcome = Outcome::measured;
  Failure failure;  ///< of a skip, only the message
  Answer answer;
  /// Another rank left the case, so there is nothing to tell.
  bool is_abandoned = false;
  /// If set, this only tells where the worker has got to, and the reply is still to come.
  std::optional<bool> is_building;
  /// After a case's first run: the fields about its code, and the driver's libraries by then.
  Figures code;
  std::set<std::string> libraries;

  /// The answer, or an empty one if there is none.
  template <class T>
  T as() const {
    const T* value = std::get_if<T>(&answer);
    return value ? *value : T{};
  }
  /// The worker has crashed or was killed, and can be asked no more.
  bool has_lost_worker() const { return !failure.phase.empty(); }
};

/// Message is Request or Reply. They give false or nothing once the other end has gone.
template <class Message>
bool send_message(int socket, const Message& message);
template <class Message>
std::optional<Message> receive_message(int socket);

}  // namespace assay
