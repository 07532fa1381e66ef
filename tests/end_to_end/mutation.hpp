// Runs cases with a fault put into a kernel file, to show that their checks find it.
#pragma once

#include "base/text.hpp"
#include "tests/end_to_end/assay_program.hpp"

namespace assay::test {

/// The rows that ran with this edit to a kernel file, each of which must be a wrong answer.
inline std::size_t caught(const std::string& file, const std::string& from, const std::string& to,
                          Words flags) {
  const ScratchFolder folder;
  const std::string text = read_file(SOURCE_ROOT "/kernels/" + file);
  EXPECT_CONTAINS(text, from);
  write_file(folder / split(file, '/').back(), replaced(text, from, to));
  std::size_t count = 0;
  for (const Json& row :
       run_for_json(flags + Words{"--check-only", "--kernels=" + folder.path()}).rows) {
    if (row.contains("skipped")) continue;
    EXPECT_CONTAINS(row.value("error_message", ""), "wrong answer") << row["name"];
    ++count;
  }
  return count;
}

}  // namespace assay::test
