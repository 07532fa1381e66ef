#include "harness/devices/worker_link.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <system_error>

#include "analysis/support/child_process.hpp"
#include "base/text.hpp"
#include "fixtures/device/host.hpp"
#include "harness/devices/host_trouble.hpp"
#include "harness/report/result_file.hpp"
#include "harness/worker/worker_main.hpp"

namespace assay {
namespace {

constexpr std::size_t most_last_lines = 6;
constexpr std::size_t most_last_bytes = 1000;

const char* phase_of(const Request& asked) {
  using namespace request;
  const auto is = [&]<class... Kinds>(Kinds...) {
    return (std::holds_alternative<Kinds>(asked) || ...);
  };
  if (is(ListDevices())) return "listing";
  if (is(Open(), FindRoom(), request::Prepare(), ListPrograms())) return "set-up";
  if (is(BuildEarly())) return "build";
  if (is(Conclude(), request::Check())) return "check";
  if (is(Release())) return "release";
  if (is(CountCards(), DescribeCard(), OpenSensors(), ReadSensors(), ReadState(), ReadOccupancy()))
    return "query";
  return is(Record()) ? "recording" : "launch";
}

/// The two ends of a socket: the supervisor's and the worker's.
class SocketPair : public NonCopyable {
 public:
  SocketPair() {
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends_.data()) == 0) return;
    throw std::system_error(errno, std::generic_category(), "cannot start a worker");
  }
  ~SocketPair() override {
    close(ours());
    close_theirs();
  }
  int ours() const { return ends_[0]; }
  int theirs() const { return ends_[1]; }
  void close_theirs() { close(std::exchange(ends_[1], -1)); }

 private:
  std::array<int, 2> ends_{};
};

