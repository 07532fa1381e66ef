#include "harness/devices/remote_sensors.hpp"

#include <fmt/format.h>

#include "harness/devices/host_trouble.hpp"

namespace assay {
namespace {

class RemoteSensors final : public Sensors {
 public:
  RemoteSensors(std::unique_ptr<WorkerLink> worker, const DeviceInfo& device,
                const Options& options)
      : worker_(std::move(worker)), device_(device), options_(&options) {
    ask(request::OpenSensors{device});
  }

  Reading read(bool with_energy) override {
    return ask(request::ReadSensors{with_energy}).as<Reading>();
  }
  Occupancy occupancy() override { return ask(request::ReadOccupancy()).as<Occupancy>(); }
  DeviceState state() override {
    DeviceState state = DeviceState::from(ask(request::ReadState()).as<Facts>(), "");
    state.merge(loss_, /*is_later=*/true);
    return state;
  }

 private:
  Reply ask(const Request& request) {
    if (!worker_) return {};
    const double patience = options_->housekeeping_seconds();
    Reply reply = worker_->ask(request, patience);
    if (reply.outcome == Outcome::measured) return reply;
    worker_.reset();
    check_the_host(reply.failure, device_);
    if (party_of(reply.failure.cause) == Party::host) {
      loss_.set(field::host_trouble, reply.failure.message);
    } else {
      loss_.set(field::unusable,
                reply.failure.cause == Cause::hang
                    ? fmt::format("its driver gave no answer about it within {:.2g} s", patience)
                    : "its driver could not be asked about it: " + reply.failure.message);
    }
    return {};
  }

  std::unique_ptr<WorkerLink> worker_;
  DeviceInfo device_;
  const Options* options_;
  DeviceState loss_;
};

}  // namespace

std::unique_ptr<Sensors> remote_sensors(std::unique_ptr<WorkerLink> worker,
                                        const DeviceInfo& device, const Options& options) {
  return std::make_unique<RemoteSensors>(std::move(worker), device, options);
}

}  // namespace assay
