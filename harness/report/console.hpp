// Standard output and standard error, with a line of progress that gives way to both.
#pragma once

#include <string>

namespace assay {

/// Prints an error on standard error.
void complain(const std::string& text);

class Console {
 public:
  /// One that is not `audible` prints nothing.
  explicit Console(bool audible) : audible_(audible) {}

  bool is_audible() const { return audible_; }
  /// On standard output.
  void show(const std::string& text);
  /// On standard error, after the program's name.
  void tell(const std::string& text);
  /// Only on a terminal, until the next text replaces it.
  void show_progress(const std::string& text);
  /// The same on a terminal. Elsewhere it is told once in `interval` seconds.
  void status(const std::string& line, double interval);
  /// Standard output has refused a text.
  bool has_failed() const { return has_failed_; }

 private:
  bool audible_;
  bool has_failed_ = false;
  bool progress_is_showing_ = false;
  double status_told_at_ = 0;
};

}  // namespace assay
