#include "harness/reproducer/main_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstring>

#include "analysis/support/escape.hpp"
#include "base/text.hpp"

namespace assay::reproducer {
namespace {

constexpr const char* main_template = R"(/*
{about} *
 *   {build} && ./a.out [DEVICE [ROUNDS]]
 *
 * DEVICE is a number or a part of a name. It exits 1 if a call fails or an answer is wrong in any
 * round, 2 if it cannot start, and otherwise 0.
{caveat} */
#include "replay.h"

{variables}
static void set_up(void) {{
{set_up}}}

static void reset(void) {{
{reset}}}

/* LAUNCH(queue, kernel, work-groups, work-items in each, arguments...) */
static void run(void) {{
{run}}}

static void check(void) {{
{check}}}

int main(int argc, char** argv) {{
  long rounds = start(argc, argv);
  open_device(argc > 1 ? argv[1] : NULL, {index}, {name});
  set_up();
  while (rounds-- > 0 && !is_wrong) {{
    reset();
    puts("running");
    run();
    check();
  }}
  puts(is_wrong ? "WRONG" : {verdict});
  return is_wrong ? EXIT_WRONG : 0;
}}
)";

std::string comment_lines(const std::string& text) {
  std::string lines;
  for (const auto& line : split(text, '\n')) {
    // These would end the comment, or draw a compiler's warning.
    const std::string safe = replaced(
        replaced(replaced(terminal_text(line), "*/", "*\\/"), "/*", "/\\*"), "?\?/", "?\?\\/");
    lines += safe.empty() ? " *\n" : " * " + safe + "\n";
  }
  return lines;
}

/// How many times the `length` statements from `first` on stand there in a row.
std::size_t repeats(const Statements& statements, std::size_t first, std::size_t length) {
  std::size_t end = first + length;
  while (end < statements.size() && statements[end] == statements[end - length]) ++end;
  return (end - first) / length;
}

std::string function_body(const Statements& statements) {
  std::string text;
  for (std::size_t at = 0; at < statements.size();) {
    constexpr std::size_t longest_loop = 16;
    std::size_t length = 1;
    while (length <= longest_loop && repeats(statements, at, length) < 3) ++length;
    if (length > longest_loop) {
      text += "  " + statements[at++] + "\n";
      continue;
    }
    const std::size_t times = repeats(statements, at, length);
    text += fmt::format("  for (int i = 0; i < {}; ++i) {{\n", times);
    for (std::size_t i = 0; i < length; ++i) text += "    " + statements[at + i] + "\n";
    text += "  }\n";
    at += times * length;
  }
  return text;
}

template <class T>
T value_of(const Argument& argument) {
  T value{};
  std::memcpy(&value, argument.value.data(), std::min(sizeof value, argument.size));
  return value;
}

template <class Real>
std::string real_literal(Real value, const char* suffix) {
  if (std::isnan(value)) return "NAN";
  if (std::isinf(value)) return value < 0 ? "-INFINITY" : "INFINITY";
  const std::string digits = fmt::format("{}", value);  // they read back as the same bits
  return digits + (digits.find_first_of(".e") == std::string::npos ? ".0" : "") + suffix;
}

std::string integer_literal(const Argument& argument) {
  const auto bits = value_of<std::uint64_t>(argument);
  const std::size_t unused = 64 - 8 * argument.size;
  const std::int64_t number = static_cast<std::int64_t>(bits << unused) >> unused;
  if (argument.scalar == Scalar::signed_integer) {
    return number == INT64_MIN ? "INT64_MIN" : std::to_string(number);
  }
  return std::to_string(bits) + (bits > INT64_MAX ? "u" : "");
}

}  // namespace

std::string Script::declare(const std::string& type, std::string stem, bool is_numbered) {
  // A kernel's name may have namespaces and a template's arguments.
  std::ranges::replace_if(
      stem, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  auto& names = variables[type];
  const bool is_taken = std::count(names.begin(), names.end(), stem) > 0;
  const std::string number = std::to_string(names.size() + 1);
  return names.emplace_back(is_numbered ? stem + number : is_taken ? stem + "_" + number : stem);
}

std::string main_source(const Script& script, const DeviceInfo& device, const std::string& about) {
  std::string variables;
  for (const auto& [type, names] : script.variables) {
    for (const auto& name : names) variables += fmt::format("static {} {};\n", type, name);
  }
  std::string verdict = "right";
  if (!script.judges_all) {
    verdict = script.judged.empty() ? "NOT JUDGED: every call succeeded"
                                    : "right where compared, and NOT JUDGED elsewhere";
    if (!script.saved.empty())
      verdict += "; compare " + join(script.saved, ", ") + " with a sound driver's";
  }
  const std::string caveat = script.judges_all
                                 ? ""
                                 : comment_lines(
                                       "\nassay checks this case indirectly, so 0 does not mean "
                                       "that the whole answer is right.");
  return fmt::format(
      fmt::runtime(main_template), fmt::arg("about", comment_lines(about)),
      fmt::arg("build", device.traits().reproducer_build), fmt::arg("caveat", caveat),
      fmt::arg("variables", variables), fmt::arg("set_up", function_body(script.set_up)),
      fmt::arg("reset", function_body(script.reset)), fmt::arg("run", function_body(script.run)),
      fmt::arg("check", function_body(script.check)), fmt::arg("index", device.index),
      fmt::arg("name", c_string(device.name)), fmt::arg("verdict", c_string(verdict)));
}

std::string c_string(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '?') literal += '\\';  // two of the last start a trigraph
    literal += c >= ' ' && c <= '~' ? std::string(1, c)
                                    : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
  }
  return literal + '"';
}

std::string scalar_name(Scalar scalar, std::size_t bytes) {
  if (scalar == Scalar::opaque || bytes > 8) return "";
  if (scalar == Scalar::brain_real) return "bf16";
  const char letter = scalar == Scalar::real ? 'f' : scalar == Scalar::signed_integer ? 'i' : 'u';
  return letter + std::to_string(8 * bytes);
}

std::string scalar_argument(const Argument& argument) {
  const std::string type = scalar_name(argument.scalar, argument.size);
  const std::string literal = type == "f32"   ? real_literal(value_of<float>(argument), "f")
                              : type == "f64" ? real_literal(value_of<double>(argument), "")
                                              : integer_literal(argument);
  return fmt::format("{}({})",
                     type.empty() ? scalar_name(Scalar::unsigned_integer, argument.size) : type,
                     literal);
}

}  // namespace assay::reproducer
