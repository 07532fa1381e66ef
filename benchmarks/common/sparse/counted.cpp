#include "benchmarks/common/sparse/counted.hpp"

#include <fmt/format.h>

#include "fixtures/device/dry_device.hpp"

namespace assay::sparse {

constexpr std::size_t run_words = 16;

bool is_dry(const Device& device) { return dynamic_cast<const DryDevice*>(&device) != nullptr; }

void CountedKernel::require_all_ran(const Grid& grid) const {
  const auto launched = static_cast<u32>(grid.groups[0] * grid.group_size());
  if (CheckRecorder::current() != nullptr)
    return expect_all(name_, items_run_, [&](std::size_t) { return launched; });
  if (is_dry(items_run_.device())) return;
  const u32 ran = items_run_.read().front();
  if (ran != launched)
    throw WrongAnswer(fmt::format("{} counted {} of its {} work-items", name_, ran, launched));
}

RunningSums::RunningSums(Setup& s, Buffer<u32> words)
    : levels_{std::move(words)},
      sum_runs_(s, s.device().compile("sparse_build.cl"), "sum_runs"),
      accumulate_runs_(s, s.device().compile("sparse_build.cl"), "accumulate_runs") {
  while (levels_.back().size() > 1)
    levels_.push_back(s.buffer<u32>(ceil_div(levels_.back().size(), run_words)));
}

void RunningSums::operator()() const {
  const auto apply = [&](const CountedKernel& kernel, std::size_t i) {
    kernel(levels_[i].size(), levels_[i - 1], static_cast<u32>(levels_[i - 1].size()), levels_[i]);
  };
  for (std::size_t i = 1; i < levels_.size(); ++i) apply(sum_runs_, i);
  for (std::size_t i = levels_.size() - 1; i > 0; --i) apply(accumulate_runs_, i);
}

}  // namespace assay::sparse
