// Each card that a check has tested, with the evidence that a return needs.
#include <fmt/format.h>

#include <algorithm>

#include "analysis/case_name.hpp"
#include "analysis/fields.hpp"
#include "analysis/support/ordered_groups.hpp"
#include "analysis/support/wording.hpp"
#include "tools/compare/report/sections.hpp"

namespace assay::compare {
namespace {

constexpr std::size_t most_cards = 16;
using Cards = std::vector<const DeviceHealth*>;
using Cells = std::map<std::string, double>;

std::vector<Cells> own_rows(const CaseReading& reading, const char* name) {
  std::vector<Cells> rows;
  const auto table = reading.row->tables.find(name);
  for (std::size_t i = 0; table != reading.row->tables.end() && i < rows_in(table->second); ++i) {
    Cells cells = row_of(table->second, i);
    if (cells["rank"] == static_cast<double>(reading.source->rank.value_or(0)))
      rows.push_back(std::move(cells));
  }
  return rows;
}

Tile identity_of(const DeviceHealth& card) {
  const DeviceState& state = card.record->state;
  Tile tile{card.record->name(), join_nonempty({card.record->host, name_of(card.verdict)}, " · ")};
  for (const auto& [name, field] : {std::pair("Serial number", &field::serial),
                                    {"UUID", &field::uuid},
                                    {"PCI address", &field::pci_address},
                                    {"VBIOS", &field::vbios},
                                    {"Driver", &field::driver}}) {
    if (state.has(*field)) tile.figures.push_back({name, "", state[*field]});
  }
  tile.figures.push_back({"Tested", "", fact(card.record->current.back()->run->context, "date")});
  return tile;
}

Table counters_of(const DeviceHealth& card) {
  Table table{.title = "What the driver says of " + card.title(),
              .columns = {{"", "Reading"}, {"", "Value"}, {"", "During the run"}}};
  for (const auto& [field, value] : card.record->state) {
    if (const auto* count = std::get_if<Count>(&value)) {
      table.add({field->name, text_of(value), fmt::format("+{:.0f}", count->rise)});
    } else if (std::holds_alternative<bool>(value) || field->name.starts_with("lifetime_") ||
               field == &field::xids || field == &field::recovery_action ||
               field == &field::unread) {
      table.add({field->name, text_of(value), ""});
    }
  }
  return table;
}

Table tests_of(const DeviceHealth& card) {
  Table table{.title = "What was tested on " + card.title(),
              .columns = {{"", "Case"}, {"", "Outcome"}, {"", "Time"}, {"", "Detail"}}};
  for (const CaseReading& reading : card.record->readings) {
    const auto amount = [&](const char* key, const char* what) {
      return reading.own(key) > 0 ? format_si(reading.own(key), "B") + what : "";
    };
    const double share = reading.own("cycle_share");
    table.add(
        {CaseName(reading.row->name).brief(),
         reading.has_passed()                   ? "passed"
         : reading.outcome == Outcome::measured ? "not checked"
                                                : name_of(reading.outcome),
         reading.time_ns > 0 ? Cell::number(reading.time_ns, format_time) : Cell(),
         join_nonempty(
             {reading.outcome == Outcome::measured ? "" : reading.message,
              amount("checked_bytes", " checked"), amount("covered_bytes", " of memory covered"),
              share > 0 ? fmt::format("at least {:.1f}% of the work per cycle, at {:.0f} MHz",
                                      100 * share, reading.clock_mhz())
                        : ""},
             "; ")});
  }
  return table;
}

Matrix map_of(const DeviceHealth& card) {
  Matrix map{"Work per cycle of each multiprocessor of " + card.title()};
  for (const CaseReading& reading : card.record->readings) {
    std::vector<Cells> rows = own_rows(reading, "multiprocessors");
    if (rows.empty()) continue;
    std::vector<double> shares(rows.size());
    std::ranges::transform(rows, shares.begin(), [](Cells& row) { return row["cycle_share"]; });
    const double usual = std::max(median(shares), 1e-9);
    for (std::size_t place = 0; place < rows.size(); ++place) {
      Cells& row = rows[place];
      const double share = row["cycle_share"] / usual;
      if (place == map.columns.size()) map.columns.push_back(fmt::format("{:.0f}", row["id"]));
      // The palest is 2% behind.
      map.cells.push_back({map.names.size(), place, std::clamp(1 - 50 * (1 - share), 0.0, 1.0),
                           fmt::format("{:.2f}% of the architecture's, at {:.0f} MHz",
                                       100 * row["cycle_share"], row["clock_mhz"]),
                           share < least_share_of_a_multiprocessor});
    }
    map.names.push_back(reading.row->texts["limit"]);
  }
  return map;
}

// The tests ran one after another, and each checks another kind of byte.
std::vector<Chart> timelines_of(const Cards& cards) {
  const std::vector<std::pair<std::string, Scale>> columns{
      {"bytes_per_second", {"Rate of checked work", "B/s"}},
      {"clock_mhz", {"Clock in MHz"}},
      {"watts", {"Power", "W"}},
      {"temperature_c", {"Temperature in °C"}}};
  OrderedGroups<Chart> charts;
  for (std::size_t card = 0; card < cards.size(); ++card) {
    for (const CaseReading& reading : cards[card]->record->readings) {
      for (Cells& row : own_rows(reading, "timeline")) {
        for (const auto& [column, scale] : columns) {
          if (!row.contains(column)) continue;
          const std::string title = CaseName(reading.row->name).brief() + ": " + scale.label;
          Chart& chart = charts[title];
          if (chart.title.empty()) chart = {title, {"Time", "s"}, scale};
          chart.add({cards[card]->title(), Mark::line, card},
                    {row["second"], row[column], fmt::format("{:.4g}", row[column])});
        }
      }
    }
  }
  std::vector<Chart> all;
  for (const auto& [title, chart] : charts) all.push_back(chart);
  return all;
}

}  // namespace

Section cards_section(const Assessment& assessment) {
  Cards cards;
  for (const DeviceHealth& device : assessment.devices) {
    const auto is_check = [](const RecordedDevice* one) {
      return one->run->check() != Check::none;
    };
    if (std::ranges::any_of(device.record->current, is_check)) cards.push_back(&device);
  }
  Section section{"Card by card"};
  std::ranges::stable_sort(cards, std::greater(), &DeviceHealth::verdict);
  if (cards.size() > most_cards) {
    section.notes.push_back(
        fmt::format("These are the worst {} of {}.", most_cards, count_of(cards.size(), "card")));
    cards.resize(most_cards);
  }
  section.charts = timelines_of(cards);
  for (const DeviceHealth* card : cards) {
    section.tiles.push_back(identity_of(*card));
    if (Matrix map = map_of(*card); !map.cells.empty()) section.matrices.push_back(std::move(map));
    if (cards.size() > 1 && card->verdict == Health::healthy) continue;
    section.tables.push_back(counters_of(*card));
    section.tables.push_back(tests_of(*card));
  }
  if (!section.matrices.empty())
    section.lead =
        "In a map, paler is slower, and red is a multiprocessor that lags behind the others.";
  return section;
}

}  // namespace assay::compare
