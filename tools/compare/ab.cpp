#include "tools/compare/ab.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>

#include "tools/compare/error.hpp"
#include "tools/compare/files.hpp"
#include "tools/compare/text.hpp"

namespace assay::compare {
namespace {

namespace fs = std::filesystem;

constexpr std::array<const char*, 2> side_names{"A", "B"};
constexpr std::array<int, 2> stop_signals{SIGINT, SIGTERM};

std::atomic<pid_t> running_child = 0;
std::atomic<bool> interrupted = false;

// While one lives, a request to stop goes to the running side, so that it is not left behind.
class StopForwarder {
 public:
  StopForwarder() {
    interrupted = false;
    struct sigaction action {};
    action.sa_flags = SA_RESTART;
    action.sa_handler = [](int signal) {
      interrupted = true;
      if (const pid_t child = running_child; child > 0) kill(child, signal);
    };
    for (std::size_t i = 0; i < before_.size(); ++i)
      sigaction(stop_signals[i], &action, &before_[i]);
  }
  StopForwarder(const StopForwarder&) = delete;
  StopForwarder& operator=(const StopForwarder&) = delete;
  ~StopForwarder() {
    for (std::size_t i = 0; i < before_.size(); ++i)
      sigaction(stop_signals[i], &before_[i], nullptr);
  }

 private:
  std::array<struct sigaction, 2> before_{};
};

// Returns the status that waitpid gives.
int run_process(std::vector<std::string> words, const std::vector<Assignment>& environment,
                const std::string& log) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  std::array<int, 2> start_error{};  // closes on a successful exec, or carries errno
  const pid_t child = pipe2(start_error.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) throw Error(fmt::format("cannot start a process: {}", std::strerror(errno)));
  if (child == 0) {
    for (const auto& [name, value] : environment) setenv(name.c_str(), value.c_str(), 1);
    const int output = open(log.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (output >= 0 && dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0) {
      dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
      execvp(arguments[0], arguments.data());
    }
    const int error = errno;
    _exit(write(start_error[1], &error, sizeof error) > 0 ? 127 : 126);
  }
  running_child = child;
  close(start_error[1]);
  int error = 0;
  const bool started = read(start_error[0], &error, sizeof error) <= 0;
  close(start_error[0]);
  int status = 0;
  waitpid(child, &status, 0);
  running_child = 0;
  if (!started) throw Error(fmt::format("cannot run {}: {}", words[0], std::strerror(error)));
  return status;
}

std::string last_line_of(const std::string& log) {
  std::ifstream file(log);
  std::string last;
  for (std::string line; std::getline(file, line);) {
    if (!trim(line).empty()) last = trim(line).substr(0, 300);
  }
  return last;
}

std::string describe_end(int status) {
  if (WIFSIGNALED(status)) {
    return fmt::format("crashed with signal {} ({})", WTERMSIG(status),
                       strsignal(WTERMSIG(status)));
  }
  return fmt::format("exited with status {}", WEXITSTATUS(status));
}

std::vector<std::string> command_of(const AbPlan& plan, const AbSide& side) {
  std::vector<std::string> words = plan.command;
  if (!side.program.empty()) words[0] = side.program;
  words.insert(words.end(), side.arguments.begin(), side.arguments.end());
  for (const std::string& word : words) {
    if (word.starts_with("--benchmark_out=")) {
      throw Error("leave --benchmark_out out of the command: ab gives each run its own file");
    }
  }
  return words;
}

void prepare_folders(const fs::path& root) {
  for (const char* side : {"a", "b"}) {
    std::error_code error;
    fs::create_directories(root / side, error);
    if (error)
      throw Error(fmt::format("cannot create {}: {}", (root / side).string(), error.message()));
    for (const auto& entry : fs::directory_iterator(root / side)) {
      if (entry.path().extension() == ".log") continue;
      throw Error(fmt::format("{} holds earlier runs; remove it, or name another folder with --out",
                              root.string()));
    }
  }
}

class Alternation {
 public:
  Alternation(const AbPlan& plan, std::ostream& progress)
      : plan_(plan),
        progress_(progress),
        commands_{command_of(plan, plan.sides[0]), command_of(plan, plan.sides[1])} {}

