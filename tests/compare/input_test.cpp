// The result reader, the flag parsers, and text that must stay text.

#include "analysis/case_name.hpp"
#include "analysis/json/reader.hpp"
#include "analysis/support/escape.hpp"
#include "analysis/support/name_filter.hpp"
#include "analysis/support/wording.hpp"
#include "base/text.hpp"
#include "tests/compare/synthetic.hpp"
#include "tools/compare/flag_values.hpp"

namespace assay::compare {
namespace {

const std::string sample = R"({
  "context": {
    "host_name": "n1",
    "assay_schema": "1"
  },
  "benchmarks": [
    {"name": "a", "real_time": 1.5, "time_unit": "ms", "label": "µ 😀"},
    {"name": "b", "real_time": 250, "time_unit": "us", "bytes_per_second": 4e9}
  ]
}
)";

std::string utf16(bool big_endian) {
  std::u16string units = u"\ufeff";
  for (const char c : replaced(replaced(sample, "µ 😀", "#"), "\n", "\r\n")) {
    units += c == '#' ? u"µ 😀" : std::u16string(1, static_cast<char16_t>(c));
  }
  std::string bytes;
  for (const char16_t unit : units) {
    bytes += static_cast<char>(big_endian ? unit >> 8U : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8U);
  }
  return bytes;
}

std::vector<Result> cases_of(const std::string& rows) {
  return parse_results(R"({"benchmarks": [)" + rows + "]}", "f").front().cases;
}

TEST(CompareReader, ReadsTheSameResultHoweverItWasSaved) {
  const std::map<std::string, std::string> forms{
      {"plain", sample},
      {"byte-order mark", "\xef\xbb\xbf" + sample},
      {"CRLF", replaced(sample, "\n", "\r\n")},
      {"UTF-16 from PowerShell", utf16(false)},
      {"UTF-16 big-endian", utf16(true)},
      {"warnings around", "[n1:42] WARNING: {\"odd\n---\n" + sample + "mpirun noticed {that}\n"},
      {"rank tags",
       "hello\n[1,0]<stdout>:" + replaced(sample, "\n", "\n[1,1]<stdout>:x\n[1,0]<stdout>:")},
      {"trailing comma", replaced(sample, "4e9}", "4e9,},")},
      {"comments", replaced(sample, "\"benchmarks\"", "// it's \"new {\n/* ] */ \"benchmarks\"")},
      {"numbers as text", replaced(replaced(sample, "250", "\"250\""), "4e9", "\"4e9\"")},
      {"non-finite",
       replaced(sample, "4e9", "4e9, \"x\": NaN, \"y\": -Infinity, \"z\": -nan, \"w\": inf")},
      {"Windows path", replaced(sample, "\"n1\"", "\"n1\", \"executable\": \"C:\\Users\\us.exe\"")},
  };
  for (const auto& [form, bytes] : forms) {
    SCOPED_TRACE(form);
    const OneRun run = parse_results(bytes, "f").at(0);
    ASSERT_EQ(run.cases.size(), 2U);
    EXPECT_EQ(run.cases[0].time_ns, 1.5e6);
    EXPECT_EQ(run.cases[0].texts["label"], "µ 😀");
    EXPECT_EQ(run.cases[1].time_ns, 250e3);
    EXPECT_EQ(run.cases[1].numbers["bytes_per_second"], 4e9);
    EXPECT_EQ(run.cases[1].numbers.find("x"), nullptr);
    EXPECT_EQ(fact(run.context, "host_name"), "n1");
  }
}

TEST(CompareReader, TakesQuotedAmountsForNumbersButNotAHash) {
  const Runs runs = parse_results(R"({"benchmarks": [{"name": "a", "real_time": "1", "flops": "8",
      "errors": "2", "clock_mhz": "1980", "code_hash": "1234", "slowest_host": "7"}]})",
                                  "a.json");
  const Result& row = runs.at(0).cases.at(0);
  EXPECT_EQ(row.numbers["flops"], 8);
  EXPECT_EQ(row.numbers["errors"], 2);
  EXPECT_EQ(row.numbers["clock_mhz"], 1980);
  EXPECT_EQ(row.texts["code_hash"], "1234");
  EXPECT_EQ(row.texts["slowest_host"], "7");
}

TEST(CompareReader, KeepsOddCharactersInNames) {
  EXPECT_EQ(cases_of("{\"name\": \"caf\xe9\x1b NaN\", \"real_time\": 1}")[0].name,
            "caf\ufffd\x1b NaN");
}

