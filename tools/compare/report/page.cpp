#include "tools/compare/report/page.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <ostream>

#include "analysis/support/escape.hpp"
#include "base/text.hpp"

namespace assay::compare {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view page_template =
#include "page_template.inc"
    ;

// Keeps the page of a large fleet in bounds, even when every device has findings.
constexpr std::size_t most_table_rows = 3000;

Json scale_json(const Scale& scale) {
  return {{"label", scale.label}, {"unit", scale.unit}, {"log", scale.log}};
}

Json points_json(const std::vector<Point>& points) {
  Json list = Json::array();
  for (const Point& point : points) {
    Json& json =
        list.emplace_back(Json{{"x", point.x}, {"y", point.y}, {"hover", shortened(point.hover)}});
    if (!point.label.empty()) json["label"] = shortened(point.label);
    if (point.range) json["range"] = {point.range->low, point.range->high};
  }
  return list;
}

Json trend_json(const Trend& trend) {
  Json times = Json::array();
  for (const double time : trend.times) {  // a fraction of a nanosecond would double the page
    times.push_back(time > 1e4 && time < 1e18 ? Json(std::llround(time)) : Json(time));
  }
  return {{"title", trend.title},
          {"calendar", trend.calendar},
          {"times", std::move(times)},
          {"failures", trend.failures},
          {"levels", points_json(trend.levels)},
          {"changes", points_json(trend.changes)}};
}

Json series_json(const Series& series) {
  constexpr std::array<const char*, 4> marks{"line", "dot", "bar", "roof"};
  return {{"name", series.name},
          {"mark", marks.at(static_cast<std::size_t>(series.mark))},
          {"colour", series.colour},
          {"dashed", series.dashed},
          {"points", points_json(series.points)}};
}

Json chart_json(const Chart& chart) {
  Json json = {{"title", chart.title},
               {"x", scale_json(chart.x)},
               {"y", scale_json(chart.y)},
               {"rows", chart.rows}};
  if (chart.reference) json["reference"] = *chart.reference;
  for (const Series& series : chart.series) json["series"].push_back(series_json(series));
  return json;
}

// A number goes with its text, so that the page can sort by it.
Json cell_json(const Cell& cell) {
  const Json value = value_json(cell);
  return value.is_number() ? Json::array({cell.text, value}) : Json(shortened(cell.text));
}

Json table_json(const Table& table) {
  std::vector<const Row*> rows;
  for (const bool notable : {true, false}) {
    for (const Row& row : table.rows) {
      if (row.notable == notable && rows.size() < most_table_rows) rows.push_back(&row);
    }
  }
  Json json = {{"title", table.title}, {"total", table.rows.size()}, {"columns", Json::array()}};
  for (const std::size_t column : table.shown_columns(rows)) {
    json["columns"].push_back(
        {{"heading", table.columns[column].heading}, {"numeric", table.is_numeric(column)}});
    for (std::size_t i = 0; i < rows.size(); ++i)
      json["rows"][i].push_back(cell_json(rows[i]->cells[column]));
  }
  return json;
}

Json matrix_json(const Matrix& matrix) {
  Json cells = Json::array();
  for (const auto& [from, to, share, text, is_marked] : matrix.cells)
    cells.push_back({from, to, std::round(100 * share) / 100, shortened(text), is_marked ? 1 : 0});
  return {{"title", matrix.title},
          {"names", matrix.names},
          {"columns", matrix.columns},
          {"cells", std::move(cells)}};
}

Json tile_json(const Tile& tile) {
  return {{"title", tile.title}, {"subtitle", tile.subtitle}, {"figures", tile.figures}};
}

}  // namespace

void Chart::add(const Series& style, Point point) {
  auto at = std::ranges::find_if(series, [&](const Series& one) { return one.name == style.name; });
  if (at == series.end()) at = series.insert(at, style);
  at->points.push_back(std::move(point));
}

double Chart::row(const std::string& name) {
  auto at = std::ranges::find(rows, name);
  if (at == rows.end()) at = rows.insert(at, name);
  return static_cast<double>(at - rows.begin());
}

void write_page(const std::string& subtitle, const std::vector<Section>& sections,
                std::ostream& out) {
  Json page = {{"subtitle", subtitle}, {"sections", Json::array()}};
  for (const Section& section : sections) {
    Json content = Json::object();
    for (const Tile& tile : section.tiles) content["tiles"].push_back(tile_json(tile));
    for (const Trend& trend : section.trends) content["trends"].push_back(trend_json(trend));
    if (!section.trends.empty()) content["calendars"] = section.calendars;
    for (const Matrix& matrix : section.matrices)
      content["matrices"].push_back(matrix_json(matrix));
    for (const Chart& chart : section.charts) {
      if (!chart.series.empty()) content["charts"].push_back(chart_json(chart));
    }
    for (const Table& table : section.tables) {
      if (!table.rows.empty() && !table.title.empty())
        content["tables"].push_back(table_json(table));
    }
    if (content.empty()) continue;
    content.update({{"title", section.title},
                    {"lead", section.lead},
                    {"alarming", section.alarming},
                    {"notes", section.notes}});
    page["sections"].push_back(std::move(content));
  }
  // Nothing in a name can end the script element.
  const std::string data = replaced(json_text(page, -1), "<", "\\u003c");
  constexpr std::string_view marker = "{{data}}";
  const auto at = page_template.find(marker);
  out << page_template.substr(0, at) << data << page_template.substr(at + marker.size());
}

}  // namespace assay::compare
