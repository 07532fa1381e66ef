// A CI server's test page: a suite for each device, with its verdict and its cases.
#include "analysis/case_name.hpp"
#include "analysis/support/wording.hpp"
#include "tools/compare/export.hpp"
#include "tools/compare/junit.hpp"

namespace assay::compare {
namespace {

JunitTest test_of_verdict(std::string name, Health verdict, const Findings& findings) {
  JunitTest test{std::move(name), verdict == Health::unhealthy ? JunitTest::End::failure
                                  : verdict == Health::unknown ? JunitTest::End::error
                                                               : JunitTest::End::passed};
  for (const Finding& finding : findings) append(test.text, "\n", finding.in_words());
  return test;
}

JunitTest test_of_case(const CaseReading& reading) {
  const Result& row = *reading.row;
  const std::string name = CaseName(row.name).brief();
  if (reading.outcome == Outcome::failed)
    return {name, JunitTest::End::failure, std::string(reading.message)};
  if (reading.outcome == Outcome::skipped)
    return {name, JunitTest::End::skipped, std::string(reading.message)};
  if (!reading.has_passed())
    return {name, JunitTest::End::skipped, "given up because of another rank"};
  const auto rate = reading.time_ns > 0 ? row.headline_rate() : std::nullopt;
  return {name, JunitTest::End::passed,
          rate ? format_si(rate->value * row.time_ns / reading.time_ns, rate->unit) : "",
          reading.time_ns * row.iterations / 1e9};
}

}  // namespace

void export_junit(const Assessment& assessment, std::ostream& out) {
  std::vector<JunitSuite> suites;
  for (const Finding& finding : assessment.other_findings) {
    if (suites.empty()) suites.push_back({"inventory"});
    suites.back().tests.push_back(test_of_verdict(
        join_nonempty({finding.host, finding.headline()}, ": "), finding.verdict, {finding}));
  }
  for (const DeviceHealth& device : assessment.devices) {
    suites.push_back(
        {device.title(), {test_of_verdict("health", device.verdict, device.findings)}});
    for (const CaseReading& reading : device.record->readings)
      suites.back().tests.push_back(test_of_case(reading));
  }
  write_junit(suites, out);
}

}  // namespace assay::compare
