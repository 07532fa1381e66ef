#include "harness/reproducer/reproducer.hpp"

#include <fmt/format.h>

#include <map>
#include <typeinfo>

#include "base/text.hpp"
#include "fixtures/device/guards.hpp"
#include "harness/reproducer/recording_device.hpp"

namespace assay {
namespace {

/// By file name: replay.h, and the header that each back end has in its folder.
const std::map<std::string, const char*> replay_headers{
#include "replay_headers.inc"
};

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
  if (failed.message.find(overrun_opening) != std::string::npos)
    throw std::runtime_error(
        "its answer is right, and a reproducer has no guards around its buffers");
  const DeviceInfo& info = params.info();
  reproducer::DataFolder files(folder);
  reproducer::RecordingDevice device(info, failed.compile, files, failed.wrong_indices);
  reproducer::Script script;
  try {
    script = device.record(prepare(params, device));
  } catch (const std::bad_cast&) {
    throw std::runtime_error(calls_its_own);
  }
  files.append(std::string(info.traits().reproducer_file),
               main_source(script, info, about(failed, params)));
  for (const std::string& header : {std::string("replay.h"), "replay_" + info.backend + ".h"})
    files.append(header, replay_headers.at(header));
  files.publish();
  return std::string(info.traits().reproducer_build);
}

}  // namespace assay
