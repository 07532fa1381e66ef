// Holds one device and one case's trial, and does to them what the supervisor asks.
#pragma once

#include "fixtures/workload/setup.hpp"
#include "harness/worker/cache_evictor.hpp"
#include "harness/worker/case_code.hpp"
#include "harness/worker/protocol.hpp"
#include "harness/worker/stopwatch.hpp"

namespace assay {

namespace mpi {
class Channel;
}

/// What a program is made of.
struct Suite {
  Backends (*make_backends)();
  const std::vector<Benchmark>& (*benchmarks)();
};

class Worker : public NonCopyable {
 public:
  explicit Worker(const Suite& suite, std::function<void(bool is_building)> on_build = {})
      : suite_(suite), backends_(suite.make_backends()), on_build_(std::move(on_build)) {}
  ~Worker() override;

  /// Never throws: an error is in the reply. `channel` is for a case that is across ranks.
  Reply serve(const Request& request, std::shared_ptr<mpi::Channel> channel = {});
  bool has_accelerator() const { return device_ && device_->info().kind != DeviceKind::cpu; }

 private:
  // Each fills in `reply_`.
  void carry_out(const request::ListDevices& list);
  void carry_out(const request::Open& which);
  void carry_out(request::FindRoom);
  void carry_out(const request::Prepare& request);
  void carry_out(request::WarmUp);
  void carry_out(request::Audit audit);
  void carry_out(request::BeginSeries);
  void carry_out(request::Time time);
  void carry_out(request::Sustain sustain);
  void carry_out(const request::Conclude& conclude);
  void carry_out(request::Check);
  void carry_out(request::Release);
  void carry_out(const request::Record& record);
  void carry_out(const request::ListPrograms& list);
  void carry_out(const request::BuildEarly& build);
  void carry_out(request::CountCards) { reply_.answer = count_nvml_cards(); }
  void carry_out(request::DescribeCard card) { reply_.answer = describe_nvml_card(card.index); }
  void carry_out(const request::OpenSensors& of) { sensors_ = find_sensors(of.device); }
  void carry_out(request::ReadSensors how) { reply_.answer = sensors_->read(how.with_energy); }
  void carry_out(request::ReadState) { reply_.answer = sensors_->state().facts(""); }
  void carry_out(request::ReadOccupancy) { reply_.answer = sensors_->occupancy(); }

  Backend& backend(const std::string& name) const;
  std::unique_ptr<Device> open(const DeviceInfo& info, const DeviceSettings& settings);
  Device* open_second();
  std::vector<Peer> open_peers(const std::map<std::size_t, std::string>& identities);
  void watch_builds(Device& device);
  void run_once();
  void describe_first_run();
  Params params_of(const CaseSpec& which, const DeviceInfo& info) const;

  Suite suite_;
  Backends backends_;
  std::function<void(bool)> on_build_;
  bool is_building_ = false;
  /// Of the request that is being served.
  Reply reply_;
  std::shared_ptr<mpi::Channel> channel_;
  std::vector<DeviceInfo> listed_;
  std::unique_ptr<Device> device_, second_;
  std::vector<std::unique_ptr<Device>> peers_;
  std::unique_ptr<Sensors> sensors_;
  std::shared_ptr<DeviceInfo> fitted_info_;
  Trial trial_;
  CaseCode code_;
  /// The trial's own `run`, for as long as `code_` watches it.
  std::function<void()> unwatched_run_;
  std::vector<CacheEvictor> evictors_;
  bool is_in_case_ = false;
  bool is_stress_ = false;
  TransferTimes transfer_times_;
};

}  // namespace assay
