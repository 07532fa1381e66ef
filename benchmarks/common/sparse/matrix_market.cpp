#include "benchmarks/common/sparse/matrix_market.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <optional>
#include <utility>

#include "base/text.hpp"
#include "benchmarks/common/sparse/text_lines.hpp"
#include "fixtures/device/queue.hpp"
#include "fixtures/workload/parallel.hpp"

namespace assay::sparse {
namespace {

using Symmetry = MarketHeader::Symmetry;

std::string shown(std::string_view word) {
  std::string text(word.substr(0, 24));
  std::ranges::replace_if(
      text, [](char c) { return c < ' ' || c > '~'; }, '?');
  return word.empty() ? "the end of the line" : "'" + text + (word.size() > 24 ? "...'" : "'");
}

[[gnu::always_inline]] inline bool is_at_end(Line& line) {
  return line.peek() == '\n' || line.peek() == '%';
}

[[noreturn]] void refuse_rest(Line line, const char* after) {
  line.refuse(fmt::format("{} follows {}", shown(line.word()), after));
}

[[gnu::always_inline]] inline void expect_end(Line& line, const char* after) {
  if (!is_at_end(line)) refuse_rest(line, after);
}

[[noreturn]] void refuse_number(Line line, std::string_view word, const char* what,
                                std::size_t least, std::size_t most) {
  line.refuse(fmt::format("{} must be a whole number from {} to {}, not {}", what, least, most,
                          shown(word)));
}

[[gnu::always_inline]] inline u32 whole_number(Line& line, const char* what, std::size_t least,
                                               std::size_t most) {
  u32 number = 0;
  if (!line.take(number)) refuse_number(line, line.word(), what, least, most);
  if (number < least || number > most)
    refuse_number(line, std::to_string(number), what, least, most);
  return number;
}

[[noreturn]] void refuse_value(Line line, std::string_view word) {
  line.refuse("the value must be a finite number such as -1.5e3, not " + shown(word));
}

// C writes a plus sign on request, Fortran writes 1.5D+02, and a value may be too small for a
// double.
double unusual_value(Line& line) {
  const std::string_view word = line.word();
  std::string text = replaced(lower_case(std::string(word)), "d", "e");
  if (text.starts_with('+') && !text.starts_with("+-")) text.erase(0, 1);
  long double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc() && end == text.data() + text.size() &&
      std::abs(value) <= std::numeric_limits<double>::max())
    return static_cast<double>(value);
  refuse_value(line, word);
}

double value_in(Line& line) {
  double value = 0;
  if (!line.take(value)) return unusual_value(line);
  if (!std::isfinite(value)) refuse_value(line, fmt::to_string(value));
  return value;
}

void refuse_other_formats(const InputFile& file) {
  std::string start(std::min<std::size_t>(file.bytes, 256), '\0');
  file.read(0, std::as_writable_bytes(std::span(start)));
  if (start.empty()) file.refuse("it is empty");
  for (const char* magic : {"\x1f\x8b", "BZ", "PK", "\xfd\x37", "\x28\xb5"}) {
    if (start.starts_with(magic)) file.refuse("it is compressed; unpack it first");
  }
  if (start.starts_with("\xff\xfe") || start.starts_with("\xfe\xff"))
    file.refuse("it is UTF-16; save it as ASCII or UTF-8");
  if (start.find('\n') == std::string::npos && std::ranges::count(start, '\r') > 1)
    file.refuse("its lines end in CR alone; save it with LF or CRLF");
}

void read_banner(Line line, MarketHeader& header) {
  const auto one_of = [&](const char* what, const std::vector<std::string>& allowed) {
    std::string word = lower_case(std::string(line.word()));
    if (std::ranges::count(allowed, word) > 0) return word;
    line.refuse(fmt::format("the {} must be {}, not {}", what, join(allowed, " or "), shown(word)));
  };
  // Some writers lose one of the two signs, and some editors put a byte-order mark first.
  if (const auto first = line.word(); !lower_case(std::string(first)).ends_with("%matrixmarket"))
    line.refuse("it does not begin with %%MatrixMarket, but with " + shown(first));
  one_of("object", {"matrix"});
  one_of("format", {"coordinate"});
  header.has_values =
      one_of("field", {"real", "double", "integer", "unsigned-integer", "pattern"}) != "pattern";
  const std::string symmetry = one_of("symmetry", {"general", "symmetric", "skew-symmetric"});
  if (symmetry != "general")
    header.symmetry = symmetry == "symmetric" ? Symmetry::symmetric : Symmetry::skew;
  expect_end(line, "the symmetry");
}

void read_sizes(Line line, MarketHeader& header) {
  const bool is_general = header.symmetry == Symmetry::general;
  header.rows = whole_number(line, "the number of rows", 1, most_rows);
  header.columns = whole_number(line, "the number of columns", 1, most_rows);
  header.stored =
      whole_number(line, "the number of entries", 0, most_entries / (is_general ? 1 : 2));
  expect_end(line, "the three sizes");
  if (!is_general && header.rows != header.columns)
    line.refuse("a symmetric matrix must be square");
  header.body = line.end();
}

/// Rows and columns count from 0 here.
struct Triple {
  u32 row, column;
  double value;
};

/// How much of a line is looked at: all, or what tells the rows that get an entry.
enum class Depth { rows, all };

/// The entries of a file, in pieces.
class Body {
 public:
  explicit Body(const InputFile& file) : header(read_header(file)), file_(&file) {}

