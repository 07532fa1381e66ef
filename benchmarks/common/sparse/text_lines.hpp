// The lines of a large text file, in pieces that threads can take apart, and the words of a line.
#pragma once

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>
#include <string_view>

#include "fixtures/workload/input_file.hpp"

namespace assay::sparse {

class Line {
 public:
  /// Words are read only from a text that a line feed and seven more bytes follow.
  Line(const InputFile& file, std::size_t offset, std::string_view text)
      : file_(&file),
        offset_(offset),
        at_(text.data()),
        stop_(at_ + text.size()),
        end_(offset + text.size() + 1) {}

  /// The next one, or none at the end of the line.
  std::string_view word() {
    const char* const first = skip_blanks();
    while (!ends_word(*at_)) ++at_;
    return {first, at_};
  }
  /// Takes the next word if all of it is such a number. That is much faster than `word` and a
  /// conversion.
  template <class Number>
  bool take(Number& number) {
    const auto [end, error] = std::from_chars(skip_blanks(), stop_, number);
    if (error != std::errc() || !ends_word(*end)) return false;
    at_ = end;
    return true;
  }
  /// The same for up to seven digits at once, with no branch on their count.
  [[gnu::always_inline]] bool take(std::uint32_t& number) {
    static_assert(std::endian::native == std::endian::little);
    constexpr std::uint64_t each = 0x0101010101010101;
    std::uint64_t digits = 0;
    std::memcpy(&digits, skip_blanks(), sizeof digits);
    digits ^= '0' * each;
    const int length = std::countr_zero(((digits + 0x76 * each) | digits) & 0x80 * each) / 8;
    if (length == 0 || length == 8 || !ends_word(at_[length])) return take<std::uint32_t>(number);
    at_ += length;
    // Neighbours join into numbers of two digits, then of four, then of eight.
    digits <<= 64 - 8 * length;
    digits = (digits * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
    digits = (digits * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
    number = static_cast<std::uint32_t>(digits * (10000ULL << 32 | 1) >> 32);
    return true;
  }
  /// The first character of the next word, or a line feed.
  char peek() { return *skip_blanks(); }
  /// Where the next line starts.
  std::size_t end() const { return end_; }
  /// Throws BadInput with this line's number.
  [[noreturn]] void refuse(const std::string& problem) const;

 private:
  static bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }
  static bool ends_word(char c) { return is_blank(c) || c == '\n'; }
  const char* skip_blanks() {
    const char* at = at_;
    while (is_blank(*at)) ++at;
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
  [[gnu::always_inline]] Line next() {
    const std::size_t length = std::string_view(text_).find('\n', at_) - at_;
    const Line line(*file_, base_ + at_, {text_.data() + at_, length});
    if (length >= longest_line) line.refuse("the line is longer than 64 KiB");
    at_ += length + 1;
    return line;
  }

 private:
  static constexpr std::size_t padding = 8;  ///< as Line needs it

  const InputFile* file_;
  std::size_t base_;  ///< of the text in the file
  std::string text_;
  std::size_t at_ = 0, stop_;
};

}  // namespace assay::sparse