TEST(CompareReader, SaysWhenUtf16LacksItsMark) {
  EXPECT_TRUE(has(error_of([] { parse_results(utf16(false).substr(2), "f"); }), "byte-order mark"));
}

TEST(CompareReader, TakesAppendedResultsAsSeparateRuns) {
  const Runs runs = parse_results(sample + replaced(sample, "250", "300"), "f");
  ASSERT_EQ(runs.size(), 2U);
  EXPECT_EQ(runs[1].cases[1].time_ns, 300e3);
}

TEST(CompareReader, NamesTheFileAndTheCause) {
  const std::map<std::string, std::string> causes{
      {" \n", "is empty"},
      {sample.substr(0, 150), "is truncated"},
      {"Benchmark  Time  CPU  Iterations\nBM_x 1 ns 1 ns 100\n", "is console text"},
      {"name,iterations,real_time,cpu_time\n\"a\",1,2,3\n", "is CSV"},
      {"\x1f\x8b\x08", "is compressed"},
      {R"({"results": []})", "no list of \"benchmarks\""},
      {R"([{"name": "a", "value": 1}])", "is a JSON list"},
      {R"({"benchmarks": []})", "has no benchmarks"},
      {R"({"benchmarks": [3]})", "no \"name\" in benchmark 1"},
      {R"({"benchmarks": [{"name": "a_stddev", "real_time": 1}]})", "has no times"},
      {R"({"benchmarks": [{"name": "a", "real_time": "1,5"}]})", "no number as its real_time"},
      {R"({"benchmarks": )" + std::string(1'000'000, '['), "nested deeper than the limit of 32"},
      {replaced(sample, "\"1\"", "\"2\""), "has assay_schema 2"},
      {replaced(sample, "\"us\"", "\"weeks\""), "time_unit \"weeks\""},
      {"one line\n" + replaced(sample, "250,", "250"), "not valid JSON at line 9"},
  };
  for (const auto& cause : causes) {
    const std::string message = error_of([&] { parse_results(cause.first, "my.json"); });
    EXPECT_TRUE(message.starts_with("my.json ")) << message;
    EXPECT_TRUE(has(message, cause.second));
  }
}

TEST(CompareReader, TakesTheMedianOfRepetitionsAndIgnoresTheirAggregates) {
  const auto cases = cases_of(R"(
      {"name": "a", "real_time": 1}, {"name": "a", "real_time": 90}, {"name": "a", "real_time": 2},
      {"name": "a_mean", "real_time": 31}, {"name": "a_stddev", "real_time": 51},
      {"name": "a_max", "real_time": 90}, {"name": "a_BigO", "big_o": "N"},
      {"name": "running_mean", "real_time": 7, "error_message": "left over"})");
  ASSERT_EQ(cases.size(), 2U);
  EXPECT_EQ(cases[0].time_ns, 2);
  EXPECT_EQ(cases[1].name, "running_mean");
  EXPECT_EQ(cases[1].time_ns, 7);
}

TEST(CompareReader, KeepsBenchmarksOfOneNameApart) {
  for (const char* rows : {R"({"name": "a", "real_time": 50, "family_index": 1},
                              {"name": "a", "real_time": 1, "family_index": 0},
                              {"name": "a", "real_time": 3, "family_index": 0})",
                           R"({"name": "a", "real_time": 1, "repetition_index": 0},
                              {"name": "a", "real_time": 3, "repetition_index": 1},
                              {"name": "a", "real_time": 50, "repetition_index": 0})"}) {
    const auto cases = cases_of(rows);
    ASSERT_EQ(cases.size(), 2U);
    EXPECT_EQ(cases[0].time_ns, 2);
    EXPECT_NEAR(cases[0].repetition_error, std::log(3) / 2, 1e-12);
    EXPECT_EQ(cases[1].name, "a #2");
    EXPECT_EQ(cases[1].time_ns, 50);
  }
}

TEST(CompareReader, ReadsAnOldReleasesPercentage) {
  const auto cases = cases_of(R"({"name": "a/5%", "real_time": 1}, {"name": "a_RMS", "rms": 7%})");
  ASSERT_EQ(cases.size(), 1U);
  EXPECT_EQ(cases[0].name, "a/5%");
}

