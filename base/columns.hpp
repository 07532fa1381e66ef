// Numbers that come in rows, such as one for each multiprocessor.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace assay {

/// Columns of one length, by name. NaN is a cell without a value.
using Columns = std::map<std::string, std::vector<double>>;
using NamedColumns = std::map<std::string, Columns>;

inline std::size_t rows_in(const Columns& table) {
  return table.empty() ? 0 : table.begin()->second.size();
}

void add_row(Columns& table, const std::map<std::string, double>& cells);
/// Without the cells that have no value.
std::map<std::string, double> row_of(const Columns& table, std::size_t index);

}  // namespace assay
