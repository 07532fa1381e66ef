#include "harness/worker/worker_main.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "fixtures/device/host.hpp"

namespace assay {
namespace {

bool precedes_a_batch(const Request& done) {
  return std::holds_alternative<request::Audit>(done) ||
         std::holds_alternative<request::BeginSeries>(done) ||
         std::holds_alternative<request::Time>(done);
}

// Launches can take longer from a core that has slept since the last batch. On a CPU device, the
// core is better left to the driver.
void await_request_awake() {
  const double deadline = host_seconds() + 2e-3;
  pollfd request{worker_socket, POLLIN};
  while (poll(&request, 1, 0) == 0 && host_seconds() < deadline) std::this_thread::yield();
}

}  // namespace

void serve_if_worker(const std::vector<std::string>& arguments, const Suite& suite) {
  if (arguments.size() != 3 || arguments[1] != worker_argument) return;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (std::to_string(getppid()) != arguments[2]) std::_Exit(1);  // it has already gone
  prctl(PR_SET_NAME, "assay-worker");
  fcntl(worker_socket, F_SETFD, FD_CLOEXEC);
  std::setvbuf(stdout, nullptr, _IONBF,
               0);  // or a crash would take the driver's last words with it

  {
    Worker worker(suite, [](bool is_building) {
      send_message(worker_socket, Reply{.is_building = is_building});
    });
    while (const auto request = receive_message<Request>(worker_socket)) {
      send_message(worker_socket, worker.serve(*request));
      if (precedes_a_batch(*request) && worker.has_accelerator()) await_request_awake();
    }
  }
  std::exit(0);
}

}  // namespace assay
