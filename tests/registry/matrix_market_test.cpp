// The reader of Matrix Market files. ASSAY_TEST_DRAWS and ASSAY_TEST_SEED search further.
#include "benchmarks/common/sparse/matrix_market.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "benchmarks/common/sparse/text_lines.hpp"
#include "tests/support/process.hpp"

namespace assay::test::matrix_market {

using Cells = std::map<std::pair<std::size_t, std::size_t>, double>;

const std::string general = "%%MatrixMarket matrix coordinate real general\n";
const std::string symmetric = "%%MatrixMarket matrix coordinate real symmetric\n";

class MatrixMarket : public testing::Test {
 protected:
  static std::size_t setting(const char* variable) {
    const char* text = std::getenv(variable);
    return text != nullptr ? std::stoul(text) : 1;
  }

  InputFile file_with(const std::string& text) const {
    write_file(folder_ / "m.mtx", text);
    return InputFile::at(folder_ / "m.mtx");
  }

  /// Counted from 1. It also holds the matrix to its own rules.
  static Cells cells_of(const InputFile& file) {
    const sparse::HostMatrix matrix = sparse::read_matrix(file);
    Cells cells;
    for (std::size_t row = 0; row < matrix.rows(); ++row) {
      for (const sparse::MatrixEntry entry : matrix.row(row)) {
        const std::pair<std::size_t, std::size_t> place(row + 1, entry.column + 1);
        EXPECT_TRUE(place.second <= matrix.columns &&
                    (cells.empty() || cells.rbegin()->first < place));
        cells[place] = entry.value;
      }
    }
    EXPECT_EQ(cells.size(), matrix.entries.size());
    return cells;
  }

  /// What follows the path in the message, or nothing if the file passes.
  static std::string refusal_of(const InputFile& file) {
    try {
      sparse::vet_matrix(file);
      return "";
    } catch (const BadInput& error) {
      return std::string(error.what()).substr(file.path.size());
    }
  }

  std::size_t below(std::size_t count) { return random_() % count; }
  std::string any(const std::vector<std::string>& choices) {
    return choices[below(choices.size())];
  }

  /// A random matrix in a random style, and what it holds.
  std::pair<std::string, Cells> draw_file(std::size_t entries) {
    const std::string field = any({"real", "integer", "pattern"});
    const std::string symmetry = any({"general", "symmetric", "skew-symmetric"});
    const std::size_t rows = 2 + below(300),
                      columns = symmetry == "general" ? 1 + below(300) : rows;
    const std::string end = any({"\n", "\r\n"});
    const auto gap = [&] { return any({" ", " ", "\t", "    "}); };
    const auto filler = [&] { return below(8) > 0 ? "" : any({"", "  ", "%", "% 1 2 3"}) + end; };
    std::string text = any({"%%", "\xef\xbb\xbf%%"}) + "MatrixMarket" + gap() +
                       any({"matrix", "MATRIX"}) + " coordinate " + field + gap() + symmetry + end;
    text += filler() + fmt::format("{} {}\t{}", rows, columns, entries);
    const bool is_upper = below(2) == 0;
    Cells cells;
    for (std::size_t i = 0; i < entries; ++i) {
      std::size_t row = 1 + below(rows), column = 1 + below(columns);
      if (symmetry == "skew-symmetric" && row == column) row = row % rows + 1;
      if (symmetry != "general" && (row < column) != is_upper) std::swap(row, column);
      // Eighths add up exactly in any order.
      const double value = field == "pattern" ? 1
                                              : (static_cast<double>(below(2001)) - 1000) /
                                                    (field == "real" ? 8 : 1);
      const std::string number =
          fmt::format(fmt::runtime(any({"{}", "{:+}", "{:.9e}", "{:.9E}", "{:.3f}"})), value);
      text += end + filler() + any({"", "", " "}) + std::to_string(row) + gap() +
              std::to_string(column);
      if (field != "pattern") text += gap() + (below(2) == 0 ? number : replaced(number, "E", "D"));
      cells[{row, column}] += value;
      if (symmetry != "general" && row != column)
        cells[{column, row}] += symmetry == "symmetric" ? value : -value;
    }
    return {text + any({"", end, end + end}), cells};
  }