class WorkerProcess final : public WorkerLink {
 public:
  WorkerProcess()
      : process_(std::make_unique<ChildProcess>(
            ProcessPlan{.command = {"/proc/self/exe", worker_argument, std::to_string(getpid())},
                        .copies = {{STDOUT_FILENO, output_.theirs()},
                                   {STDERR_FILENO, output_.theirs()},
                                   {worker_socket, messages_.theirs()}}})) {
    messages_.close_theirs();
    output_.close_theirs();
    const timeval patience{.tv_sec = 5};  // with a message that has begun
    setsockopt(messages_.ours(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  }

  ~WorkerProcess() override {
    dismiss();
    if (process_) end(time_to_exit());
  }

  void dismiss() override { shutdown(messages_.ours(), SHUT_WR); }

  void send(const Request& request, std::shared_ptr<mpi::Channel> /*channel*/) override {
    if (std::holds_alternative<request::Prepare>(request)) {
      pass_on_output();
      last_words_.clear();
    }
    if (const auto* open = std::get_if<request::Open>(&request))
      holds_cpu_ = open->device.kind == DeviceKind::cpu;
    phase_ = phase_of(request);
    send_message(messages_.ours(), request);
  }

  Reply receive(double seconds) override {
    const double deadline = awake_seconds() + seconds;
    const char* phase = phase_;
    patience_ = seconds;
    while (process_) {
      std::array<pollfd, 2> waits{
          {{messages_.ours(), POLLIN}, {output_is_open_ ? output_.ours() : -1, POLLIN}}};
      poll(waits.data(), waits.size(), 100);
      if (waits[1].revents != 0) pass_on_output();
      if (waits[0].revents != 0) {
        const auto reply = receive_message<Reply>(messages_.ours());
        if (!reply) break;
        if (!reply->is_building) return *reply;
        phase = *reply->is_building ? "build" : phase_;
      } else if (process_->has_ended()) {
        break;
      } else if (awake_seconds() > deadline) {
        return time_out(phase);
      }
    }
    const std::string how = process_ ? end(time_to_exit()) : "had ended";
    // No driver sends these. The kernel does, for want of memory or past a limit on CPU time.
    if (signal_ == SIGKILL || signal_ == SIGXCPU) {
      return lost(fmt::format("the worker {} during the {}; the host may have run out of {}", how,
                              phase, signal_ == SIGKILL ? "memory" : "CPU time for it"),
                  Cause::host, phase);
    }
    return lost(fmt::format("the worker {} during the {}", how, phase), Cause::crash, phase);
  }

 private:
  double time_to_exit() const { return std::clamp(patience_, 2.0, longest_worker_exit); }

  // A GPU's driver spins while it waits, so a busy worker means progress only where the CPU does
  // the work.
  Reply time_out(const char* phase) {
    const Activity seen = activity_of(process_->id());
    end(0);
    const auto late = [&](const char* why, Cause cause) {
      return lost(fmt::format("timed out during the {}; {}", phase, why), cause, phase);
    };
    if (seen.is_stopped) return late("the worker was suspended", Cause::host);
    if (seen.is_starved)
      return late("the host gave the worker too little CPU; raise --timeout", Cause::too_slow);
    if (seen.is_computing && (holds_cpu_ || std::string_view(phase) == "build"))
      return late("the worker was still computing, so raise --timeout", Cause::too_slow);
    return late("the device may hang, or raise --timeout", Cause::hang);
  }

  void pass_on_output() {
    std::array<char, 1 << 16> bytes{};
    const ssize_t count = recv(output_.ours(), bytes.data(), bytes.size(), MSG_DONTWAIT);
    if (count == 0) output_is_open_ = false;
    if (count <= 0) return;
    const std::string_view text(bytes.data(), count);
    write_all(STDERR_FILENO, text);
    last_words_ += text;
    last_words_.erase(0, last_words_.size() - std::min(last_words_.size(), most_last_bytes));
  }

  bool ends_within(double seconds) {
    for (const double deadline = awake_seconds() + seconds; !process_->has_ended(); usleep(1000)) {
      if (awake_seconds() > deadline) return false;
      pass_on_output();
    }
    return true;
  }

  /// Gives it so long to end by itself, and says how it did.
  std::string end(double seconds) {
    const bool is_killed = !ends_within(seconds);
    if (is_killed) process_->signal(SIGKILL);
    std::string how = "stopped answering";
    if (ends_within(std::clamp(patience_ / 8, 1.0, longest_worker_exit))) {
      const ProcessEnd ending = process_->wait();
      if (!is_killed) std::tie(how, signal_) = std::pair(ending.description(), ending.signal);
      process_.reset();
    } else {
      static_cast<void>(process_.release());  // it is stuck in the kernel, and a wait would be too
    }
    for (pollfd more{output_.ours(), POLLIN}; output_is_open_ && poll(&more, 1, 0) > 0;)
      pass_on_output();
    return how;
  }

  Reply lost(std::string message, Cause cause, const char* phase) const {
    std::vector<std::string> lines = split(trimmed(last_words_), '\n');
    lines.erase(lines.begin(),
                lines.end() - static_cast<std::ptrdiff_t>(std::min(lines.size(), most_last_lines)));
    if (!lines.front().empty()) message += "\nthe driver's last words: " + join(lines, "\n");
    return {Outcome::failed, {std::move(message), cause, phase}};
  }

  SocketPair messages_, output_;
  bool output_is_open_ = true;
  std::unique_ptr<ChildProcess> process_;
  const char* phase_ = "";
  bool holds_cpu_ = false;
  double patience_ = 0;  ///< of the last request
  int signal_ = 0;       ///< that ended it, if not this process
  std::string last_words_;
};

/// Stands for one that the host would not start.
class MissingWorker final : public WorkerLink {
 public:
  explicit MissingWorker(std::string why) : why_(std::move(why)) {}
  void send(const Request& /*request*/, std::shared_ptr<mpi::Channel> /*channel*/) override {}
  Reply receive(double /*seconds*/) override {
    return {Outcome::failed, {why_, Cause::host, "start"}};
  }

 private:
  std::string why_;
};

class LocalWorker final : public WorkerLink {
 public:
  explicit LocalWorker(const Suite& suite) : worker_(suite) {}

  void send(const Request& request, std::shared_ptr<mpi::Channel> channel) override {
    reply_ = worker_.serve(request, std::move(channel));
  }
  Reply receive(double /*seconds*/) override { return std::move(reply_); }

 private:
  Worker worker_;
  Reply reply_;
};

}  // namespace

std::unique_ptr<WorkerLink> start_worker_process() {
  try {
    return std::make_unique<WorkerProcess>();
  } catch (const std::exception& error) {
    return std::make_unique<MissingWorker>(error.what());
  }
}
std::unique_ptr<WorkerLink> start_local_worker(const Suite& suite) {
  return std::make_unique<LocalWorker>(suite);
}

}  // namespace assay
