#include "harness/cli/cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "analysis/support/quantities.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "harness/cli/given_files.hpp"

namespace assay {
namespace {

constexpr std::size_t max_points = 100'000;

std::optional<std::uint64_t> parse_value(const Axis& axis, const std::string& text) {
  if (axis.words.empty() && !axis.files) return parse_count(text);
  const auto word = std::find(axis.words.begin(), axis.words.end(), text);
  if (word == axis.words.end()) return std::nullopt;
  return word - axis.words.begin();
}

std::string refusal(const Benchmark& benchmark, const Axis& axis, const std::string& value) {
  return fmt::format("--axis: {} cannot take {}={}; {} must be {}", benchmark.family(), axis.key,
                     value, axis.key, axis.rule_text());
}

/// What `--axis` says about one benchmark. A mistake counts only if one of its cases is selected.
struct Replacements {
  std::vector<Values> values;  ///< for each axis; empty where none is given
  std::map<std::string, std::vector<InputFile>> files;
  std::string mistake;
  std::string lacking_file;  ///< the key of an axis that has no value without one
};

Replacements replacements_for(const Benchmark& benchmark, const Selection& selection,
                              GivenFiles& files) {
  Replacements given_values;
  for (const auto& axis : benchmark.axes) {
    Values& values = given_values.values.emplace_back();
    const auto given = selection.axes.find(axis.key);
    if (given == selection.axes.end()) {
      if (axis.files && axis.words.empty()) given_values.lacking_file = axis.key;
      continue;
    }
    if (axis.files) given_values.files[axis.key] = files.named(axis, given->second);
    std::uint64_t next_file = axis.words.size();
    for (const auto& text : given->second) {
      if (const auto value = parse_value(axis, text); value || axis.files) {
        values.push_back(value ? *value : next_file++);
      } else {
        given_values.mistake = refusal(benchmark, axis, text);
      }
    }
  }
  return given_values;
}

InputFiles files_at(const std::vector<Axis>& axes, const Values& point,
                    const Replacements& given_values) {
  InputFiles files;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const Axis& axis = axes[i];
    if (axis.files && point[i] >= axis.words.size())
      files[axis.key] = given_values.files.at(axis.key).at(point[i] - axis.words.size());
  }
  return files;
}

void append_cross_product(const std::vector<Values>& choices, std::vector<Values>& points) {
  std::vector<Values> product{{}};
  for (const auto& values : choices) {
    if (product.size() * values.size() > max_points) {
      throw UsageError(fmt::format("--axis asks for over {} cases of one benchmark", max_points));
    }
    std::vector<Values> longer;
    for (const auto& start : product) {
      for (const auto value : values) longer.emplace_back(start).push_back(value);
    }
    product = std::move(longer);
  }
  points.insert(points.end(), product.begin(), product.end());
}

std::vector<Values> points_of(const std::vector<Axis>& axes, SizeSet set,
                              const std::vector<Values>& given_values) {
  // The points at which the axes that `varies` picks take the set's values, and the others rest.
  std::vector<Values> points;
  const auto add = [&](const auto& varies) {
    std::vector<Values> choices = given_values;
    for (std::size_t i = 0; i < axes.size(); ++i) {
      if (!choices[i].empty()) continue;
      if (varies(i)) choices[i] = axes[i].values(set);
      if (choices[i].empty() && (axes[i].optional || !varies(i)))
        choices[i] = {axes[i].resting(set)};
    }
    append_cross_product(choices, points);
  };
  if (set != SizeSet::sweep && set != SizeSet::awkward) {
    add([](std::size_t) { return true; });
    return points;
  }
  for (std::size_t varied = 0; varied < axes.size(); ++varied) {
    if (given_values[varied].empty()) add([&](std::size_t i) { return i == varied; });
  }
  if (points.empty()) add([](std::size_t) { return false; });
  return points;
}

void refuse_bad_values(const Case& selected, const Replacements& given_values, GivenFiles& files) {
  if (!given_values.mistake.empty()) throw UsageError(given_values.mistake);
  const auto& axes = selected.benchmark->axes;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const auto value = selected.point[i];
    if (selected.files.contains(axes[i].key)) {
      files.vet(axes[i], selected.files.at(axes[i].key));
    } else if (!axes[i].rule.allows(value)) {
      throw UsageError(refusal(*selected.benchmark, axes[i], axes[i].spell(value)));
    }
  }
}

void refuse_unused_axes(const std::vector<Case>& cases, const Selection& selection) {
  std::set<std::string> keys;
  for (const auto& selected : cases) {
    for (const auto& axis : selected.benchmark->axes) keys.insert(axis.key);
  }
  for (const auto& given : selection.axes) {
    if (keys.contains(given.first)) continue;
    throw UsageError(fmt::format("--axis: no selected case has the axis '{}'; they have: {}",
                                 given.first,
                                 keys.empty() ? "none" : join({keys.begin(), keys.end()}, ", ")));
  }
}

}  // namespace

std::string Case::axes_text() const {
  std::set<std::string> replaced;
  for (const Axis& axis : benchmark->axes) {
    if (axis.files && files.contains(axis.key))
      replaced.insert(axis.files->in_place_of.begin(), axis.files->in_place_of.end());
  }
  std::string text;
  for (std::size_t i = 0; i < point.size(); ++i) {
    const Axis& axis = benchmark->axes[i];
    if (files.contains(axis.key)) {
      text += "/" + axis.key + ":" + files.at(axis.key).name;
    } else if (!replaced.contains(axis.key) && !(axis.optional && point[i] == axis.held)) {
      text += "/" + axis.key + ":" + axis.spell(point[i]);
    }
  }
  return is_cache_cold ? text + "/cache:cold" : text;
}

std::string Case::name() const {
  return backend + "/" + benchmark->family() + axes_text() + "/manual_time";
}

std::vector<Case> select_cases(const std::vector<Benchmark>& benchmarks,
                               const Selection& selection) {
  const NameFilter filter = benchmark_filter(selection.filter);
  std::vector<Case> cases;
  std::set<std::string> names;
  GivenFiles files;
  std::string hint;
  for (const auto& benchmark : benchmarks) {
    if (selection.is_stress && *selection.is_stress != (benchmark.role == Role::stress)) continue;
    const Replacements given_values = replacements_for(benchmark, selection, files);
    if (!given_values.lacking_file.empty()) {
      for (const auto& backend : selection.backends) {
        if (filter.selects(backend + "/" + benchmark.family() + "/"))
          hint = fmt::format("; {} needs --axis={}=FILE", benchmark.family(),
                             given_values.lacking_file);
      }
      continue;
    }
    for (const auto& values : points_of(benchmark.axes, selection.size, given_values.values)) {
      // The back ends run one after the other, so that drift treats them alike.
      for (const auto& backend : selection.backends) {
        if (!benchmark.backend.empty() && benchmark.backend != backend) continue;
        const Case candidate{&benchmark, backend, values,
                             files_at(benchmark.axes, values, given_values),
                             selection.is_cache_cold};
        const std::string name = candidate.name();
        if (!filter.selects(name) || !names.insert(name).second) continue;
        refuse_bad_values(candidate, given_values, files);
        cases.push_back(candidate);
      }
    }
  }
  if (cases.empty()) {
    throw NoCaseSelected(fmt::format(
        "--benchmark_filter={} matches no {} case of --size={}{}; --benchmark_list_tests lists "
        "them",
        selection.filter, join(selection.backends, " or "), to_string(selection.size), hint));
  }
  refuse_unused_axes(cases, selection);
  return cases;
}

}  // namespace assay
