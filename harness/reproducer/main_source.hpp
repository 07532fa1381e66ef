// The text of a reproducer's main.c or main.cu.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "fixtures/device/device_info.hpp"
#include "fixtures/device/queue.hpp"

namespace assay::reproducer {

/// Statements, in the words of runtime/replay.h.
using Statements = std::vector<std::string>;

struct Script {
  /// Declares a variable, and returns its name: `stem`, and a number unless `stem` is its own.
  std::string declare(const std::string& type, std::string stem, bool is_numbered = true);

  std::map<std::string, std::vector<std::string>> variables;  ///< by type
  Statements set_up, reset, run, check;
  /// The arrays that `check` judges, and the files that it saves for want of a way to judge.
  std::vector<std::string> judged, saved;
  bool judges_all = true;
};

/// `about` is any text, for the opening comment.
std::string main_source(const Script& script, const DeviceInfo& device, const std::string& about);

/// A C string literal that holds exactly these bytes.
std::string c_string(std::string_view text);
/// "f32", "u64"; empty for a type that C lacks.
std::string scalar_name(Scalar scalar, std::size_t bytes);
/// "f32(1.75f)"
std::string scalar_argument(const Argument& argument);

}  // namespace assay::reproducer
