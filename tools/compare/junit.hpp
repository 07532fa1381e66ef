// The XML that CI servers show as a page of tests.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

namespace assay::compare {

struct JunitTest {
  enum class End { passed, failure, error, skipped };

  std::string name;
  End end = End::passed;
  std::string text;  // its first line is the message
  double seconds = 0;
};

struct JunitSuite {
  std::string name;
  std::vector<JunitTest> tests;
};

void write_junit(const std::vector<JunitSuite>& suites, std::ostream& out);

}  // namespace assay::compare