  AbResults run() {
    prepare_folders(plan_.folder);
    const StopForwarder forwarder;
    // A B, B A, A B...: a steady drift then weighs on both sides alike.
    for (int step = 0; step < 2 * plan_.rounds; ++step) {
      if (!run_once(step, (step + 1) / 2 % 2)) break;
    }
    return std::move(results_);
  }

 private:
  bool run_once(int step, int side) {
    const int round = step / 2 + 1;
    const fs::path folder = fs::path(plan_.folder) / lower_case(side_names[side]);
    const std::string stem = (folder / fmt::format("round-{:02}", round)).string();
    const std::string file = fs::absolute(stem + ".json").string();
    const std::string log = stem + ".log";
    std::vector<std::string> words = commands_[side];
    words.insert(words.end(), {"--benchmark_out=" + file, "--benchmark_out_format=json"});
    // The variable reaches a program behind a wrapper script that drops its arguments.
    std::vector<Assignment> environment = plan_.sides[side].environment;
    environment.push_back({"BENCHMARK_OUT", file});

    std::error_code ignored;
    fs::remove(log, ignored);
    const int status = interrupted ? 0 : run_process(words, environment, log);
    if (interrupted) {
      fs::rename(file, stem + ".partial", ignored);
      throw Error(fmt::format("interrupted; the finished runs are in {}", plan_.folder));
    }
    show_progress(step, side, status);
    const std::string ending =
        fmt::format("Side {} {} in round {}", side_names[side], describe_end(status), round);
    const std::string evidence = join({"see " + log, last_line_of(log)}, ", which ends: ");
    try {
      Runs runs = read_runs({stem + ".json"});
      if (!explains(runs, status)) results_.crashes.push_back(ending + "; " + evidence);
      for (Run& one : runs) results_.runs[side].push_back(std::move(one));
      return true;
    } catch (const Error& error) {
      fs::rename(file, stem + ".partial", ignored);  // so that diff can still read the folder
      const std::string message =
          fmt::format("{} and left no result ({}); {}", ending, error.what(), evidence);
      if (step == 0 && !WIFSIGNALED(status)) throw Error(message);
      results_.crashes.push_back(message);
      return false;
    }
  }

  // Status 1 with a failed case is an orderly end, and the comparison reports the case.
  static bool explains(const Runs& runs, int status) {
    if (WIFSIGNALED(status)) return false;
    const auto failed = [](const Case& result) { return result.outcome == Outcome::failed; };
    return WEXITSTATUS(status) == 0 ||
           (WEXITSTATUS(status) == 1 && std::ranges::any_of(runs.front().cases, failed));
  }

  void show_progress(int step, int side, int status) {
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start_;
    const int runs_left = 2 * plan_.rounds - step - 1;
    progress_ << fmt::format("Round {} of {}, side {}: {} at {:.0f} s, about {:.0f} s left\n",
                             step / 2 + 1, plan_.rounds, side_names[side],
                             status == 0 ? "done" : describe_end(status), spent.count(),
                             spent.count() / (step + 1) * runs_left)
              << std::flush;
  }

  const AbPlan& plan_;
  std::ostream& progress_;
  std::array<std::vector<std::string>, 2> commands_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  AbResults results_;
};

}  // namespace

std::string AbSide::description() const {
  std::string text;
  for (const auto& [name, value] : environment)
    append(text, " ", fmt::format("{}={}", name, value));
  return join({text, program, join(arguments, " ")}, " ");
}

AbResults run_sides(const AbPlan& plan, std::ostream& progress) {
  if (plan.command.empty()) {
    throw Error("ab needs a command after --, as in: ab --b='VAR=x' -- assay --size=small");
  }
  Alternation alternation(plan, progress);
  progress << fmt::format("Running {} of both sides into {}\n", count_of(plan.rounds, "round"),
                          terminal_text(plan.folder))
           << std::flush;
  return alternation.run();
}

}  // namespace assay::compare
