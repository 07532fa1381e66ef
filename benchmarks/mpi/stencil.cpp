// mpi_stencil2d: one grid with a zero border, of which each rank holds an n × n block.
#include "benchmarks/common/algorithms/stencil2d.hpp"
#include "benchmarks/mpi/parallel_trial.hpp"
#include "benchmarks/mpi/rank_grid.hpp"

namespace assay::mpi::stencil {

using stencil2d::PaddedGrid;
using stencil2d::Rectangle;
using stencil2d::Weights;

/// Trades a block's outermost cells with its eight neighbours. kernels/algorithms/halo.cl has the
/// layout.
template <class Real>
class Halo {
 public:
  Halo(Setup& s, PaddedGrid grid)
      : channel_(s.channel()),
        grid_(grid),
        packed_(s.scratch<Real>(4 * grid.rows + 4)),
        outbox_(s.host_output<Real>(packed_.size())),
        // Zero is the border, where no rank lies beyond.
        inbox_(s.host_input<Real>(packed_.size(), [](std::size_t) { return Real{0}; })),
        pack_(s.kernel("halo.cl", "pack_edges")),
        unpack_(s.kernel("halo.cl", "unpack_border")) {
    const RankGrid ranks(channel_->rank(), channel_->size());
    const std::size_t n = grid.rows;
    constexpr std::array<std::array<int, 2>, 8> directions{
        {{-1, 0}, {1, 0}, {0, -1}, {0, 1}, {-1, -1}, {-1, 1}, {1, -1}, {1, 1}}};
    for (std::size_t side = 0; side < directions.size(); ++side) {
      const auto peer = ranks.neighbour(directions[side][0], directions[side][1]);
      if (!peer) continue;
      const std::size_t first = side < 4 ? side * n : 4 * n + side - 4;
      const std::size_t count = side < 4 ? n : 1;
      links_.push_back(
          {*peer, Payload::of(outbox_, first, count), Payload::of(inbox_, first, count)});
    }
  }

  /// Without neighbours there is nothing to trade, and the border stays zero.
  bool is_needed() const { return !links_.empty(); }

  void poison_inbox() const {
    for (const Link& link : links_) std::memset(link.in.data, poison_byte, link.in.bytes);
  }

  /// Fills the border of `cells`. The device runs `meanwhile`, which must not need the border,
  /// during the transfers and the messages.
  void exchange(Parts& parts, const Buffer<Real>& cells, const Parts::Part& meanwhile) const {
    Queue& main = cells.device().queue();
    Queue& side = cells.device().queue(1);
    const auto items = Grid::covering(packed_.size(), 64);
    std::shared_ptr<Event> is_packed;
    parts.kernels([&] {
      pack_(items, cells, packed_, grid_.index(0, 0), grid_.pitch(), grid_.rows);
      is_packed = main.mark();
      meanwhile();
    });
    main.mark();  // or a driver may hold the kernels back
    parts.transfers([&] {
      side.wait_for(*is_packed);
      side.download(outbox_.data(), packed_.region());
      side.finish();
    });
    parts.messages([&] {
      std::vector<Pending> pending;
      pending.reserve(2 * links_.size());
      for (const Link& link : links_) pending.push_back(channel_->receive(link.peer, 0, link.in));
      for (const Link& link : links_) pending.push_back(channel_->send(link.peer, 0, link.out));
      for (Pending& one : pending) one.wait();
    });
    parts.transfers([&] {
      side.upload(packed_.region(), inbox_.data());
      main.wait_for(*side.mark());
    });
    parts.kernels(
        [&] { unpack_(items, cells, packed_, grid_.index(0, 0), grid_.pitch(), grid_.rows); });
  }

 private:
  struct Link {
    int peer;
    Payload out, in;
  };

