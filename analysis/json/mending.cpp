#include "analysis/json/mending.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <cctype>
#include <string_view>

#include "analysis/support/escape.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"

namespace assay {
namespace {

using namespace std::string_view_literals;
constexpr auto npos = std::string_view::npos;

std::string_view after_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

// Warnings may hold braces too, so look for one that opens with a key of Google Benchmark's.
std::size_t find_results(std::string_view text, std::size_t from) {
  for (auto at = text.find('{', from); at != npos; at = text.find('{', at + 1)) {
    const auto key = after_blanks(text.substr(at + 1));
    if (key.starts_with("\"context\"") || key.starts_with("\"benchmarks\"")) return at;
  }
  return npos;
}

// `mpirun --tag-output` and `srun --label` put the rank in front of every line.
void remove_line_tags(std::string& text) {
  const auto key = text.find("\"context\"");
  const auto brace = key == npos ? npos : text.rfind('{', key);
  if (brace == npos) return;
  const auto line = text.rfind('\n', brace) + 1;
  const std::string tag = text.substr(line, brace - line);
  const auto key_line = text.rfind('\n', key) + 1;
  if (after_blanks(tag).empty() || key_line == line || text.compare(key_line, tag.size(), tag) != 0)
    return;
  std::string untagged;
  for (const std::string& one : split(text, '\n')) {
    if (one.starts_with(tag)) untagged += one.substr(tag.size());
    untagged += '\n';
  }
  text = std::move(untagged);
}

[[noreturn]] void explain_other_content(std::string_view text) {
  const auto has = [&](std::string_view part) { return text.find(part) != npos; };
  const char* const remedy = "write results with --benchmark_out=FILE --benchmark_out_format=json";
  if (after_blanks(text).empty())
    throw UsageError("is empty; the run may have ended before it wrote anything");
  if (text.starts_with("version https://git-lfs")) {
    throw UsageError("is a Git LFS pointer; fetch the file with git lfs pull");
  }
  if (after_blanks(text).starts_with("[{") || after_blanks(text).starts_with("[\n")) {
    throw UsageError("is a JSON list, not a Google Benchmark result with \"benchmarks\"");
  }
  if (has("\0"sv))
    throw UsageError("is a binary file, or UTF-16 with no byte-order mark; save it as UTF-8");
  if (has("name,iterations") || has("name;iterations") || has(",time_ns,")) {
    throw UsageError(fmt::format("is CSV, not JSON; {}", remedy));
  }
  if (has("Iterations") || has("/manual_time") || has("Run on (") || has("B/s")) {
    throw UsageError(fmt::format("is console text, not JSON; {}", remedy));
  }
  throw UsageError(fmt::format("holds no Google Benchmark JSON; {}", remedy));
}

// Copies one object, mending it on the way. It judges nothing but nesting: the parser does that.
class Mender {
 public:
  Mender(std::string_view text, std::size_t start) : text_(text), at_(start), copied_(start) {}

  std::string mend() {
    for (int depth = 0; at_ < text_.size();) {
      const char c = text_[at_];
      if (c == '"') {
        string();
      } else if (c == '{' || c == '[') {
        ++at_;
        if (++depth > deepest_nesting) {
          throw UsageError(
              fmt::format("is nested deeper than the limit of {} levels", deepest_nesting));
        }
      } else if (c == '}' || c == ']') {
        ++at_;
        if (--depth > 0) continue;
        replace(0, "");
        return std::move(mended_);
      } else if ((c == ',' && closes_next()) || (c == '%' && follows_digit())) {
        replace(1, "");
      } else if (c == '/') {
        comment();
      } else if (c == '-' || c == 'N' || c == 'I' || c == 'n' || c == 'i') {
        non_finite();
      } else {
        ++at_;
      }
    }
    throw UsageError(
        "is truncated: the JSON never closes; the run was killed or the copy is partial");
  }

  std::size_t end() const { return at_; }

 private:
  void replace(std::size_t length, std::string_view with) {
    mended_.append(text_.substr(copied_, at_ - copied_)).append(with);
    copied_ = at_ += length;
  }