 private:
  ScratchFolder folder_;
  std::mt19937_64 random_{setting("ASSAY_TEST_SEED")};
};

TEST_F(MatrixMarket, ReadsKnownFiles) {
  EXPECT_EQ(cells_of(file_with(general + "2 3 4\n2 3 .5\n1 2 12.\n2 3 1D+1 % again\n1 1 1e-400")),
            (Cells{{{1, 1}, 0}, {{1, 2}, 12}, {{2, 3}, 10.5}}));
  EXPECT_EQ(cells_of(file_with(replaced(symmetric, "symm", "skew-symm") + "3 3 1\n3 1 10\n")),
            (Cells{{{1, 3}, -10}, {{3, 1}, 10}}));
  EXPECT_EQ(cells_of(file_with(general + "5 5 0")), Cells());
}

TEST_F(MatrixMarket, RefusesWithTheLineAndTheCause) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"", ": it is empty"},
      {"\x1f\x8b\x08", ": it is compressed"},
      {replaced(general + "1 1 0\n", "\n", "\r"), ": its lines end in CR alone"},
      {"1 1 1\n1 1 1\n", ":1: it does not begin with %%MatrixMarket"},
      {replaced(general, "coordinate", "array"), ":1: the format must be coordinate, not 'array'"},
      {replaced(general, "real", "complex"), ":1: the field must be real or"},
      {general + "% only this\n", ":2: it ends before the line with its sizes"},
      {general + "\n99999999999999999999 1 1\n",
       ":3: the number of rows must be a whole number from 1 to 536870912"},
      {general + "9 9 2147483649\n",
       ":2: the number of entries must be a whole number from 0 to 2147483648"},
      {general + "536870912 536870912 2147483648\n1 1 1\n",
       ":3: it ends after 1 of its 2147483648 entries"},
      {general + "2 2 1\n1 1 1\n\n2 2 1\n", ":5: this entry is beyond the 1 that the header gives"},
      {general + "2 2 1\n0 1 1\n", ":3: the row must be a whole number from 1 to 2, not '0'"},
      {general + "2 2 1\n1 3 1\n", ":3: the column must be a whole number from 1 to 2, not '3'"},
      {general + "2 2 1\n1 1\n",
       ":3: the value must be a finite number such as -1.5e3, not the end of the line"},
      {general + "2 2 1\n1 1 1,5\n",
       ":3: the value must be a finite number such as -1.5e3, not '1,5'"},
      {general + "2 2 1\n1 1 nan\n", ":3: the value must be a finite number"},
      {general + "2 2 1\n1 1 1e999\n", ":3: the value must be a finite number"},
      {general + "2 2 1\n1 1 1 2\n", ":3: '2' follows the value"},
      {general + std::string(1 << 17, '%'), ":2: the line is longer than 64 KiB"},
      {symmetric + "2 3 0\n", ":2: a symmetric matrix must be square"},
      {symmetric + "2 2 2\n2 1 1\n1 2 1\n", ":4: a symmetric file has entries on one side"},
      {replaced(symmetric, "symm", "skew-symm") + "2 2 1\n1 1 1\n",
       ":3: a skew-symmetric matrix has only zeros"}};
  for (const auto& [text, message] : faults)
    EXPECT_EQ(refusal_of(file_with(text)).substr(0, message.size()), message);
}

TEST_F(MatrixMarket, ReadsEveryStyleOfOneMatrixAlike) {
  for (std::size_t draw = 0; draw < 100 * setting("ASSAY_TEST_DRAWS"); ++draw) {
    const auto [text, cells] = draw_file(below(60));
    ASSERT_EQ(cells_of(file_with(text)), cells) << text;
  }
}

TEST_F(MatrixMarket, OrdersLongRowsAndJoinsManyPieces) {
  for (const std::size_t entries : {3'000, 10'000, 120'000}) {
    const auto [text, cells] = draw_file(entries);
    EXPECT_TRUE(cells_of(file_with(text)) == cells) << entries;
  }
}

TEST_F(MatrixMarket, ReadsIndicesOfEveryLengthInEveryBandOfRows) {
  const std::string digits = "198765432";
  std::string text = general + "19876543 198765432 9\n";
  for (std::size_t length = 9; length > 0; --length)
    text += fmt::format("{} {} {}\n", digits.substr(0, std::min<std::size_t>(length, 8)),
                        digits.substr(0, length), length);
  const sparse::HostMatrix matrix = sparse::read_matrix(file_with(text));
  for (std::size_t length = 1; length <= 9; ++length) {
    const auto row = matrix.row(std::stoul(digits.substr(0, std::min<std::size_t>(length, 8))) - 1);
    ASSERT_EQ(row.size(), length < 8 ? 1 : 2);
    const sparse::MatrixEntry entry = row[length / 9];
    EXPECT_EQ(entry.column + 1, std::stoul(digits.substr(0, length)));
    EXPECT_EQ(static_cast<std::size_t>(entry.value), length);
  }
  EXPECT_EQ(cells_of(file_with(general + "9 9 1\n007 0000000000009 1")), (Cells{{{7, 9}, 1}}));
  // The neighbours of the digits, and a digit with its highest bit set.
  for (const char* index : {"1/", "1:", "1\xb1"})
    EXPECT_EQ(refusal_of(file_with(general + "99 99 1\n" + index + " 1 1")).substr(0, 11),
              ":3: the row");
}

TEST_F(MatrixMarket, TakesEachLineOnceWhereverAPieceEnds) {
  std::string remarks;
  while (remarks.size() < sparse::Lines::piece_bytes - 1024)
    remarks += std::string(1023, '%') + "\n";
  for (std::size_t shift = 1004; shift < 1026; ++shift) {
    const std::string start =
        fmt::format("{}2 2 2\n{}{:%<{}}\n1 1 3\r\n", general, remarks, "", shift);
    EXPECT_EQ(cells_of(file_with(start + "2 2 4\n")), (Cells{{{1, 1}, 3}, {{2, 2}, 4}}));
    EXPECT_EQ(refusal_of(file_with(start + "2 x 4\n")).substr(0, 6), ":1028:");
  }
}

TEST_F(MatrixMarket, ReadsOrRefusesWhateverDamageIsDone) {
  std::size_t refused = 0, read = 0;
  for (std::size_t draw = 0; draw < 1000 * setting("ASSAY_TEST_DRAWS"); ++draw) {
    std::string text = draw_file(below(6)).first;
    for (std::size_t harms = 1 + below(3); harms > 0; --harms) {
      const std::string insert = any({"", std::string(1, static_cast<char>(below(256))), "\n", " ",
                                      "0", "-", "e9", "%", "4294967297"});
      text.replace(below(text.size()), below(3), insert);
    }
    const InputFile file = file_with(text);
    if (const std::string refusal = refusal_of(file); !refusal.empty()) {
      ++refused;
      ASSERT_EQ(refusal, printable(refusal));
      ASSERT_THROW(sparse::read_matrix(file), BadInput) << text;
    } else if (sparse::read_header(file).rows < 1'000'000) {
      ++read;
      for (const auto& [place, value] : cells_of(file)) ASSERT_TRUE(std::isfinite(value)) << text;
    }
  }
  EXPECT_GT(refused, 100U);
  EXPECT_GT(read, 20U);
}

}  // namespace assay::test::matrix_market
