// An answer as tables and sentences, apart from the format that it is printed in.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "analysis/result.hpp"
#include "tools/compare/junit.hpp"

namespace assay::compare {

// `value` is for programs and `text` for people.
struct Cell {
  std::variant<std::monostate, std::string, double, std::int64_t, bool, std::vector<Facts>> value;
  std::string text;

  Cell() = default;
  Cell(std::string words) : value(words), text(std::move(words)) {}
  Cell(std::string_view words) : Cell(std::string(words)) {}
  Cell(const char* words) : Cell(std::string(words)) {}

  static Cell number(std::optional<double> value, std::string (*format)(double));
  static Cell rate(std::optional<double> value, std::string_view unit);
  static Cell count(std::optional<std::size_t> value);
  static Cell flag(bool value);
};

struct Column {
  std::string key;      // empty: not in JSON and CSV
  std::string heading;  // empty: not shown to people
};

struct Row {
  std::vector<Cell> cells;
  bool notable = true;  // people see the others only on request
};

struct Table {
  std::string key;    // empty: not in JSON and CSV
  std::string title;  // empty: not shown to people
  std::vector<Column> columns;
  std::vector<Row> rows;
  bool in_csv = true;
  std::string rest;  // what the rows that are not notable are, where people should know of them

  void add(std::vector<Cell> cells, bool notable = true) {
    rows.push_back({std::move(cells), notable});
  }
  bool is_numeric(std::size_t column) const;
  // The columns that have a heading, and text in one of these rows.
  std::vector<std::size_t> shown_columns(const std::vector<const Row*>& shown) const;
};

struct Document {
  std::vector<std::string> opening;
  std::vector<Table> tables;
  std::vector<std::string> notes;
  std::vector<std::string> next_commands;  // for a shell; they would settle what is inconclusive
  std::string conclusion;
  std::vector<std::pair<std::string, Cell>> summary;  // the conclusion, for programs
  std::string verdict;                                // of health, which JSON has at its top
  std::vector<std::string> hosts;                     // those to drain
  std::vector<JunitSuite> tests;
  bool found = false;         // something slower, failed or missing
  bool is_undecided = false;  // nothing could be judged
};

enum class Format { table, markdown, json, csv, hosts, junit };

void print(const Document& document, Format format, bool all_rows, std::ostream& out);
nlohmann::ordered_json value_json(const Cell& cell);

// Strict JSON even where a file's name is not UTF-8. An indent below 0 gives one line.
std::string json_text(const nlohmann::ordered_json& json, int indent);

}  // namespace assay::compare
