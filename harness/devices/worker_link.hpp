// The supervisor's way to a worker, which is a process of its own unless it cannot be.
#pragma once

#include "harness/worker/worker.hpp"

namespace assay {

/// A driver may take this long to give a device back.
inline constexpr double longest_worker_exit = 10;

class WorkerLink : public NonCopyable {
 public:
  /// A channel can only be given to a worker in this process.
  virtual void send(const Request& request, std::shared_ptr<mpi::Channel> channel) = 0;
  /// If the worker ends or takes longer than this, the reply says that it is lost.
  virtual Reply receive(double seconds) = 0;
  /// Lets it begin to end, which the destructor waits for.
  virtual void dismiss() {}

  Reply ask(const Request& request, double seconds, std::shared_ptr<mpi::Channel> channel = {}) {
    send(request, std::move(channel));
    return receive(seconds);
  }
};

/// It dies with the calling thread. What it prints goes to standard error.
std::unique_ptr<WorkerLink> start_worker_process();
/// Only the watchdog limits its time.
std::unique_ptr<WorkerLink> start_local_worker(const Suite& suite);

}  // namespace assay
