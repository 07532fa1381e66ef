#include "base/columns.hpp"

#include <cmath>

namespace assay {

void add_row(Columns& table, const std::map<std::string, double>& cells) {
  const std::size_t rows = rows_in(table);
  for (const auto& [name, value] : cells)
    table.try_emplace(name, rows, NAN).first->second.push_back(value);
  for (auto& [name, column] : table) column.resize(rows + 1, NAN);
}

std::map<std::string, double> row_of(const Columns& table, std::size_t index) {
  std::map<std::string, double> cells;
  for (const auto& [name, column] : table) {
    if (!std::isnan(column.at(index))) cells[name] = column[index];
  }
  return cells;
}

}  // namespace assay
