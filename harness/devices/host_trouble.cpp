#include "harness/devices/host_trouble.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <fstream>
#include <future>
#include <thread>

#include "base/text.hpp"
#include "fixtures/device/host.hpp"
#include "fixtures/workload/parallel.hpp"

namespace assay {
namespace {

std::optional<double> limit_below(int resource, double enough) {
  rlimit limit{};
  const bool is_set = getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  const auto value = static_cast<double>(limit.rlim_cur);
  return is_set && value < enough ? std::optional(value) : std::nullopt;
}

// A worker and its driver take about a thread for each core.
bool can_start_threads() {
  std::vector<std::jthread> threads;
  std::promise<void> done;
  try {
    for (const auto wait = done.get_future().share(); threads.size() < 2 * usable_cores() + 16;)
      threads.emplace_back([wait] { wait.wait(); });
  } catch (const std::system_error&) {
    return false;
  }
  return true;
}

// The error of writing a mebibyte where that folder is or would be made; 0 if there is none.
int error_of_writing_in(std::filesystem::path folder) {
  std::error_code ignored;
  while (!std::filesystem::exists(folder, ignored) && folder.has_relative_path())
    folder = folder.parent_path();
  std::string name = folder / ".assay-XXXXXX";
  const int file = mkstemp(name.data());
  if (file < 0) return errno;
  unlink(name.c_str());
  const int error = posix_fallocate(file, 0, mebi);
  close(file);
  return error;
}

// The seconds that its threads have run, and have waited to run.
std::pair<double, double> cpu_seconds_of(const std::string& process) {
  std::pair<double, double> sum;
  std::error_code gone;
  for (const auto& thread :
       std::filesystem::directory_iterator("/proc/" + process + "/task", gone)) {
    std::pair<double, double> own;
    std::ifstream(thread.path() / "schedstat") >> own.first >> own.second;
    sum = {sum.first + 1e-9 * own.first, sum.second + 1e-9 * own.second};
  }
  return sum;
}

}  // namespace

std::string tight_limit(const DeviceInfo& device) {
  // NVIDIA's driver reserves addresses for all of the host's memory and the card's.
  const double addresses = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)) +
                           2 * static_cast<double>(device.memory_bytes) + 64.0 * gibi;
  if (const auto bytes = limit_below(RLIMIT_AS, addresses))
    return fmt::format("ulimit -v allows only {} of addresses", format_bytes(*bytes));
  if (const auto bytes = limit_below(RLIMIT_DATA, 8.0 * gibi))
    return fmt::format("ulimit -d allows only {} of data", format_bytes(*bytes));
  if (const auto files = limit_below(RLIMIT_NOFILE, 256))
    return fmt::format("ulimit -n allows only {:.0f} open files", *files);
  return can_start_threads()
             ? ""
             : "no more threads can be started; see ulimit -u and the job's pids.max";
}

std::string unwritable_cache() {
  std::vector<std::string> folders;
  const auto add = [&](const char* variable, const char* below = "") {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != '\0') folders.push_back(std::string(value) + below);
    return value != nullptr && *value != '\0';
  };
  add("CUDA_CACHE_PATH");
  if (!add("POCL_CACHE_DIR") && !add("XDG_CACHE_HOME", "/pocl") && !add("HOME", "/.cache/pocl"))
    folders.emplace_back("/tmp");
  if (!add("TMPDIR")) folders.emplace_back("/tmp");
  for (const std::string& folder : folders) {
    if (const int error = error_of_writing_in(std::filesystem::absolute(folder)); error != 0)
      return fmt::format("compiled kernels cannot be kept in {}: {}", folder, std::strerror(error));
  }
  return "";
}

void check_the_host(Failure& failure, const DeviceInfo& device) {
  if (party_of(failure.cause) != Party::driver || failure.cause == Cause::false_clock) return;
  std::string trouble = tight_limit(device);
  // NVIDIA's driver does without its cache. Others compile again at the first launch, and abort.
  const bool may_need_cache = failure.cause == Cause::build_error ||
                              (failure.cause == Cause::crash && device.compute_capability == 0);
  if (trouble.empty() && may_need_cache) trouble = unwritable_cache();
  if (trouble.empty()) return;
  failure.cause = Cause::host;
  failure.message = trouble + "\nand so " + failure.message;
}

Activity activity_of(pid_t process) {
  constexpr double seconds = 0.2;
  const std::string id = std::to_string(process);
  const auto [ran_before, waited_before] = cpu_seconds_of(id);
  std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
  const auto [ran, waited] = cpu_seconds_of(id);
  const std::string status = read_system_file("/proc/" + id + "/status").value_or("");
  return {.is_stopped = status.find("State:\tT") != std::string::npos,
          .is_computing = ran - ran_before > 0.05 * seconds,
          .is_starved = waited - waited_before > std::max(0.5 * seconds, 9 * (ran - ran_before))};
}

void reserve_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

}  // namespace assay
