#include "harness/supervisor/watchdog.hpp"

#include <csignal>
#include <cstdlib>

#include "harness/devices/host_trouble.hpp"

namespace assay {
namespace {

// It is ignored unless it is waited for.
constexpr int wake_up = SIGURG;

sigset_t ending_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  struct sigaction hangup {};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);  // not under nohup
  return signals;
}

// A shell stops its loop only if the child dies of the signal.
[[noreturn]] void die_of(int signal) {
  std::signal(signal, SIG_DFL);
  const sigset_t signals = ending_signals();
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  std::raise(signal);
  std::_Exit(128 + signal);
}

}  // namespace

void Watchdog::claim_signals() {
  reserve_standard_descriptors();
  const sigset_t signals = ending_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit becomes a write error, like a full disk
}

Watchdog::Watchdog(Handlers handlers, bool watches) : handlers_(std::move(handlers)) {
  if (watches) thread_ = std::thread([this] { watch(); });
}

Watchdog::~Watchdog() {
  stopping_ = true;
  if (!thread_.joinable()) return;
  pthread_kill(thread_.native_handle(), wake_up);
  thread_.join();
}

void Watchdog::arm(double seconds) { deadline_ = awake_seconds() + seconds; }

void Watchdog::watch() {
  sigset_t signals = ending_signals();
  sigaddset(&signals, wake_up);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  constexpr timespec tick{.tv_sec = 0, .tv_nsec = 50'000'000};
  while (!stopping_) {
    if (const int signal = sigtimedwait(&signals, nullptr, &tick);
        signal > 0 && signal != wake_up) {
      handlers_.interrupted(signal);
      die_of(signal);
    }
    // Destructors would wait for the driver that hangs.
    if (awake_seconds() > deadline_) std::_Exit(handlers_.expired());
  }
}

}  // namespace assay
