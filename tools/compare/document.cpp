#include "tools/compare/document.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <ostream>

#include "analysis/support/escape.hpp"
#include "analysis/support/ordered_groups.hpp"
#include "analysis/support/wording.hpp"
#include "base/text.hpp"

namespace assay::compare {
namespace {

using Json = nlohmann::ordered_json;
using Line = std::vector<std::string>;

// A comment on GitHub holds 65,536 characters.
constexpr std::size_t markdown_table_bytes = 45'000;
constexpr std::size_t longest_markdown_notes = 20;
constexpr std::size_t markdown_command_bytes = 4'000;

// Indented, as Markdown wants code.
std::string next_commands_text(const Document& document) {
  if (document.next_commands.empty()) return "";
  std::string text =
      "To settle the inconclusive cases, run each side as before, with its driver:\n\n";
  for (const std::string& command : document.next_commands)
    text += "    " + terminal_text(command) + "\n";
  return text + "\n";
}

std::size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char c) { return (c & 0xC0U) != 0x80; });
}

// What people see of a table: the headings, then the rows, without columns that are empty.
struct Grid {
  std::vector<Line> lines;
  std::vector<bool> numeric;
  std::string footnote;
};

Grid grid_of(const Table& table, bool all_rows, std::string (*escape)(std::string_view)) {
  std::vector<const Row*> rows;
  for (const Row& row : table.rows) {
    if (all_rows || row.notable) rows.push_back(&row);
  }
  if (rows.empty() || table.title.empty()) return {};
  Grid grid{.lines = std::vector<Line>(rows.size() + 1)};
  if (rows.size() < table.rows.size() && !table.rest.empty()) {
    grid.footnote =
        fmt::format("--all lists the {} ({} more).\n", table.rest, table.rows.size() - rows.size());
  }
  for (const std::size_t column : table.shown_columns(rows)) {
    grid.numeric.push_back(table.is_numeric(column));
    grid.lines[0].push_back(escape(table.columns[column].heading));
    for (std::size_t i = 0; i < rows.size(); ++i) {
      grid.lines[i + 1].push_back(escape(shortened(rows[i]->cells[column].text)));
    }
  }
  return grid;
}

void print_aligned(const Grid& grid, std::ostream& out) {
  std::vector<std::size_t> widths(grid.numeric.size());
  for (const Line& line : grid.lines) {
    for (std::size_t i = 0; i < line.size(); ++i)
      widths[i] = std::max(widths[i], width_of(line[i]));
  }
  for (const Line& line : grid.lines) {
    std::string text;
    for (std::size_t i = 0; i < line.size(); ++i) {
      const std::string padding(widths[i] - width_of(line[i]), ' ');
      text += "  " + (grid.numeric[i] ? padding + line[i] : line[i] + padding);
    }
    out << text.substr(0, text.find_last_not_of(' ') + 1) << '\n';
  }
}

void print_for_terminal(const Document& document, bool all_rows, std::ostream& out) {
  for (const auto& line : document.opening) out << terminal_text(line) << '\n';
  for (const Table& table : document.tables) {
    const Grid grid = grid_of(table, all_rows, terminal_text);
    if (grid.lines.empty()) continue;
    out << '\n' << terminal_text(table.title) << '\n';
    print_aligned(grid, out);
    out << grid.footnote;
  }
  out << '\n';
  for (const auto& note : document.notes) out << terminal_text(note) << '\n';
  out << next_commands_text(document) << terminal_text(document.conclusion) << '\n';
}

void print_markdown_table(const Grid& grid, std::size_t bytes, std::ostream& out) {
  std::size_t used = 0;
  for (std::size_t i = 0; i < grid.lines.size(); ++i) {
    const std::string line = fmt::format("| {} |\n", join(grid.lines[i], " | "));
    if (used += line.size(); used > bytes && i > 0) {
      out << fmt::format("\n{} left out for length.\n",
                         count_of(grid.lines.size() - i, "more row"));
      return;
    }
    out << line;
    if (i > 0) continue;
    for (const bool numeric : grid.numeric) out << (numeric ? "|--:" : "|---");
    out << "|\n";
  }
}

void print_markdown(const Document& document, bool all_rows, std::ostream& out) {
  const auto sentence = [](std::string_view text) { return markdown_text(shortened(text)); };
  out << "**" << sentence(document.conclusion) << "**\n";
  for (const auto& line : document.opening) out << '\n' << sentence(line) << '\n';
  const auto shown = std::ranges::count_if(document.tables, [](const Table& table) {
    return !table.title.empty() && !table.rows.empty();
  });
  for (const Table& table : document.tables) {
    const Grid grid = grid_of(table, all_rows, markdown_text);
    if (grid.lines.empty()) continue;
    out << "\n#### " << sentence(table.title) << "\n\n";
    print_markdown_table(grid, markdown_table_bytes / shown, out);
    if (!grid.footnote.empty()) out << '\n' << grid.footnote;
  }
  const std::size_t notes = std::min(document.notes.size(), longest_markdown_notes);
  if (notes > 0) out << '\n';
  for (std::size_t i = 0; i < notes; ++i) out << "- " << sentence(document.notes[i]) << '\n';
  if (notes < document.notes.size()) {
    out << "- " << count_of(document.notes.size() - notes, "more note")
        << " left out for length.\n";
  }
  const std::string commands = next_commands_text(document);
  if (!commands.empty() && commands.size() <= markdown_command_bytes) out << '\n' << commands;
}

