#include "tools/compare/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

namespace assay::compare {
namespace {

// Controls that move the cursor, start an escape sequence or reorder the text around them.
bool is_control(std::string_view character) {
  return character < " " || (character >= "\x7f" && character <= "\u009f") ||
         (character >= "\u2028" && character < "\u202f") ||
         (character > "\u2065" && character < "\u206a");
}

std::string scaled(double value, std::initializer_list<std::string_view> prefixes,
                   std::string_view unit) {
  const auto* prefix = prefixes.begin();
  for (; std::abs(value) >= 999.5 && prefix + 1 != prefixes.end(); ++prefix) value /= 1000;
  return fmt::format("{} {}{}", format_number(value), *prefix, unit);
}

}  // namespace

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string_view trim(std::string_view text) {
  const auto first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(" \t\r\n") + 1 - first);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  std::string replaced;
  std::size_t done = 0;
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, done)) {
    replaced.append(text, done, at - done).append(to);
    done = at + from.size();
  }
  if (done > 0) text = replaced.append(text, done);
}

void append(std::string& text, std::string_view separator, std::string_view part) {
  if (!text.empty() && !part.empty()) text += separator;
  text += part;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const auto& part : parts) append(text, separator, part);
  return text;
}

std::optional<double> parse_number(std::string_view text) {
  double value = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, value);
  if (error != std::errc{} || end != last || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string format_number(double value) {
  const double size = std::abs(value);
  if (size < 0.9995 || size >= 1e9) return fmt::format("{:.3g}", value);
  return fmt::format("{:.{}f}", value, size < 9.995 ? 2 : size < 99.95 ? 1 : 0);
}

std::string format_time(double nanoseconds) {
  return scaled(nanoseconds, {"n", "µ", "m", ""}, "s");
}

std::string format_si(double value, std::string_view unit) {
  return scaled(value, {"", "k", "M", "G", "T", "P"}, unit);
}

std::string format_percent(double fraction) { return fmt::format("{:.1f}%", 100 * fraction); }
std::string format_change(double ratio) {
  const std::string text = fmt::format("{:+.1f}%", 100 * (ratio - 1));
  return text == "-0.0%" ? "+0.0%" : text;
}

std::string format_factor(double ratio) {
  return fmt::format("{:.{}f}×", ratio, ratio < 10 ? 3 : ratio < 100 ? 1 : 0);
}

std::string shortened(std::string_view text) {
  constexpr std::size_t longest_text = 400;
  if (text.size() <= longest_text) return std::string(text);
  std::size_t end = longest_text;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80) --end;
  return fmt::format("{}…", text.substr(0, end));
}

std::size_t utf8_length(std::string_view text) {
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
  if (byte(0) < 0x80) return 1;
  const std::size_t length = byte(0) >= 0xF0 ? 4 : byte(0) >= 0xE0 ? 3 : 2;
  if (byte(0) < 0xC2 || byte(0) > 0xF4 || text.size() < length) return 0;
  char32_t code_point = byte(0) & (0x7FU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    if ((byte(i) & 0xC0U) != 0x80) return 0;
    code_point = code_point << 6U | (byte(i) & 0x3FU);
  }
  constexpr std::array<char32_t, 5> smallest{0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code_point >= 0xD800 && code_point <= 0xDFFF;
  return code_point < smallest.at(length) || code_point > 0x10FFFF || surrogate ? 0 : length;
}

void append_utf8(std::string& text, char32_t code_point) {
  constexpr std::array<char32_t, 4> lead{0, 0xC0, 0xE0, 0xF0};
  unsigned rest = code_point < 0x80 ? 0 : code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
  text += static_cast<char>(lead.at(rest) | code_point >> (6 * rest));
  while (rest-- > 0) text += static_cast<char>(0x80U | (code_point >> (6 * rest) & 0x3FU));
}

std::string terminal_text(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const std::size_t length = utf8_length(text);
    const std::string_view character = text.substr(0, std::max<std::size_t>(length, 1));
    if (character == "\n") {
      shown += "\\n";
    } else if (length == 0 || is_control(character)) {
      for (const char c : character)
        shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
    } else {
      shown += character;
    }
    text.remove_prefix(character.size());
  }
  return shown;
}

std::string markdown_text(std::string_view text) {
  const auto is_name_character = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_/:.-").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (text.find_first_of("_/") != std::string_view::npos &&
      std::ranges::all_of(text, is_name_character)) {
    return fmt::format("`{}`", text);
  }
  std::string shown;
  for (const char c : terminal_text(text)) {
    if (c == '<' || c == '>' || c == '&') {
      shown += c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;";
      continue;
    }
    if (std::string_view("\\`*_[]|~$#").find(c) != std::string_view::npos) shown += '\\';
    shown += c;
    // GitHub makes mentions and links even of escaped text; a zero-width space stops it.
    if (c == '@' || c == '#' || shown.ends_with(":/") || shown.ends_with("www")) shown += "&#8203;";
  }
  return shown;
}

std::string csv_text(std::string_view text) {
  std::string field = terminal_text(text);
  const std::string_view start = trim(field).substr(0, 1);
  if (is_one_of(start, {"=", "+", "-", "@"})) field.insert(0, "'");  // or a spreadsheet runs it
  if (field.find_first_of(",;\"") == std::string::npos) return field;
  replace_all(field, "\"", "\"\"");
  return fmt::format("\"{}\"", field);
}

}  // namespace assay::compare