  bool closes_next() const {
    std::size_t next = at_ + 1;
    while (next < text_.size() && text_[next] <= ' ') ++next;
    return next < text_.size() && (text_[next] == '}' || text_[next] == ']');
  }

  // Old releases wrote "rms": 7%.
  bool follows_digit() const { return text_[at_ - 1] >= '0' && text_[at_ - 1] <= '9'; }

  void comment() {
    const std::string_view opening = text_.substr(at_, 2);
    if (opening == "//" || opening == "/*") {
      at_ = std::min(text_.find(opening == "//" ? "\n" : "*/", at_ + 2), text_.size() - 1);
      if (opening == "/*") ++at_;
    }
    ++at_;
  }

  void non_finite() {
    const std::size_t sign = text_[at_] == '-' ? 1 : 0;
    for (const std::string_view word : {"NaN", "Infinity", "nan(ind)", "nan", "inf"}) {
      if (text_.substr(at_ + sign).starts_with(word)) return replace(sign + word.size(), "null");
    }
    ++at_;
  }

  bool valid_escape() const {
    const std::string_view rest = text_.substr(at_ + 1, 5);
    if (rest.size() == 5 && rest[0] == 'u') {
      return std::all_of(rest.begin() + 1, rest.end(),
                         [](unsigned char c) { return std::isxdigit(c) != 0; });
    }
    return !rest.empty() && "\"\\/bfnrt"sv.find(rest[0]) != npos;
  }

  void string() {
    for (++at_; at_ < text_.size() && text_[at_] != '"';) {
      const auto c = static_cast<unsigned char>(text_[at_]);
      if (c == '\\' && valid_escape()) {
        at_ += 2;
      } else if (c == '\\') {
        replace(1, "\\\\");  // old releases wrote Windows paths as they were
      } else if (c >= ' ' && c < 0x80) {
        ++at_;
      } else if (const std::size_t length = utf8_length(text_.substr(at_)); length > 1) {
        at_ += length;
      } else {
        replace(1, fmt::format("\\u{:04x}", c < ' ' ? c : 0xfffd));
      }
    }
    ++at_;
  }

  std::string_view text_;
  std::size_t at_;
  std::size_t copied_;
  std::string mended_;
};

}  // namespace

void convert_to_utf8(std::string& bytes) {
  if (bytes.starts_with("\x1f\x8b") || bytes.starts_with("PK\x03\x04") ||
      bytes.starts_with("\x28\xb5\x2f\xfd") || bytes.starts_with("\xfd\x37zXZ")) {
    throw UsageError("is compressed; unpack it first");
  }
  if (bytes.starts_with("\xff\xfe\0\0"sv) || bytes.starts_with("\0\0\xfe\xff"sv)) {
    throw UsageError("is UTF-32; save it as UTF-8");
  }
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    std::u16string units(bytes.size() / 2, 0);
    bytes.copy(reinterpret_cast<char*>(units.data()), 2 * units.size());
    if (units.front() != u'\ufeff') swab(bytes.data(), units.data(), std::ssize(bytes));
    bytes = boost::locale::conv::utf_to_utf<char>(units);
  }
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.erase(0, 3);
}

std::vector<JsonText> find_json(std::string text) {
  convert_to_utf8(text);
  remove_line_tags(text);
  std::size_t start = find_results(text, 0);
  // A file that other tools rewrote may open with any key; one that was cut short, with none.
  if (start == npos && after_blanks(text).starts_with('{') && text.find('\0') == npos)
    start = text.find('{');
  if (start == npos) explain_other_content(text);

  std::vector<JsonText> found;
  std::size_t line = 1;
  for (std::size_t counted = 0; start != npos;) {
    line += std::ranges::count(std::string_view(text).substr(counted, start - counted), '\n');
    counted = start;
    Mender mender(text, start);
    found.push_back({mender.mend(), line});
    start = find_results(text, mender.end());
  }
  return found;
}

}  // namespace assay