void print_json(const Document& document, std::ostream& out) {
  Json json = {{"found", document.found}, {"conclusion", document.conclusion}};
  if (!document.verdict.empty()) json["verdict"] = document.verdict;
  for (const auto& [key, cell] : document.summary) json["summary"][key] = value_json(cell);
  json["notes"] = document.notes;
  if (!document.next_commands.empty()) json["next_commands"] = document.next_commands;
  for (const Table& table : document.tables) {
    if (table.key.empty()) continue;
    Json& rows = json[table.key] = Json::array();
    for (const Row& row : table.rows) {
      Json& object = rows.emplace_back();
      for (std::size_t i = 0; i < table.columns.size(); ++i) {
        if (!table.columns[i].key.empty()) object[table.columns[i].key] = value_json(row.cells[i]);
      }
    }
  }
  out << json_text(json, 2) << '\n';
}

std::string csv_value(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell.value)) return csv_text(*text);
  if (const auto* number = std::get_if<double>(&cell.value)) return fmt::format("{}", *number);
  if (std::holds_alternative<std::vector<Facts>>(cell.value)) return csv_text(cell.text);
  const Json value = value_json(cell);
  return value.is_null() ? "" : value.dump();
}

// Several tables become one, with a first column that says which table a row is from.
void print_csv(const Document& document, std::ostream& out) {
  std::vector<const Table*> tables;
  for (const Table& table : document.tables) {
    if (table.in_csv && !table.key.empty()) tables.push_back(&table);
  }
  Line header;
  OrderedGroups<std::size_t> places;
  const auto add_column = [&](const std::string& key) {
    if (key.empty() || places.find(key)) return;
    places[key] = header.size();
    header.push_back(csv_text(key));
  };
  if (tables.size() > 1) add_column("table");
  for (const Table* table : tables) {
    for (const Column& column : table->columns) add_column(column.key);
  }
  out << join(header, ",") << '\n';
  for (const Table* table : tables) {
    for (const Row& row : table->rows) {
      Line cells(header.size());
      if (tables.size() > 1) cells[0] = table->key;
      for (std::size_t i = 0; i < table->columns.size(); ++i) {
        if (const auto* place = places.find(table->columns[i].key))
          cells[*place] = csv_value(row.cells[i]);
      }
      out << join(cells, ",") << '\n';
    }
  }
}

}  // namespace

Cell Cell::number(std::optional<double> value, std::string (*format)(double)) {
  Cell cell;
  if (!value || !std::isfinite(*value)) return cell;
  cell.value = *value;
  if (format) cell.text = format(*value);
  return cell;
}

Cell Cell::rate(std::optional<double> value, std::string_view unit) {
  Cell cell = number(value, nullptr);
  if (value) cell.text = format_si(*value, unit);
  return cell;
}

Cell Cell::count(std::optional<std::size_t> value) {
  Cell cell;
  if (!value) return cell;
  cell.value = static_cast<std::int64_t>(*value);
  cell.text = std::to_string(*value);
  return cell;
}

Cell Cell::flag(bool value) {
  Cell cell;
  cell.value = value;
  cell.text = value ? "yes" : "";
  return cell;
}

bool Table::is_numeric(std::size_t column) const {
  return std::ranges::any_of(rows, [&](const Row& row) {
    const auto& value = row.cells[column].value;
    return std::holds_alternative<double>(value) || std::holds_alternative<std::int64_t>(value);
  });
}

std::vector<std::size_t> Table::shown_columns(const std::vector<const Row*>& shown) const {
  std::vector<std::size_t> chosen;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    const auto has_text = [&](const Row* row) { return !row->cells[column].text.empty(); };
    if (!columns[column].heading.empty() && std::ranges::any_of(shown, has_text))
      chosen.push_back(column);
  }
  return chosen;
}

void print(const Document& document, Format format, bool all_rows, std::ostream& out) {
  switch (format) {
    case Format::table:
      return print_for_terminal(document, all_rows, out);
    case Format::markdown:
      return print_markdown(document, all_rows, out);
    case Format::json:
      return print_json(document, out);
    case Format::csv:
      return print_csv(document, out);
    case Format::junit:
      return write_junit(document.tests, out);
    case Format::hosts:
      for (const std::string& host : document.hosts) out << terminal_text(host) << '\n';
  }
}

Json value_json(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell.value)) return *text;
  if (const auto* number = std::get_if<double>(&cell.value)) return *number;
  if (const auto* count = std::get_if<std::int64_t>(&cell.value)) return *count;
  if (const auto* flag = std::get_if<bool>(&cell.value)) return *flag;
  if (const auto* objects = std::get_if<std::vector<Facts>>(&cell.value)) return *objects;
  return nullptr;
}

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

}  // namespace assay::compare
