#include "harness/worker/worker.hpp"

#include <algorithm>
#include <ctime>
#include <system_error>
#include <utility>

#include "fixtures/device/hooks.hpp"
#include "fixtures/device/host.hpp"
#include "fixtures/workload/dry_run.hpp"
#include "fixtures/workload/fitting.hpp"
#include "harness/reproducer/reproducer.hpp"

namespace assay {
namespace {

bool is_the_hosts(const std::exception& error) {
  if (const auto* refusal = dynamic_cast<const std::system_error*>(&error))
    return std::set{ENOMEM, EAGAIN, EMFILE, ENFILE, ENOSPC, EROFS}.contains(
        refusal->code().value());
  return dynamic_cast<const HostTrouble*>(&error) != nullptr ||
         dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
}

Failure failure_from(const std::exception& error, bool was_building, bool is_in_case) {
  Failure failure{error.what()};
  if (is_in_case && dynamic_cast<const DriverError*>(&error) == nullptr)
    failure.cause = Cause::workload;
  if (was_building || dynamic_cast<const BuildFailure*>(&error) != nullptr)
    failure.cause = Cause::build_error;
  if (dynamic_cast<const FalseClock*>(&error) != nullptr) failure.cause = Cause::false_clock;
  if (dynamic_cast<const DeviceBusy*>(&error) != nullptr) failure.cause = Cause::busy;
  if (dynamic_cast<const BadInput*>(&error) != nullptr) failure.cause = Cause::input;
  if (is_the_hosts(error)) failure.cause = Cause::host;
  if (const auto* wrong = dynamic_cast<const WrongAnswer*>(&error)) {
    failure.cause = Cause::wrong_answer;
    failure.wrong_indices = wrong->indices;
  }
  if (const auto* wrong = dynamic_cast<const WrongDelivery*>(&error))
    failure.failed_links = wrong->links;
  return failure;
}

}  // namespace

Worker::~Worker() {
  trial_ = {};
  evictors_.clear();
  unwatched_run_ = nullptr;
  code_ = CaseCode();
  peers_.clear();
  for (auto* device : {&device_, &second_}) {
    if (!*device) continue;
    const DeviceInfo info = (*device)->info();
    device->reset();
    backend(info.backend).close(info);
  }
}

Reply Worker::serve(const Request& request, std::shared_ptr<mpi::Channel> channel) {
  reply_ = {};
  channel_ = std::move(channel);
  try {
    std::visit([this](const auto& one) { carry_out(one); }, request);
  } catch (const Abandoned&) {
    reply_.is_abandoned = true;
  } catch (const std::exception& error) {
    reply_.outcome =
        dynamic_cast<const Skip*>(&error) != nullptr ? Outcome::skipped : Outcome::failed;
    reply_.failure = failure_from(error, std::exchange(is_building_, false), is_in_case_);
  } catch (...) {
    reply_.outcome = Outcome::failed;
    reply_.failure = {"it threw something that is no std::exception", Cause::workload};
  }
  channel_.reset();
  return std::move(reply_);
}

void Worker::carry_out(const request::ListDevices& list) {
  const Backend::Inventory inventory = backend(list.backend).discover();
  listed_ = inventory.devices;
  reply_.answer = inventory;
}

void Worker::carry_out(const request::Open& which) {
  device_ = open(which.device, which.settings);
  reply_.answer = Opened{device_->compiler(), device_->build_options()};
  reply_.libraries = device_->libraries();
}

void Worker::carry_out(request::FindRoom) { reply_.answer = device_->free_bytes(); }

// The first run loads modules, and on some drivers compiles again.
void Worker::carry_out(request::WarmUp) {
  carry_out(request::BeginSeries());
  carry_out(request::Time{1});
}

void Worker::carry_out(request::Audit audit) {
  // A single run may come to count as one of the series.
  if (audit.runs == 1 && !trial_.clock_probe) return carry_out(request::Time{1});
  reply_.answer = time_batch(
      *device_, trial_.clock_probe ? Trial{.run = trial_.clock_probe} : trial_, audit.runs);
}

void Worker::carry_out(request::BeginSeries) {
  if (!trial_.in_place) trial_.reset();
  device_->finish();
}

void Worker::carry_out(request::Check) {
  run_once();
  trial_.check();
}

void Worker::carry_out(request::Release) {
  is_in_case_ = false;
  evictors_.clear();
  const Trial ended = std::exchange(trial_, {});
  const auto unwatched = std::exchange(unwatched_run_, nullptr);
  device_->finish();  // a transfer may still be using the trial's host memory
}

void Worker::carry_out(const request::Record& record) {
  reply_.answer = write_reproducer(
      record.folder, params_of(record.dry.which, record.dry.device),
      {record.case_name, record.message, record.wrong_indices, record.dry.settings});
}

void Worker::carry_out(const request::ListPrograms& list) {
  reply_.answer = first_programs_of(params_of(list.dry.which, list.dry.device), list.dry.settings);
}

void Worker::carry_out(const request::BuildEarly& build) {
  reply_.answer = backend(build.device.backend).build_early(build.device, build.program);
}

Backend& Worker::backend(const std::string& name) const {
  return **std::find_if(backends_.begin(), backends_.end(),
                        [&](const auto& one) { return one->name() == name; });
}

std::unique_ptr<Device> Worker::open(const DeviceInfo& info, const DeviceSettings& settings) {
  auto device = backend(info.backend).open(info, settings);
  watch_builds(*device);
  return device;
}

void Worker::watch_builds(Device& device) {
  device.hooks().on_build = [this](bool is_building) {
    is_building_ = is_building;
    if (on_build_) on_build_(is_building);
  };
}

// Those of this worker's own driver, its own device among them.
std::vector<Peer> Worker::open_peers(const std::map<std::size_t, std::string>& identities) {
  std::vector<DeviceInfo> infos;
  std::vector<Peer> peers;
  for (const auto& entry : identities) {
    const auto found = std::ranges::find(listed_, entry.second, &DeviceInfo::identity);
    if (found == listed_.end())
      throw Skip("a rank cannot see the other devices of its host; show each rank all of them");
    if (found->platform != device_->info().platform) continue;
    infos.push_back(*found);
    peers.push_back({nullptr, entry.first});
  }
  if (infos.size() < 2) return {};
  peers_ = backend(infos.front().backend).open_together(infos, device_->settings());
  for (std::size_t i = 0; i < peers.size(); ++i) {
    watch_builds(*peers_[i]);
    peers[i].device = peers_[i].get();
  }
  return peers;
}

// The next one of the same driver and kind, so that all the devices of a host form a ring.
Device* Worker::open_second() {
  const DeviceInfo& own = device_->info();
  const auto place = std::ranges::find(listed_, own.index, &DeviceInfo::index) - listed_.begin();
  for (std::size_t step = 1; step < listed_.size() && !second_; ++step) {
    const DeviceInfo& other = listed_[(place + step) % listed_.size()];
    if (other.platform == own.platform && other.kind == own.kind)
      second_ = open(other, device_->settings());
  }
  return second_.get();
}

void Worker::run_once() {
  trial_.reset();
  device_->finish();
  trial_.run();
  device_->finish();
}

void Worker::describe_first_run() {
  if (!unwatched_run_) return;
  trial_.run = std::exchange(unwatched_run_, nullptr);
  reply_.code = code_.describe_run();
  reply_.libraries = device_->libraries();
}

void Worker::carry_out(request::Time time) {
  const auto cpu_seconds = [] {
    timespec used{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return static_cast<double>(used.tv_sec) + 1e-9 * static_cast<double>(used.tv_nsec);
  };
  const double before = cpu_seconds();
  if (trial_.in_place) trial_.reset();
  for (const CacheEvictor& evictor : evictors_) evictor.evict();
  Elapsed elapsed = time_batch(*device_, trial_, time.runs);
  elapsed.cpu_seconds = cpu_seconds() - before;
  reply_.answer = elapsed;
  describe_first_run();  // --check-only has no warm-up
}

Params Worker::params_of(const CaseSpec& which, const DeviceInfo& info) const {
  const auto& all = suite_.benchmarks();
  const Benchmark& benchmark = *std::find_if(all.begin(), all.end(), [&](const Benchmark& one) {
    return one.family() == which.family && (one.backend.empty() || one.backend == info.backend);
  });
  return {benchmark, which.point, info, which.tuning, which.files};
}

void Worker::carry_out(const request::Prepare& request) {
  is_in_case_ = true;
  evictors_.clear();
  const Params params = params_of(request.which, device_->info());
  const Benchmark& benchmark = params.benchmark();
  device_->hooks().partner = benchmark.is_on_two_devices ? open_second() : nullptr;
  device_->hooks().early_builds = request.early_builds;
  code_ = CaseCode(request.code_folder);
  FittedTrial fitted;
  code_.watch_preparation([&] {
    fitted = prepare_to_fit(params, *device_,
                            {channel_, request.stress_bytes, open_peers(request.peers)});
  });
  trial_ = std::move(fitted.trial);
  fitted_info_ = fitted.info;
  // A library's code cannot be seen, and that of a helper kernel would pass for it.
  unwatched_run_ = benchmark.role == Role::library || benchmark.is_among_peers
                       ? nullptr
                       : std::exchange(trial_.run, [this] { code_.watch_run(unwatched_run_); });
  if (device_->settings().uses_host_clock &&
      (trial_.clock == Clock::device || trial_.clock_probe)) {
    if (trial_.clock_probe && !request.check_only)
      throw Skip("it reads the device's time stamps, which --clock=host does not trust");
    trial_.clock = Clock::host;
    trial_.clock_probe = nullptr;
  }
  if (request.check_only) trial_.offload = {};
  if (device_->hooks().partner != nullptr)
    trial_.label += (trial_.label.empty() ? "with " : "; with ") + second_->info().selector();
  is_stress_ = benchmark.role == Role::stress;
  const bool is_cold = device_->settings().is_cache_cold;
  reply_.answer =
      TrialTraits{.work = trial_.work,
                  .limit = trial_.limit,
                  .residence = trial_.residence,
                  .clock = trial_.clock,
                  .uses_device_clock = trial_.clock == Clock::device || trial_.clock_probe,
                  .runs_singly = trial_.in_place || is_cold,
                  .label = trial_.label,
                  .transfer_bytes = offload_bytes(trial_.offload),
                  .device_bytes = static_cast<double>(device_->live_bytes()),
                  .is_cache_known = device_->info().is_cache_known,
                  .fitted_knobs = fitted.knobs};
  if (!is_cold) return;
  evictors_.emplace_back(*device_);
  if (device_->hooks().partner != nullptr) evictors_.emplace_back(*second_);
  for (const auto& peer : peers_) evictors_.emplace_back(*peer);
}

void Worker::carry_out(request::Sustain sustain) {
  const double until = host_seconds() + sustain.seconds;
  do {
    trial_.run();
    device_->finish();
  } while (host_seconds() < until);
  trial_.report(reply_.answer.emplace<Figures>());
  // The device stays busy while the ranks confer.
  trial_.run();
  device_->queue().mark();
}

void Worker::carry_out(const request::Conclude& conclude) {
  Figures& figures = reply_.answer.emplace<Figures>(conclude.figures);
  device_->finish();
  figures.transfer_seconds = time_offload(*device_, trial_.offload, transfer_times_);
  try {
    trial_.check();
  } catch (const WrongAnswer&) {
    if (is_stress_) trial_.report(figures);  // how many errors there were
    throw;
  }
  if (trial_.report) trial_.report(figures);
  describe_first_run();  // a burn-in has no warm-up
}

}  // namespace assay