  SharedChannel channel_;
  PaddedGrid grid_;
  Buffer<Real> packed_;
  HostBuffer<Real> outbox_, inbox_;
  Kernel pack_, unpack_;
  std::vector<Link> links_;
};

/// A block, cut into the cells that need no neighbour's and the four strips that do.
struct Cut {
  Cut(const RankGrid& ranks, std::size_t n) {
    const auto depth = [&](int down, int right, std::size_t usual, std::size_t taken) {
      return ranks.neighbour(down, right) ? std::min(usual, n - taken) : 0;
    };
    const std::size_t top = depth(-1, 0, 1, 0);
    const std::size_t bottom = depth(1, 0, 1, top);
    // Whole cache lines, so that the interior's rows stay aligned.
    const std::size_t left = depth(0, -1, PaddedGrid::alignment, 0);
    const std::size_t right = depth(0, 1, PaddedGrid::alignment, left);
    const std::size_t rows = n - top - bottom;
    interior = {1 + top, 1 + left, rows, n - left - right};
    rim = {{{1, 1, top, n},
            {n + 1 - bottom, 1, bottom, n},
            {1 + top, 1, rows, left},
            {1 + top, n + 1 - right, rows, right}}};
  }

  Rectangle interior{};
  std::array<Rectangle, 4> rim{};
};

/// What one process would compute from the whole input, which knows nothing of blocks or halos.
class Oracle {
 public:
  /// An input is a whole number times a power of two, so it is the same in double precision.
  template <class Real>
  Oracle(const Random<Real>& input, const RankGrid& ranks, std::size_t n, std::size_t steps)
      : input_{input.seed, input.first, input.count, input.step},
        n_(static_cast<std::int64_t>(n)),
        steps_(static_cast<std::int64_t>(steps)),
        ranks_(ranks),
        tolerance_(4 * epsilon<Real> * static_cast<double>(steps) * std::pow(1.05, steps - 1)) {}

  /// Holds rows [first, last) of the block, counted from 0, against the answer. `cells` points at
  /// the first cell of row `first`. Notes each wrong cell that no other rank had a part in, and
  /// returns the first of any others.
  template <class Real>
  std::exception_ptr check(std::int64_t first, std::int64_t last, const Real* cells,
                           std::size_t pitch) const {
    const std::int64_t width = n_ + 2 * steps_;
    const std::vector<double> answer = solve(first, last);
    std::exception_ptr at_rim;
    for (std::int64_t row = first; row < last; ++row) {
      const double* expected = &answer[(row - first + steps_) * width + steps_];
      const Real* got = cells + (row - first) * pitch;
      for (std::int64_t column = 0; column < n_; ++column) {
        if (std::abs(got[column] - expected[column]) <= tolerance_) continue;
        const bool is_inner = std::min({row, column, n_ - 1 - row, n_ - 1 - column}) >= steps_;
        if (!is_inner && at_rim) continue;
        const auto index = static_cast<std::size_t>(row * n_ + column);
        const Expected right(expected[column], tolerance_);
        if (is_inner) {
          note_mismatch("block", index, got[column], right);
        } else {
          at_rim = std::make_exception_ptr(
              WrongAnswer(mismatch_text("block, near its edge", index, got[column], right)));
        }
      }
    }
    return at_rim;
  }

 private:
  /// The rows with a margin of `steps_` cells, whose values mean nothing in the end.
  std::vector<double> solve(std::int64_t first, std::int64_t last) const {
    const std::int64_t height = last - first + 2 * steps_;
    const std::int64_t width = n_ + 2 * steps_;
    const std::int64_t top = ranks_.row * n_ + first - steps_;
    const std::int64_t left = ranks_.column * n_ - steps_;
    const std::int64_t whole_width = ranks_.columns * n_;
    // Cells outside the whole grid are never written, and so stay zero.
    const auto each_cell = [&](std::int64_t margin, const auto& visit) {
      const std::int64_t end_row = std::min(height - margin, ranks_.rows * n_ - top);
      const std::int64_t end_column = std::min(width - margin, whole_width - left);
      for (std::int64_t row = std::max(margin, -top); row < end_row; ++row) {
        for (std::int64_t column = std::max(margin, -left); column < end_column; ++column) {
          visit(row * width + column, (top + row) * whole_width + left + column);
        }
      }
    };
    std::vector<double> now(height * width);
    std::vector<double> next(now.size());
    each_cell(0, [&](std::int64_t i, std::int64_t in_whole) { now[i] = input_(in_whole); });
    for (std::int64_t step = 1; step <= steps_; ++step) {
      each_cell(step, [&](std::int64_t i, std::int64_t) {
        const auto sides = [&](std::int64_t at) { return now[at - 1] + now[at + 1]; };
        next[i] = Weights::centre * now[i] +
                  Weights::edge * (sides(i) + now[i - width] + now[i + width]) +
                  Weights::diagonal * (sides(i - width) + sides(i + width));
      });
      now.swap(next);
    }
    return now;
  }

