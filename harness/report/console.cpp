#include "harness/report/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstring>
#include <utility>

#include "base/text.hpp"
#include "fixtures/device/host.hpp"
#include "harness/report/result_file.hpp"

namespace assay {

void complain(const std::string& text) {
  write_all(STDERR_FILENO, "assay: " + printable(text) + "\n");
}

void Console::show_progress(const std::string& text) {
  if (!audible_ || isatty(STDERR_FILENO) == 0 || (text.empty() && !progress_is_showing_)) return;
  winsize size{};
  const bool has_width = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  const std::string erase_line = "\r\033[K";
  write_all(STDERR_FILENO, erase_line + text.substr(0, (has_width ? size.ws_col : 80) - 1));
  progress_is_showing_ = !text.empty();
}

void Console::show(const std::string& text) {
  if (!audible_) return;
  show_progress("");
  if (!write_all(STDOUT_FILENO, text) && !std::exchange(has_failed_, true))
    tell(fmt::format("cannot write to standard output: {}", std::strerror(errno)));
}

void Console::tell(const std::string& text) {
  show_progress("");
  if (audible_) complain(text);
}

void Console::status(const std::string& line, double interval) {
  if (isatty(STDERR_FILENO) != 0) return show_progress(line);
  if (host_seconds() < status_told_at_ + interval) return;
  status_told_at_ = host_seconds();
  tell(line);
}

}  // namespace assay
