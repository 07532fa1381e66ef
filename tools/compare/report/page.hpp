// What the report shows. page.js draws it, and knows nothing of benchmarks.
#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "analysis/statistics.hpp"
#include "tools/compare/document.hpp"

namespace assay::compare {

struct Scale {
  std::string label;
  std::string unit;  // "s", "B", "B/s"...; "%" shows a fraction as a percentage
  bool log = false;
};

struct Point {
  double x = 0;
  double y = 0;  // in a chart with rows, the row's index
  std::string hover;
  std::string label;              // drawn beside the point
  std::optional<Interval> range;  // of x
};

enum class Mark { line, dot, bar, roof };

// Places in the page's palette.
inline constexpr std::size_t blue = 0;
inline constexpr std::size_t orange = 1;
inline constexpr std::size_t vermilion = 5;
inline constexpr std::size_t grey = 7;

struct Series {
  std::string name;
  Mark mark = Mark::dot;
  std::size_t colour = 0;
  bool dashed = false;
  std::vector<Point> points;
};

struct Chart {
  std::string title;
  Scale x;
  Scale y;
  std::vector<std::string> rows;    // where there are any, they take the place of y
  std::optional<double> reference;  // a line at this x
  std::vector<Series> series;

  // Adds to the series of this name, and makes it if it is new.
  void add(const Series& style, Point point);
  double row(const std::string& name);
};

struct Tile {
  std::string title;
  std::string subtitle;
  std::vector<std::vector<std::string>> figures;  // name, value and detail
};

// The day and the file of each of a machine's runs.
using Calendar = std::vector<std::pair<std::string, std::string>>;

// A case's time in ns against its runs. There may be thousands, so it is leaner than a Chart.
struct Trend {
  std::string title;
  std::size_t calendar = 0;   // which of the section's
  std::vector<double> times;  // 0 where a run has none
  std::vector<std::size_t> failures;
  std::vector<Point> levels;
  std::vector<Point> changes;
};

// Senders against receivers, or with `columns`, a map of names against those.
struct Matrix {
  struct Cell {
    std::size_t from = 0;
    std::size_t to = 0;
    double share = 0;  // of the fastest one's speed
    std::string text;
    bool is_marked = false;
  };
  std::string title;
  std::vector<std::string> names;
  std::vector<Cell> cells;
  std::vector<std::string> columns;
};

struct Section {
  std::string title;
  std::string lead;
  bool alarming = false;
  std::vector<Tile> tiles;
  std::vector<Chart> charts;
  std::vector<Table> tables;
  std::vector<std::string> notes;
  std::vector<Calendar> calendars;
  std::vector<Trend> trends;
  std::vector<Matrix> matrices;
};

// Leaves out the charts, tables and sections that hold no data.
void write_page(const std::string& subtitle, const std::vector<Section>& sections,
                std::ostream& out);

}  // namespace assay::compare
