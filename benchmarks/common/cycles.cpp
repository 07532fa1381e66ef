#include "benchmarks/common/cycles.hpp"

#include <algorithm>
#include <cmath>

#include "fixtures/device/peaks.hpp"

namespace assay::cycles {
namespace {

constexpr std::size_t words_of_a_group = 2 * sizeof(Stamp) / sizeof(std::uint64_t);

template <class Measure>
std::vector<double> ascending(const Spans& spans, const Measure& measure) {
  std::vector<double> values;
  for (const auto& [id, span] : spans) values.push_back(std::invoke(measure, span));
  std::ranges::sort(values);
  return values;
}

Spans read_spans(const Buffer<std::uint64_t>& buffer) {
  std::vector<Stamp> stamps(2 * buffer.size() / words_of_a_group);
  std::memcpy(stamps.data(), buffer.read().data(), stamps.size() * sizeof(Stamp));
  return spans_of(stamps);
}

bool is_in_doubt(const Spans& spans, double peak) {
  const auto rates = ascending(spans, &Span::groups_per_cycle);
  return rates.front() < 0.99 * rates[rates.size() / 2] || rates.front() < 0.95 * peak;
}

}  // namespace

Spans spans_of(std::span<const Stamp> stamps) {
  struct Ends {
    Stamp first, last;
    double groups = 0;
  };
  std::map<std::size_t, Ends> all;
  for (std::size_t i = 0; i + 1 < stamps.size(); i += 2) {
    const Stamp& start = stamps[i];
    const Stamp& end = stamps[i + 1];
    // After another program's turn a group may go on elsewhere, by another counter.
    if (start.multiprocessor == 0 || start.multiprocessor != end.multiprocessor ||
        end.cycle <= start.cycle)
      continue;
    Ends& ends = all.try_emplace(start.multiprocessor - 1, Ends{start, end}).first->second;
    if (start.cycle < ends.first.cycle) ends.first = start;
    if (end.cycle > ends.last.cycle) ends.last = end;
    ++ends.groups;
  }
  Spans spans;
  for (const auto& [id, ends] : all) {
    spans[id] = {ends.groups, static_cast<double>(ends.last.cycle - ends.first.cycle),
                 static_cast<double>(ends.last.nanosecond - ends.first.nanosecond)};
  }
  return spans;
}

void describe(const Spans& spans, double peak, Figures& figures) {
  const auto clock_mhz = [&](const Span& span) {
    return std::round(1e3 * span.cycles /
                      (span.nanoseconds > 0 ? span.nanoseconds : 1e9 * figures.seconds));
  };
  // Older cards' timers move in steps of a microsecond.
  if (spans.empty() || ascending(spans, &Span::cycles).front() < 1e5) return;
  figures.numbers["clock_mhz"] = ascending(spans, clock_mhz)[spans.size() / 2];
  // With a few groups each, one more or less decides how full a multiprocessor is.
  const auto groups = ascending(spans, &Span::groups);
  if (groups.front() != groups.back() && groups[groups.size() / 2] < 16) return;

  const auto rates = ascending(spans, &Span::groups_per_cycle);
  const auto slowest = std::ranges::min_element(
      spans, {}, [](const auto& one) { return one.second.groups_per_cycle(); });
  const auto rounded = [](double share) { return std::round(1e4 * share) / 1e4; };
  figures.numbers["multiprocessors_covered"] = static_cast<double>(spans.size());
  figures.numbers["slowest_multiprocessor"] = static_cast<double>(slowest->first);
  figures.numbers["slowest_multiprocessor_share"] =
      rounded(rates.front() / rates[rates.size() / 2]);
  if (peak <= 0) return;
  figures.numbers["cycle_share"] = rounded(rates.front() / peak);
  Columns& table = figures.tables["multiprocessors"];
  for (const auto& [id, span] : spans) {
    table["id"].push_back(static_cast<double>(id));
    table["cycle_share"].push_back(rounded(span.groups_per_cycle() / peak));
    table["clock_mhz"].push_back(clock_mhz(span));
  }
}

Buffer<std::uint64_t> stamps_for(Setup& s, std::size_t groups) {
  const bool has_counter =
      s.info().compute_capability > 0 || s.info().architecture.starts_with("gfx9");
  return s.buffer<std::uint64_t>(has_counter ? Extent{groups, words_of_a_group} : Extent{1});
}

Trial counted(Trial trial, const Buffer<std::uint64_t>& stamps) {
  const std::size_t groups = stamps.size() / words_of_a_group;
  if (groups == 0) return trial;
  Device* const device = &stamps.device();
  const bool is_nvidia = device->info().compute_capability > 0;
  const double peak = specified_per_cycle(device->info(), trial.limit) *
                      static_cast<double>(groups) / trial.work.flops;
  trial.reset = [=] { stamps.zero(); };
  trial.report = [=, run = trial.run, report = trial.report](Figures& figures) {
    if (report) report(figures);
    Spans spans = read_spans(stamps);
    // AMD's numbers are pieced together from registers, and must tell all its units apart.
    if (!is_nvidia && spans.size() != device->info().compute_units) return;
    if (figures.seconds < 200e-6) return describe(spans, peak, figures);
    // A passing disturbance does not strike the same multiprocessor three times.
    for (int again = 0; again < 2 && (spans.empty() || is_in_doubt(spans, peak)); ++again) {
      run();
      for (const auto& [id, span] : read_spans(stamps)) {
        Span& best = spans.try_emplace(id, span).first->second;
        if (span.groups_per_cycle() > best.groups_per_cycle()) best = span;
      }
    }
    describe(spans, peak, figures);
    if (!is_nvidia || (!spans.empty() && peak > 0 && !is_in_doubt(spans, peak))) return;
    const Watch watch(*device);
    watch.start(0.02);
    figures.numbers["timer_gap_share"] = watch.share_in_gaps();
  };
  return trial;
}

Watch::Watch(Device& device)
    : kernel_(device.compile("nvidia_watch.cl").kernel("watch").on(device.queue(2))),
      seen_(device, 3) {}

void Watch::start(double seconds) const {
  kernel_(Grid::of_groups(1, 1), seen_, static_cast<std::size_t>(1e9 * seconds));
}

std::vector<std::uint64_t> Watch::read() const {
  seen_.device().finish();
  return seen_.read();
}

double Watch::clock_mhz() const {
  const auto seen = read();
  return seen[0] > 0 ? std::round(1e3 * static_cast<double>(seen[1]) / static_cast<double>(seen[0]))
                     : 0;
}

double Watch::share_in_gaps() const {
  const auto seen = read();
  return seen[0] > 0 ? static_cast<double>(seen[2]) / static_cast<double>(seen[0]) : 0;
}

}  // namespace assay::cycles