  std::size_t pieces() const {
    return ceil_div(file_->bytes - std::min(file_->bytes, header.body), Lines::piece_bytes);
  }

  /// Calls visit(piece, entry) on all cores, and in order within a piece. The entries include the
  /// mirror images in a symmetric file.
  template <Depth depth, class Visit>
  void for_each_entry(const Visit& visit) const {
    const auto tally_of = [&](std::size_t piece) {
      Tally tally;
      scan<depth>(piece, [&](const Line& line, Triple entry) {
        ++tally.entries;
        visit(piece, entry);
        if (header.symmetry == Symmetry::general || entry.row == entry.column) return;
        if (auto& first = entry.row > entry.column ? tally.first_below : tally.first_above; !first)
          first = line;
        visit(piece, Triple{entry.column, entry.row,
                            header.symmetry == Symmetry::skew ? -entry.value : entry.value});
      });
      return tally;
    };
    refuse_wrong_totals(tabulate(pieces(), tally_of, 1));
  }

  MarketHeader header;

 private:
  /// Its lines can still be refused, though their text is gone.
  struct Tally {
    std::size_t entries = 0;
    std::optional<Line> first_below, first_above;
  };

  template <Depth depth, class Visit>
  void scan(std::size_t piece, const Visit& visit) const {
    for (Lines lines(*file_, header.body + piece * Lines::piece_bytes); lines.has_more();) {
      Line line = lines.next();
      if (is_at_end(line)) continue;
      Triple entry{whole_number(line, "the row", 1, header.rows) - 1, 0, 1};
      if (depth == Depth::all || header.symmetry != Symmetry::general)
        entry.column = whole_number(line, "the column", 1, header.columns) - 1;
      if (depth == Depth::all) {
        if (header.has_values) entry.value = value_in(line);
        expect_end(line, header.has_values ? "the value" : "the column of a pattern");
        if (header.symmetry == Symmetry::skew && entry.row == entry.column && entry.value != 0)
          line.refuse("a skew-symmetric matrix has only zeros on its diagonal");
      }
      visit(line, entry);
    }
  }

  void refuse_wrong_totals(const std::vector<Tally>& tallies) const {
    Tally all;
    for (std::size_t piece = 0; piece < tallies.size(); ++piece) {
      const Tally& own = tallies[piece];
      if (all.entries + own.entries > header.stored) {
        scan<Depth::rows>(piece, [&](const Line& line, Triple) {
          if (++all.entries > header.stored)
            line.refuse(
                fmt::format("this entry is beyond the {} that the header gives", header.stored));
        });
      }
      all.entries += own.entries;
      if (!all.first_below) all.first_below = own.first_below;
      if (!all.first_above) all.first_above = own.first_above;
      if (!all.first_below || !all.first_above) continue;
      // Mirroring both would double them without a word.
      (all.first_below->end() > all.first_above->end() ? *all.first_below : *all.first_above)
          .refuse(
              "a symmetric file has entries on one side of the diagonal; call one with both "
              "general");
    }
    if (all.entries == header.stored) return;
    Line(*file_, file_->bytes - 1, "")
        .refuse(fmt::format("it ends after {} of its {} entries", all.entries, header.stored));
  }

  const InputFile* file_;
};

}  // namespace

double MarketHeader::host_bytes() const {
  return static_cast<double>(sizeof(u32) * rows +
                             MatrixBuilder::most_bytes_per_entry * entries_at_most());
}

MarketHeader read_header(const InputFile& file) {
  refuse_other_formats(file);
  MarketHeader header;
  bool has_banner = false;
  for (std::size_t start = 0; start < file.bytes; start += Lines::piece_bytes) {
    for (Lines lines(file, start); lines.has_more();) {
      Line line = lines.next();
      if (line.peek() == '\n') continue;
      if (!std::exchange(has_banner, true)) {
        read_banner(line, header);
      } else if (!is_at_end(line)) {
        read_sizes(line, header);
        return header;
      }
    }
  }
  Line(file, file.bytes - 1, "").refuse("it ends before the line with its sizes");
}

void vet_matrix(const InputFile& file) {
  Body(file).for_each_entry<Depth::all>([](std::size_t, Triple) {});
}

// The file is read twice, so that little is held but the matrix.
HostMatrix read_matrix(const InputFile& file) {
  const Body body(file);
  MatrixBuilder builder(body.header.rows, body.header.columns, body.pieces());
  body.for_each_entry<Depth::rows>(
      [&](std::size_t piece, Triple entry) { builder.count(piece, entry.row); });
  builder.make_room();
  body.for_each_entry<Depth::all>([&](std::size_t piece, Triple entry) {
    builder.add(piece, entry.row, {entry.column, entry.value});
  });
  return std::move(builder).build();
}

}  // namespace assay::sparse