  Random<f64> input_;
  std::int64_t n_, steps_;
  RankGrid ranks_;
  double tolerance_;
};

template <class Real>
void check_block(Channel& channel, const Buffer<Real>& out, PaddedGrid grid, const Oracle& oracle) {
  const std::size_t pitch = grid.pitch();
  constexpr std::size_t band_rows = 16;
  std::vector<std::exception_ptr> at_rim(grid.rows);
  const auto check_piece = [&](std::size_t first_cell, std::span<const Real> cells) {
    const std::size_t start = first_cell / pitch;
    const auto check_rows = [&](std::size_t first, std::size_t last) {
      for (std::size_t row = first; row < last; row += band_rows) {
        at_rim[start + row] = oracle.check(start + row, start + std::min(row + band_rows, last),
                                           &cells[row * pitch], pitch);
      }
    };
    in_parallel(cells.size() / pitch, check_rows, ceil_div(1 << 16, pitch));
  };
  for_each_piece<Real>(out.device(), out.region(grid.index(1, 1), grid.rows * pitch), check_piece,
                       pitch);
  // A faulty rank spoils its neighbours' edges too, so it gets the chance to fail alone.
  channel.barrier();
  for (const auto& error : at_rim) {
    if (error) std::rethrow_exception(error);
  }
}

template <class Real>
Trial overlapped(Setup& s) {
  const std::size_t n = s.size("n");
  const std::size_t steps = s.size("steps");
  const SharedChannel channel = s.channel();
  Device& device = s.device();
  const RankGrid ranks(channel->rank(), channel->size());
  const PaddedGrid grid{n, n};
  // The input is kept, so that every run is the same; the steps alternate between the others.
  std::vector<Buffer<Real>> cells;
  while (cells.size() < (steps == 1 ? 2 : 3)) cells.push_back(s.buffer<Real>(grid.size()));
  const auto after = [=](std::size_t step) { return cells[step == 0 ? 0 : 2 - step % 2]; };
  const Halo<Real> halo(s, grid);
  const stencil2d::Stencil<Real> stencil(s, grid);
  const Cut cut(ranks, n);

  const auto input = Random<Real>::uniform(Seed{1}, -1, 1);
  const std::size_t whole_pitch = ranks.columns * n;
  const std::size_t whole_origin = ranks.row * n * whole_pitch + ranks.column * n;
  const auto fill_input = share_filler(
      s, cells[0], input, {n, n, grid.index(1, 1), grid.pitch(), whole_origin, whole_pitch});
  const auto reset = [=, &device] {
    // Zero is the border's value, and as far from the answer as poison is.
    for (const auto& buffer : cells) buffer.zero();
    fill_input();
    device.finish();
    halo.poison_inbox();
  };
  const Trial trial{
      .work = stencil2d::work_of(s, n, steps),
      .reset = reset,
      .check = [=] { check_block(*channel, after(steps), grid, Oracle(input, ranks, n, steps)); },
      .label = std::to_string(ranks.rows) + " x " + std::to_string(ranks.columns) + " ranks"};
  return run_in_parts(s, trial, [=, &device](Parts& parts) {
    for (std::size_t step = 0; step < steps; ++step) {
      const auto update = [&](Rectangle part) {
        stencil(device.queue(), after(step), after(step + 1), part);
      };
      if (halo.is_needed()) {
        halo.exchange(parts, after(step), [&] { update(cut.interior); });
        parts.kernels([&] { std::for_each(cut.rim.begin(), cut.rim.end(), update); });
      } else {
        parts.kernels([&] { update(cut.interior); });
      }
    }
  });
}

ASSAY_WORKLOAD("mpi_stencil2d/overlapped", overlapped, f32, f64)
    .describe("A nine-point stencil over the ranks, which trade halos while they update the rest.")
    .role(Role::parallel)
    .across_ranks()
    .with(stencil2d::size_axis)
    .axis("steps", option(1, {1, 4}, between(1, 16)))
    .with(stencil2d::register_knobs);

}  // namespace assay::mpi::stencil
