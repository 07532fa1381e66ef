#include "tools/compare/bounded_run.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <system_error>
#include <thread>

namespace assay::compare {
namespace {

std::atomic<int> stop_signal = 0;

void note_stop(int signal) { stop_signal = signal; }

// Returns whether it has ended.
bool wait_for_end(const ChildProcess& child, double seconds, bool until_stopped) {
  using Seconds = std::chrono::duration<double>;
  const auto start = std::chrono::steady_clock::now();
  while (!child.has_ended()) {
    const Seconds spent = std::chrono::steady_clock::now() - start;
    if (spent.count() >= seconds || (until_stopped && stop_signal != 0)) return false;
    // Waking seldom leaves the cores to the benchmark.
    std::this_thread::sleep_for(std::clamp(spent / 10, Seconds(0.001), Seconds(0.1)));
  }
  return true;
}

// No handler runs on SIGKILL. So another process waits for the end of a pipe that only this one
// holds open, and then stops the group whose id came through it.
class Guard {
 public:
  Guard() {
    constexpr const char* script =
        R"(read -r group || exit; read -r _; kill -s TERM -- "-$group" && sleep 2 && kill -s KILL -- "-$group")";
    if (pipe2(ends_.data(), O_CLOEXEC) != 0)
      throw std::system_error(errno, std::generic_category());
    process_.emplace(
        ProcessPlan{.command = {"/bin/sh", "-c", script},
                    .files = {{STDOUT_FILENO, "/dev/null"}, {STDERR_FILENO, "/dev/null"}},
                    .copies = {{STDIN_FILENO, ends_[0]}},
                    .own_group = true});
  }
  Guard(const Guard&) = delete;
  Guard& operator=(const Guard&) = delete;
  ~Guard() {
    process_.reset();
    for (const int end : ends_) close(end);
  }

  void watch(pid_t group) const { dprintf(ends_[1], "%d\n", group); }

 private:
  std::array<int, 2> ends_{};
  std::optional<ChildProcess> process_;
};

}  // namespace

BoundedRunner::BoundedRunner() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) {
    const bool is_ignored = std::signal(signal, note_stop) == SIG_IGN;
    if (is_ignored && signal == SIGHUP) {
      std::signal(signal, SIG_IGN);  // under nohup
    } else {
      caught_.push_back(signal);
    }
  }
}

BoundedRunner::~BoundedRunner() {
  for (const int signal : caught_) std::signal(signal, SIG_DFL);
}

bool BoundedRunner::is_interrupted() { return stop_signal != 0; }

BoundedEnd BoundedRunner::run(ProcessPlan plan, std::optional<double> seconds) const {
  constexpr double seconds_to_tidy_up = 5;
  if (is_interrupted()) return {};
  plan.own_group = true;
  const Guard guard;
  ChildProcess child(plan);
  guard.watch(child.id());
  const bool ended = wait_for_end(child, seconds.value_or(HUGE_VAL), true);
  if (!ended) {
    child.signal(stop_signal == SIGINT ? SIGINT : SIGTERM);
    wait_for_end(child, seconds_to_tidy_up, false);
  }
  // What it left behind would disturb the next run. Until the wait, the group's id is still its
  // own.
  child.signal(SIGKILL);
  return {child.wait(), !ended && !is_interrupted()};
}

}  // namespace assay::compare
