// Puts a History into words and tables.
#include "tools/compare/documents.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "analysis/case_name.hpp"
#include "analysis/support/wording.hpp"
#include "analysis/verdicts/wear.hpp"
#include "base/text.hpp"

namespace assay::compare {
namespace {

struct ListedChange {
  const CaseHistory* of;
  const LastingChange* change;
};

// By run, and within a run the worst first.
std::vector<ListedChange> changes_in_order(const History& history) {
  std::vector<ListedChange> listed;
  for (const CaseHistory& one : history.cases) {
    for (const LastingChange& change : one.changes) listed.push_back({&one, &change});
  }
  std::ranges::stable_sort(listed, {}, [](const ListedChange& one) {
    return std::tuple(one.change->first->run, one.of->machine, -one.change->ratio());
  });
  return listed;
}

Cell shown_as(Cell cell, std::string text) {
  cell.text = std::move(text);
  return cell;
}

Cell date_cell(const Run& run) { return shown_as(fact(run.context, "date"), day_of(run)); }

std::string acceptance(const std::string& reason) {
  return reason.empty() ? "" : "accepted: " + reason;
}

std::string place_of(const Run& run, const std::string& order_by) {
  return order_by.empty() ? day_of(run) : order_by + " " + fact(run.context, order_by);
}

Cell case_cell(const CaseHistory& one) { return shown_as(one.name, CaseName(one.name).brief()); }

// People need no machine where the back end in a case's name says it all.
std::string machine_heading(const History& history) {
  std::set<std::string> backends;
  std::set<std::string> hosts;
  for (const Machine& machine : history.machines) {
    backends.insert(machine.sources.back().backend);
    hosts.insert(machine.sources.back().host);
  }
  return hosts.size() > 1 || backends.size() < history.machines.size() ? "Machine" : "";
}

Table occasions_table(const std::vector<ListedChange>& listed) {
  std::map<std::pair<const Run*, const Machine*>, std::vector<const LastingChange*>> by_visit;
  for (const auto& [of, change] : listed)
    by_visit[{change->first->run, of->machine}].push_back(change);
  Table table{.title = "Runs that brought a change",
              .columns = {{"", "Date"},
                          {"", "First run"},
                          {"", "Machine"},
                          {"", "Slower"},
                          {"", "Faster"},
                          {"", "What else changed"}}};
  for (const auto& [key, changes] : by_visit) {
    const RecordedDevice& source = *changes.front()->first;
    const auto slower = std::ranges::count_if(changes, [](auto* one) { return one->ratio() > 1; });
    const LastingChange& surest = *std::ranges::min(
        changes, {}, [](auto* one) { return one->surely_after - one->surely_before; });
    const std::string settings = settings_text(surest, false);
    table.add({date_cell(*source.run), source.run->path, key.second->label, Cell::count(slower),
               Cell::count(changes.size() - slower),
               settings.empty() ? "nothing recorded" : settings});
  }
  return table;
}

Table lasting_changes_table(const std::vector<ListedChange>& listed, const std::string& machine,
                            const std::string& order_by) {
  Table table{"changes",
              "Lasting changes",
              {{"date", "Date"},
               {"name", "Case"},
               {"file", ""},
               {"machine", machine},
               {"host", ""},
               {"before_ns", "Before"},
               {"after_ns", "After"},
               {"ratio", "Change"},
               {"runs", "Runs"},
               {"still_slower", "Still slower"},
               {"last_file_before", ""},
               {"first_file_after", ""},
               {"settings", ""},
               {"accepted", ""},
               {"", "Note"}}};
  for (const auto& [of, change] : listed) {
    std::vector<Facts> settings;
    for (const ChangedSetting& one : change->settings)
      settings.push_back({{"key", one.key}, {"before", one.before}, {"after", one.after}});
    Cell settings_cell =
        join_nonempty({settings_text(*change, false), settings_text(*change, true)}, "; ");
    settings_cell.value = std::move(settings);
    const Run& before = *change->surely_before->run;
    const Run& after = *change->surely_after->run;
    const bool is_exact = change->surely_after - change->surely_before == 1;
    const std::string range = fmt::format("came between {} and {}", place_of(before, order_by),
                                          place_of(after, order_by));
    table.add(
        {date_cell(*change->first->run), case_cell(*of), change->first->run->path,
         of->machine->label, change->first->host, Cell::number(change->before_ns, format_time),
         Cell::number(change->after_ns, format_time), Cell::number(change->ratio(), format_change),
         Cell::count(change->runs), Cell::flag(change->still_slower), before.path, after.path,
         settings_cell, change->accepted,
         join_nonempty(
             {settings_text(*change, true), is_exact ? "" : range, acceptance(change->accepted)},
             "; ")});
  }
  return table;
}

Table lately_table(const History& history, const std::string& machine) {
  Table table{.key = "latest",
              .title = "In the last runs",
              .columns = {{"name", "Case"},
                          {"machine", machine},
                          {"state", "State"},
                          {"date", "Since"},
                          {"file", ""},
                          {"ratio", "Change"},
                          {"regression", ""},
                          {"accepted", ""},
                          {"note", "Note"}},
              .in_csv = false,
              .rest = "cases that have too few runs, or whose state is accepted"};
  std::multimap<Lately, const CaseHistory*> ordered;
  for (const CaseHistory& one : history.cases) {
    if (one.lately != Lately::steady) ordered.emplace(one.lately, &one);
  }
  for (const auto& [state, one] : ordered) {
    table.add({case_cell(*one), one->machine->label, name_of(state), date_cell(*one->since),
               one->since->path, Cell::number(one->late_ratio, format_change),
               Cell::flag(one->regression), one->accepted,
               join_nonempty({one->note, acceptance(one->accepted)}, "; ")},
              state != Lately::too_few_runs && one->accepted.empty());
  }
  return table;
}

void note_odd_runs(const Runs& runs, Document& document) {
  const Run* last = nullptr;
  std::size_t early = 0;
  for (const Run& run : runs) {
    if (run.why_incomplete().empty()) continue;
    last = &run;
    ++early;
  }
  if (last) {
    document.notes.push_back(fmt::format("{} ended early, most recently {}: {}",
                                         count_of(early, "run"), last->path,
                                         last->why_incomplete()));
  }
  if (const auto untimed = runs.size() - std::ranges::count_if(runs, &Run::is_timed); untimed > 0)
    document.notes.push_back(count_of(untimed, "run") + " of --check-only gave no times.");
}

// A host or a card that no longer reports may have been retired.
void note_silent_machines(const History& history, const Runs& runs, Document& document) {
  for (const auto& [label, sources, cases] : history.machines) {
    std::ptrdiff_t longest_gap = shortest_level;
    for (std::size_t i = 1; i < sources.size(); ++i)
      longest_gap = std::max(longest_gap, sources[i].run - sources[i - 1].run);
    if (sources.size() >= shortest_history && &runs.back() - sources.back().run >= longest_gap)
      document.notes.push_back(
          fmt::format("{} is in no run after {}.", label, sources.back().run->path));
  }
}

// Of two long lists, such as a driver's libraries, people need only the entries that differ.
std::string entries_not_in(const std::string& list, const std::string& other) {
  const auto others = split(replaced(other, "; ", "\n"), '\n');
  std::string own;
  for (const std::string& entry : split(replaced(list, "; ", "\n"), '\n')) {
    if (std::ranges::count(others, entry) == 0) append(own, ", ", entry);
  }
  return own.empty() ? "(none)" : own;
}

void conclude_history(const History& history, const Runs& runs, std::size_t changes,
                      Document& document) {
  std::map<Lately, std::size_t> states;
  std::size_t judged = 0;
  std::size_t slower = 0;
  std::size_t accepted = 0;
  std::size_t worse = 0;
  for (const CaseHistory& one : history.cases) {
    if (one.accepted.empty()) ++states[one.lately];
    const auto is_accepted = [](const LastingChange& change) { return !change.accepted.empty(); };
    accepted += !one.accepted.empty() || std::ranges::any_of(one.changes, is_accepted) ? 1 : 0;
    worse += one.is_worse() ? 1 : 0;
    judged += one.levels.empty() ? 0 : 1;
    slower += one.is_still_slower() ? 1 : 0;
  }
  std::string& text = document.conclusion;
  text = fmt::format("{} of {} or more in {}",
                     changes > 0 ? count_of(changes, "lasting change") : "No lasting change",
                     format_percent(history.threshold), count_of(judged, "judged case"));
  if (changes > 0)
    text += fmt::format("; {} still slower at the last run",
                        slower > 0 ? std::to_string(slower) : "none");
  for (const auto& [state, wording] : {std::pair{Lately::failing, "failing run after run"},
                                       {Lately::failed, "failed in the last run"},
                                       {Lately::slower, "slower in the last run"},
                                       {Lately::inconclusive, "slower too recently to tell"},
                                       {Lately::skipped, "newly skipped"},
                                       {Lately::gone, "no longer run"},
                                       {Lately::too_few_runs, "with too few runs to judge"}}) {
    if (states[state] > 0) text += fmt::format("; {} {}", states[state], wording);
  }
  if (accepted > 0) text += fmt::format("; {} accepted", accepted);
  if (!history.breakdowns.empty()) text += "; the last run ended early";
  // The reader of a red gate looks here first.
  if (worse > 0)
    text.insert(0, fmt::format("{} worse than before. ",
                               count_of(worse, "case") + (worse == 1 ? " is" : " are")));
  text += '.';
  document.summary = {{"runs", Cell::count(runs.size())},
                      {"machines", Cell::count(history.machines.size())},
                      {"judged", Cell::count(judged)},
                      {"changes", Cell::count(changes)},
                      {"still_slower", Cell::count(slower)},
                      {"failing", Cell::count(states[Lately::failing])},
                      {"worse", Cell::count(worse)},
                      {"accepted", Cell::count(accepted)},
                      {"threshold", Cell::number(history.threshold, nullptr)}};
}

}  // namespace

std::string day_of(const Run& run) { return fact(run.context, "date").substr(0, 10); }

std::string settings_text(const LastingChange& change, bool of_row) {
  std::string text;
  for (const auto& [key, before, after, is_of_row] : change.settings) {
    if (is_of_row != of_row) continue;
    append(text, "; ",
           fmt::format("{} {} → {}", key, entries_not_in(before, after),
                       entries_not_in(after, before)));
  }
  return text;
}

Document describe_history(const History& history, const Runs& runs) {
  const std::vector<ListedChange> listed = changes_in_order(history);
  const std::string machine = machine_heading(history);
  Document document{
      .opening = {fmt::format("{} from {} to {}", count_of(runs.size(), "run"),
                              place_of(runs.front(), history.order_by),
                              place_of(runs.back(), history.order_by))},
      .tables = {occasions_table(listed), lasting_changes_table(listed, machine, history.order_by),
                 lately_table(history, machine)},
      .notes = history.breakdowns,
      .found = history.is_worse()};
  std::ranges::copy(history.unused_policy, std::back_inserter(document.notes));
  note_odd_runs(runs, document);
  note_silent_machines(history, runs, document);
  conclude_history(history, runs, listed.size(), document);
  std::set<std::string> worn;  // a card is a machine for each back end
  for (const Machine& one : history.machines) {
    const RecordedDevice& card = one.sources.back();
    const std::string signs = join(signs_of_wear(one), ", and ");
    if (!signs.empty() && worn.insert(card.host + card.identity()).second)
      document.notes.push_back(fmt::format("{} is wearing out: {}.", one.label, signs));
  }
  if (!worn.empty())
    document.conclusion += fmt::format(" Signs of wear on {}.", count_of(worn.size(), "card"));
  document.summary.emplace_back("wearing_out", Cell::count(worn.size()));
  return document;
}

}  // namespace assay::compare
