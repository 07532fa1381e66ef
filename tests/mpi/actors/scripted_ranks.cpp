// assay-mpi with imaginary devices. The rank that FAULTY_RANK names does what each case's name
// says, and its driver what DRIVER_FAULT says. Rank r takes 1 + r / 10 ms for a run,
// or 1 ms if SAME_SPEED is set.
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "fixtures/device/dry_device.hpp"
#include "fixtures/workload.hpp"
#include "harness/ranks/mpi/mpi_job.hpp"
#include "harness/supervisor/program.hpp"
#include "harness/supervisor/watchdog.hpp"
#include "harness/worker/worker_main.hpp"

namespace assay {
namespace {

std::string setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_faulty(std::size_t rank) { return setting("FAULTY_RANK") == std::to_string(rank); }

void hang() {
  std::fputs("hanging\n", stderr);
  for (;;) pause();
}

class ImaginaryBackend final : public Backend {
 public:
  ImaginaryBackend(std::string name, std::size_t rank)
      : name_(std::move(name)), fault_(is_faulty(rank) ? setting("DRIVER_FAULT") : "") {}

  std::string name() const override { return name_; }

  Inventory discover() override {
    if (fault_ == "hangs") hang();
    if (fault_ == "crashes_" + name_) std::raise(SIGSEGV);
    if (fault_ == "no_device" || fault_ == "no_" + name_) return {.problem = "fell off the bus"};
    const std::string count = setting("DEVICES");
    Inventory inventory;
    for (unsigned index = 0; index < (count.empty() ? 4 : std::stoul(count)); ++index) {
      inventory.devices.push_back({.backend = name_,
                                   .index = index,
                                   .name = fault_ == "small" ? "Small GPU" : "Big GPU",
                                   .pci_address = format_pci_address(0xffff, index, 0, 0),
                                   .memory_bytes = (fault_ == "small" ? 4 : 24) * gibi,
                                   .compute_capability = 90});
    }
    return inventory;
  }

  std::unique_ptr<Device> open(const DeviceInfo& info, const DeviceSettings& settings) override {
    if (fault_ == "cannot_open") throw std::runtime_error("the device is busy");
    // A card in exclusive-process mode: the lock is its one context.
    if (const std::string path = setting("EXCLUSIVE"); !path.empty()) {
      context_ = ::open(path.c_str(), O_CREAT | O_RDONLY | O_CLOEXEC, 0666);
      if (flock(context_, LOCK_EX | LOCK_NB) != 0) throw std::runtime_error("the device is busy");
    }
    return std::make_unique<DryDevice>(info, settings);
  }

  void close(const DeviceInfo& /*info*/) override { ::close(context_); }

 private:
  std::string name_;
  std::string fault_;
  int context_ = -1;
};

/// `fault` is empty on a healthy rank. `talk` is a run's communication.
Trial act(const std::string& fault, std::size_t rank, const std::function<void()>& talk) {
  if (fault == "lacks_feature") throw Skip("the device has no double precision");
  if (fault == "cannot_allocate") throw DriverError("allocating 1 GiB: out of memory");
  const double lag = setting("SAME_SPEED").empty() ? 1e-4 * static_cast<double>(rank) : 0;
  const double seconds = fault == "slow" ? 0.02 : 1e-3 + lag;
  const auto runs = std::make_shared<int>();
  return {.work = {.bytes = 1e6},
          .clock = Clock::reported,
          .run =
              [=] {
                usleep(static_cast<useconds_t>(1e6 * seconds) + 1);
                if (++*runs == 3) {
                  if (fault == "throws") throw DriverError("the launch failed");
                  if (fault == "hangs") hang();
                  if (fault == "freezes") std::raise(SIGSTOP);
                  if (fault == "sabotages")
                    expect("status", 0, std::system(setting("SABOTAGE").c_str()), 0);
                  if (fault == "dies") std::raise(SIGKILL);
                }
                talk();
              },
          .check =
              [=] {
                if (fault == "miscalculates") throw WrongAnswer("a", 7, 1, 2);
                talk();
              },
          .reported_seconds = [=] { return seconds; }};
}

void declare_script(std::size_t rank) {
  for (const std::string variant :
       {"first", "cannot_allocate", "throws", "miscalculates", "lacks_feature", "slow", "hangs",
        "freezes", "dies", "sabotages", "last"}) {
    const std::string fault = is_faulty(rank) ? variant : "";
    declare("apart/" + variant, [=](Setup&) { return act(fault, rank, [] {}); });
    const auto jointly = [=](Setup& s) {
      const auto& channel = s.channel();
      const auto buffer = HostBuffer<char>::pageable(2 * mebi);
      return act(fault, rank, [=] {
        const int size = channel->size();
        auto in = channel->receive((channel->rank() + size - 1) % size, 0,
                                   mpi::Payload::of(buffer, 0, mebi));
        channel->send((channel->rank() + 1) % size, 0, mpi::Payload::of(buffer, mebi, mebi)).wait();
        in.wait();
        expect("ranks", 0, channel->sum(1), size);
      });
    };
    declare("jointly/" + variant, jointly).across_ranks();
  }
}

// Workers inherit it.
std::size_t own_rank() { return std::stoul(setting("OWN_RANK")); }

Backends imaginary_backends() {
  Backends backends;
  for (const char* name : {"opencl", "cuda"})
    backends.push_back(std::make_unique<ImaginaryBackend>(name, own_rank()));
  return backends;
}

const std::vector<Benchmark>& script() {
  [[maybe_unused]] static const bool is_declared = (declare_script(own_rank()), true);
  return registry();
}

}  // namespace
}  // namespace assay

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv, argv + argc);
  const assay::Suite suite{assay::imaginary_backends, assay::script};
  assay::Watchdog::claim_signals();
  assay::serve_if_worker(arguments, suite);
  assay::MpiJob job;
  setenv("OWN_RANK", std::to_string(job.place().rank).c_str(), 1);
  return assay::run_program(arguments, suite, job, job);
}
