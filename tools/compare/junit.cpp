#include "tools/compare/junit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ostream>

#include "analysis/support/escape.hpp"
#include "base/text.hpp"

namespace assay::compare {
namespace {

// XML has no way to write a control character, bad UTF-8, U+FFFE or U+FFFF.
std::string xml_text(std::string_view text) {
  constexpr std::array<std::array<std::string_view, 2>, 6> escapes{{{"&", "&amp;"},
                                                                    {"<", "&lt;"},
                                                                    {">", "&gt;"},
                                                                    {"\"", "&quot;"},
                                                                    {"\xef\xbf\xbe", "\\ufffe"},
                                                                    {"\xef\xbf\xbf", "\\uffff"}}};
  std::vector<std::string> lines = split(text, '\n');
  for (std::string& line : lines) {
    line = terminal_text(line);
    for (const auto& [from, to] : escapes) line = replaced(line, from, to);
  }
  return join(lines, "&#10;");
}

void write_test(const JunitTest& test, const std::string& suite, std::ostream& out) {
  constexpr std::array elements{"system-out", "failure", "error", "skipped"};
  out << fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.6f}">)", suite,
                     xml_text(test.name), test.seconds);
  const bool has_passed = test.end == JunitTest::End::passed;
  if (!has_passed || !test.text.empty()) {
    const std::string message = xml_text(test.text.substr(0, test.text.find('\n')));
    out << fmt::format("<{0}{1}>{2}</{0}>", elements.at(static_cast<std::size_t>(test.end)),
                       has_passed ? "" : " message=\"" + message + "\"", xml_text(test.text));
  }
  out << "</testcase>\n";
}

}  // namespace

void write_junit(const std::vector<JunitSuite>& suites, std::ostream& out) {
  using End = JunitTest::End;
  out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"assay\">\n";
  for (const JunitSuite& suite : suites) {
    const auto count = [&](End end) {
      return std::ranges::count(suite.tests, end, &JunitTest::end);
    };
    double seconds = 0;
    for (const JunitTest& test : suite.tests) seconds += test.seconds;
    const std::string name = xml_text(suite.name);
    out << fmt::format(
               R"(  <testsuite name="{}" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.6f}">)",
               name, suite.tests.size(), count(End::failure), count(End::error),
               count(End::skipped), seconds)
        << '\n';
    for (const JunitTest& test : suite.tests) write_test(test, name, out);
    out << "  </testsuite>\n";
  }
  out << "</testsuites>\n";
}

}  // namespace assay::compare
