// The lines of a large text file, in pieces that threads can take apart, and the words of a line.
#pragma once

#include <algorithm>
#include <charconv>
#include <string_view>

#include "fixtures/workload/input_file.hpp"

namespace assay::sparse {

class Line {
 public:
  Line(const InputFile& file, std::size_t offset, std::string_view text)
      : file_(&file),
        offset_(offset),
        at_(text.data()),
        stop_(at_ + text.size()),
        end_(offset + text.size() + 1) {}

  /// The next one, or none at the end of the line.
  std::string_view word() {
    const char* const first = skip_blanks();
    while (at_ < stop_ && !is_blank(*at_)) ++at_;
    return {first, at_};
  }
  /// Takes the next word if all of it is such a number. That is much faster than `word` and a
  /// conversion.
  template <class Number>
  bool take(Number& number) {
    const auto [end, error] = std::from_chars(skip_blanks(), stop_, number);
    if (error != std::errc() || (end < stop_ && !is_blank(*end))) return false;
    at_ = end;
    return true;
  }
  /// The first character of the next word, or a line feed.
  char peek() { return skip_blanks() < stop_ ? *at_ : '\n'; }
  /// Where the next line starts.
  std::size_t end() const { return end_; }
  /// Throws BadInput with this line's number.
  [[noreturn]] void refuse(const std::string& problem) const;

 private:
  static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }
  const char* skip_blanks() {
    const char* at = at_;
    while (at < stop_ && is_blank(*at)) ++at;
    return at_ = at;
  }

  const InputFile* file_;
  std::size_t offset_;
  const char *at_, *stop_;
  std::size_t end_;
};

/// The lines that start in one piece of a file.
class Lines {
 public:
  static constexpr std::size_t piece_bytes = 1 << 20, longest_line = 1 << 16;

  /// The piece begins so many bytes into the file.
  Lines(const InputFile& file, std::size_t start);

  bool has_more() const { return at_ < stop_; }
  Line next() {
    const std::string_view rest = std::string_view(text_).substr(at_);
    const std::size_t length = std::min(rest.find('\n'), rest.size());
    const Line line(*file_, base_ + at_, rest.substr(0, length));
    if (length >= longest_line) line.refuse("the line is longer than 64 KiB");
    at_ += length + 1;
    return line;
  }

 private:
  const InputFile* file_;
  std::size_t base_;  ///< of the text in the file
  std::string text_;
  std::size_t at_ = 0, stop_;
};

}  // namespace assay::sparse