TEST(CompareReader, FallsBackOnTheMedianAggregateThenTheMean) {
  const auto cases = cases_of(R"(
      {"name": "a_mean", "run_name": "a", "run_type": "aggregate", "aggregate_name": "mean", "real_time": 5},
      {"name": "a_median", "run_name": "a", "run_type": "aggregate", "aggregate_name": "median", "real_time": 4},
      {"name": "a_cv", "run_name": "a", "run_type": "aggregate", "aggregate_name": "cv", "real_time": NaN},
      {"name": "b_mean", "real_time": 3, "time_unit": "s"}, {"name": "b_stddev", "real_time": 1})");
  ASSERT_EQ(cases.size(), 2U);
  EXPECT_EQ(cases[0].time_ns, 4);
  EXPECT_EQ(cases[1].name, "b");
  EXPECT_EQ(cases[1].time_ns, 3e9);
}

TEST(CompareReader, NeverTakesAFailureForATime) {
  const auto cases = cases_of(R"(
      {"name": "a", "real_time": 5}, {"name": "a", "real_time": 0, "error_occurred": true, "error_message": "bad"},
      {"name": "b", "real_time": 0, "skipped": true, "skip_message": "no f64"},
      {"name": "c", "real_time": 0}, {"name": "d", "real_time": NaN}, {"name": "e", "real_time": -1})");
  ASSERT_EQ(cases.size(), 5U);
  EXPECT_EQ(cases[0].message, "bad");
  for (const Result& one : cases)
    EXPECT_EQ(one.outcome, one.name == "b" ? Outcome::skipped : Outcome::failed);
}

TEST(CompareReader, SplitsCaseNames) {
  const CaseName name("cuda/gemm/cublas/f32/n:8192/b:transposed/iterations:3/manual_time");
  EXPECT_EQ(name.kernel(), "gemm/cublas/f32");
  EXPECT_EQ(name.problem(), "gemm/f32/n:8192/b:transposed");
  EXPECT_EQ(timed(name.brief(), 1).role(), Role::library);
  EXPECT_EQ(CaseName("opencl/bus/download/bytes:4/manual_time").type, "");
  EXPECT_EQ(CaseName("BM_copy/8/0/real_time").variant, "8/0");
}

TEST(CompareReaderProperty, EveryTruncationIsRefused) {
  for (std::size_t length = 0; length < sample.rfind('}'); ++length) {
    EXPECT_THROW(parse_results(sample.substr(0, length), "f"), UsageError) << length;
  }
}

TEST(CompareReaderProperty, DamageGivesAnErrorOrUsableTimes) {
  const std::vector<std::string> pieces{
      "{",   "}",     "[",       "]",    "\"", "\\", ",",  ":", "null", "-",
      "NaN", "1e999", "\\ud800", "\xff", "/*", "//", "\n", "0", "true", std::string(1, '\0')};
  const std::string original = replaced(
      replaced(sample, "\"n1\"", R"("n1", "ranks": [{"host": "h"}])"), "4e9",
      R"(4e9, "rank_times": [1, null]}, {"name": "c", "error_occurred": true, "failed_ranks": [{"rank": 0}])");
  Noise noise(1);
  int accepted = 0;
  for (int trial = 0; trial < 20'000; ++trial) {
    std::string bytes = original;
    for (std::size_t edits = 1 + noise.below(3); edits > 0; --edits) {
      const std::size_t at = noise.below(bytes.size());
      const std::size_t length = noise.below(6);
      bytes.replace(at, length, pieces[noise.below(pieces.size())]);
    }
    try {
      for (const OneRun& run : parse_results(bytes, "f")) {
        for (const Result& one : run.cases) {
          ASSERT_TRUE(!one.measured() || (one.time_ns > 0 && std::isfinite(one.time_ns))) << bytes;
        }
      }
      ++accepted;
    } catch (const UsageError& error) {
      ASSERT_TRUE(std::string(error.what()).starts_with("f ")) << bytes;
    }
  }
  EXPECT_GT(accepted, 200);
}

