#include "harness/reproducer/reproducer.hpp"

#include <fmt/format.h>

#include <typeinfo>

#include "base/text.hpp"
#include "harness/reproducer/recording_device.hpp"

namespace assay {
namespace {

// The build makes them from the files of runtime/.
constexpr const char* replay_header =
#include "replay.inc"
    ;
constexpr const char* replay_opencl_header =
#include "replay_opencl.inc"
    ;
constexpr const char* replay_cuda_header =
#include "replay_cuda.inc"
    ;

constexpr const char* calls_its_own =
    "it calls a library or its back end's own API, and only assay's portable commands are recorded";

void require_recordable(const Benchmark& benchmark) {
  if (benchmark.is_across_ranks) {
    throw std::runtime_error(
        "it exchanges messages with other ranks, which one program cannot replay");
  }
  if (benchmark.is_on_two_devices || benchmark.is_among_peers)
    throw std::runtime_error("it uses two devices, and only one is recorded");
  // These may go to the driver without asking the device first.
  const bool is_native = benchmark.role == Role::library || benchmark.role == Role::overhead;
  if (is_native && !benchmark.backend.empty()) throw std::runtime_error(calls_its_own);
}

std::string about(const FailedCase& failed, const Params& params) {
  const DeviceInfo& device = params.info();
  std::string knobs = params.knobs_text();
  if (params.benchmark().role == Role::stress) knobs += ", on a few KiB and with no lasting load";
  return fmt::format(
      "One run of {}{}, as assay {} gave it to\n{} ({}, driver {}). It failed there:\n\n{}",
      failed.name, knobs.empty() ? "" : "\nwith " + knobs, ASSAY_VERSION, device.name,
      device.platform, device.driver, trimmed(failed.message));
}

}  // namespace

std::string write_reproducer(const std::string& folder, const Params& params,
                             const FailedCase& failed) {
  require_recordable(params.benchmark());
  const DeviceInfo& info = params.info();
  reproducer::DataFolder files(folder);
  reproducer::RecordingDevice device(info, failed.compile, files, failed.wrong_indices);
  reproducer::Script script;
  try {
    script = device.record(prepare(params, device));
  } catch (const std::bad_cast&) {
    throw std::runtime_error(calls_its_own);
  }
  files.append(reproducer::main_file_name(info), main_source(script, info, about(failed, params)));
  files.append("replay.h", replay_header);
  files.append("replay_" + info.backend + ".h",
               info.backend == "cuda" ? replay_cuda_header : replay_opencl_header);
  files.publish();
  return reproducer::build_command(info);
}

}  // namespace assay