TEST(CompareReaderProperty, AnyNameAndTimeComeBackInAnyUnit) {
  const std::vector<std::pair<std::string, double>> units{
      {"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}};
  Noise noise(2);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::string name = noise.text_from("aN{}[],:/*\"\\\t\n-inf ", 20);
    const double time = 1e6 * noise.factor(4);
    const auto& [unit, scale] = units[noise.below(units.size())];
    const auto cases = cases_of(
        fmt::format(R"({{"name": "{}", "real_time": {}, "time_unit": "{}"}})",
                    replaced(replaced(name, "\\", "\\\\"), "\"", "\\\""), time / scale, unit));
    ASSERT_EQ(cases.at(0).name, name);
    ASSERT_DOUBLE_EQ(cases.at(0).time_ns, time);
  }
}

TEST(CompareFlags, TakeWhatPeopleType) {
  EXPECT_EQ(parse_threshold("5%"), 0.05);
  EXPECT_EQ(parse_threshold("0.05"), 0.05);
  EXPECT_TRUE(has(error_of([] { parse_threshold("5"); }), "write 5%"));
  for (const char* bad : {"", "-1%", "nan", "inf%", "5 %%", "0,05"})
    EXPECT_THROW(parse_threshold(bad), UsageError) << bad;
  for (const char* bad : {"", "0", "-3", "2.5", "0x10", "1e9"})
    EXPECT_THROW(parse_count("--n", bad), UsageError) << bad;
  EXPECT_EQ(parse_count("--n", "010"), 10);

  EXPECT_EQ(parse_ceiling("3352 GB/s").per_second, 3352e9);
  EXPECT_EQ(parse_ceiling("H100=2TFLOP/s").device, "H100");
  EXPECT_THROW(parse_ceiling("H100=fast"), UsageError);

  const std::vector<Assignment> expected{
      {"D", "pthread basic"}, {"F", "-DA=1 -DB=$x"}, {"E", ""}, {"Q", "a B=1"}};
  EXPECT_EQ(parse_assignments("D=pthread basic F=-DA=1 -DB=$x E= Q='a B=1'"), expected);
  EXPECT_TRUE(has(error_of([] { parse_assignments("--size=tiny"); }), "--a-arg"));

  EXPECT_TRUE(NameFilter("gemm|fft").selects("cuda/fft/x"));
  EXPECT_FALSE(NameFilter("-gemm|fft").selects("cuda/fft/x"));
  EXPECT_TRUE(has(error_of([] { NameFilter("(").selects(""); }), "not a regular expression"));
}

TEST(CompareFlagsProperty, PrintedValuesParseBack) {
  Noise noise(3);
  for (int trial = 0; trial < 2000; ++trial) {
    const double share = noise.uniform();
    ASSERT_EQ(parse_threshold(fmt::format("{}", share)), share);
    ASSERT_DOUBLE_EQ(parse_threshold(fmt::format("{}%", 100 * share)), share);
    ASSERT_DOUBLE_EQ(parse_ceiling(fmt::format("x={}G", 1 + share)).per_second, (1 + share) * 1e9);
    const std::vector<Assignment> pair{{"A", noise.text_from("aB= \"$;", 9)},
                                       {"B_1", noise.text_from("aB= '`", 9)}};
    ASSERT_EQ(parse_assignments(fmt::format("A='{}' B_1=\"{}\"", pair[0].value, pair[1].value)),
              pair);
  }
}

TEST(CompareFlagsProperty, AnyTextGivesAnErrorOrAValueInRange) {
  Noise noise(4);
  for (int trial = 0; trial < 5000; ++trial) {
    const std::string text = noise.text_from("0159.e-+%= GT'\"A_\xff", 7);
    error_of([&] { EXPECT_GE(parse_threshold(text), 0) << text; });
    error_of([&] { EXPECT_GE(parse_count("--n", text), 1) << text; });
    error_of([&] { EXPECT_TRUE(std::isnormal(parse_ceiling(text).per_second)) << text; });
    error_of([&] {
      for (const auto& [name, value] : parse_assignments(text)) EXPECT_TRUE(has(text, name + "="));
    });
  }
}

TEST(CompareText, StaysTextInEveryFormat) {
  EXPECT_EQ(terminal_text("a\x1b[2J\r\n\xc2\x9b\xff µ"), "a\\x1b[2J\\x0d\\n\\xc2\\x9b\\xff µ");
  EXPECT_EQ(markdown_text("cuda/fft_2d/n:4"), "`cuda/fft_2d/n:4`");
  EXPECT_EQ(markdown_text("a|b <img> [x](y) `c` @me"),
            "a\\|b &lt;img&gt; \\[x\\](y) \\`c\\` @&#8203;me");
  EXPECT_EQ(csv_text("=cmd|' /C calc'!A0"), "'=cmd|' /C calc'!A0");
  EXPECT_EQ(csv_text(" @SUM(1,\"2\")"), "\"' @SUM(1,\"\"2\"\")\"");
}

TEST(CompareText, ShowsUnits) {
  EXPECT_EQ(format_time(999.7), "1.00 µs");
  EXPECT_EQ(format_time(1.2e12), "1200 s");
  EXPECT_EQ(format_si(3.352e12, "B/s"), "3.35 TB/s");
}

}  // namespace
}  // namespace assay::compare
